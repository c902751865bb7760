import numpy as np
import pytest

import hearth
from hearth._program import draft


def test_columns_larger_than_a_message_go_both_ways(start_daemon):
    values = np.resize(np.arange(251, dtype="u1"), 280 << 20)
    with hearth.connect(start_daemon("--memory", "2GiB").address) as client:
        program = hearth.Program()
        # A variable's length is not known beforehand, so the first try does without pages.
        part = program.vector_part(program.variable(values), 1)
        assert np.array_equal(client.run(program)[part], values[1:])


def test_small_pages_change_no_answer(daemon, namespace, holdings, monkeypatch):
    monkeypatch.setattr(draft, "PAGE_BYTES", 4096)
    keys = np.random.default_rng(11).permutation(3000)
    with hearth.connect(daemon.address, namespace=namespace) as client:
        queue, table = client.queue(), client.table()
        queue.push(keys, keys + 1)
        program = hearth.Program()
        popped, payloads = program.queue_delete_min(queue, 10**9)
        program.table_insert(table, popped, payloads)
        assert np.array_equal(client.run(program)[payloads], np.arange(1, 3001))
        assert np.array_equal(table[keys], keys + 1)
        assert np.array_equal(client.vector(keys)[:], keys)
        assert np.array_equal(client.array().update(keys, keys).lookup(keys).values, keys)
        client.flush_releases()
        assert holdings().handles == 2


def test_results_that_are_kept_never_change_and_pin_little_memory(client, holdings):
    vector = client.zeros(100_000, "u8")
    kept = []
    for value in range(40):
        vector[:] = value
        kept.append(vector[:][5:])
    assert all((array == value).all() for value, array in enumerate(kept))
    assert 4 << 20 < holdings().buffer_bytes < 24 << 20
    client.close()
    kept[0] += 3
    assert (kept[0] == 3).all()


def test_a_repeated_call_makes_no_new_buffer(client, holdings):
    table, keys = client.table(), np.arange(100_000)
    table.find(keys)
    before = holdings().buffer_bytes
    for _ in range(5):
        table.find(keys)
    assert holdings().buffer_bytes == before > 3 << 20


def test_a_buffer_is_read_in_place_and_works_with_any_client(client, daemon, holdings):
    buffer = client.buffer(300_000, "f8")
    buffer[:] = np.arange(300_000)
    before = holdings().buffer_bytes
    assert client.vector(buffer[1:]).reduce() == buffer.sum()
    assert holdings().buffer_bytes == before > buffer.nbytes
    with hearth.connect(daemon.socket_address) as other:
        assert other.vector(buffer).reduce() == other.vector(buffer[::-1]).reduce() == buffer.sum()


@pytest.mark.parametrize("quota", ["buffers=1MiB", "buffers=3MiB"])
def test_calls_work_when_the_daemon_will_not_share_memory(start_daemon, quota):
    with hearth.connect(start_daemon("--quota", quota).socket_address) as client:
        buffer = client.buffer(300_000, "u8")
        buffer[:] = np.arange(300_000)[::-1]
        assert np.array_equal(client.vector(buffer).sorted()[:], np.arange(300_000))


def test_another_processor_does_without_the_ring(daemon, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    with hearth.connect(daemon.socket_address) as client:
        assert client._link.session.lease.ring is None
        assert np.array_equal(client.vector(np.arange(99_999))[:], np.arange(99_999))


def test_a_client_that_waits_awake_gets_quick_and_slow_replies(daemon, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16))
    with hearth.connect(daemon.socket_address) as client:
        queue = client.queue()
        for key in range(300):
            assert queue.push(key) == key + 1
        assert len(queue.pop(300, up_to=299).keys) == 300 and len(queue.pop(wait=0.1).keys) == 0
