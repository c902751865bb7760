"""Functions keep their meanings, hashes and numbers while the order changes."""

import itertools


def is_ordered(bdd, root):
    seen, waiting = set(), [root]
    while waiting:
        u = waiting.pop()
        if u.var is not None and u not in seen:
            seen.add(u)
            if u.level != bdd.level_of_var(u.var) or min(u.low.level, u.high.level) <= u.level:
                return False
            waiting += [u.low, u.high]
    return True


def test_hashes_and_numbers_outlast_sifting_collection_and_new_variables(bdd, equality):
    u = equality(bdd, 6)
    below = u.low.high
    keys, numbers, size = {u: "u", below: "below"}, (int(u), int(below)), len(u)
    bdd.reorder()
    bdd.collect_garbage()
    bdd.declare("z")
    assert len(u) < size / 4
    again = ~~equality(bdd, 6)
    cofactor = again.let(x0=False, x1=True)
    cofactor = ~cofactor if cofactor.negated else cofactor
    assert (keys[again], keys[cofactor]) == ("u", "below")
    assert (int(again), int(cofactor)) == numbers
    assert bdd._add_int(numbers[0]) == u
    assert is_ordered(bdd, below)


def test_states_as_keys_have_hashes_of_their_own(bdd):
    bdd.declare(*(f"x{i}" for i in range(70)))
    rest = bdd.cube(list(bdd.vars)[6:])
    rows = itertools.product([False, True], repeat=6)
    states = [rest & bdd.cube(dict(zip(bdd.vars, row, strict=False))) for row in rows]
    assert len({hash(state) for state in states}) == 64


def test_functions_whose_fingerprints_collide_are_still_told_apart(bdd, monkeypatch):
    monkeypatch.setattr("hearth.dd._diagram.Diagram.fingerprint", lambda *_: 0)
    bdd.declare("x", "y")
    texts = ["x", "y", "x & y", "~x | y", "y & x"]
    functions = [bdd.add_expr(text) for text in texts]
    assert len(set(functions)) == len({int(u) for u in functions}) == 4
    assert [bdd.add_expr(str(u)) for u in functions] == functions


def test_functions_of_two_managers_can_share_a_set(new_bdd):
    assert len({new_bdd({"x": 0}).var("x") for _ in range(5)}) == 5


def test_automatic_sifting_shows_in_the_levels_before_they_are_read(bdd, equality):
    assert bdd.configure(reordering=True) == {"reordering": False}
    u = equality(bdd, 14)
    levels = bdd.var_levels
    assert list(levels.values()) != list(range(28))
    assert u.count() == 2**14
    assert len(u) < 2**14
    assert is_ordered(bdd, u)
    assert bdd.vars == levels
    bdd.assert_consistent()
    assert bdd.configure(reordering=False) == {"reordering": True}


def test_an_enumeration_is_whole_though_the_order_changes_under_it(bdd, equality):
    models = bdd.pick_iter(equality(bdd, 4))
    found = [next(models) for _ in range(5)]
    bdd.reorder({name: 7 - level for name, level in bdd.vars.items()})
    found += models
    assert len({tuple(sorted(model.items())) for model in found}) == len(found) == 16
    assert all(model[f"x{bit}"] == model[f"y{bit}"] for model in found for bit in range(4))


def test_a_variable_can_fill_a_gap_above_functions_that_exist(bdd):
    bdd.add_var("last", 2)
    bdd.add_var("first", 0)
    u = bdd.add_expr("first & last")
    assert u.high.var == "last"
    bdd.add_var("middle", 1)
    assert (u & bdd.var("middle")).to_expr() == "ite(first, ite(middle, last, FALSE), FALSE)"
    assert (u.high.level, bdd.true.level) == (2, 3)
