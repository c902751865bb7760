"""dd's pickle and JSON files. Both hold the same table of nodes."""

from __future__ import annotations

import json
import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from hearth.dd._diagram import Diagram

_From = TypeVar("_From")
_To = TypeVar("_To")

_JSON_CONSTANTS = {1: "T", -1: "F"}


def map_roots(
    convert: Callable[[_From], _To], roots: Mapping[str, _From] | Iterable[_From]
) -> dict[str, _To] | list[_To]:
    if isinstance(roots, Mapping):
        return {name: convert(root) for name, root in roots.items()}
    return [convert(root) for root in roots]


def values_of(roots: dict[str, _To] | list[_To]) -> list[_To]:
    return list(roots.values()) if isinstance(roots, dict) else roots


@dataclass
class NodeTable:
    """An edge is a node's number, with a minus if it is negated. Node 1 is true, and not listed."""

    levels: dict[str, int]
    # The level, low edge and high edge of each node, children first.
    nodes: dict[int, tuple[int, int, int]]
    roots: dict[str, int] | list[int] | None


def tabulate(
    diagram: Diagram,
    roots: dict[str, int] | list[int] | None,
    names: Sequence[str],
    levels: Mapping[str, int],
) -> NodeTable:
    """All of a diagram. `roots` are edges of it."""

    def signed(edge: int) -> int:
        return (edge // 2 + 1) * (-1 if diagram.is_negated(edge) else 1)

    nodes = {}
    for node in range(1, len(diagram)):
        low, high = diagram.successors(2 * node)
        nodes[node + 1] = levels[names[diagram.variable(2 * node)]], signed(low), signed(high)
    return NodeTable(dict(levels), nodes, None if roots is None else map_roots(signed, roots))


def write_pickle(table: NodeTable, path: str) -> None:
    successors = {1: (len(table.levels), None, None), **table.nodes}
    contents = {"vars": table.levels, "succ": successors, "roots": table.roots}
    Path(path).write_bytes(pickle.dumps(contents, protocol=2))


def write_json(table: NodeTable, path: str) -> None:
    # dd reads a line at a time, and needs each to be one member, in this order.
    members: dict[str, object] = {"level_of_var": table.levels, "roots": table.roots}
    for number, (level, *edges) in table.nodes.items():
        members[str(number)] = [level, *(_JSON_CONSTANTS.get(edge, edge) for edge in edges)]
    lines = ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in members.items())
    Path(path).write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


class _DataUnpickler(pickle.Unpickler):
    """dd's files are plain data, so loading one need never run code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it refers to {module}.{name}")


def read_pickle(path: str) -> NodeTable:
    with open(path, "rb") as file:
        return _read(path, lambda: _from_pickle(_DataUnpickler(file).load()))


def read_json(path: str) -> NodeTable:
    return _read(path, lambda: _from_json(json.loads(Path(path).read_bytes())))


def _from_pickle(contents: dict[str, Any]) -> NodeTable:
    nodes = {number: node for number, node in contents["succ"].items() if number != 1}
    return NodeTable(contents["vars"], nodes, contents["roots"])


def _from_json(members: dict[str, Any]) -> NodeTable:
    constants = {text: edge for edge, text in _JSON_CONSTANTS.items()}
    levels, roots = members.pop("level_of_var"), members.pop("roots")
    nodes = {
        int(number): (level, constants.get(low, low), constants.get(high, high))
        for number, (level, low, high) in members.items()
    }
    return NodeTable(levels, nodes, roots)


def _read(path: str, decode: Callable[[], NodeTable]) -> NodeTable:
    try:
        return _checked(decode())
    except KeyError as error:
        raise ValueError(f"{path} is not one of dd's files: it has no {error}") from None
    except (AttributeError, EOFError, TypeError, ValueError, pickle.UnpicklingError) as error:
        raise ValueError(f"{path} is not one of dd's files: {error}") from error


def _checked(table: NodeTable) -> NodeTable:
    levels = set(table.levels.values())
    if len(levels) != len(table.levels) or not all(type(x) is int and x >= 0 for x in levels):
        raise ValueError("each variable needs a level of its own, from 0 up")
    nodes: dict[int, tuple[int, int, int]] = {}

    def check_edge(edge: int, user: str) -> None:
        if type(edge) is not int or (abs(edge) != 1 and abs(edge) not in nodes):
            raise ValueError(f"{user} refers to {edge!r}, which is no node below it")

    for number, (level, low, high) in sorted(table.nodes.items(), key=lambda item: -item[1][0]):
        if number < 2:
            raise ValueError(f"a node has the number {number}")
        if level not in levels:
            raise ValueError(f"node {number} is at level {level}, which has no variable")
        check_edge(low, f"node {number}")
        check_edge(high, f"node {number}")
        nodes[number] = level, low, high
    map_roots(lambda root: check_edge(root, "a root"), table.roots or [])
    return NodeTable(table.levels, nodes, table.roots)
