"""The instructions of proto/hearth/v1/table.proto."""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from hearth._program import operands
from hearth._program.draft import BATCH, Draft
from hearth._program.operands import Fields, Operand, Ref, Target

Keep: TypeAlias = Literal["last", "first", "least"]
TableKind: TypeAlias = Literal["map", "ids", "multimap"]


class TableInstructions(Draft):
    def table_create(
        self,
        kind: TableKind = "map",
        keys: DTypeLike = np.uint64,
        values: DTypeLike | None = None,
        capacity: int = 0,
    ) -> Ref:
        fields = {
            "kind": f"TABLE_KIND_{kind.upper()}",
            "key_type": operands.type_number(keys),
            "value_type": operands.type_number(values),
            "capacity": capacity,
        }
        return self._one("table_create", fields, rows=1)

    def table_insert(
        self, table: Target, keys: Operand, values: Operand, keep: Keep | None = None
    ) -> Ref:
        """Of a map or a multimap. Gives which rows won."""
        fields = self._keys(table, keys)
        fields["values"] = operands.batch(values, operands.value_type(table))
        fields["keep"] = keep and f"KEEP_{keep.upper()}"
        return self._one("table_insert", fields, 1)

    def table_assign_ids(self, table: Target, keys: Operand) -> tuple[Ref, Ref]:
        """The `table_insert` of a table of ids. Gives which rows brought their keys; the ids."""
        won, ids = self._add("table_insert", self._keys(table, keys), (1, 8))
        return won, ids

    def table_find(self, table: Target, keys: Operand) -> tuple[Ref, Ref]:
        """Gives values; which were found. For a multimap, use `table_find_all`."""
        values, found = self._add("table_find", self._keys(table, keys), (8, 1), BATCH, True)
        return values, found

    def table_find_all(self, table: Target, keys: Operand) -> tuple[Ref, Ref]:
        """The `table_find` of a multimap. Gives values; how many each key has."""
        values, counts = self._add("table_find", self._keys(table, keys), (8, 8), None, True)
        return values, counts

    def table_erase(self, table: Target, keys: Operand) -> Ref:
        """Gives which rows erased a key."""
        return self._one("table_erase", self._keys(table, keys), 1)

    def table_size(self, table: Target) -> tuple[Ref, Ref]:
        """Gives the number of keys; of values."""
        keys, values = self._add("table_size", {"table": self._target(table)}, (8, 8), 1, True)
        return keys, values

    def table_entries(self, table: Target) -> tuple[Ref, Ref]:
        """Gives keys; values."""
        fields = {"table": self._target(table)}
        keys, values = self._add("table_entries", fields, (8, 8), None, True)
        return keys, values

    def _keys(self, table: Target, keys: Operand) -> Fields:
        column = operands.batch(keys, operands.key_type(table))
        return {"table": self._target(table), "keys": column}
