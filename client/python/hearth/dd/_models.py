"""Satisfying assignments, as dd gives them: a path to true, and the variables cared about."""

from __future__ import annotations

import itertools
import logging
from collections.abc import Collection, Iterable, Iterator

from hearth.dd import _queries
from hearth.dd._manager import Manager
from hearth.dd._terms import Edge

log = logging.getLogger("hearth.dd")

Assignment = dict[str, bool]


def first_model(manager: Manager, f: Edge, care_vars: Collection[str] | None) -> Assignment | None:
    support, path = _queries.first_path(manager, f)
    return next(_complete(manager, [] if path is None else [path], support, care_vars), None)


def models(manager: Manager, f: Edge, care_vars: Collection[str] | None) -> Iterator[Assignment]:
    """They come from one fetch of the diagram, so a reordering meanwhile changes nothing."""
    diagram, edge = manager.view(f)
    yield from _complete(manager, diagram.paths(edge), diagram.support(edge), care_vars)


def _complete(
    manager: Manager,
    paths: Iterable[list[tuple[int, bool]]],
    support: Collection[int],
    care_vars: Collection[str] | None,
) -> Iterator[Assignment]:
    names = manager.variables.names
    supporting = [names[variable] for variable in sorted(support)]
    cared = dict.fromkeys(supporting if care_vars is None else care_vars)
    if left_out := [name for name in supporting if name not in cared]:
        log.warning("care_vars leaves out %s, on which the function depends", left_out)
    for path in paths:
        fixed = {names[variable]: value for variable, value in path}
        free = [name for name in cared if name not in fixed]
        for values in itertools.product((False, True), repeat=len(free)):
            yield dict(zip(free, values, strict=True)) | fixed
