import json
import pickle
import xml.etree.ElementTree as ElementTree

import pytest

LEVELS = {"x": 2, "y": 0, "z": 1, "unused": 3}
FORMULAS = {
    "parity": "x # y # z",
    "mixed": "~(x & y) | z",
    "negated": "~x",
    "choice": "ite(y, x, z)",
}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["diagram.p", "diagram.JSON"])
@pytest.mark.parametrize("named", [True, False], ids=["dict", "list"])
@pytest.mark.parametrize("direction", ["to dd", "from dd"])
def test_files_pass_between_hearth_and_dd(autoref, new_bdd, name, named, direction):
    writer, reader = (new_bdd, autoref.BDD) if direction == "to dd" else (autoref.BDD, new_bdd)
    source, target, reference = writer(LEVELS), reader(), autoref.BDD()
    roots = {key: source.add_expr(text) for key, text in FORMULAS.items()}
    source.dump(name, roots if named else list(roots.values()))
    loaded = target.load(name)
    expected = {key: target.add_expr(text) for key, text in FORMULAS.items()}
    assert loaded == (expected if named else list(expected.values()))
    reference.load(name)
    assert target.vars == reference.vars


@pytest.mark.parametrize("name", ["diagram.p", "diagram.json"])
def test_constants_load_and_so_do_functions_in_another_order(new_bdd, name, tmp_path):
    source, target = new_bdd(LEVELS), new_bdd({"z": 0, "x": 1})
    source.dump(tmp_path / name, [source.true, source.false, source.add_expr("ite(y, x, ~z)")])
    loaded = target.load(tmp_path / name, levels=False)
    assert loaded == [target.true, target.false, target.add_expr("ite(y, x, ~z)")]
    assert target.vars == {"z": 0, "x": 1, "y": 2, "unused": 3}


def test_a_pickle_with_no_roots_has_every_live_node(new_bdd, tmp_path):
    bdd, other = new_bdd(LEVELS), new_bdd()
    kept = [bdd.add_expr(text) for text in FORMULAS.values()]
    bdd.dump("all", filetype="pickle")
    assert len(pickle.loads((tmp_path / "all").read_bytes())["succ"]) == len(bdd) > len(kept)
    assert other.load((tmp_path / "all").rename("all.p")) == []
    assert other.vars == LEVELS


def test_levels_that_clash_declare_nothing(new_bdd):
    source, target = new_bdd(LEVELS), new_bdd({"z": 0})
    source.dump("diagram.p", [source.var("x")])
    with pytest.raises(ValueError, match="level 0 is taken by 'z'"):
        target.load("diagram.p")
    assert target.vars == {"z": 0}


def test_json_may_be_laid_out_and_saved_in_any_way(new_bdd, tmp_path):
    bdd = new_bdd(LEVELS)
    u = bdd.add_expr(FORMULAS["parity"])
    bdd.dump("diagram.json", [u])
    members = json.loads((tmp_path / "diagram.json").read_text())
    text = json.dumps(dict(reversed(members.items())), indent="\t")
    (tmp_path / "edited.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert bdd.load("edited.json") == [u]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ('"roots": [2]', "a root refers to 2"),
        ('"roots": [2], "2": [0, "F", 2]', "node 2 refers to 2"),
        ('"roots": [2], "2": [5, "F", "T"]', "level 5"),
        ('"2": [0, "F", "T"]', "has no 'roots'"),
        ('\n"roots": [', "line 2"),
    ],
)
def test_a_damaged_file_is_refused_and_declares_nothing(bdd, tmp_path, members, cause):
    (tmp_path / "bad.json").write_text('{"level_of_var": {"x": 0}, ' + members + "}")
    with pytest.raises(ValueError, match=rf"bad\.json.*{cause}"):
        bdd.load("bad.json")
    assert bdd.vars == {}


def test_a_pickle_that_is_more_than_data_is_refused(bdd, tmp_path):
    (tmp_path / "code.p").write_bytes(pickle.dumps({"vars": {}, "succ": {}, "roots": [print]}))
    with pytest.raises(ValueError, match=r"builtins\.print"):
        bdd.load("code.p")


@pytest.mark.parametrize(
    ("name", "start"), [("-a.pdf", b"%PDF"), ("it's.png", b"\x89PNG"), ("a.dot", b"digraph")]
)
def test_a_picture_is_of_the_type_that_its_name_says(new_bdd, tool, tmp_path, name, start):
    tool("dot")
    bdd = new_bdd(LEVELS)
    bdd.dump(name, [bdd.add_expr(FORMULAS["mixed"])])
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_picture_shows_each_node_and_edge_and_names_as_they_are(bdd, tool):
    tool("dot")
    odd = r'"];\N<b>&amp;'
    bdd.declare(odd, "y")
    bdd.dump("a.svg", {"f": ~(bdd.var(odd) & bdd.var("y"))})
    texts = [text.text for text in ElementTree.parse("a.svg").findall(".//{*}text")]
    assert sorted(texts) == sorted([odd, "y", "True", "f", "-1", "-1", "-1"])
