import operator

import numpy as np
import pytest

import hearth


def same(vector, expected):
    values = np.asarray(vector)
    return values.dtype == vector.dtype == expected.dtype and np.array_equal(values, expected)


@pytest.mark.parametrize("dtype", ["u1", "u4", "u8", "i4", "i8", "f4", "f8"])
def test_operators_agree_with_numpy(client, dtype):
    a, b = np.random.default_rng(5).integers(1, 8, (2, 100)).astype(dtype)
    x, y = client.vector(a), client.vector(b)
    names = ["add", "sub", "mul", "lt", "le", "gt", "ge", "eq", "ne"]
    names += ["truediv"] if dtype[0] == "f" else ["and_", "or_", "xor"]
    for apply in (getattr(operator, name) for name in names):
        three = a.dtype.type(3)
        cases = [(x, y, a, b), (x, b, a, b), (a, y, a, b), (x, 3, a, three), (3, y, three, b)]
        for left, right, *plain in cases:
            assert same(apply(left, right), apply(*plain))
    assert same(-x, -a) and same(abs(x), a)
    assert x.reduce() == a.sum() and x.reduce("max") == a.max()
    assert same(x.scan(), np.cumsum(a))


def test_operations_agree_with_numpy(any_client):
    draw = np.random.default_rng(6)
    a, picks = draw.integers(-1000, 1000, 40_000), draw.permutation(40_000)[:999]
    x, in_order, changed = any_client.vector(a), np.sort(a), a.copy()
    changed[picks] = 0
    assert same(x.sorted(), in_order) and same(x.sorted(descending=True), in_order[::-1])
    assert same(x.argsort(), np.argsort(a, kind="stable").astype("u8"))
    assert same(x.gather(picks), a[picks]) and same(x.scatter(picks, 0), changed)
    assert same(x.compact(x > 5), a[a > 5]) and same(x.where(a > 5, 0), np.where(a > 5, a, 0))
    assert same(x.sorted().search([0, 9]), np.searchsorted(in_order, [0, 9]).astype("u8"))
    assert same(x.sorted().merge([3, 4]), np.sort(np.append(a, [3, 4])))
    assert same(x.astype("f4"), a.astype("f4")) and same(x << 2, a << 2) and same(x >> 2, a >> 2)
    assert same(abs(x).astype("f8").compute("square_root"), np.sqrt(abs(a)))
    assert same(any_client.arange(5), np.arange(5)) and same(any_client.zeros(2), np.zeros(2))
    assert same(any_client.random(9, seed=1), any_client.random(9, seed=1)[:])
    assert same(any_client.vector(x), a)


def test_indexing_agrees_with_numpy(client):
    a = np.arange(10, 20)
    x = client.vector(a)
    for index in (3, -1, np.s_[:], np.s_[2:99], np.s_[5:2], np.s_[::-3], [1, -2], [], a % 2 == 0):
        assert np.array_equal(x[index], a[index])
    assert np.array_equal(x[x > 15], a[a > 15]) and list(x) == a.tolist()
    for index, values in ((0, 5), (-1, 6), (np.s_[2:5], 7), (np.s_[6:8], [8, 9])):
        x[index] = a[index] = values
    assert same(x, a)
    for index in (10, -11, [10], [-11], (0, 1)):
        with pytest.raises(IndexError):
            x[index]
    with pytest.raises(hearth.UnequalLengthsError):
        x[0:3] = [1, 2]


def test_nothing_is_rounded_or_cut_unasked(client):
    x = client.vector([1, 2, 3])
    for attempt in (lambda: x + 0.5, lambda: x.write([1.5]), lambda: client.vector([0.1], "f4")):
        with pytest.raises(hearth.OutOfRangeError):
            attempt()
    for attempt in (lambda: x / 2, lambda: bool(x == x), lambda: x + x.astype("f8")):
        with pytest.raises(TypeError):
            attempt()
    assert client.vector(np.full(4, 2**31 - 1, "i4")).reduce() == 4 * (2**31 - 1)


def test_masks_agree_with_numpy(client):
    a = np.array([5, 0, 9, 3, 7])
    x = client.vector(a)
    m, big, odd = x > 4, a > 4, a % 2 == 1
    assert a[m].tolist() == a[m[:]].tolist() == [5, 9, 7] and m[0] is True
    assert same(~m, ~big) and same(~x, ~a) and same(x.astype(bool), a != 0)
    assert same(m & odd, big & odd) and same(m ^ client.vector(odd), big ^ odd)
    assert same(m[::2], big[::2]) and same(m[m], big[big]) and same(m.gather([1, 2]), big[1:3])
    assert same(client.vector(m), big) and same(client.vector([True]), np.array([True]))
    assert m.reduce() == 3 and same(m.scan(), np.cumsum(big, dtype="u8"))
    m[1:3] = big[1:3] = False
    for attempt in (
        lambda: m + m,
        lambda: m | 2,
        lambda: m.write([2]),
        lambda: m | x.astype("u1"),
        lambda: x[x.astype("u1")],
        lambda: x.__setitem__(m, 0),
    ):
        with pytest.raises(hearth.WrongTypeError):
            attempt()
    assert same(m, big)
