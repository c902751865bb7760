"""Whole programs, each in a process of its own."""

import subprocess
import sys

import pytest

TWO_MANAGERS = """
import sys
sys.modules["dd"] = None  # Importing it is then an error.
from hearth.dd import BDD

first, second = BDD({"x": 0, "y": 1}), BDD()
print(first.add_expr("x | y").count(), first._manager._client is second._manager._client)
print(first._manager._client.address)
"""


@pytest.fixture
def python(programs, python_environment, tmp_path):
    def run(*arguments, **variables):
        finished = subprocess.run(
            [sys.executable, *arguments],
            env={**python_environment, **variables},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert (finished.returncode, finished.stderr) == (0, "")
        return finished.stdout

    return run


def test_managers_share_the_daemon_that_the_environment_names(python, daemon):
    assert python("-c", TWO_MANAGERS, HEARTH_SERVER=daemon.address) == f"3 True\n{daemon.address}\n"


def test_otherwise_they_share_a_private_daemon_which_ends_with_them(python, root):
    answer, address = python("-c", TWO_MANAGERS).splitlines()
    assert answer == "3 True"
    assert address.startswith("unix:")
    assert not (root / address.removeprefix("unix:")).exists()


def test_the_benchmark_agrees_with_cudd(python, root, backend, autoref):
    pytest.importorskip("dd.cudd")
    output = python(
        root / "bench/python/dd_queens.py", "8", "--backend", backend, "--repetitions=1"
    )
    assert "92 solutions, 2451 nodes" in output
