"""Hash tables. A batch has the effect of its rows in order. Keys are equal if their bits are."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from hearth._connection.link import Link
from hearth._mode import M, operation
from hearth._program import Program
from hearth._program.operands import Operand
from hearth._program.tables import Keep
from hearth._structures.lookups import Lookups, find_one, lookups, subscript
from hearth._structures.structure import Structure, flags
from hearth._values import Flags, Numbers, Type


class Contents(NamedTuple):
    keys: Numbers
    values: Numbers


class Ids(NamedTuple):
    ids: Numbers
    # Set for each row that was the first to bring its key.
    new: Flags


class Matches(NamedTuple):
    """Each key's values follow the last key's, and `counts` says how many they are."""

    counts: Numbers
    values: Numbers


class _AnyTable(Structure[M]):
    def __init__(self, link: Link, handle: int, key_dtype: Type, value_dtype: Type) -> None:
        super().__init__(link, handle)
        self.key_dtype = self._key_type = key_dtype
        self.value_dtype = self._value_type = value_dtype

    @operation
    async def erase(self, keys: Operand) -> Flags:
        """Gives which rows removed a key."""
        return await self._erase(keys)

    @operation
    async def entries(self) -> Contents:
        """In order of the keys' bits. A key comes once for each of its values."""
        return Contents(*await self._link.ask(Program.table_entries, self))

    @operation
    async def size(self) -> int:
        """The number of keys, which is also `len(table)`."""
        return await self._count(0)

    def __len__(self) -> int:
        return self._at_once(self._count(0), "await table.size()")

    def __contains__(self, key: object) -> bool:
        finding = find_one(self._find, key, self.key_dtype)
        return self._at_once(finding, "await table.find(key)") is not None

    def __delitem__(self, key: float) -> None:
        async def erase(keys: Numbers) -> Lookups:
            return Lookups(keys, await self._erase(keys))

        if self._at_once(find_one(erase, key, self.key_dtype), "await table.erase(key)") is None:
            raise KeyError(key)

    def __iter__(self) -> Iterator[Any]:
        listing = self._link.ask(Program.table_entries, self)
        keys, _ = self._at_once(listing, "await table.entries()")
        _, firsts = np.unique(keys.view(f"u{keys.itemsize}"), return_index=True)
        return iter(keys[firsts].tolist())

    def __reversed__(self) -> Iterator[Any]:
        return reversed(list(self))

    async def _erase(self, keys: Operand) -> Flags:
        return flags((await self._link.ask(Program.table_erase, self, keys))[0])

    async def _count(self, column: int) -> int:
        return int((await self._link.ask(Program.table_size, self))[column][0])

    async def _find(self, keys: Operand) -> Lookups:
        return lookups(await self._link.ask(Program.table_find, self, keys))

    def _summary(self) -> str:
        return f" from {self.key_dtype} to {self.value_dtype}"


class _OneValueTable(_AnyTable[M]):
    @operation
    async def find(self, keys: Operand) -> Lookups:
        return await self._find(keys)

    @operation
    async def get(self, key: float, default: Any = None) -> Any:
        values = await find_one(self._find, key, self.key_dtype)
        return default if values is None else values.item()

    def __getitem__(self, keys: Any) -> Any:
        """One key's value, or an array of an array's. It raises KeyError if any is absent."""
        return self._at_once(subscript(self._find, keys, self.key_dtype), "await table.find(keys)")


class Table(_OneValueTable[M]):
    """A value for each key."""

    @operation
    async def insert(self, keys: Operand, values: Operand, keep: Keep = "last") -> Flags:
        """Gives which rows have the value that their key keeps."""
        return flags((await self._link.ask(Program.table_insert, self, keys, values, keep))[0])

    def __setitem__(self, keys: Operand, values: Operand) -> None:
        inserting = self._link.ask(Program.table_insert, self, keys, values)
        self._at_once(inserting, "await table.insert(keys, values)")


class IdTable(_OneValueTable[M]):
    """Numbers keys from 0, in the order that they first come."""

    @operation
    async def insert(self, keys: Operand) -> Ids:
        new, ids = await self._link.ask(Program.table_assign_ids, self, keys)
        return Ids(ids, flags(new))


class MultiTable(_AnyTable[M]):
    """Any number of values for each key, in the order that they came."""

    @operation
    async def insert(self, keys: Operand, values: Operand) -> Flags:
        """Gives which rows were the first to bring their key."""
        return flags((await self._link.ask(Program.table_insert, self, keys, values))[0])

    @operation
    async def find(self, keys: Operand) -> Matches:
        values, counts = await self._link.ask(Program.table_find_all, self, keys)
        return Matches(counts, values)

    @operation
    async def value_count(self) -> int:
        return await self._count(1)

    def __getitem__(self, key: float) -> Numbers:
        """One key's values."""
        values = self._at_once(find_one(self._find, key, self.key_dtype), "await table.find(key)")
        if values is None:
            raise KeyError(key)
        return values

    async def _find(self, keys: Operand) -> Lookups:
        values, counts = await self._link.ask(Program.table_find_all, self, keys)
        return Lookups(values, counts > 0)
