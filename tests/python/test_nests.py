import asyncio
import contextlib
import operator
import time

import numpy as np
import pytest

import hearth
import hearth.aio


def elementwise(client, formula, result_type, *operands):
    builder = hearth.NestBuilder()
    out = builder.array(result_type)
    arrays = [builder.array(each.dtype) for each in operands]
    with builder.loop(len(operands[0])) as i:
        out[i] = formula(*(array[i] for array in arrays))
    result = np.zeros(len(operands[0]), result_type)
    assert client.nest(builder).call([result, *operands]).verdict.way == "parallel"
    return result


def increment():
    builder = hearth.NestBuilder()
    to, source = builder.array(np.int32), builder.array(np.int32)
    with builder.loop(builder.parameter(np.int32)) as i:
        to[i] = source[i] + 1
    return builder


ARITHMETIC = [operator.add, operator.sub, operator.mul]
OF_INTEGERS = [operator.floordiv, operator.mod, operator.and_, operator.or_, operator.xor]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "u8", "f4", "f8"])
def test_operators_give_what_numpys_do(client, dtype):
    random = np.random.default_rng(8)
    a, b = (random.integers(-40, 40, 300).astype(dtype) for _ in range(2))
    b[b == 0] = 3
    others = [operator.truediv] if dtype[0] == "f" else OF_INTEGERS
    for apply in ARITHMETIC + others + COMPARISONS:
        wanted = np.uint32 if apply in COMPARISONS else dtype
        for formula in (apply, lambda x, _, f=apply: f(x, 7), lambda _, y, f=apply: f(7, y)):
            assert (elementwise(client, formula, wanted, a, b) == formula(a, b)).all(), apply
    for formula in (operator.neg, abs):
        assert elementwise(client, formula, dtype, a).tobytes() == formula(a).tobytes()
    clamp = elementwise(
        client, lambda x, y: (x < 9).select(x.maximum(y), x.minimum(20)), dtype, a, b
    )
    assert (clamp == np.where(a < 9, np.maximum(a, b), np.minimum(a, 20))).all()


def test_narrow_integers_convert_and_shift(client):
    a = np.arange(-128, 128, dtype=np.int8)
    roots = elementwise(client, lambda x: abs(x.astype("f4")).sqrt(), "f4", a)
    assert (roots == np.sqrt(abs(a.astype("f4")))).all()
    shifted = elementwise(client, lambda x: (x.astype("i4") << 9 >> 2).astype("u2"), "u2", a)
    assert (shifted == (a.astype("i4") << 7).astype("u2")).all()


@pytest.mark.parametrize("n", [3, 150])
def test_a_product_runs_on_any_mixture_of_arrays_buffers_and_vectors(any_client, n):
    builder = hearth.NestBuilder()
    c, a, b = (builder.array(np.float32) for _ in range(3))
    size = builder.parameter(np.int64)
    with builder.loop(size) as i, builder.loop(size) as j:
        total = builder.variable(np.float32)
        with builder.loop(size) as k:
            total.set(total.get() + a[i * size + k] * b[k * size + j])
        c[i * size + j] = total.get()
    nest = any_client.nest(builder)

    x, y = np.random.default_rng(n).random((2, n, n), np.float32)
    expected = np.zeros((n, n), np.float32)
    for k in range(n):
        expected += np.outer(x[:, k], y[k])

    def as_buffer(array):
        buffer = any_client.buffer(array.size, array.dtype)
        buffer[:] = array.ravel()
        return buffer

    kinds = [np.copy, as_buffer, lambda array: any_client.vector(array.ravel())]
    for turn in range(3):
        for step in (1, 2):
            forms = [kinds[(turn + step * place) % 3] for place in range(3)]
            arrays = [form(each) for form, each in zip(forms, (x, x, y), strict=True)]
            assert nest.call(arrays, [n]).verdict.way == "parallel"
            assert np.asarray(arrays[0]).tobytes() == expected.tobytes()
            assert np.asarray(arrays[1]).tobytes() == x.tobytes()


def test_overlapping_arguments_give_what_the_loop_would(any_client):
    nest = any_client.nest(increment())
    plain = np.zeros(6, np.int32)
    vector = any_client.vector(plain)
    for arrays in ([plain[1:], plain[:4]], [(vector, 1, 5), (vector, 0, 4)]):
        verdict = nest.call(arrays, [4]).verdict
        assert verdict.way == "sequential" and "may meet" in verdict.reason
    assert plain.tolist() == vector[:].tolist() == [0, 1, 2, 3, 4, 0]
    assert nest.call([plain, plain], [6]).verdict.parts[0].parallel_loops != ()
    assert plain.tolist() == [1, 2, 3, 4, 5, 1]


def test_conditions_guard_loads_and_divisions_and_results_come_back_typed(client):
    builder = hearth.NestBuilder()
    quotients, values = builder.array(np.int64), builder.array(np.int64)
    with builder.loop(5) as i, builder.when(i > 0), builder.when(values[i - 1] != 0):
        quotients[i] = values[i] // values[i - 1]
        builder.result(quotients[i].astype(np.float32) * builder.parameter(np.float32))
        builder.result((-i).astype(np.int8))
    vector = client.vector(np.full(5, 9))
    outcome = client.nest(builder).call([vector, np.array([2, -7, 21, 0, 5])], [0.5])
    assert vector[:].tolist() == [9, -4, -3, 0, 9] and outcome.results == (0.0, -3)


def test_a_call_that_is_declined_or_fails_changes_nothing(client):
    nest = client.nest(increment())
    plain = np.zeros(4, np.int32)
    vector = client.vector(plain)
    for to in (plain, vector):
        outcome = nest.call([to, plain], [4], budget=0)
        assert (outcome.verdict.way, outcome.results) == ("declined", ())
        assert nest.call([to, plain], [4], check_only=True).verdict.estimated_seconds > 0
        with pytest.raises(hearth.OutOfRangeError, match="at bytes 0 to 19"):
            nest.call([to, plain], [5])
    assert not plain.any() and not vector[:].any()


def test_mistakes_are_named(client):
    nest = client.nest(increment())
    good = np.zeros(4, np.int32)
    fixed = np.frombuffer(bytes(16), np.int32)
    for arrays, parameters, message in [
        ([good], [4], "takes 2 arrays"),
        ([good, [1, 2]], [2], "must be a NumPy array"),
        ([good, good.astype("f4")], [4], "must be of int32"),
        ([good[::2], good], [2], "contiguous"),
        ([fixed, good], [4], "read-only"),
        ([(client.vector(good), 3, 2), good], [1], "not within its vector"),
        ([good, good], [2.5], "cannot hold"),
        ([good, good], [2**31], "cannot hold"),
    ]:
        with pytest.raises(hearth.Error, match=message):
            nest.call(arrays, parameters)

    builder = hearth.NestBuilder()
    cells = builder.array(np.int32)
    with builder.loop(4) as i:
        with pytest.raises(TypeError, match="use `when`"):
            bool(i > 0)
        with pytest.raises(TypeError, match="use astype"):
            cells[i] = i
        with pytest.raises(hearth.InvalidArgumentError, match="another NestBuilder"):
            cells[i] = hearth.NestBuilder().constant(np.int32, 1)
        cells[cells[i]] = 1
    with pytest.raises(hearth.InvalidArgumentError, match="depends on a load"):
        client.nest(builder)


def test_a_program_chains_a_nest_between_other_instructions(any_client):
    program = hearth.Program()
    nest = program.nest_create(increment())
    source = program.vector_iota(50_000, dtype=np.int32)
    memories = [np.zeros(50_000, np.int32), source]
    places = [(0, 0, 200_000), (1, 0, 200_000)]
    bits, stored, _ = program.nest_call(nest, [50_000], memories, places, writable=[0])
    greatest = program.vector_reduce(stored, "max")
    program.return_only(greatest)
    results = any_client.run(program)
    assert (results.one(greatest), results.verdict(bits).way) == (50_000, "parallel")


def test_an_asyncio_client_calls_nests(daemon, namespace):
    async def main():
        async with hearth.aio.connect(daemon.address, namespace=namespace) as client:
            vector = await client.vector(np.arange(3, dtype=np.int32))
            await (await client.nest(increment())).call([vector, vector], [3])
            return (await vector.read()).tolist()

    assert asyncio.run(main()) == [1, 2, 3]


def test_a_vector_overlaps_itself_when_it_is_opened_again(client):
    nest, made = client.nest(increment()), client.zeros(4, np.int32)
    made.bind("cells")
    made.bind("alias")
    for to, source in ((made, client.open("cells")), (client.open("cells"), client.open("alias"))):
        made[:] = 0
        nest.call([(to, 1, 3), (source, 0, 3)], [3])
        assert made[:].tolist() == [0, 1, 2, 3]


def test_a_vector_that_overlaps_itself_unseen_is_refused(client):
    nest, made = client.nest(increment()), client.zeros(4, np.int32)
    made.bind("cells")
    program = hearth.Program()
    program.bind("alias", "cells")
    client.run(program)
    with pytest.raises(hearth.InvalidArgumentError, match="overlap in one vector"):
        nest.call([(made, 1, 3), (client.open("alias"), 0, 3)], [3])
    assert not made[:].any()


@pytest.mark.parametrize("stop", ["interrupt", "deadline"])
def test_once_arrays_are_being_written_all_of_them_are(client, monkeypatch, stop):
    builder = hearth.NestBuilder()
    arrays = [builder.array(np.int32) for _ in range(3)]
    with builder.loop(4) as i:
        for array in arrays:
            array[i] = 7
    nest = client.nest(builder)
    given = [client.zeros(4, np.int32), client.zeros(4, np.int32), np.zeros(4, np.int32)]
    write = hearth.Program.vector_write

    def stop_once(*arguments):
        monkeypatch.undo()
        if stop == "interrupt":
            raise KeyboardInterrupt
        time.sleep(1.1)
        write(*arguments)

    monkeypatch.setattr(hearth.Program, "vector_write", stop_once)
    with contextlib.suppress(KeyboardInterrupt, TimeoutError), hearth.timeout(1):
        nest.call(given)
    assert len({tuple(each[:].tolist()) for each in given}) == 1
    assert stop == "deadline" or given[2].tolist() == [7] * 4
