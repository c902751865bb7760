"""Fixtures for every Python test: the built programs, daemons, outside tools and public data.

HEARTH_TEST_PROGRAMS is the folder of hearth and hearthd (build/bin), and HEARTH_TEST_BACKEND the
daemons' back end (cpu).
"""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = Path(os.environ.get("HEARTH_TEST_PROGRAMS") or ROOT / "build/bin").resolve()
BACKEND = os.environ.get("HEARTH_TEST_BACKEND") or "cpu"
PATIENCE_SECONDS = 120

_namespaces = (f"test-{number}" for number in itertools.count())


def _wait_until(condition, what="a condition", seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


class Daemon:
    """A hearthd on a loopback port (`address`) and a Unix socket (`socket_address`).

    `metrics` is its metrics' address, if its flags have "--metrics", "127.0.0.1:0".
    """

    def __init__(self, *flags):
        # Not under pytest's folder, whose path can be too long for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="hearth-test-"))
        self.address = "127.0.0.1:0"
        self.socket_address = f"unix:{self.folder}/socket"
        self.metrics = None
        self.process = None
        self._flags = [str(flag) for flag in flags]
        defaults = {"--backend": BACKEND, "--threads": "2", "--memory": "1GiB", "--metrics": "off"}
        for flag, value in defaults.items():
            if flag not in self._flags:
                self._flags += [flag, value]

    def start(self):
        """Returns when it is ready. A later start takes the same addresses."""
        output = self.folder / "output"
        if self.metrics:
            self._flags[self._flags.index("--metrics") + 1] = self.metrics
        listen = ["--listen", self.address, "--listen", self.socket_address]
        with output.open("w") as out, (self.folder / "log").open("a") as log:
            command = [PROGRAMS / "hearthd", *listen, *self._flags]
            self.process = subprocess.Popen(command, stdout=out, stderr=log)

        def is_ready():
            assert self.process.poll() is None, f"hearthd ended:\n{self.log()}"
            return "ready" in output.read_text().splitlines()

        _wait_until(is_ready, "hearthd to be ready")
        for line in output.read_text().splitlines():
            if line.startswith("listening on 127."):
                self.address = line.split()[2]
            elif line.startswith("metrics on "):
                self.metrics = line.split()[2]

    def stop(self, how=signal.SIGTERM):
        if self.process:
            self.process.send_signal(how)
            self.process.wait(PATIENCE_SECONDS)

    def kill(self):
        self.stop(signal.SIGKILL)

    def log(self):
        return (self.folder / "log").read_text()


def _daemons():
    started = []

    def start(*flags):
        started.append(Daemon(*flags))
        started[-1].start()
        return started[-1]

    yield start
    for daemon in started:
        daemon.kill()
        shutil.rmtree(daemon.folder)


@pytest.fixture(scope="session", autouse=True)
def _environment():
    """Puts the built programs first on PATH, and hides the user's own daemon and credentials."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(PROGRAMS), prepend=os.pathsep)
        for name in ("SERVER", "TOKEN", "TLS_CA", "TLS_CERT", "TLS_KEY"):
            patch.delenv(f"HEARTH_{name}", raising=False)
        yield


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def programs():
    """The folder of the built programs."""
    assert (PROGRAMS / "hearthd").exists(), f"there is no hearthd in {PROGRAMS}: run scripts/build"
    return PROGRAMS


@pytest.fixture(scope="session")
def backend():
    return BACKEND


@pytest.fixture(scope="session")
def python_environment(_environment):
    """Variables for a child process that imports hearth from the checkout."""
    paths = [str(ROOT / "client/python"), os.environ.get("PYTHONPATH")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))}


@pytest.fixture(scope="session")
def wait_until():
    """wait_until(condition, what) gives the condition's first true value, or fails in the end."""
    return _wait_until


@pytest.fixture(scope="session")
def tool():
    """tool(name) gives a program's path. Without it the test skips, or fails if required."""

    def find(name):
        path = shutil.which(name) or shutil.which(name, path="/usr/sbin:/sbin")
        if path is None:
            required = os.environ.get("HEARTH_REQUIRE_TOOLS") == "1"
            (pytest.fail if required else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("HEARTH_TEST_DATA") or ROOT.parent / "shared/data")
    if not folder.is_dir():
        pytest.skip(f"there is no public data in {folder}")
    return folder


@pytest.fixture
def start_daemon(programs):
    """start_daemon(*flags) gives a Daemon that is ready, and ends with the test."""
    yield from _daemons()


@pytest.fixture(scope="session")
def start_lasting_daemon(programs):
    """The same, for a fixture of a wider scope. Its daemons end with the run."""
    yield from _daemons()


@pytest.fixture(scope="session")
def daemon(start_lasting_daemon):
    """One that all tests share."""
    return start_lasting_daemon()


@pytest.fixture
def namespace():
    """One that no other test has."""
    return next(_namespaces)


@pytest.fixture
def client(daemon, namespace):
    """A client of the shared daemon, by its socket, in a namespace of its own."""
    import hearth

    with hearth.connect(daemon.socket_address, namespace=namespace) as connected:
        yield connected
