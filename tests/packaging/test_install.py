"""`cmake --install`, and the builds that hold less than everything."""

import json
import os
import platform
import shutil
from pathlib import Path

import pytest

# Two tests build in build-client/ and build-image/, where ccache has the objects of build/. Without
# ccache they compile everything.
BUILD_SECONDS = 1800


def test_the_main_job_runs_from_a_moved_install(prefix, count_adder):
    count_adder(prefix)


def test_a_moved_install_offloads(build, prefix, run_outside, tmp_path, daemon):
    if platform.machine() != "x86_64":
        pytest.skip("only programs for x86-64 are offloaded")
    for name in ("hearth_loops", "libhearth_example_kernels.so"):
        shutil.copy(build / "bin" / name, tmp_path)
    offload, program = [prefix / "bin/hearth", "offload"], ["./hearth_loops", "matrix", "64"]
    run_outside(*offload, "profile", "--", *program)
    flags = ["--always", "--server", daemon.socket_address, "--report", "report.json"]
    offloaded = json.loads(run_outside(*offload, "run", *flags, "--", *program))
    assert offloaded["checksum"] == json.loads(run_outside(*program))["checksum"]
    assert json.loads((tmp_path / "report.json").read_text())["offloaded"] == 1


def test_a_program_builds_against_a_moved_install(root, prefix, run_outside, tmp_path, daemon):
    shutil.copytree(root / "tests/packaging/program", tmp_path / "program")
    run_outside("cmake", "-GNinja", "-Sprogram", "-Bbuilt", f"-DCMAKE_PREFIX_PATH={prefix}")
    run_outside("cmake", "--build", "built")
    assert run_outside("built/program", HEARTH_SERVER=daemon.address) == "-1\n"


def test_the_manual_shows_the_lines_of_that_program(root):
    shown = (root / "docs/install.md").read_text().partition("```cmake\n")[2].partition("```")[0]
    assert "find_package" in shown
    assert shown in (root / "tests/packaging/program/CMakeLists.txt").read_text()


def test_the_installed_protocol_compiles(prefix, run_outside, tmp_path):
    run_outside("protoc", f"-I{prefix}/include", "--python_out=.", "hearth/v1/service.proto")
    assert (tmp_path / "hearth/v1/service_pb2.py").exists()


def test_the_client_builds_and_installs_with_nothing_of_the_daemon(
    root, run, like_build, tmp_path, daemon
):
    run(root / "scripts/build", "--preset", "client", like_build, seconds=BUILD_SECONDS)
    build = root / "build-client"
    sought = (build / "CMakeCache.txt").read_text()
    for name in ("HEARTH_NVCC", "Boost_DIR", "prometheus", "REFLECTION", "GTest_DIR", "BUDDY"):
        assert name not in sought
    rules = (build / "build.ninja").read_text()
    assert "hearth_kernels" not in rules
    assert "hearth_server" not in rules

    run("cmake", "--install", build, "--prefix", tmp_path)
    assert [file.name for file in (tmp_path / "bin").iterdir()] == ["hearth"]
    assert not list(tmp_path.rglob("*hearthd*"))
    assert list(tmp_path.rglob("HearthConfig.cmake"))
    assert json.loads(run(tmp_path / "bin/hearth", "info", "--json", "--server", daemon.address))


def steps_of(root, stage):
    """The commands that a stage of the Dockerfile gives to scripts/image."""
    text = (root / "Dockerfile").read_text().partition(f" AS {stage}\n")[2].partition("\nFROM")[0]
    [step] = [line for line in text.splitlines() if line.startswith("RUN scripts/image ")]
    return text, step.partition(" &&")[0].split()[1:]


def test_the_image_gets_programs_that_work(root, run, like_build, tmp_path, count_adder, backend):
    if backend != "cpu":
        pytest.skip("only the CPU target is built")
    _, (*step, staged) = steps_of(root, "build-cpu")
    assert f"COPY --from=build-cpu {staged}/ /" in (root / "Dockerfile").read_text()
    run(*step, tmp_path / "root", like_build, cwd=root, seconds=BUILD_SECONDS)
    count_adder(tmp_path / "root/usr/local")
    assert os.access(tmp_path / "root/hearth/deploy/ready", os.X_OK)


def test_the_image_runs_as_a_user_who_owns_the_daemons_folders(root, run, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("only root can give folders away")
    (tmp_path / "etc").mkdir()
    for name in ("passwd", "group"):
        shutil.copy(Path("/usr/share/base-passwd") / f"{name}.master", tmp_path / "etc" / name)
    stage, (*step, _) = steps_of(root, "runtime")
    run(*step, tmp_path, cwd=root)

    name, _, user, group, *_ = (tmp_path / "etc/passwd").read_text().splitlines()[-1].split(":")
    assert name == "hearth"
    assert f"\nUSER {user}:{group}\n" in stage
    for folder in ("run/hearth", "var/lib/hearth"):
        assert (tmp_path / folder).stat().st_uid == int(user) != 0
