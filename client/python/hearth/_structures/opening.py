"""Gives an object for a name, and makes the structure first if that is wanted."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

from hearth._connection.link import Link
from hearth._connection.owner import Owner
from hearth._descriptions import NameInfo, describe_name
from hearth._errors import NameConflictError, NameNotFoundError, UnsupportedError, WrongTypeError
from hearth._program import Program
from hearth._program.operands import Ref
from hearth._structures.array import Array
from hearth._structures.function import Function
from hearth._structures.manager import Manager
from hearth._structures.paths import Graph, Grid
from hearth._structures.queue import Queue
from hearth._structures.selection import Selection
from hearth._structures.structure import Nameable, Structure
from hearth._structures.table import IdTable, MultiTable, Table
from hearth._structures.vector import Vector
from hearth._values import U64, Numbers

# Others would have to drop and make the name again this often, between two calls of this client's.
_MOST_TRIES = 16


async def open_name(link: Link, name: str) -> Any:
    if not isinstance(name, str):
        raise WrongTypeError(f"a name is text, and this is {name!r}")
    program = Program()
    program.open(name)
    reply = await link.run(program)
    info = describe_name(reply.results[0].name)
    handles, members = reply.columns(0)
    opened = await _object_for(link, info, int(handles[0]), members)
    opened.revision = info.revision
    opened._note_name(info.revision)
    return opened


async def open_or_create(
    link: Link, name: str, create: Callable[[Program], Ref], kind: type, **wanted: object
) -> Any:
    """The structure must be of that kind, and have those of the attributes that are not None."""
    for tries_left in reversed(range(_MOST_TRIES)):
        try:
            opened = await open_name(link, name)
            break
        except NameNotFoundError:
            if tries_left == 0:
                raise
        program = Program()
        program.bind(name, create(program))
        program.return_only()
        with contextlib.suppress(NameConflictError):
            await link.run(program)
    if type(opened) is not kind:
        raise WrongTypeError(f"{name!r} is a {type(opened).__name__}, not a {kind.__name__}")
    for attribute, value in wanted.items():
        if value is not None and (actual := getattr(opened, attribute)) != value:
            raise WrongTypeError(f"the {attribute} of {name!r} is {actual}, not {value}")
    return opened


async def _object_for(link: Link, info: NameInfo, handle: int, members: Numbers) -> Nameable[Any]:
    dtype = U64 if info.dtype is None else info.dtype
    match info.kind:
        case "queue":
            return Queue(link, handle, dtype, info.greatest_first, info.payload_bytes)
        case "vector":
            return Vector(link, handle, dtype, info.length)
        case "selection":
            return Selection(link, handle, dtype, info.length)
        case "graph":
            return Graph(link, handle, info.length)
        case "grid":
            return Grid(link, handle, info.width, info.length // info.width)
        case "table":
            kind = {"ids": IdTable, "multimap": MultiTable}.get(info.table_kind or "", Table)
            return kind(link, handle, dtype, U64 if info.value_dtype is None else info.value_dtype)
        case "bdd":
            manager: Manager[Any] = Manager(link, handle)
            return Function(manager, members) if len(members) else manager
        case "array":
            versions: Structure[Any] = Structure(link, handle)
            if len(members) == 0:
                (members,) = await link.ask(Program.array_empty, versions)
            return Array(versions, members)
    Owner.of_structure(link.session, handle).release()
    raise UnsupportedError(f"{info.name!r} is of a kind that this client is too old to know")
