"""What goes to the daemon, and when."""

import functools
import gc
import operator
import random

import pytest

import hearth.dd
from hearth.dd import _manager


@pytest.fixture
def x(bdd):
    bdd.declare(*(f"x{i}" for i in range(40)))
    return [bdd.var(name) for name in bdd.vars]


def circuits(program):
    found = (fields.get("circuit") for _, fields in program)
    return [circuit for circuit in found if circuit and circuit["gates"]]


def names(program):
    return [operation for operation, _ in program]


def test_operations_wait_for_a_question_and_then_go_in_one_program(bdd, x, sent):
    u = bdd.exist(["x1"], (x[0] & x[1]) | x[2]).let(x2="x3")
    v = bdd.add_expr(r"\A x5: x4 | x5").let(x4=u).let(x0=False)
    assert sent == []
    assert v == x[3]
    assert len(sent) == 1
    assert u.count() == 3
    assert circuits(sent[1]) == []


def test_gates_make_one_circuit_whose_outputs_are_the_functions_still_referenced(x, sent):
    kept = [(x[i] ^ x[i + 1]) & (x[i + 2] | x[i + 3]) for i in range(10)]
    x[0] & x[39]
    assert kept[0].count() == 6
    (circuit,) = circuits(sent[0])
    assert len(circuit["outputs"]) == 10
    assert circuit["input_count"] == 13 + 10 - 2


def test_steps_of_one_kind_share_an_instruction_and_products_are_not_built(bdd, x, sent):
    images = [hearth.dd.image(x[0].equiv(x[i]), x[0], {}, {"x0"}) for i in range(1, 20)]
    assert images == x[1:20]
    assert names(sent[0]).count("bdd_and_exists") == 1
    assert "bdd_exists" not in names(sent[0])


def test_a_program_releases_each_step_once_the_next_has_read_it(x, sent):
    u = x[0]
    for i in range(5):
        u = u.let(**{f"x{i}": f"x{i + 1}"})
    assert u == x[5]
    steps = [name for name in names(sent[0]) if name in ("bdd_rename", "bdd_release")]
    assert steps == ["bdd_rename", *["bdd_rename", "bdd_release"] * 3, "bdd_rename"]


def test_a_chain_of_literals_is_a_cube(x, sent):
    assert functools.reduce(operator.or_, x).count() == 2**40 - 1
    assert circuits(sent[0]) == []


def test_a_union_of_minterms_is_one_wide_gate(bdd, x, sent):
    chance = random.Random(0)
    union = bdd.false
    for _ in range(300):
        union |= bdd.cube({name: chance.random() < 0.5 for name in bdd.vars})
    assert union.count(40) == 300
    assert circuits(sent[0])[0]["fanin_counts"] == [300]


def test_operands_that_could_be_large_together_join_in_the_order_written(start_daemon):
    # The equalities alone would take 2^70 nodes. After the cube, each leaves a cube.
    with hearth.connect(start_daemon("--memory", "128MiB").socket_address) as client:
        bdd = hearth.dd.BDD(client=client)
        bdd.declare(*(f"{side}{bit}" for side in "xy" for bit in range(70)))
        u = bdd.cube(f"x{bit}" for bit in range(70))
        for bit in range(70):
            u &= bdd.add_expr(f"x{bit} <=> y{bit}")
        assert u == bdd.cube(list(bdd.vars))


def test_pending_work_is_bounded(x, sent, monkeypatch, new_bdd):
    monkeypatch.setattr(_manager, "MOST_PENDING", 1000)
    assert x[0] != x[1]
    sent.clear()
    u = x[0]
    for i in range(1, 4001):
        u = u ^ x[i % 40]
    assert len(sent) == 3
    assert all(len(circuits(program)[0]["fanins"]) <= 2002 for program in sent)
    assert u == x[0]


def test_long_chains_need_no_recursion(bdd, x):
    gates = steps = x[0]
    for i in range(50_000):
        gates = ~(gates & x[1 + i % 2])
    del gates
    gates = x[0]
    for _ in range(3000):
        gates = bdd.ite(x[1], ~gates, x[2])
    for i in range(1500):
        steps = ~steps.let(**{f"x{i % 2}": f"x{1 - i % 2}"})
    assert (gates, steps) == (bdd.ite(x[1], x[0], x[2]), x[0])


def test_a_walk_takes_a_round_trip_for_each_root(bdd, equality, sent):
    roots = [equality(bdd, 8), equality(bdd, 8) | bdd.var("x0")]
    seen, waiting = {}, list(roots)
    while waiting:
        u = waiting.pop()
        if u not in seen:
            seen[u] = int(u), u.var, u.level, u.negated, u == bdd.false
            waiting += filter(None, bdd.succ(u)[1:])
    assert len(sent) == 2
    assert len({abs(number) for number, *_ in seen.values()}) == len(bdd) > 700


def test_the_daemon_holds_only_the_functions_that_are_referenced(client, new_bdd, equality):
    def nodes_on_daemon():
        client.flush_releases()
        program = hearth.Program()
        left = program.bdd_collect(bdd._manager._handle)
        return client.run(program).one(left)

    bdd = new_bdd()
    large = equality(bdd, 10)
    small = large.exist(*(f"x{bit}" for bit in range(1, 10))).let(y0=True)
    assert small.var == "x0"
    assert nodes_on_daemon() > 3000
    del large
    assert nodes_on_daemon() == len(bdd.vars)
    bdd = small = None
    gc.collect()
    client.flush_releases()
    assert client.activity()[client.namespace].handles == 0
