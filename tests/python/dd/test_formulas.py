import random

import pytest

NAMES = ["a", "b_1", "c'", "_d", "iter", "true"]
OPERATORS = ["&", "&&", "/\\", "|", "||", "\\/", "#", "^", "=>", "->", "<=>", "<->", "-"]
GAPS = [" ", " ", " ", "\t", "\n", " (* a \n & *) ", " \\* ) \n"]


def formula(chance, depth):
    """Tokens with few brackets, so that precedence decides most of the meaning."""

    def inner():
        return formula(chance, depth - 1)

    def name():
        return chance.choice(NAMES)

    if depth == 0:
        return [chance.choice([*NAMES * 5, "TRUE", "FALSE", "True", "False", "@1", "@ -1"])]
    forms = [
        *[lambda: [*inner(), chance.choice(OPERATORS), *inner()]] * 6,
        lambda: [chance.choice("~!"), *inner()],
        lambda: ["(", *inner(), ")"],
        lambda: ["ite", "(", *inner(), ",", *inner(), ",", *inner(), ")"],
        lambda: [chance.choice([r"\A", r"\E"]), name(), ":", *inner()],
        lambda: [chance.choice([r"\A", r"\E"]), name(), ",", name(), ":", *inner()],
        lambda: [r"\S", name(), "/", name(), ",", name(), "/", name(), ":", *inner()],
    ]
    return chance.choice(forms)()


def outcome(bdd, text):
    try:
        return bdd.to_expr(bdd.add_expr(text))
    except (ValueError, KeyError, RuntimeError) as error:
        return type(error)
    except AttributeError:
        # dd fails so in describing a formula that ends too soon.
        assert type(bdd).__module__ == "dd.autoref"
        return RuntimeError


@pytest.fixture
def managers(autoref, bdd):
    both = bdd, autoref.BDD()
    for manager in both:
        manager.declare(*NAMES)
    return both


@pytest.mark.parametrize("seed", range(4))
def test_a_formula_means_what_it_does_in_dd(managers, seed):
    chance = random.Random(seed)
    for _ in range(150):
        tokens = formula(chance, chance.randint(1, 4))
        text = "".join(token + chance.choice(GAPS) for token in tokens)
        ours, theirs = (outcome(manager, text) for manager in managers)
        assert isinstance(theirs, str), text
        assert ours == theirs, text


def test_a_damaged_formula_is_refused_if_dd_refuses_it(managers):
    chance = random.Random(0)
    refused = 0
    for _ in range(600):
        tokens = formula(chance, 2)
        place = chance.randrange(len(tokens))
        tokens[place : place + chance.randint(0, 1)] = chance.choice(
            [[], ["("], [")"], [","], [":"], ["ite"], ["a"], ["&"], ["$"], ["7"], ["@"], ["/"]]
        )
        ours, theirs = (outcome(manager, " ".join(tokens)) for manager in managers)
        assert ours == theirs, tokens
        refused += ours is RuntimeError
    assert refused > 400


@pytest.mark.parametrize(
    "text",
    ["", "nobody", "a = a", r"\E nobody: a", r"\S nobody / a: a", r"\S a / nobody: a", "@99"],
)
def test_a_formula_at_the_edge_of_the_language_does_what_it_does_in_dd(managers, text):
    ours, theirs = (outcome(manager, text) for manager in managers)
    assert ours == theirs


def test_a_syntax_error_says_where_it_is(bdd):
    bdd.declare("a")
    with pytest.raises(RuntimeError, match=r"line 2, column 5: expected a formula, but found '\)'"):
        bdd.add_expr("(a &\r\n a |)")


def test_a_formula_may_be_nested_to_any_depth(bdd):
    names = [f"x{i}" for i in range(1500)]
    bdd.declare(*names)
    assert bdd.add_expr("(~" * 20_001 + "x0" + ")" * 20_001) == ~bdd.var("x0")
    cube = bdd.cube(names)
    assert bdd.add_expr(cube.to_expr()) == cube
    assert list(bdd.pick_iter(cube)) == [dict.fromkeys(names, True)]
