"""hearth.dd has dd.autoref's public names, signatures and exception types."""

import inspect

import pytest

import hearth.dd

# What Python and typing.Protocol give every class.
MACHINERY = {"__class_getitem__", "__init_subclass__", "__subclasshook__", "__del__"}


def parameters(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


def assert_same_signature(ours, theirs):
    own_options = [("client", inspect.Parameter.KEYWORD_ONLY, None)]
    assert [p for p in parameters(ours) if p not in own_options] == parameters(theirs), ours


def test_the_module_has_each_of_dds_functions_and_classes(autoref):
    names = {
        name
        for name, value in vars(autoref).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == autoref.__name__
    }
    assert names == set(hearth.dd.__all__)
    for name in names:
        assert_same_signature(getattr(hearth.dd, name), getattr(autoref, name))


@pytest.mark.parametrize("make", [lambda bdd: bdd, lambda bdd: bdd.true], ids=["BDD", "Function"])
def test_a_class_has_each_of_dds_members(autoref, bdd, make):
    ours, theirs = make(bdd), make(autoref.BDD())
    checked = 0
    for name in dir(theirs):
        member = inspect.getattr_static(theirs, name)
        is_operator = name.startswith("__") and inspect.isfunction(member)
        if name in MACHINERY or (name.startswith("_") and not is_operator and name != "_add_int"):
            continue
        checked += 1
        assert callable(getattr(ours, name)) == callable(getattr(theirs, name)), name
        if inspect.isfunction(member):
            assert inspect.isfunction(inspect.getattr_static(ours, name)), name
            assert_same_signature(getattr(ours, name), getattr(theirs, name))
    assert checked > 25


MISTAKES = [
    "bdd.var('nobody')",
    "bdd.level_of_var('nobody')",
    "bdd.var_at_level(3)",
    "bdd.add_var('x', 1)",
    "bdd.add_var('new', 1)",
    "bdd.add_var('new', -1)",
    "bdd.cube({'nobody': True})",
    "bdd.find_or_add('nobody', u, u)",
    "bdd.exist(['nobody'], u)",
    "bdd.forall([7], u)",
    "bdd.let({'nobody': True}, u)",
    "bdd.let({'x': True, 'nobody': True}, u)",
    "bdd.let({'nobody': u}, u)",
    "bdd.let({'x': 'nobody'}, u)",
    "bdd.let({'x': 'y', 'y': True}, u)",
    "bdd.let({'x': u, 'y': True}, u)",
    "bdd.let({'x': 1}, u)",
    "bdd.let({'x': True}, foreign)",
    "bdd.count(u, 1)",
    "bdd.count(foreign)",
    "bdd.support(foreign)",
    "bdd.pick_iter(foreign)",
    "bdd.pick(foreign)",
    "bdd.to_expr(foreign)",
    "bdd.ite(u, u, foreign)",
    "bdd.exist(['x'], foreign)",
    "bdd.copy(foreign, bdd)",
    "bdd.copy(u, other)",
    "bdd.apply('nand', u, u)",
    "bdd.apply('and', u)",
    "bdd.apply('not', u, u)",
    "bdd.apply('and', u, u, u)",
    "bdd.apply('ite', u, u)",
    "bdd.apply('ite', u, None, u)",
    "bdd.apply('and', u, foreign)",
    "bdd.configure(speed=1)",
    "bdd.reorder({'x': 0})",
    "bdd.reorder({'x': 0, 'y': 1, 'nobody': 2})",
    "bdd._add_int(987654)",
    "bdd._add_int(0)",
    "bdd.dump('diagram.txt', [u])",
    "bdd.dump('diagram.p', [u], 'gif')",
    "bdd.dump('diagram.json')",
    "bdd.load('diagram.pdf')",
    "bdd.load('absent.p')",
    "bdd.load('absent.json')",
    "bdd == 1",
    "hash(bdd)",
    "foreign in bdd",
    "u & foreign",
    "u | foreign",
    "u.implies(foreign)",
    "u.equiv(foreign)",
    "u & None",
    "u & True",
    "u == foreign",
    "u != foreign",
    "u <= foreign",
    "u < foreign",
    "u == 1",
    "u != 1",
    "u <= None",
    "u >= 1",
    "module.BDD(['x'])",
    "module.BDD({'x': 1})",
    "module.Function(987654, bdd)",
    "module.image(u, foreign, {}, set())",
    "module.preimage(u, foreign, {}, set())",
    "module.image(u, u, {'x': 'y', 'y': 'z'}, {'y', 'z'})",
    "module.preimage(u, u, {'x': 'y', 'y': 'z'}, {'y', 'z'})",
    "module.image(u, u, {'x': 'y'}, set())",
    "module.copy_vars(other, bdd)",
]


# dd's finalizers fail on objects whose constructors have raised.
@pytest.mark.filterwarnings("ignore:(?s).*/dd/(autoref|bdd).py.*__del__")
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_raises_what_dd_raises_at_the_call(
    autoref, new_bdd, mistake, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)

    def raised(module, make):
        bdd, other = make({"x": 0, "y": 1, "z": 2}), make({"y": 0})
        names = {"bdd": bdd, "other": other, "u": bdd.add_expr("x & ~y"), "foreign": other.var("y")}
        try:
            eval(mistake, {"module": module, **names})
        except Exception as error:
            return type(error)
        return None

    expected = raised(autoref, autoref.BDD)
    assert expected is not None
    assert raised(hearth.dd, new_bdd) is expected


def test_a_count_over_a_fraction_of_a_variable_is_refused(bdd):
    with pytest.raises(TypeError):
        bdd.count(bdd.true, 2.5)
