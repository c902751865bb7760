"""Fixtures for the tests of `hearth offload`: the programs in subject/, and ways to run them."""

import json
import platform
import subprocess
from pathlib import Path

import pytest

SOURCES = Path(__file__).parent / "subject"
PATIENCE_SECONDS = 240


def _run(*words, **options):
    options = {"capture_output": True, "text": True, "timeout": PATIENCE_SECONDS, **options}
    return subprocess.run([str(word) for word in words], check=False, **options)


class Offload:
    """Runs the commands in one folder, where they keep their plan."""

    def __init__(self, folder, server):
        self.folder = folder
        self.server = server
        self.plan = folder / "hearth-plan.json"

    def alone(self, *program, **options):
        return _run(*program, cwd=self.folder, **options)

    def command(self, *words, **options):
        return self.alone("hearth", "offload", *words, **options)

    def profile(self, *program, **options):
        return self.command("profile", "--", *program, **options)

    def explain(self):
        """The plan's functions, by name."""
        done = self.command("explain", "--json")
        assert done.returncode == 0, done.stderr
        return {function["name"]: function for function in json.loads(done.stdout)["functions"]}

    def run_words(self, *program, flags=("--always",)):
        server = ["--server", self.server] if self.server else []
        return ["run", *server, "--report", "report.json", *flags, "--", *program]

    def run(self, *program, flags=("--always",), **options):
        return self.command(*self.run_words(*program, flags=flags), **options)

    def report(self):
        return json.loads((self.folder / "report.json").read_text())

    def declines(self):
        functions = self.report()["functions"]
        return {each["reason"]: each["calls"] for f in functions for each in f["declines"]}

    def compare(self, *program, flags=("--always",), profile=True, **options):
        """Checks that the program does the same alone, profiled and offloaded. Gives the report."""
        runs = [self.profile(*program, **options)] if profile else []
        runs.append(self.run(*program, flags=flags, **options))
        alone = self.alone(*program, **options)
        for done in runs:
            assert (done.returncode, done.stdout) == (alone.returncode, alone.stdout), done.stderr
        return self.report()


@pytest.fixture
def offload(tmp_path, daemon):
    if platform.machine() != "x86_64":
        pytest.skip("only programs for x86-64 are offloaded")
    return Offload(tmp_path, daemon.socket_address)


@pytest.fixture(scope="session")
def build_subject(tool):
    """build_subject(output, *words) runs gcc. A source is a file of subject/."""

    def build(output, *words):
        words = [SOURCES / word if str(word).endswith((".c", ".cc")) else word for word in words]
        done = _run(tool("gcc"), "-O2", "-o", output, *words)
        assert done.returncode == 0, done.stderr
        return output

    return build


@pytest.fixture(scope="session")
def subject_library(build_subject, tmp_path_factory):
    path = tmp_path_factory.mktemp("subject") / "libloops.so"
    return build_subject(path, "-shared", "-fPIC", "-s", "-Wl,--build-id", "loops.c")


@pytest.fixture(scope="session")
def subject(build_subject, subject_library):
    """subject/main.c, linked with the stripped library."""
    return build_subject(subject_library.with_name("subject"), "main.c", subject_library, "-lm")
