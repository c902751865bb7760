"""The manual's Python, each block in a process of its own."""

import re
import subprocess
import sys

import pytest


@pytest.fixture(scope="module")
def own_daemon(start_lasting_daemon):
    """Examples take names in the default namespace."""
    return start_lasting_daemon()


def test_the_example_runs_and_prints_what_it_says(
    python_block, own_daemon, checkout, python_environment
):
    code = python_block.text.replace("127.0.0.1:7411", own_daemon.address)
    done = subprocess.run(
        # A traceback then has the page's line numbers.
        [sys.executable, "-c", "\n" * (python_block.line - 1) + code],
        cwd=checkout,
        env=python_environment | {"HEARTH_SERVER": own_daemon.address},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)
