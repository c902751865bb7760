"""Shortest paths in graphs, and routes on grids."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hearth._connection.link import Link
from hearth._errors import InvalidArgumentError, OutOfRangeError
from hearth._mode import M, operation
from hearth._program import Program
from hearth._program.operands import Operand
from hearth._structures.structure import Structure
from hearth._values import U32, Numbers, exact, whole_number


class Summary(NamedTuple):
    reached: int
    # Of their distances.
    sum: int
    max: int


class Distances(NamedTuple):
    distances: Numbers
    # A vertex is its own parent if it is the source, or has no path.
    parents: Numbers


class Paths(NamedTuple):
    """Each path's vertices follow the last path's, and `counts` says how many they are."""

    distances: Numbers
    counts: Numbers
    vertices: Numbers


class Routes(NamedTuple):
    # Infinite where there is no route.
    lengths: Numbers
    counts: Numbers
    # A row of x and y for each.
    cells: Numbers


class Graph(Structure[M]):
    """A directed graph, whose vertices count from 0."""

    NO_PATH: ClassVar[int] = 2**64 - 1

    def __init__(self, link: Link, handle: int, vertices: int) -> None:
        super().__init__(link, handle)
        self.vertices = vertices

    @operation
    async def summary(self, source: int) -> Summary:
        program = Program()
        program.graph_summary(self, source)
        reply = await self._link.run(program)
        total = whole_number(reply.text(0, 1)[0])
        return Summary(reply.column(0, 0).item(), total, reply.column(0, 2).item())

    @operation
    async def distances(self, source: int) -> Distances:
        return Distances(*await self._link.ask(Program.graph_distances, self, source))

    @operation
    async def paths(self, sources: Operand, targets: Operand) -> Paths:
        return Paths(*await self._link.ask(Program.graph_paths, self, sources, targets))

    def _summary(self) -> str:
        return f" of {self.vertices} vertices"


class Grid(Structure[M]):
    """A cell is a pair (x, y), which is `terrain[y, x]`. Calls take one, or a matrix of pairs."""

    def __init__(self, link: Link, handle: int, width: int, height: int) -> None:
        super().__init__(link, handle)
        self.width, self.height = width, height

    @operation
    async def routes(self, starts: ArrayLike, goals: ArrayLike) -> Routes:
        lengths, counts, cells = await self._link.ask(
            Program.grid_routes, self, self._cells(starts), self._cells(goals)
        )
        return Routes(lengths, counts, self._pairs(cells))

    @operation
    async def lengths(self, starts: ArrayLike, goals: ArrayLike) -> Numbers:
        lengths, _, _ = await self._link.ask(
            Program.grid_routes, self, self._cells(starts), self._cells(goals), lengths_only=True
        )
        return lengths

    @operation
    async def explored(self, start: ArrayLike, goal: ArrayLike) -> Numbers:
        """The cells that the search for one route looks at."""
        (cells,) = await self._link.ask(
            Program.grid_explored, self, self._cells(start), self._cells(goal)
        )
        return self._pairs(cells)

    def _cells(self, pairs: ArrayLike) -> Numbers:
        array = exact(pairs, U32)
        if array.size == 0:
            array = array.reshape(0, 2)
        if array.shape[-1:] != (2,):
            raise InvalidArgumentError(f"cells are pairs (x, y), and these are of {array.shape}")
        x, y = array[..., 0], array[..., 1]
        outside = (x >= self.width) | (y >= self.height)
        if outside.any():
            raise OutOfRangeError(
                f"{tuple(array[outside][0].tolist())} is outside the grid{self._summary()}"
            )
        return np.asarray(y * self.width + x)

    def _pairs(self, cells: Numbers) -> Numbers:
        # Signed, so that their differences are steps.
        y, x = np.divmod(cells.astype(np.int32), self.width)
        return np.stack([x, y], axis=1)

    def _summary(self) -> str:
        return f" of {self.width} by {self.height}"
