"""Completion from an install, in each real shell, by typing a tab at a terminal."""

import os
import pty
import select
import subprocess

import pytest

SHELLS = {
    "bash": ("--norc", 'source "$SHARE/bash-completion/completions/hearth"'),
    "zsh": ("-f", 'fpath+=("$SHARE/zsh/site-functions"); autoload compinit; compinit -u -D'),
    "fish": ("--no-config", 'set fish_complete_path "$SHARE/fish/vendor_completions.d"'),
}
# What is typed before the tab, and the words that the line then has after the program's name.
TYPED = {
    "hearth que": "queue",
    "hearth --server localhost:7411 bdd eq": "--server localhost:7411 bdd equiv",
    "hearth queue push jobs --key": "queue push jobs --key-type",
    "hearth vector scan --op pro": "vector scan --op product",
    "hearth vector scan --op=pro": "vector scan --op=product",
    "hearth bdd stats circ": "bdd stats circuit.pla",
    "hearthd --fsync e": "--fsync everysec",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_tab_completes_commands_options_values_and_files(
    shell, prefix, tool, tmp_path, wait_until
):
    flag, setup = SHELLS[shell]
    (tmp_path / "circuit.pla").touch()
    environment = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "SHARE": prefix / "share"}
    terminal, inner = pty.openpty()
    process = subprocess.Popen(
        ["setsid", "--ctty", tool(shell), flag, "-i"],
        stdin=inner,
        stdout=inner,
        stderr=inner,
        cwd=tmp_path,
        env=environment | {"HOME": tmp_path, "TERM": "xterm"},
    )
    lines = tmp_path / "lines"

    def enter(keys):
        """Control-A puts `echo` before the line, so that it is only written down."""
        lines.unlink(missing_ok=True)
        os.write(terminal, f"{keys} > lines\1echo \r".encode())

        def written():
            while select.select([terminal], [], [], 0)[0]:
                os.read(terminal, 1 << 16)
            return lines.exists() and lines.read_text().split()

        return wait_until(written, f"{shell} to run {keys!r}")

    try:
        os.write(terminal, f"{setup}; echo ready > ready\n".encode())
        wait_until((tmp_path / "ready").exists, f"{shell} to start")
        for typed, words in TYPED.items():
            assert enter(f"{typed}\t")[1:] == words.split()
    finally:
        process.kill()
        process.wait(120)
        os.close(terminal)
        os.close(inner)


@pytest.fixture
def complete(prefix, run):
    return lambda *words: run(prefix / "share/hearth/complete", *words).split()


def test_every_command_of_the_manual_is_offered(root, complete):
    table = (root / "docs/cli.md").read_text().partition("## Commands")[2].partition("\n#")[0]
    rows = [row.split("`")[1].split() for row in table.splitlines() if row.startswith("| `")]
    assert rows
    top = complete("hearth", "")
    for first, *rest in rows:
        assert first in top
        if rest and rest[0].isalpha() and rest[0].islower():
            assert rest[0] in complete("hearth", first, "")


def test_a_value_is_never_taken_for_a_command(complete):
    assert complete("hearth", "--namespace", "queue", "l") == ["ls", "load"]
    assert complete("hearth", "--json", "queue", "pu") == ["push"]
    assert complete("hearth", "drop", "queue", "") == []
    assert complete("hearth", "vector", "scan", "--inc") == ["--inclusive"]


def test_completing_runs_nothing_but_help(complete, tmp_path):
    program = tmp_path / "program"
    program.write_text('#!/bin/sh\necho "$*" >> "$0.calls"\nexec hearth "$@"\n')
    program.chmod(0o700)
    complete(program, "--server", "$(false)", "queue", "*", "pop", "jobs", "--w")
    calls = (tmp_path / "program.calls").read_text().splitlines()
    assert calls == ["--help", "queue --help", "queue pop --help"]
