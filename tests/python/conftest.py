import subprocess
import sys
import textwrap

import pytest

import hearth


@pytest.fixture(params=["ring", "tcp"])
def any_client(request, daemon, namespace):
    """A client by each way in turn."""
    address = daemon.socket_address if request.param == "ring" else daemon.address
    with hearth.connect(address, namespace=namespace) as client:
        yield client


@pytest.fixture
def holdings(daemon, namespace):
    """holdings() gives what the test's namespace holds and is doing, as another client sees it."""
    with hearth.connect(daemon.address, namespace=namespace) as watcher:
        yield lambda: watcher.activity()[namespace]


@pytest.fixture
def start_script(python_environment):
    """start_script(source, *arguments) gives a Python with pipes, which ends with the test."""
    started = []

    def start(source, *arguments, **variables):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [sys.executable, "-u", "-c", textwrap.dedent(source), *map(str, arguments)]
        environment = {**python_environment, **variables}
        started.append(subprocess.Popen(command, env=environment, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def run_script(start_script):
    """run_script(source, *arguments) gives what it printed. It must succeed."""

    def run(*arguments, **variables):
        process = start_script(*arguments, **variables)
        output, errors = process.communicate(timeout=120)
        assert process.returncode == 0 and "Traceback" not in errors, errors
        return output

    return run
