"""Handles that have lost their owners, and the programs that give them up."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from hearth._connection.reply import Reply
from hearth._errors import LeaseLostError, OutOfMemoryError, OverloadedError
from hearth._program import Program
from hearth._values import U64, Numbers

# These keep a program far inside the daemon's limits, at the cost of more round trips.
_MOST_HANDLES = 1 << 20
_MOST_INSTRUCTIONS = 256


class Release(NamedTuple):
    lease: int
    kind: Literal["claim", "functions", "structure", "versions"]
    # That the members or the claim are of, and otherwise 0.
    structure: int
    handles: Numbers | tuple[int]


def send_releases(pending: list[Release], run: Callable[[Program], Reply]) -> None:
    """If it raises, `pending` is left with those that are worth trying again."""
    groups = deque(_sort_into_groups(pending))
    try:
        while groups:
            program = _make_program(groups)
            error = run(program).error()
            if isinstance(error, LeaseLostError):
                groups.clear()  # The handles went with it.
                return
            for _ in range(len(program) if error is None else error.instruction or 0):
                groups.popleft()
            if error is None:
                continue
            if error.instruction is None or isinstance(error, OverloadedError | OutOfMemoryError):
                raise error
            # A claim has timed out, or a handle was released by hand. Halving saves the others.
            group = groups.popleft()
            if half := len(group) // 2:
                groups.extendleft([group[half:], group[:half]])
    finally:
        pending[:] = itertools.chain.from_iterable(groups)


def _sort_into_groups(releases: list[Release]) -> list[list[Release]]:
    """Each makes one instruction. Members come first, since they need their structure."""
    groups: list[list[Release]] = []
    handles = 0
    for whole in sorted(releases, key=lambda release: release.structure, reverse=True):
        for start in range(0, len(whole.handles), _MOST_HANDLES):
            release = whole
            if len(whole.handles) > _MOST_HANDLES:
                part = np.asarray(whole.handles)[start : start + _MOST_HANDLES]
                release = whole._replace(handles=part)
            handles += len(release.handles)
            joins = groups and groups[-1][0].structure == release.structure
            if not joins or handles > _MOST_HANDLES or release.kind == "claim":
                groups.append([])
                handles = len(release.handles)
            groups[-1].append(release)
    return groups


def _make_program(groups: deque[list[Release]]) -> Program:
    """Of as many of the first groups as fit."""
    program = Program._borrowing()
    total = 0
    for group in groups:
        if total >= _MOST_HANDLES or len(program) == _MOST_INSTRUCTIONS:
            break
        handles = np.concatenate([np.asarray(release.handles, U64) for release in group])
        total += len(handles)
        _, kind, structure, _ = group[0]
        if kind == "claim":
            program.queue_return(structure, int(handles[0]))
        elif kind == "functions":
            program.bdd_release(structure, handles)
        elif kind == "versions":
            program.array_delete(structure, handles)
        else:
            program.release(handles)
    return program
