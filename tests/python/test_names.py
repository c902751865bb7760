import concurrent.futures
import gzip
import pickle

import numpy as np
import pytest

import hearth


def name_one_of_each(client):
    client.queue("queue", dtype="f4", greatest_first=True, payload_bytes=2).push([1, 2], b"ab")
    client.table("table", values="i4")[1] = -2
    client.id_table("ids").insert([9])
    client.multi_table("multi").insert([1, 1], [2, 3])
    client.array().write(7, 8).bind("array")
    client.vector(np.arange(400_000, dtype="i4")).bind("vector")
    client.selection([3.5, 1.5]).bind("selection")
    client.graph(2, [0], [1], [6]).bind("graph")
    client.grid([[1, 1, 1]]).bind("grid")
    manager = client.bdd(["a", "b"])
    manager.bind("manager")
    manager.variables().any().bind("function")


def check_one_of_each(client):
    assert client.open("queue").peek().keys.tolist() == [2]
    assert (client.open("table")[1], client.open("ids")[9]) == (-2, 0)
    assert client.open("multi")[1].tolist() == [2, 3] and client.open("array")[7] == 8
    assert (client.open("vector")[-1], client.open("selection")[-1]) == (399_999, 3.5)
    assert client.open("graph").summary(0).max == 6
    assert client.open("grid").lengths((0, 0), (2, 0)).tolist() == [2]
    assert client.open("function") == client.open("manager").variables(["a", "b"]).any()


def test_another_client_opens_every_kind_by_name(client, daemon):
    name_one_of_each(client)
    with hearth.connect(daemon.address, namespace=client.namespace) as other:
        check_one_of_each(other)
    (queue,), (table,) = client.names("q"), client.names("t")
    assert (queue.kind, queue.dtype, queue.payload_bytes) == ("queue", np.float32, 2)
    assert (table.kind, table.table_kind, table.value_dtype) == ("table", "map", np.int32)
    client.drop("queue")
    with pytest.raises(hearth.NameNotFoundError):
        client.open("queue")


def test_a_saved_file_loads_whole_or_not_at_all(client, daemon, tmp_path):
    name_one_of_each(client)
    saved = tmp_path / "saved"
    assert client.save(saved) == saved.stat().st_size and list(tmp_path.iterdir()) == [saved]
    packed = gzip.compress(saved.read_bytes())
    with hearth.connect(daemon.address, namespace=client.namespace + "-copy") as other:
        for damaged in (saved.read_bytes()[:-9], packed[:-9], b""):
            (tmp_path / "damaged").write_bytes(damaged)
            with pytest.raises(hearth.InvalidArgumentError):
                other.load(tmp_path / "damaged")
        assert other.names() == []
        assert other.load(saved) == 11
        saved.write_bytes(packed)
        with pytest.raises(hearth.NameConflictError):
            other.load(saved)
        assert other.load(saved, overwrite=True) == 11
        check_one_of_each(other)
    with pytest.raises(FileNotFoundError):
        client.load(tmp_path / "absent")


def test_a_failed_save_leaves_the_old_file(start_daemon, tmp_path):
    daemon = start_daemon()
    (saved := tmp_path / "saved").write_text("old")
    with hearth.connect(daemon.address) as client:
        daemon.kill()
        with pytest.raises(hearth.UnavailableError):
            client.save(saved)
    assert saved.read_text() == "old" and list(tmp_path.iterdir()) == [saved]


def test_opening_with_other_options_is_refused(client):
    client.queue("jobs", dtype="f8")
    assert client.queue("jobs").dtype == np.float64
    for attempt in (lambda: client.queue("jobs", dtype="u8"), lambda: client.table("jobs")):
        with pytest.raises(hearth.WrongTypeError, match="jobs"):
            attempt()


def test_writers_that_compare_and_swap_lose_no_update(client):
    client.array().write(0, 0).bind("counter")

    def add_one(_):
        client.queue("made by whoever is first").push(1)
        for _ in range(1000):
            old = client.open("counter")
            try:
                return old.write(0, old[0] + 1).bind("counter", if_revision=old.revision)
            except hearth.NameConflictError:
                continue

    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        list(threads.map(add_one, range(20)))
    assert client.open("counter")[0] == len(client.open("made by whoever is first")) == 20


def test_names_are_listed_past_one_page(client):
    program, queue = hearth.Program(), client.queue()
    names = [f"{number:05}" for number in range(10_050)]
    for name in names:
        program.bind(name, queue)
    client.run(program)
    assert [each.name for each in client.names()] == names


def test_an_object_says_why_it_cannot_be_pickled(client):
    for thing in (client, client.queue(), client.array()):
        with pytest.raises(TypeError, match="bind a name"):
            pickle.dumps(thing)
