"""Versioned sparse arrays, with uint32 indices and uint64 values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from hearth._mode import M, operation
from hearth._program import Program
from hearth._program.operands import Operand
from hearth._structures.lookups import Lookups, find_one, is_found, lookups, subscript
from hearth._structures.members import Batch, Members, Single
from hearth._structures.structure import flags
from hearth._values import U32, U64, Flags, Numbers, exact_column


class Neighbors(NamedTuple):
    """Rows that have none hold zeros."""

    indices: Numbers
    values: Numbers
    found: Flags

    def __bool__(self) -> bool:
        return is_found(self.found)


class Ranges(NamedTuple):
    """Each row's entries follow the last row's, and `counts` says how many they are."""

    counts: Numbers
    indices: Numbers
    values: Numbers


class Places(NamedTuple):
    counts: Numbers
    indices: Numbers


class Changes(NamedTuple):
    counts: Numbers
    indices: Numbers
    values: Numbers
    present: Flags


class _VersionRows(Members[M]):
    """Each row of a call goes with a version: its own in `Versions`, or the one `Array`."""

    _KIND = "versions"

    @operation
    async def lookup(self, indices: Operand) -> Lookups:
        return await self._lookup(indices)

    @operation
    async def update(
        self, indices: Operand, values: Operand, *, follows: Operand | None = None
    ) -> Versions[M]:
        """A new version for each row, with that one index set.

        A row whose `follows` is n builds on the version made n rows earlier, so 1 makes a chain.
        """
        (made,) = await self._link.ask(Program.array_update, self, self, indices, values, follows)
        return Versions(self._structure, made)

    @operation
    async def remove(self, indices: Operand, *, follows: Operand | None = None) -> Versions[M]:
        """A new version for each row, with that one index absent."""
        (made,) = await self._link.ask(Program.array_remove, self, self, indices, follows)
        return Versions(self._structure, made)

    @operation
    async def first(self) -> Neighbors:
        return _neighbors(await self._link.ask(Program.array_first, self, self))

    @operation
    async def last(self) -> Neighbors:
        return _neighbors(await self._link.ask(Program.array_last, self, self))

    @operation
    async def next(self, indices: Operand) -> Neighbors:
        return _neighbors(await self._link.ask(Program.array_next, self, self, indices))

    @operation
    async def previous(self, indices: Operand) -> Neighbors:
        return _neighbors(await self._link.ask(Program.array_previous, self, self, indices))

    @operation
    async def range(
        self, first: Operand | None = None, last: Operand | None = None, *, limit: int | None = None
    ) -> Ranges:
        """The entries from `first` to `last`, both included."""
        return Ranges(*await self._link.ask(Program.array_range, self, self, first, last, limit))

    @operation
    async def find(self, values: Operand) -> Places:
        """The indices that hold each value."""
        return Places(*await self._link.ask(Program.array_find, self, self, values))

    @operation
    async def diff(self, after: Array[M] | Versions[M]) -> Changes:
        """Where `after` differs, and what it holds there."""
        counts, indices, values, present = await self._link.ask(
            Program.array_diff, self, self, after
        )
        return Changes(counts, indices, values, flags(present))

    @operation
    async def duplicate(self) -> Versions[M]:
        """The same versions, which do not keep the rest of their batch."""
        (made,) = await self._link.ask(Program.array_duplicate, self, self)
        return Versions(self._structure, made)

    async def _lookup(self, indices: Operand) -> Lookups:
        return lookups(await self._link.ask(Program.array_lookup, self, self, indices))

    async def _sizes(self) -> Numbers:
        return (await self._link.ask(Program.array_size, self, self))[0]


class Array(_VersionRows[M], Single[M]):
    """One version, which never changes. It reads like a dict, and shares cells with its kin."""

    @operation
    async def write(
        self, indices: Operand, values: Operand, present: Operand | None = None
    ) -> Array[M]:
        """One new version with every row applied. A row whose `present` is 0 removes its index."""
        (made,) = await self._link.ask(Program.array_write, self, self, indices, values, present)
        return Array(self._structure, made)

    @operation
    async def get(self, index: int, default: int | None = None) -> int | None:
        values = await find_one(self._lookup, index, U32)
        return default if values is None else int(values[0])

    @operation
    async def size(self) -> int:
        """The indices that it defines, which is also `len(array)`."""
        return int((await self._sizes())[0])

    def versions(self, parts: Iterable[Array[M] | Versions[M]]) -> Versions[M]:
        """Joins some of this array's versions into one batch."""
        return Versions._gather(self._structure, parts)

    def adopt(self, handles: Numbers) -> Versions[M]:
        """Takes over handles to this array's versions that a program has returned."""
        return Versions(self._structure, exact_column(handles, U64).copy())

    def __len__(self) -> int:
        return int(self._at_once(self._sizes(), "await array.size()")[0])

    @overload
    def __getitem__(self, indices: int | np.integer[Any]) -> int: ...
    @overload
    def __getitem__(self, indices: list[int] | NDArray[Any]) -> Numbers: ...
    def __getitem__(self, indices: Any) -> Any:
        return self._at_once(subscript(self._lookup, indices, U32), "await array.lookup(indices)")

    def __contains__(self, index: object) -> bool:
        finding = find_one(self._lookup, index, U32)
        return self._at_once(finding, "await array.lookup(index)") is not None

    def __iter__(self) -> Iterator[int]:
        listing = self._link.ask(Program.array_range, self, self)
        return iter(self._at_once(listing, "await array.range()")[1].tolist())

    def __reversed__(self) -> Iterator[int]:
        return reversed(list(self))


class Versions(_VersionRows[M], Batch[Array[M], M]):
    """Many versions of one array."""

    _ONE = Array

    @operation
    async def sizes(self) -> Numbers:
        return await self._sizes()


def _neighbors(columns: list[Numbers]) -> Neighbors:
    indices, values, found = columns
    return Neighbors(indices, values, flags(found))
