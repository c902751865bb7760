"""Runs the `hearth` command on circuits, against a client's daemon."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from hearth import _errors
from hearth._connection.link import Link
from hearth._connection.settings import (
    TLS_VARIABLES,
    TOKEN_VARIABLE,
    FilePath,
    Settings,
    whole_path,
)
from hearth._deadline import bounded, time_left

_ANSWERED = (0, 1)
_BAD_INPUT = 2
# Linux allows one argument 128 KiB.
_MOST_OPTION_BYTES = 130_000
# For the command to cancel its work in the daemon.
_STOP_SECONDS = 5


@dataclass(frozen=True)
class Formula:
    """A formula such as "(a & !b) | c", in place of a circuit's file."""

    text: str


Source: TypeAlias = FilePath | Formula
CircuitFormat: TypeAlias = Literal["pla", "blif", "bench", "aiger", "cnf", "dddmp", "formula"]
# "declared", "auto", or a file of names.
Order: TypeAlias = Literal["declared", "auto"] | FilePath


def option(name: str, value: str) -> str:
    """As one word, so that no value is taken for an option."""
    if not value:
        raise _errors.InvalidArgumentError(f"{name} cannot be empty")
    if len(value.encode(errors="replace")) > _MOST_OPTION_BYTES:
        raise _errors.LimitExceededError(
            f"a formula has at most {_MOST_OPTION_BYTES} bytes, unless it is in a file"
        )
    return f"--{name}={value}"


def source_word(source: Source) -> str:
    return option("formula", source.text) if isinstance(source, Formula) else _file_word(source)


def _file_word(path: FilePath) -> str:
    """A whole path is neither an option nor standard input. One that is missing raises OSError."""
    os.stat(os.fspath(path))
    return whole_path(path)


def reading_words(format: CircuitFormat | None, order: Order | None = None) -> list[str]:
    words = [] if format is None else [option("format", format)]
    if order is not None:
        is_word = isinstance(order, str) and order in ("declared", "auto")
        words.append(option("order", str(order) if is_word else _file_word(order)))
    return words


async def run_command(link: Link, verb: str, words: list[str]) -> dict[str, Any]:
    link.session.check_usable()
    settings, seconds = link.session.settings, bounded(time_left())
    command = [_find_command(), "bdd", verb, "--json", *words]
    command += [option("server", settings.address), option("namespace", settings.namespace)]
    if settings.tls is not None:
        command.append("--tls")
    if seconds is not None:
        command.append(f"--timeout={int(seconds * 1000) + 1}ms")
    try:
        process = subprocess.Popen(
            command,
            env=_environment(settings),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except (OSError, ValueError) as error:
        raise _errors.CommandError(f"cannot run {command[0]}: {error}") from None
    try:
        output, complaint = await link.waiter.offload(process.communicate)
    except BaseException:
        process.terminate()
        await link.waiter.offload(lambda: _await_end(process))
        raise
    if process.returncode in _ANSWERED:
        answer: dict[str, Any] = json.loads(output)
        return answer
    message = re.sub("(?m)^hearth: ", "", complaint.decode(errors="replace").strip())
    if process.returncode == _BAD_INPUT:
        raise _errors.InvalidArgumentError(message)
    time_left()
    raise _errors.CommandError(message or f"{command[0]} ended with status {process.returncode}")


def _await_end(process: subprocess.Popen[bytes]) -> None:
    try:
        process.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _find_command() -> str:
    daemon = shutil.which("hearthd")
    beside = daemon and shutil.which("hearth", path=os.path.dirname(os.path.realpath(daemon)))
    if program := beside or shutil.which("hearth"):
        return program
    raise _errors.CommandError(
        "circuits are read and checked by the hearth command, and there is none on PATH"
    )


def _environment(settings: Settings) -> dict[str, str]:
    """With the client's credentials and no others. Other users can read a command's arguments."""
    files = settings.tls._files() if settings.tls else (None, None, None)
    given = {TOKEN_VARIABLE: settings.token, **dict(zip(TLS_VARIABLES, files, strict=True))}
    inherited = {name: value for name, value in os.environ.items() if name not in given}
    return inherited | {name: os.fspath(value) for name, value in given.items() if value}
