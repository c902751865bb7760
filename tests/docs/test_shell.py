"""The manual's commands. A page's are one session, whose network has nothing else on it.

So examples listen and connect at the addresses that they show, and their processes end with them.
"""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ISOLATED = [
    *["unshare", "--map-root-user", "--net"],
    *["--pid", "--fork", "--mount-proc", "--kill-child"],
]

# Words that a reader would replace, and paths outside the test's folder.
STAND_INS = {
    "HOST:7411": "127.0.0.1:7411",
    "old:7411": "127.0.0.1:7411",
    "new:7411": "127.0.0.1:7413",
    "40213": "$job",
    "/tmp/hearth.sock": "hearth.sock",
    "/var/lib/hearth": "data",
}

# A command that has these words comes after this function of session.sh.
GIVEN = {
    "--tls-cert server.crt": "make_certificates",
    "--server new:7411": "start_second_daemon",
    "hearth top": "start_job",
}

# In the output of a command that has these words, this may differ.
VARYING = {
    "": r'(?<="seconds":)[\d.e-]+|\b(cpu|cuda)\b',
    "hearth top": r"[\d.]+( [KMGT]?i?B|[a-zA-Z%]*)",
    "hearth cancel": r"\d+",
    "hearth save": r"\d+ B",
}

# Those that only some builds or hosts have.
TOOLS = {r"\bhearth_[a-z_]+": r"\g<0>", r"\.svg\b": "dot", r"\bopenssl\b": "openssl"}


@dataclass
class Step:
    where: str
    command: str
    shown: str | None  # None for an `sh` block, which shows no output.


def steps_of(block):
    if block.language == "sh":
        commands = re.findall(r"(?:.*[\\|]\n)*.+", block.text)
        return [Step(str(block), command, None) for command in commands]
    before, *parts = re.split(r"^\$ ", block.text, flags=re.MULTILINE)
    assert not before, f"{block} does not start with a command"
    return [Step(str(block), *part.split("\n", 1)) for part in parts]


def script_of(steps):
    lines = [f"source {shlex.quote(str(Path(__file__).with_name('session.sh')))}"]
    if not any(step.command.startswith("hearthd") for step in steps):
        lines.append("hearthd")
    for number, step in enumerate(steps):
        lines += [function for words, function in GIVEN.items() if words in step.command]
        # The function `hearthd` puts it in the background.
        command = re.sub(r"^(hearthd.*) &$", r"\1", step.command)
        for words, stand_in in STAND_INS.items():
            command = command.replace(words, stand_in)
        lines += [f"{{ {command}", f"}} &> {number}.output", f"echo $? > {number}.status"]
    return "\n".join(lines)


def steady(step, text):
    for words, varying in VARYING.items():
        if words in step.command:
            text = re.sub(varying, "*", text)
    # The width of a column depends on what varies.
    return re.sub(r"  +", "  ", text)


def is_shown(step, output):
    parts = re.split(r"^\.\.\.\n", steady(step, step.shown), flags=re.MULTILINE)
    return re.fullmatch(r"(?:.*\n)*".join(map(re.escape, parts)), steady(step, output))


@pytest.fixture(scope="module")
def isolated(tool):
    tool("unshare")
    if subprocess.run([*ISOLATED, "true"], timeout=120).returncode != 0:
        required = os.environ.get("HEARTH_REQUIRE_TOOLS") == "1"
        (pytest.fail if required else pytest.skip)("unshare may not make namespaces here")
    return ISOLATED


def test_the_commands_succeed_and_print_what_is_shown(
    shell_blocks, isolated, checkout, backend, tool
):
    steps = [step for block in shell_blocks for step in steps_of(block)]
    for pattern, name in TOOLS.items():
        for use in re.finditer(pattern, "\n".join(step.command for step in steps)):
            tool(use.expand(name))

    session = subprocess.run(
        [*isolated, "bash", "-c", script_of(steps)],
        cwd=checkout,
        env=os.environ | {"PYTHON": sys.executable, "BACKEND": backend},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert session.returncode == 0, session.stderr
    for number, step in enumerate(steps):
        output = (checkout / f"{number}.output").read_text()
        status = int((checkout / f"{number}.status").read_text())
        account = f"{step.where}: `{step.command}` ended with {status}, and printed:\n{output}"
        # A status of 1 is the answer "no", which a page must show.
        assert status == 0 or (status == 1 and step.shown), account
        assert step.shown is None or is_shown(step, output), account
