"""An install of the build under test, and ways to use it as if there were no checkout."""

import os
import re
import subprocess

import pytest


def _run(*command, seconds=600, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=seconds, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def run():
    """run(*command) gives the output of a command that must succeed."""
    return _run


@pytest.fixture(scope="session")
def build(programs):
    """The folder of the build under test."""
    if re.search(
        r"^HEARTH_SANITIZE:STRING=.", (programs.parent / "CMakeCache.txt").read_text(), re.M
    ):
        pytest.skip("a build with sanitizers is not one to install")
    return programs.parent


@pytest.fixture(scope="session")
def like_build(build):
    """The setting with which another build finds this one's objects in ccache."""
    return "-D" + re.search(r"^HEARTH_WERROR:.*", (build / "CMakeCache.txt").read_text(), re.M)[0]


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    """An install that has been moved since it was made."""
    folder = tmp_path_factory.mktemp("install")
    _run("cmake", "--install", build, "--prefix", folder / "first", "--strip")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def run_outside(root, build, tmp_path):
    """The same as `run`, where the checkout and the build are empty folders, and off PATH."""
    isolated = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*isolated, "true"]).returncode != 0:
        required = os.environ.get("HEARTH_REQUIRE_TOOLS") == "1"
        (pytest.fail if required else pytest.skip)("unshare may not make namespaces here")
    hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'

    def run(*command, **variables):
        environment = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": tmp_path, **variables}
        hidden = [*isolated, "sh", "-c", hide, "sh", build, root]
        return _run(*hidden, *command, cwd=tmp_path, env=environment)

    return run


@pytest.fixture
def count_adder(run_outside, backend):
    """count_adder(prefix) does the main job with an install's command, daemon and example."""

    def count(prefix):
        adder = prefix / "share/doc/hearth/examples/adder.pla"
        flags = ["--json", "--backend", backend, "--memory", "256MiB"]
        answer = run_outside(prefix / "bin/hearth", "bdd", "stats", adder, *flags)
        assert '"inputs":8,"latches":0,"outputs":5,' in answer
        # Of 256 sums, 128 have each of the four low bits, and 120 carry.
        assert '"satcount":"632"' in answer

    return count
