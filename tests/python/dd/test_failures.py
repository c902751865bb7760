"""A manager is still right, and still usable, after a program that failed or was interrupted."""

import signal
import threading

import pytest

import hearth
import hearth.dd


@pytest.fixture
def cramped(start_daemon):
    with hearth.connect(start_daemon("--memory", "64MiB").socket_address) as client:
        yield hearth.dd.BDD(client=client)


def test_a_function_that_does_not_fit_fails_alone_and_fits_in_a_better_order(cramped, equality):
    bdd = cramped
    huge = equality(bdd, 26)
    small = bdd.add_expr("x0 & y0")
    assert small.count() == 1
    with pytest.raises(hearth.OutOfMemoryError):
        huge.count()
    assert (small | bdd.var("x1")).count() == 5
    bdd.reorder({name: 2 * int(name[1:]) + (name[0] == "y") for name in bdd.vars})
    assert huge.count() == 2**26


@pytest.mark.parametrize("reordering", [False, True])
def test_ctrl_c_leaves_the_work_undone_and_no_nodes_behind(client, bdd, wait_until, reordering):
    def interrupt():
        wait_until(lambda: client.activity()[client.namespace].jobs, "the program to be running")
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    bdd.configure(reordering=reordering)
    bdd.declare(*(f"x{i}" for i in range(64)))
    x = [bdd.var(name) for name in bdd.vars]
    early = (x[0] & x[1]).exist("x0")
    # The middle bits of a product are too large in every order.
    bits = [bdd.false] * 32
    for i in range(32):
        carry = bdd.false
        for j in range(32 - i):
            term, old = x[j] & x[32 + i], bits[i + j]
            bits[i + j], carry = term ^ old ^ carry, (term & old) | (carry & (term | old))
    del term, old, carry
    interrupter = threading.Thread(target=interrupt)
    interrupter.start()
    with pytest.raises(KeyboardInterrupt):
        bits[31].count()
    interrupter.join()

    bdd.declare("late")
    assert early & bdd.var("late") == bdd.add_expr("x1 & late")
    assert bits[1] == (x[0] & x[33]) ^ (x[1] & x[32])
    bdd.assert_consistent()
    client.flush_releases()
    program = hearth.Program()
    left = program.bdd_collect(bdd._manager._handle)
    assert client.run(program).one(left) < 2 * len(bdd.vars)


@pytest.mark.parametrize("fault", ["before", "after"])
@pytest.mark.parametrize("nth", range(1, 7))
def test_an_interruption_round_any_program_changes_no_answer(
    client, bdd, equality, monkeypatch, fault, nth
):
    run, calls = client.run, []

    def faulty_run(program):
        calls.append(program)
        if len(calls) == nth and fault == "before":
            raise KeyboardInterrupt
        results = run(program)
        if len(calls) == nth:
            raise KeyboardInterrupt
        return results

    monkeypatch.setattr(client, "run", faulty_run)
    bdd.add_var("y0", 1)
    bdd.add_var("x0", 0)
    u = equality(bdd, 5)
    with pytest.raises(KeyboardInterrupt):
        child = u.low
        bdd.reorder()
        u.to_expr(), child.to_expr()
    bdd.declare("z")
    assert u.var == bdd.var_at_level(0)
    assert bdd.add_expr(u.to_expr()) == u
    assert (u & bdd.var("z")).count() == 32
    bdd.assert_consistent()


def test_a_manager_whose_daemon_has_restarted_raises_and_a_new_one_works(start_daemon):
    daemon = start_daemon()
    with hearth.connect(daemon.address, retry_time=60) as client:
        bdd = hearth.dd.BDD({"x": 0}, client=client)
        u = bdd.var("x")
        assert u.count() == 1
        daemon.kill()
        daemon.start()
        assert hearth.dd.BDD({"x": 0}, client=client).var("x").count(2) == 2
        with pytest.raises(hearth.StaleHandleError):
            u.count()
