"""The systemd unit, as systemd reads it. No test starts it."""

import shlex
import subprocess

import pytest


@pytest.fixture(scope="module")
def unit(build, run, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("service") / "a prefix"
    for component in ("programs", "service"):
        run("cmake", "--install", build, "--prefix", prefix, "--component", component)
    return prefix / "lib/systemd/system/hearthd.service"


def settings_of(unit, name):
    lines = unit.read_text().splitlines()
    return [line.partition("=")[2] for line in lines if line.startswith(f"{name}=")]


def test_systemd_finds_no_fault_and_little_exposure(unit, tool, run):
    analyze = tool("systemd-analyze")
    verified = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    assert verified.returncode == 0, verified.stderr
    # It only warns of a setting that it does not know.
    assert unit.name not in verified.stdout + verified.stderr
    run(analyze, "security", "--offline=true", "--threshold=25", unit)


def test_nothing_is_set_that_keeps_the_daemon_from_the_gpu(unit):
    closing = (
        "PrivateDevices ProtectClock DevicePolicy DeviceAllow ProcSubset MemoryDenyWriteExecute"
    )
    assert not [name for name in closing.split() if settings_of(unit, name)]


def test_the_daemon_takes_the_units_flags(root, unit, start_daemon, tmp_path):
    [assignment] = [e for e in settings_of(unit, "Environment") if "HEARTHD_FLAGS" in e]
    flags = shlex.split(assignment)[0].partition("=")[2]
    assert f'HEARTHD_FLAGS="{flags}"' in (root / "packaging/debian/default").read_text()
    [line] = settings_of(unit, "ExecStart")
    program, *words = shlex.split(line.replace("$HEARTHD_FLAGS", flags))
    assert program == str(unit.parents[3] / "bin/hearthd")

    [state], [runtime] = settings_of(unit, "StateDirectory"), settings_of(unit, "RuntimeDirectory")
    here = {
        f"/var/lib/{state}": tmp_path / "state",
        f"unix:/run/{runtime}/socket": f"unix:{tmp_path}/socket",
        "127.0.0.1:7411": "127.0.0.1:0",
    }
    start_daemon(*(here[word] if "/" in word or ":" in word else word for word in words))
    assert (tmp_path / "state/log-1").exists()
    assert (tmp_path / "socket").stat().st_mode & 0o777 == 0o660
