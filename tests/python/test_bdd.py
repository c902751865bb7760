import itertools
import random
import xml.etree.ElementTree as ET

import numpy as np
import pytest

import hearth

COUNT = 5
ASSIGNMENTS = np.array(list(itertools.product([False, True], repeat=COUNT)))


def with_columns(table, columns):
    """The truth table after some variables are given other values."""
    changed = ASSIGNMENTS.copy()
    for variable, values in columns.items():
        changed[:, variable] = values
    return table[changed @ (1 << np.arange(COUNT)[::-1])]


def random_functions(manager, steps):
    draw = random.Random(10)
    made = list(zip(manager.variables(), ASSIGNMENTS.T, strict=True))
    for _ in range(steps):
        (f, s), (g, t), (h, u) = draw.choices(made, k=3)
        v, w = draw.sample(range(COUNT), 2)
        low, high = with_columns(s, {v: False}), with_columns(s, {v: True})
        either = with_columns(s & t, {v: False}) | with_columns(s & t, {v: True})
        swapped = with_columns(s, {v: ASSIGNMENTS[:, w], w: ASSIGNMENTS[:, v]})
        choices = [(f & ~g, s & ~t), (f | g, s | t), (f ^ g, s ^ t), (f.apply("xnor", g), s == t)]
        choices += [(f.ite(g, h), np.where(s, t, u)), (f.cofactor({v: True}), high)]
        choices += [(f.exists(v), low | high), (f.forall([v]), low & high)]
        choices += [(f.and_exists(g, {v}), either), (f.compose({v: g}), with_columns(s, {v: t}))]
        choices += [(f.rename({v: w, w: v}), swapped)]
        for function, table in choices:
            assert np.array_equal(function.evaluate(ASSIGNMENTS), table)
        made.append(draw.choice(choices[:5]))
    return made


def test_functions_agree_with_truth_tables(any_client):
    manager = any_client.bdd(COUNT)
    made = random_functions(manager, 15)
    manager.set_order([3, 1])
    assert manager.order().tolist() == [3, 1, 0, 2, 4]
    for (f, s), (g, t) in itertools.pairwise(made):
        assert (f == g, f != g, f.implies(g)) == ((s == t).all(), (s != t).any(), (s <= t).all())
        assert f.count() == s.sum() == f.weighted_count(0.5, 0.5) * 2**COUNT
        assert f.count() == (2 ** (f.cubes() == 2).sum(axis=1)).sum()
        needed = [v for v in range(COUNT) if (with_columns(s, {v: True}) != s).any()]
        assert f.support().tolist() == needed and f.satisfiable() == s.any()
        if s.any():
            assert f.evaluate(f.pick()).all() and f.evaluate(f.sample(9)).all()
        else:
            assert f.pick() is None
        variable, low, high = f.top()
        assert f == (low if variable is None else manager.variable(variable).ite(high, low))


def test_a_batch_works_row_by_row(client):
    manager = client.bdd(COUNT)
    functions, tables = zip(*random_functions(manager, 8), strict=True)
    batch, tables = manager.functions(functions), np.array(tables)
    assert (batch & ~batch[0]).count() == (tables & ~tables[0]).sum(axis=1).tolist()
    assert (batch[0] | batch).count() == (tables | tables[0]).sum(axis=1).tolist()
    assert (batch == batch[1]).tolist() == (tables == tables[1]).all(axis=1).tolist()
    assert batch[:3].all().count() == 4 and batch[:3].any().count() == 28
    assert batch[:0].all() == manager.constant(True) and batch[:0].any().count() == 0
    assert [each.tolist() for each in batch[:2].support()] == [[0], [1]]
    assert batch.pick().found.tolist() == batch.satisfiable().tolist() == tables.any(1).tolist()
    assert batch[:2].sample(3, seed=1).shape == (2, 3, COUNT)
    copy = client.bdd(COUNT).import_diagram(batch.export())
    assert [f.evaluate(ASSIGNMENTS).tolist() for f in copy] == tables.tolist()


def test_a_count_is_exact_past_the_digits_that_python_reads(client):
    a, b = client.bdd(20_000).variables([0, 1])
    assert (a | b).count() == 3 << 19_998 and (a | b).count([0, 1]) == 3


def test_variables_answer_to_their_names(client):
    manager = client.bdd(["a", "b"])
    assert manager.add_variables(["c"]) == range(2, 3) and manager.add_variables(1) == range(3, 4)
    with pytest.raises(hearth.NameConflictError):
        manager.add_variables(["d", "a"])
    manager.set_names([3], ["é"])
    assert manager.names() == ["a", "b", "c", "é"]
    a, c = manager.variables(["a", 2])
    assert (a & c).exists("a") == c == a.rename({"a": "c"})
    with pytest.raises(hearth.NameNotFoundError, match="'z'"):
        a.exists(["z"])


def test_sifting_shrinks_a_diagram_and_collecting_frees_what_python_dropped(client):
    manager = client.bdd(12)
    x = manager.variables()
    f = (x[:6] & x[6:]).any()
    manager.group([0, 6], 0)
    manager.auto_sift(False)
    assert f.node_count() > manager.sift(converge=True) and f.node_count() == 12
    del x, f
    assert manager.collect() == 0


def test_misuse_is_refused(client):
    a, b = client.bdd(2).variables()
    for attempt in (lambda: a and b, lambda: a & 1, lambda: {a}):
        with pytest.raises(TypeError):
            attempt()
    with pytest.raises(hearth.StaleHandleError):
        a & client.bdd(2).variable(0)
    with pytest.raises(hearth.InvalidArgumentError):
        a.evaluate([1, 0, 1, 0])
    assert a != "a"


def test_a_small_diagram_draws_itself_and_names_stay_text(client):
    a, b = client.bdd(["<script>&", "b"]).variables()
    picture = ET.fromstring((a ^ b)._repr_svg_())
    shapes = [element.tag.partition("}")[2] for element in picture]
    assert (shapes.count("circle"), shapes.count("path")) == (3, 7)
    assert {element.text for element in picture} == {None, "<script>&", "b", "f", "0", "1"}
    assert "circle" not in (a & ~a).svg()
    large = client.bdd(300).variables().all()
    assert large._repr_svg_() is None
    with pytest.raises(hearth.LimitExceededError):
        large.svg()
