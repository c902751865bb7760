"""Selections: keys that answer questions of rank with no full sort."""

from __future__ import annotations

from typing import Any, NamedTuple, SupportsIndex

from hearth._connection.link import Link
from hearth._mode import M, operation
from hearth._program import Program
from hearth._program.operands import Operand
from hearth._structures.structure import NotIterable, Structure, row_at
from hearth._values import Numbers, Type


class Intervals(NamedTuple):
    """Of ranks, with both ends included."""

    lowest: Numbers
    highest: Numbers


class Ranks(NamedTuple):
    less: Numbers
    equal: Numbers


class Selection(NotIterable, Structure[M]):
    """`selection[rank]` is the key that would be there if they were sorted."""

    def __init__(self, link: Link, handle: int, dtype: Type, length: int) -> None:
        super().__init__(link, handle)
        self.dtype = self._key_type = dtype
        self._length = length

    @operation
    async def select(self, ranks: Operand) -> Numbers:
        return (await self._link.ask(Program.selection_select, self, ranks))[0]

    @operation
    async def quantiles(self, fractions: Operand) -> Numbers:
        """For each, the key of rank floor(fraction * (len(selection) - 1))."""
        return (await self._link.ask(Program.selection_quantiles, self, fractions))[0]

    @operation
    async def rank(self, keys: Operand) -> Ranks:
        """How many cells have a lesser key, and how many an equal one."""
        return Ranks(*await self._link.ask(Program.selection_rank, self, keys))

    @operation
    async def improve(self, ranks: Operand) -> Intervals:
        """Narrows the interval that holds each rank, once."""
        return Intervals(*await self._link.ask(Program.selection_improve, self, ranks))

    @operation
    async def intervals(self, cells: Operand | None = None) -> Intervals:
        """What is known so far of each cell's rank."""
        return Intervals(*await self._link.ask(Program.selection_intervals, self, cells))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, rank: SupportsIndex) -> Any:
        place = row_at(rank, self._length)
        selecting = self._link.ask(Program.selection_select, self, place)
        return self._at_once(selecting, "await selection.select(rank)")[0].item()

    def _summary(self) -> str:
        return f" of {self._length} {self.dtype}"
