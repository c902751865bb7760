"""Installs the package into environments of its own, which are kept so that a rerun is quick.

HEARTH_TEST_OFFLINE=1 skips this, for a host that reaches no package index.
"""

import fcntl
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

CACHE = Path(
    os.environ.get("HEARTH_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hearth"
)
DEPENDENCIES = {
    "current": ["--upgrade", "grpcio", "numpy", "protobuf"],
    # From 2022 and 2023.
    "old": ["grpcio==1.59.0", "numpy==1.26.0", "protobuf==4.21.12"],
}
# What leans hardest on the dependencies.
BEHAVIOUR = ["values", "queue", "vector", "program", "names", "failures"]

pytestmark = pytest.mark.skipif(
    os.environ.get("HEARTH_TEST_OFFLINE") == "1", reason="it needs a package index"
)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(python, *words):
    return run(python, "-m", "pip", "--disable-pip-version-check", "--quiet", *words)


@pytest.fixture(scope="module")
def checkout(root, tool, tmp_path_factory):
    """A repository of the files as they now are, committed or not."""
    copy, git = tmp_path_factory.mktemp("checkout"), tool("git")
    for name in ("pyproject.toml", "CMakeLists.txt", ".gitignore", "LICENSE", "docs/python.md"):
        (copy / name).parent.mkdir(exist_ok=True)
        shutil.copy(root / name, copy / name)
    shutil.copytree(root / "client/python", copy / "client/python")
    author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*author, "commit", "--message=All"]):
        run(git, *words, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", folder, checkout)
    (built,) = folder.iterdir()
    return built


@pytest.fixture
def environment(request):
    """A Python that has the dependencies, and pytest, but not the package."""
    folder = CACHE / f"python-{request.param}-{sys.implementation.cache_tag}"
    python = folder / "bin/python"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "bin/pip").exists():
            run(sys.executable, "-m", "venv", folder)
        pip(python, "install", *DEPENDENCIES[request.param], "pytest")
        pip(python, "uninstall", "--yes", "hearth")
        yield python


def check_installed(python, root, *tests):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    where = run(python, "-c", "import hearth; print(hearth.__file__)", env=clean)
    assert Path(where).is_relative_to(python.parent.parent)
    run(python, "-m", "pytest", "-x", "-o", "pythonpath=", *tests, cwd=root, env=clean)


def test_the_wheel_is_pure_python_typed_and_of_the_daemons_version(wheel, client):
    assert wheel.name == f"hearth-{client.info().version}-py3-none-any.whl"
    names = zipfile.ZipFile(wheel).namelist()
    assert {"hearth/py.typed", "hearth/v1/program_pb2.pyi"} <= set(names)


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="they have no wheels for this Python")
@pytest.mark.parametrize("environment", ["old"], indirect=True)
def test_the_wheel_passes_the_tests_of_behaviour_with_old_dependencies(environment, wheel, root):
    pip(environment, "install", "--no-index", wheel)
    check_installed(environment, root, *(f"tests/python/test_{n}.py" for n in BEHAVIOUR))


@pytest.mark.parametrize("environment", ["current"], indirect=True)
def test_the_wheel_and_a_git_url_install_with_current_dependencies(
    environment, wheel, checkout, root
):
    for source in (wheel, f"git+{checkout.as_uri()}"):
        pip(environment, "install", "--force-reinstall", "--no-deps", source)
        pip(environment, "check")
        check_installed(
            environment, root, "tests/python/test_lifetimes.py", "-k", "with_its_client"
        )
