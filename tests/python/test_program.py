import pickle
import re

import numpy as np
import pytest

import hearth
from hearth.v1 import program_pb2


def test_there_is_a_method_for_every_instruction(client):
    assert [name for name in client.info().instructions if not hasattr(hearth.Program, name)] == []


def test_results_feed_later_instructions_and_a_program_runs_again(any_client):
    any_client.queue("frontier").push([5, 1, 3, 4])
    done = any_client.queue("done")
    program = hearth.Program(atomic=True)
    keys, payloads = program.queue_delete_min("frontier", 2)
    size = program.queue_insert(done, keys, program.vector_reduce(keys).repeated)
    program.return_only(size)
    assert [any_client.run(program).one(size) for _ in range(2)] == [2, 4]
    assert [each.tolist() for each in done.pop(9)] == [[1, 3, 4, 5], [4, 4, 9, 9]]
    with pytest.raises(hearth.InvalidArgumentError, match="discarded"):
        any_client.run(program)[payloads]


def test_a_failure_names_its_instruction_and_keeps_the_results_before_it(any_client):
    program = hearth.Program()
    length = program.vector_length([1, 2])
    size, _ = program.queue_size("absent")
    with pytest.raises(hearth.NameNotFoundError, match="absent") as caught:
        any_client.run(program)
    error = caught.value
    assert (error.reason, error.instruction, error.results.one(length)) == ("NAME_NOT_FOUND", 1, 2)
    with pytest.raises(hearth.InvalidArgumentError, match="ended before"):
        error.results[size]
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.instruction) == (type(error), str(error), 1)


def test_every_reason_has_a_class_of_its_own():
    for reason in program_pb2.Reason.keys()[1:]:
        name = re.sub("Reason|_", "", reason.title()) + "Error"
        assert getattr(hearth, name).reason == reason.removeprefix("REASON_")


def test_a_loop_carries_its_variables_and_a_guard_ends_the_program(any_client):
    program = hearth.Program()
    x = program.variable(np.ones(50_000))
    first = program.begin_loop()
    doubled = program.vector_compute("multiply", x, 2)
    small = program.vector_compute("less", program.vector_reduce(doubled, "max"), 1000)
    rounds, unfinished = program.repeat(first, small, 50, {x: doubled})
    program.guard(unfinished)
    program.queue_size("absent")
    results = any_client.run(program)
    assert results.ended_early and results.one(rounds) == 10 and (results[doubled] == 1024).all()


def test_the_other_operations_on_columns_give_their_answers(client):
    p = hearth.Program()
    wanted = [
        (p.vector_fill(2, -7), [-7, -7]),
        (p.vector_part([4, 5, 6], 1, 1), [5]),
        (p.vector_compute("subtract", [1], [2]), [-1]),
        (p.vector_reduce([1, 2, 3], offsets=[0, 1, 3]), [1, 5]),
        (p.vector_reduce(np.ones(2000), heads=np.arange(2000) % 1500 == 0), [1500, 500]),
        (p.vector_scan([1, 2, 3, 4], row_length=2, exclusive=True), [0, 1, 0, 3]),
        (p.vector_summed_area([[1, 2], [3, 4]], 2), [1, 3, 4, 10]),
        (p.vector_expand([7, 8], [2, 1])[1], [0, 1, 0]),
        (p.vector_split([7, 8, 9], [1, 0, 1])[0], [8, 7, 9]),
        (p.vector_merge_pairs([1, 3], [10, 30], [2], [20])[1], [10, 20, 30]),
        (p.vector_spmv([0, 1, 3], [0, 0, 1], [2.0, 1, 1], [3.0, 4]), [6, 7]),
        (p.vector_tridiagonal(0.0, 2.0, 0.0, [2.0, 4.0], 2)[0], [1, 2]),
        (p.vector_sort([]), []),
    ]
    results = client.run(p)
    assert [results[ref].tolist() for ref, _ in wanted] == [values for _, values in wanted]


def test_returned_handles_can_be_adopted_or_retained(client):
    manager, array = client.bdd(2), client.array()
    program = hearth.Program()
    built = program.bdd_build_cubes(
        manager, literal_counts=[2], literals=[0, 3], cube_counts=[1], cubes=[0]
    )
    count = program.bdd_model_count(manager, built)
    versions = program.array_update(array, array, [1, 2], 3)
    program.array_retain(array, versions)
    results = client.run(program)
    a, b = manager.variables()
    assert manager.adopt(results[built])[0] == a & ~b and results.integers(count) == [1]
    assert array.adopt(results[versions]).lookup(2).found.tolist() == [False, True]


def test_a_kept_result_is_a_vector_and_goes_when_nothing_refers_to_it(client, holdings):
    program = hearth.Program()
    keys, values = program.vector_sort_pairs([2.0, 1.0], np.array([7, 8], "i4"))
    program.keep(keys)
    vector = client.run(program).vector(values)
    client.flush_releases()
    assert (vector.dtype, vector[:].tolist(), holdings().handles) == ("i4", [8, 7], 1)


def test_an_array_is_copied_when_added_and_a_buffer_is_read_when_run(any_client):
    for length in (3, 50_000):
        array, buffer = np.ones(length, "u8"), any_client.buffer(length, "u8")
        program = hearth.Program()
        totals = program.vector_reduce(array), program.vector_reduce(buffer[1:])
        array[:] = buffer[:] = 2
        results = any_client.run(program)
        assert [results.one(total) for total in totals] == [length, 2 * (length - 1)]


def test_a_refused_instruction_is_not_added(client):
    program, other = hearth.Program(), hearth.Program()
    foreign = other.vector_length([1])
    attempts = [
        lambda: program.vector_length(foreign),
        lambda: program.vector_compute("frobnicate", np.arange(9999)),
        lambda: program.queue_peek("q", -1),
    ]
    for attempt in attempts:
        with pytest.raises(hearth.InvalidArgumentError):
            attempt()
    raw = program_pb2.Instruction(vector_length={"values": {"signed_list": {"values": [1, 2]}}})
    (length,) = program.add(raw)
    assert len(program) == 1 and client.run(program).one(length) == 2
