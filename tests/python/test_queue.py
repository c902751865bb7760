import concurrent.futures
import gc

import numpy as np
import pytest

import hearth


def pairs(entries):
    return list(zip(entries.keys.tolist(), entries.payloads.tolist(), strict=True))


@pytest.mark.parametrize("dtype", ["u8", "i8", "f8", "u4", "i4", "f4"])
@pytest.mark.parametrize("greatest_first", [False, True])
def test_a_queue_agrees_with_a_sorted_list(any_client, dtype, greatest_first):
    random = np.random.default_rng(1)
    queue, model = any_client.queue(dtype=dtype, greatest_first=greatest_first), []
    sign = -1 if greatest_first else 1
    for size in (0, 1, 300, 20_000, 7):
        keys = random.integers(0 if dtype[0] == "u" else -500, 500, size)
        payloads = random.integers(0, 2**32, size)
        model += zip(keys.tolist(), payloads.tolist(), strict=True)
        model.sort(key=lambda entry: (sign * entry[0], entry[1]))
        assert queue.push(keys, payloads) == len(model) == len(queue)
        count = int(random.integers(0, size + 2))
        assert pairs(queue.peek(count)) == pairs(taken := queue.pop(count)) == model[:count]
        assert taken.keys.dtype == dtype
        del model[:count]
    kept = [entry for entry in model if sign * entry[0] <= sign * 250]
    assert queue.discard(250) == len(model) - len(kept)
    assert pairs(queue.pop(2**64 - 1)) == kept


def test_a_pop_stops_at_its_key_and_a_merge_copies(client):
    queue, other = client.queue(), client.queue()
    queue.push([2**64 - 1, 2**53 + 1, 2**53])
    assert other.merge(queue) == 3
    assert queue.pop(3, up_to=2**53).keys.tolist() == [2**53]
    assert other.pop(3).keys.tolist() == [2**53, 2**53 + 1, 2**64 - 1]
    assert not other and queue


def test_wide_payloads_go_in_as_bytes_and_come_out_as_a_matrix(any_client):
    queue = any_client.queue("wide", payload_bytes=3)
    queue.push([1, 2], [b"a\0c", b"d"])
    queue.push([3, 4], b"xy")
    queue.push([5], np.array([[1, 2, 255]]))
    queue.push([6], np.array([b"q"]))
    queue.push([7])
    queue.push([], [])
    for bad in ([b"long"], [1], np.zeros((1, 2)), np.array([b"long"])):
        with pytest.raises(ValueError):
            queue.push([8], bad)
    program = hearth.Program()
    program.queue_insert("wide", [9], [b"end"])
    any_client.run(program)
    expected = [b"a\0c", b"d\0\0", b"xy\0", b"xy\0", b"\1\2\xff", b"q\0\0", b"\0\0\0", b"end"]
    assert [bytes(row) for row in queue.pop(10).payloads] == expected
    assert queue.pop().payloads.shape == (0, 3)


def test_a_waiting_pop_gets_what_another_thread_pushes(any_client, holdings, wait_until):
    queue = any_client.queue()
    assert len(queue.pop(wait=0.01).keys) == 0
    with concurrent.futures.ThreadPoolExecutor() as threads:
        popped = threads.submit(queue.pop, wait=120)
        wait_until(lambda: holdings().jobs)
        queue.push(5, 6)
        assert pairs(popped.result()) == [(5, 6)]


def test_a_with_block_acknowledges_its_claim_unless_it_raises(client):
    queue = client.queue()
    queue.push([1, 2, 3])
    with pytest.raises(ZeroDivisionError), queue.claim(2, 120) as claim:
        assert (len(claim), len(queue), queue.claimed()) == (2, 1, 2)
        raise ZeroDivisionError
    assert (len(queue), queue.claimed()) == (3, 0)
    with queue.claim(1, 120):
        pass
    with queue.claim(1, 120) as claim:
        assert claim.acknowledge(claim.keys * 10, 7) == 2
    assert pairs(queue.pop(9)) == [(3, 0), (20, 7)] and queue.claimed() == 0
    with queue.claim(1, wait=120, until_drained=True) as claim:
        assert claim.drained and not claim
        assert claim.acknowledge() == 0


def test_a_claim_that_is_late_or_collected_gives_its_entries_back(client, wait_until):
    queue = client.queue()
    queue.push(1)
    late = queue.claim(1, 0.01)
    wait_until(lambda: len(queue) == 1)
    with pytest.raises(hearth.ClaimLostError):
        late.acknowledge([2])
    assert len(queue.claim(1, 3600)) == 1
    gc.collect()
    wait_until(lambda: len(queue) == 1)


def test_threads_that_share_a_client_lose_and_repeat_no_entry(any_client):
    queue = any_client.queue()

    def work(thread):
        taken = []
        for step in range(10):
            size = 20_000 if step % 5 == 0 else 3
            queue.push(np.arange(size) + (thread * 10 + step) * 20_000)
            taken.append(queue.pop(size).keys)
        return np.concatenate(taken)

    with concurrent.futures.ThreadPoolExecutor(8) as threads:
        taken = np.concatenate(list(threads.map(work, range(8))))
    assert len(np.unique(taken)) == len(taken) == 8 * (2 * 20_000 + 8 * 3)
