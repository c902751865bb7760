import importlib
import os

import pytest

import hearth.dd


@pytest.fixture(scope="session")
def autoref():
    """The module that hearth.dd stands in for."""
    if os.environ.get("HEARTH_REQUIRE_TOOLS") == "1":
        return importlib.import_module("dd.autoref")
    return pytest.importorskip("dd.autoref")


@pytest.fixture
def new_bdd(client):
    return lambda levels=None: hearth.dd.BDD(levels, client=client)


@pytest.fixture
def bdd(new_bdd):
    return new_bdd()


@pytest.fixture
def sent(client, monkeypatch):
    """For each program that the client runs from now on, its instructions' names and fields."""
    programs = []
    add, run = hearth.Program._add, client.run

    def noting_add(program, operation, fields, *args, **kwargs):
        vars(program).setdefault("noted", []).append((operation, fields))
        return add(program, operation, fields, *args, **kwargs)

    def noting_run(program):
        programs.append(vars(program).get("noted", []))
        return run(program)

    monkeypatch.setattr(hearth.Program, "_add", noting_add)
    monkeypatch.setattr(client, "run", noting_run)
    return programs


@pytest.fixture(scope="session")
def equality():
    """equality(bdd, n) is x == y over n bits, in 3 * 2^n nodes if the xs are on top."""

    def build(bdd, bits):
        bdd.declare(*(f"{side}{bit}" for side in "xy" for bit in range(bits)))
        equal = bdd.true
        for bit in range(bits):
            equal &= bdd.var(f"x{bit}").equiv(bdd.var(f"y{bit}"))
        return equal

    return build
