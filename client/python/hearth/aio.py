"""The client for asyncio. It has the same methods, and those that call the daemon are awaited.

So are operators that make something, as in `await (f & g)`. Syntax that cannot be awaited, such as
`len(queue)`, raises TypeError. A client belongs to one event loop. The classes here are for
annotations: for `isinstance`, use those of `hearth`.
"""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Callable, Generator
from typing import Any, ParamSpec, TypeAlias

import hearth
from hearth._connection.waiter import AsyncWaiter
from hearth._mode import Async

__all__ = [
    "Array",
    "Circuit",
    "Claim",
    "Client",
    "Function",
    "Functions",
    "Graph",
    "Grid",
    "IdTable",
    "Latch",
    "Manager",
    "MultiTable",
    "Nest",
    "Queue",
    "Results",
    "Selection",
    "Table",
    "Vector",
    "Versions",
    "connect",
    "local",
]

Array: TypeAlias = hearth.Array[Async]
Circuit: TypeAlias = hearth.Circuit[Async]
Claim: TypeAlias = hearth.Claim[Async]
Client: TypeAlias = hearth.Client[Async]
Function: TypeAlias = hearth.Function[Async]
Functions: TypeAlias = hearth.Functions[Async]
Graph: TypeAlias = hearth.Graph[Async]
Grid: TypeAlias = hearth.Grid[Async]
IdTable: TypeAlias = hearth.IdTable[Async]
Latch: TypeAlias = hearth.Latch[Async]
Manager: TypeAlias = hearth.Manager[Async]
MultiTable: TypeAlias = hearth.MultiTable[Async]
Nest: TypeAlias = hearth.Nest[Async]
Queue: TypeAlias = hearth.Queue[Async]
Results: TypeAlias = hearth.Results[Async]
Selection: TypeAlias = hearth.Selection[Async]
Table: TypeAlias = hearth.Table[Async]
Vector: TypeAlias = hearth.Vector[Async]
Versions: TypeAlias = hearth.Versions[Async]

_P = ParamSpec("_P")


class _Opening:
    """For `await`, or for `async with`, which also closes the client."""

    def __init__(self, open_blocking: Callable[[], hearth.Client]) -> None:
        self._open_blocking = open_blocking

    def __await__(self) -> Generator[Any, None, Client]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Client:
        # If the task is cancelled meanwhile, the client is collected, and so closed.
        link = (await asyncio.to_thread(self._open_blocking))._link
        link.waiter = AsyncWaiter()
        self._client: Client = hearth.Client(link)
        return self._client

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()


def _opening(open_blocking: Callable[_P, hearth.Client]) -> Callable[_P, _Opening]:
    @functools.wraps(open_blocking)
    def start(*args: _P.args, **kwargs: _P.kwargs) -> _Opening:
        return _Opening(lambda: open_blocking(*args, **kwargs))

    return start


connect = _opening(hearth.connect)
local = _opening(hearth.local)
