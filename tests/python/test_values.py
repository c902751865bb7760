import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import hearth
from hearth._values import exact

TYPES = [np.dtype(code) for code in ("u1", "u4", "u8", "i4", "i8", "f4", "f8")]
SOURCES = [*TYPES, *map(np.dtype, ("?", "i1", "i2", "u2", "f2", ">i8", ">f8"))]
EDGES = [
    sign * (2**bits + step)
    for bits in (0, 7, 8, 11, 24, 31, 32, 53, 63, 64)
    for step in (-1, 0, 1)
    for sign in (1, -1)
] + [0.5, 0.1, -0.0, 1e300, 2.0**63, 2.0**64, -(2.0**63), math.inf, -math.inf]


def holds(dtype, value):
    if dtype.kind == "f":
        with np.errstate(all="ignore"):
            return dtype.type(float(value)).item() == value
    least, greatest = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return least <= value <= greatest and value == int(value)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("wanted", TYPES, ids=str)
def test_a_value_is_converted_just_when_it_would_not_change(wanted):
    for value in EDGES:
        as_int = int(value) if holds(np.dtype("i8"), value) or holds(np.dtype("u8"), value) else 0
        forms = [value, [value], [0, value], [1.0, value], np.array([value], object)]
        forms += [
            np.array([value if source.kind == "f" else as_int], source)
            for source in SOURCES
            if holds(source, value)
        ]
        for form in forms:
            if holds(wanted, value):
                converted = exact(form, wanted)
                assert converted.dtype == wanted and converted.reshape(-1)[-1].item() == value
            else:
                with pytest.raises(hearth.OutOfRangeError):
                    exact(form, wanted)


def test_numbers_keep_their_values_when_no_type_is_named(client):
    for values in ([2**53 + 1, 1], [2**64 - 1, 1], [-(2**63), 5], [0.1, 3], [True, False], []):
        assert client.vector(values)[:].tolist() == values
    for values in ([2**53 + 1, 0.5], [2**63, -1], [2**64], [10**5000]):
        with pytest.raises(hearth.OutOfRangeError):
            client.vector(values)


def test_any_collection_of_numbers_is_a_column(client):
    columns = [range(3), (0, 1, 2), {0, 1, 2}, iter([0, 1, 2]), {5: 0, 6: 1, 7: 2}.values()]
    columns += [np.array([0, 9, 1, 9, 2])[::2], [Decimal(0), Fraction(1), np.int8(2)]]
    for column in columns:
        assert client.vector(column, np.uint32)[:].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "values",
    ["12", ["1"], b"12", [None], [1j], {1: 2}, np.ma.array([1, 2], mask=[0, 1])],
    ids=repr,
)
def test_what_is_not_numbers_is_refused(client, values):
    with pytest.raises(TypeError, match="numbers are needed"):
        client.queue().push(values)


def test_a_matrix_or_a_ragged_list_is_no_column(client):
    for values in ([[1, 2], [3, 4]], [[1], [2, 3]]):
        with pytest.raises(hearth.InvalidArgumentError):
            client.vector(values)


def test_a_refused_batch_changes_nothing(client):
    queue = client.queue("jobs", dtype=np.float64)
    for keys, payloads in ([[1, 2**53 + 1], 0], [[1, math.nan], 0], [[1, 2], [1, -1]], [1, 0.5]):
        with pytest.raises(ValueError):
            queue.push(keys, payloads)
        program = hearth.Program()
        program.queue_insert("jobs", keys, payloads)
        with pytest.raises(ValueError):
            client.run(program)
    assert len(queue) == 0


def test_counts_are_whole_and_not_negative(client):
    queue = client.queue()
    queue.push([1, 2, 3])
    for count, error in zip([-1, 2**64, 1.5], [ValueError, ValueError, TypeError], strict=True):
        with pytest.raises(error):
            queue.pop(count)
    assert queue.pop(np.int64(2)).keys.tolist() == [1, 2]


def test_every_bit_of_a_float_survives(any_client):
    bits = np.array([0x7FF8000000000123, 0x8000000000000000, 1, 0xFFF0000000000000], np.uint64)
    for copies, dtype in itertools.product([1, 50_000], [np.float64, np.float32]):
        values = np.tile(bits, copies).view(dtype)
        assert any_client.vector(values)[:].tobytes() == values.tobytes()


def test_integers_that_numpy_would_round_on_the_way_in_are_refused():
    class WithGaps:
        """Behaves as a pandas column of Int64 does."""

        dtype = np.dtype("i8")

        def __array__(self, dtype=None, copy=None):
            return np.array([2**60 + 1, math.nan], dtype)

    for values in (WithGaps(), [np.array(2**60 + 1), 0.5]):
        with pytest.raises(hearth.OutOfRangeError):
            exact(values)
