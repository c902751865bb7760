"""Moves functions to and from files and other managers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from hearth.dd import _files, _terms
from hearth.dd._function import Function, edge_in, wrap
from hearth.dd._picture import PICTURE_TYPES, write_picture

if TYPE_CHECKING:
    from hearth.dd._bdd import BDD

_FILE_TYPES = {".p": "pickle", ".json": "json", **{f".{kind}": kind for kind in PICTURE_TYPES}}


def copy_vars(source: BDD, target: BDD) -> None:
    """Declares the variables of `source` in `target`, at the same levels."""
    _declare_at_levels(target, source.vars)


def copy_bdd(u: Function, target: BDD) -> Function:
    """The same function in another manager, which has declared its variables."""
    if u.bdd is target:
        return u
    diagram, edge = u.bdd._manager.view(u._edge)
    names, numbers = u.bdd._variables.names, target._variables.numbers
    renaming = {variable: numbers[names[variable]] for variable in diagram.support(edge)}
    return wrap(target, _terms.of_view(diagram.renamed(edge, renaming)))


def dump(
    bdd: BDD,
    path: str,
    roots: Mapping[str, Function] | Iterable[Function] | None,
    filetype: str | None,
) -> None:
    if filetype is None:
        filetype = _type_of(path)
    if filetype not in _FILE_TYPES.values():
        raise ValueError(f"the file type is one of {', '.join(_FILE_TYPES.values())}: {filetype!r}")
    if roots is None:
        if filetype == "json":
            raise ValueError("a JSON file needs roots")
        diagram, _ = bdd._manager.export(bdd._manager.live_edges())
        exported = None
    else:
        edges = _files.map_roots(lambda root: edge_in(bdd, root), roots)
        diagram, found = bdd._manager.export(_files.values_of(edges))
        exported = dict(zip(edges, found, strict=True)) if isinstance(edges, dict) else found
    table = _files.tabulate(diagram, exported, bdd._variables.names, bdd._variables.levels)
    if filetype == "pickle":
        _files.write_pickle(table, path)
    elif filetype == "json":
        _files.write_json(table, path)
    else:
        write_picture(table, path, filetype)


def load(bdd: BDD, path: str, keeps_levels: bool) -> dict[str, Function] | list[Function]:
    filetype = _type_of(path)
    if filetype in PICTURE_TYPES:
        raise ValueError(f"{path} is a picture: only .p and .json files can be loaded")
    table = _files.read_pickle(path) if filetype == "pickle" else _files.read_json(path)
    if keeps_levels and filetype == "pickle":
        _declare_at_levels(bdd, table.levels)
    else:
        bdd.declare(*table.levels)
    variables = {level: bdd._variable(name) for name, level in table.levels.items()}
    nodes = {1: _terms.TRUE}

    def edge(signed: int) -> _terms.Edge:
        return nodes[signed] if signed > 0 else _terms.negate(nodes[-signed])

    for number, (level, low, high) in table.nodes.items():
        nodes[number] = _terms.choose(variables[level], edge(high), edge(low))
    roots = [] if table.roots is None else table.roots
    functions = _files.map_roots(lambda root: wrap(bdd, edge(root)), roots)
    # Only now, so that the roots go in one program.
    bdd._manager.charge(len(nodes))
    return functions


def _declare_at_levels(bdd: BDD, levels: Mapping[str, int]) -> None:
    """Declares all of them or none."""
    for name, level in levels.items():
        bdd._variables.place(name, level)
    for name, level in levels.items():
        bdd.add_var(name, level)


def _type_of(path: str) -> str:
    for extension, filetype in _FILE_TYPES.items():
        if path.lower().endswith(extension):
            return filetype
    raise ValueError(f"{path} does not end in any of {', '.join(_FILE_TYPES)}")
