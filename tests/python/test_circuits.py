import gzip
import subprocess

import pytest

import hearth
from hearth import Formula

A_AND_NOT_B = {
    "pla": ".i 2\n.o 1\n.ilb a b\n.ob f\n10 1\n.e\n",
    "blif": ".model m\n.inputs a b\n.outputs f\n.names a b f\n10 1\n.end\n",
    "bench": "INPUT(a)\nINPUT(b)\nOUTPUT(f)\nn = NOT(b)\nf = AND(a, n)\n",
    "aiger": "aag 3 2 0 1 1\n2\n4\n6\n6 2 5\ni0 a\ni1 b\no0 f\n",
    "cnf": "p cnf 2 2\n1 0\n-2 0\n",
    "formula": "a & !b\n",
}


@pytest.mark.parametrize("format", A_AND_NOT_B)
def test_every_format_loads(client, tmp_path, monkeypatch, format):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "--help").write_bytes(gzip.compress(A_AND_NOT_B[format].encode()))
    circuit = client.load_circuit("--help", format=format)
    (a, b), (f,) = circuit.inputs.values(), circuit.outputs.values()
    assert f == a & ~b and circuit.manager.names() == list(circuit.inputs)


def test_a_saved_diagram_loads(client, programs, root, tmp_path):
    adder, saved = root / "examples/adder.pla", tmp_path / "adder.dddmp"
    stats = ["bdd", "stats", adder, "--save", saved, "--server", client.address]
    subprocess.run([programs / "hearth", *stats], check=True, capture_output=True)
    circuit = client.load_circuit(adder, order="auto", reorder=True)
    assert circuit.manager.load_circuit(saved).outputs == circuit.outputs


def test_next_states_step_as_the_counter_does(client, root):
    circuit = client.load_circuit(root / "examples/counter.bench")
    state, seen = [latch.initial for latch in circuit.latches.values()], []
    assert (list(circuit.inputs), list(circuit.latches)) == (["enable"], ["q0", "q1", "q2"])
    for _ in range(7):
        seen.append(sum(bit << place for place, bit in enumerate(state)))
        state = [latch.next.evaluate([1, *state]).item() for latch in circuit.latches.values()]
    assert seen == [0, 1, 2, 3, 4, 5, 0]


def test_every_kind_of_pin_comes_with_its_name(client, tmp_path):
    (path := tmp_path / "pins.aag").write_text(
        "aag 3 1 2 2 0 1 1\n2\n4 3 1\n6 4 6\n2\n5\n6\n7\no0 twice\no1 twice\nb0 wrong\n"
    )
    circuit = client.load_circuit(path)
    (i,), (one, either) = circuit.inputs.values(), circuit.latches.values()
    assert (one.initial, either.initial, one.next, either.next) == (True, None, ~i, one.state)
    assert circuit.outputs == {"twice": i, "twice@1": ~one.state}
    assert (circuit.bad_states, circuit.constraints) == (
        {"wrong": either.state},
        {"c0": ~either.state},
    )


def test_a_manager_shares_its_variables_with_circuits_by_name(client, tmp_path):
    manager = client.bdd(["z", "b"])
    f = manager.formula("a -> b")
    assert manager.names() == ["z", "b", "a"]
    assert f == ~manager.variable("a") | manager.variable("b") and manager.formula("1").count() == 8
    (order := tmp_path / "order").write_text("b\na\n")
    assert client.load_circuit(Formula("a & b"), order=order).manager.order().tolist() == [1, 0]


def test_equiv_says_yes_or_shows_a_difference(any_client, root, tmp_path):
    assert any_client.equiv(root / "examples/counter.bench", root / "examples/counter.blif")
    verdict = any_client.equiv(Formula("a ^ b"), Formula("a | b"))
    assert not verdict and verdict.trace == [{"a": 1, "b": 1}]
    (path := tmp_path / "and.pla").write_text(".i 2\n.o 1\n.ob out\n11 1\n")
    verdict = any_client.equiv(Formula("a | b"), path, by_position=True)
    assert (verdict.output, verdict.output_in_b) == ("f", "out")


def test_reach_counts_states_or_traces_a_bad_one(any_client, root):
    counter = root / "examples/counter.bench"
    assert any_client.reach(counter) == hearth.Reachability(6, 5, None, {}, [])
    found = any_client.reach(counter, bad=["q1 & q2", "q1 & enable"], reorder=True)
    assert (found.bad, found.trace) == ("q1 & enable", [{"enable": 1}] * 3)


def test_a_bad_file_or_a_missing_command_is_named(client, tmp_path, monkeypatch):
    (path := tmp_path / "bad.bench").write_text("INPUT(a)\nf = FROB(a)\n")
    manager = client.bdd()
    with pytest.raises(hearth.InvalidArgumentError, match=r"bad\.bench:2"):
        manager.load_circuit(path)
    with pytest.raises(hearth.InvalidArgumentError):
        manager.formula("--version")
    with pytest.raises(hearth.LimitExceededError, match="in a file"):
        manager.formula("a | " * 40_000 + "b")
    with pytest.raises(hearth.LimitExceededError, match="name"):
        manager.formula("a" * 5000)
    assert manager.names() == []
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(hearth.CommandError, match="hearth command"):
        client.reach(path)


def test_a_path_names_the_file_that_open_would(client, tmp_path, monkeypatch):
    (tmp_path / "real" / "inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to("real/inner")
    (tmp_path / "real" / "f.bench").write_text(A_AND_NOT_B["bench"])
    (tmp_path / "f.bench").write_text("INPUT(a)\nOUTPUT(other)\nother = NOT(a)\n")
    monkeypatch.chdir(tmp_path)
    assert list(client.load_circuit("link/../f.bench").outputs) == ["f"]
    assert client.reach("f.bench", bad=Formula("a")).trace == [{"a": 1}]
    for missing in ("absent.pla", ""):
        with pytest.raises(FileNotFoundError):
            client.load_circuit(missing)
