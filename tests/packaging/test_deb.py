"""The .deb. It is only ever unpacked, or given to a dpkg whose root is a temporary folder."""

import os
import re

import pytest


@pytest.fixture(scope="module")
def deb(build, run, tool, tmp_path_factory):
    tool("dpkg-shlibdeps")
    tool("file")
    folder = tmp_path_factory.mktemp("deb")
    run("cpack", "-B", folder, cwd=build, umask=0o077)
    [file] = folder.glob("hearth_*.deb")
    return file


@pytest.fixture(scope="module")
def unpacked(deb, run):
    run("dpkg-deb", "--extract", deb, deb.parent / "root")
    return deb.parent / "root"


def test_it_has_all_that_an_install_has_and_the_main_job_runs_from_it(
    unpacked, prefix, count_adder
):
    def files(folder):
        return {str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file()}

    assert files(prefix) ^ files(unpacked / "usr") == {
        "share/doc/hearth/LICENSE",
        "share/doc/hearth/copyright",
        "share/zsh/site-functions/_hearth",
        "share/zsh/vendor-completions/_hearth",
    }
    unit = (unpacked / "usr/lib/systemd/system/hearthd.service").read_text()
    assert 'ExecStart="/usr/bin/hearthd"' in unit
    count_adder(unpacked / "usr")


def test_root_owns_every_file_and_all_can_read_it(deb, run):
    for line in run("dpkg-deb", "--contents", deb).splitlines():
        assert re.match(r"(.rwxr-xr-x|-rw-r--r--) root/root ", line), line


def test_it_depends_on_every_library_that_its_programs_load(deb, unpacked, run):
    depends = re.findall(r"[^\s,|]+", run("dpkg-deb", "--field", deb, "Depends"))
    headers = run("objdump", "--private-headers", *(unpacked / "usr/bin").iterdir())
    libraries = set(re.findall(r"NEEDED +(\S+)", headers))
    assert libraries
    owners = run("dpkg-query", "--search", "/*lib*/*.so.*").splitlines()
    for name in libraries:
        assert any(o.endswith(f"/{name}") and o.split(":")[0] in depends for o in owners), name


def test_an_upgrade_keeps_settings_and_even_a_purge_keeps_data(deb, run, tool, tmp_path):
    tool("systemd-sysusers")
    if os.geteuid() != 0:
        pytest.skip("only root can make users")
    (tmp_path / "var/lib/dpkg").mkdir(parents=True)
    dpkg = ["dpkg", f"--root={tmp_path}", f"--log={tmp_path}/log", "--force-depends"]
    dpkg.append("--force-script-chrootless")
    settings, data = tmp_path / "etc/default/hearthd", tmp_path / "var/lib/hearth/log-1"

    run(*dpkg, "--install", deb)
    [user] = (tmp_path / "etc/passwd").read_text().splitlines()
    assert re.fullmatch(r"hearth:x:[1-9]\d\d:.*/nologin", user)
    assert not (tmp_path / "etc/systemd").exists(), "the service must not be enabled"
    settings.write_text("HEARTHD_FLAGS=--memory=1GiB\n")
    data.parent.mkdir()
    data.write_text("structures")

    for step in (["--install", deb], ["--remove", "hearth"]):
        run(*dpkg, *step)
        assert settings.read_text() == "HEARTHD_FLAGS=--memory=1GiB\n"
    assert not (tmp_path / "usr/bin/hearthd").exists()

    assert "data is still in /var/lib/hearth" in run(*dpkg, "--purge", "hearth")
    assert not settings.exists()
    assert data.read_text() == "structures"
    assert (tmp_path / "etc/passwd").read_text().splitlines() == [user]
