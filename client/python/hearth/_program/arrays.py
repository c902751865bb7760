"""The instructions of proto/hearth/v1/array.proto."""

from __future__ import annotations

from hearth._program.draft import Draft
from hearth._program.operands import (
    Fields,
    Operand,
    Ref,
    Target,
    batch,
    batch_or_none,
    member_batch,
    member_list,
)
from hearth._values import U8, U32, U64


class ArrayInstructions(Draft):
    def array_create(self) -> tuple[Ref, Ref]:
        """Gives the array's handle; its empty version."""
        array, empty = self._add("array_create", {}, (8, 8), 1)
        return array, empty

    def array_empty(self, array: Target) -> Ref:
        return self._one("array_empty", {"array": self._target(array)}, rows=1)

    def array_update(
        self,
        array: Target,
        versions: Operand,
        indices: Operand,
        values: Operand,
        follows: Operand | None = None,
    ) -> Ref:
        """Gives a new version for each row."""
        fields = self._at(array, versions, indices)
        fields.update(values=batch(values, U64), follows=batch_or_none(follows, U32))
        return self._one("array_update", fields)

    def array_remove(
        self, array: Target, versions: Operand, indices: Operand, follows: Operand | None = None
    ) -> Ref:
        """Gives a new version for each row."""
        fields = self._at(array, versions, indices)
        return self._one("array_remove", {**fields, "follows": batch_or_none(follows, U32)})

    def array_write(
        self,
        array: Target,
        version: Operand,
        indices: Operand,
        values: Operand,
        present: Operand | None = None,
    ) -> Ref:
        """Gives one new version."""
        fields = {
            "array": self._target(array),
            "version": member_list(version),
            "indices": batch(indices, U32),
            "values": batch(values, U64),
            "present": batch_or_none(present, U8),
        }
        return self._one("array_write", fields, rows=1)

    def array_lookup(self, array: Target, versions: Operand, indices: Operand) -> tuple[Ref, Ref]:
        """Gives values; which were found."""
        fields = self._at(array, versions, indices)
        values, found = self._add("array_lookup", fields, (8, 1), reads=True)
        return values, found

    def array_delete(self, array: Target, versions: Operand) -> None:
        self._add("array_delete", self._of(array, versions))

    def array_duplicate(self, array: Target, versions: Operand) -> Ref:
        return self._one("array_duplicate", self._of(array, versions))

    def array_retain(self, array: Target, versions: Operand) -> None:
        self._add("array_retain", self._of(array, versions))

    def array_size(self, array: Target, versions: Operand) -> Ref:
        return self._one("array_size", self._of(array, versions), reads=True)

    def array_first(self, array: Target, versions: Operand) -> tuple[Ref, Ref, Ref]:
        """Gives indices; values; which were found. So do the next three."""
        return self._seek("array_first", self._of(array, versions))

    def array_last(self, array: Target, versions: Operand) -> tuple[Ref, Ref, Ref]:
        return self._seek("array_last", self._of(array, versions))

    def array_next(
        self, array: Target, versions: Operand, indices: Operand
    ) -> tuple[Ref, Ref, Ref]:
        return self._seek("array_next", self._at(array, versions, indices))

    def array_previous(
        self, array: Target, versions: Operand, indices: Operand
    ) -> tuple[Ref, Ref, Ref]:
        return self._seek("array_previous", self._at(array, versions, indices))

    def array_range(
        self,
        array: Target,
        versions: Operand,
        first: Operand | None = None,
        last: Operand | None = None,
        limit: int | None = None,
    ) -> tuple[Ref, Ref, Ref]:
        """Gives a count for each row; indices; values."""
        fields = self._of(array, versions)
        fields.update(first=batch_or_none(first, U32), last=batch_or_none(last, U32), limit=limit)
        counts, indices, values = self._add("array_range", fields, (8, 4, 8), None, reads=True)
        return counts, indices, values

    def array_find(self, array: Target, versions: Operand, values: Operand) -> tuple[Ref, Ref]:
        """Gives a count for each row; indices."""
        fields = {**self._of(array, versions), "values": batch(values, U64)}
        counts, indices = self._add("array_find", fields, (8, 4), None, reads=True)
        return counts, indices

    def array_diff(
        self, array: Target, before: Operand, after: Operand
    ) -> tuple[Ref, Ref, Ref, Ref]:
        """Gives a count for each row; indices; values; which are present."""
        fields = {
            "array": self._target(array),
            "before": member_batch(before),
            "after": member_batch(after),
        }
        counts, indices, values, present = self._add("array_diff", fields, (8, 4, 8, 1), None, True)
        return counts, indices, values, present

    def _of(self, array: Target, versions: Operand) -> Fields:
        return {"array": self._target(array), "versions": member_batch(versions)}

    def _at(self, array: Target, versions: Operand, indices: Operand) -> Fields:
        fields = self._of(array, versions)
        fields["indices"] = batch(indices, U32)
        return fields

    def _seek(self, operation: str, fields: Fields) -> tuple[Ref, Ref, Ref]:
        indices, values, found = self._add(operation, fields, (4, 8, 1), reads=True)
        return indices, values, found
