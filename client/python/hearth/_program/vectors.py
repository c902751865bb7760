"""The instructions of proto/hearth/v1/vector.proto."""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from hearth._errors import InvalidArgumentError
from hearth._program.draft import BATCH, Draft, Nested
from hearth._program.operands import (
    Column,
    Fields,
    Operand,
    Ref,
    Target,
    batch,
    batch_or_none,
    flattened,
    listed,
    listed_or_none,
    type_number,
    value_type,
)
from hearth._values import U8, U64, element_type

Fold: TypeAlias = Literal["sum", "product", "min", "max", "and", "or"]
VectorFormula: TypeAlias = Literal[
    "add", "subtract", "multiply", "divide", "min", "max", "remainder", "and", "or", "xor",
    "shift_left", "shift_right", "equal", "not_equal", "less", "less_or_equal", "greater",
    "greater_or_equal", "negate", "absolute", "square_root",
]  # fmt: skip


class VectorInstructions(Draft):
    def vector_create(
        self, values: Operand | None = None, *, dtype: DTypeLike | None = None, length: int = 0
    ) -> Ref:
        """Gives the handle of a vector of `values`, or of `length` zeros."""
        column = listed_or_none(values, None if dtype is None else element_type(dtype))
        fields = {"type": type_number(dtype), "length": length, "values": column}
        return self._one("vector_create", fields, rows=1)

    def vector_write(self, vector: Target, values: Operand, offset: Operand = 0) -> None:
        fields = {
            "vector": self._target(vector),
            "offset": listed(offset, U64),
            "values": listed(values, value_type(vector)),
        }
        self._add("vector_write", fields)

    def vector_read(self, vector: Target, offset: int = 0, length: int | None = None) -> Ref:
        part = {"vector": self._target(vector), "offset": offset, "length": length}
        dtype = value_type(vector)
        width = 8 if dtype is None else dtype.itemsize
        return self._one("vector_read", {"slice": part}, width, _known(length), reads=True)

    def vector_length(self, values: Operand) -> Ref:
        return self._compute("vector_length", {"values": listed(values)}, 1)

    def vector_part(
        self, values: Operand, offset: Operand | None = None, length: Operand | None = None
    ) -> Ref:
        whole = listed(values)
        fields = {
            "values": whole,
            "offset": listed_or_none(offset),
            "length": listed_or_none(length),
        }
        rows = _known(length)
        return self._compute("vector_part", fields, whole.rows if rows is None else rows)

    def vector_fill(self, length: Operand, value: Operand, dtype: DTypeLike | None = None) -> Ref:
        fields = {"length": listed(length), "value": listed(value), "type": type_number(dtype)}
        return self._compute("vector_fill", fields, _known(length))

    def vector_iota(
        self,
        length: Operand,
        start: Operand = 0,
        step: Operand = 1,
        dtype: DTypeLike | None = None,
    ) -> Ref:
        fields = {
            "length": listed(length),
            "start": listed(start),
            "step": listed(step),
            "type": type_number(dtype),
        }
        return self._compute("vector_iota", fields, _known(length))

    def vector_random(
        self,
        length: Operand,
        dtype: DTypeLike = np.float64,
        *,
        seed: int = 0,
        stream: Operand | None = None,
        first_block: Operand | None = None,
    ) -> Ref:
        fields = {
            "length": listed(length),
            "type": type_number(dtype),
            "seed": seed,
            "stream": listed_or_none(stream),
            "first_block": listed_or_none(first_block),
        }
        return self._compute("vector_random", fields, _known(length))

    def vector_cast(self, values: Operand, dtype: DTypeLike) -> Ref:
        """A value that the type cannot hold becomes the nearest that it can."""
        return self._compute("vector_cast", {"values": _rows(values), "type": type_number(dtype)})

    def vector_compute(self, formula: VectorFormula, a: Operand, b: Operand | None = None) -> Ref:
        fields = {"formula": f"FORMULA_{formula.upper()}", "a": batch(a), "b": batch_or_none(b)}
        return self._compute("vector_compute", fields)

    def vector_choose(self, flags: Operand, if_true: Operand, if_false: Operand) -> Ref:
        fields = {"flags": batch(flags, U8), "if_true": batch(if_true), "if_false": batch(if_false)}
        return self._compute("vector_choose", fields)

    def vector_gather(self, source: Operand, indices: Operand) -> Ref:
        return self._compute("vector_gather", {"source": listed(source), "indices": _rows(indices)})

    def vector_scatter(self, base: Operand, indices: Operand, values: Operand) -> Ref:
        fields = {"base": _rows(base), "indices": listed(indices), "values": batch(values)}
        return self._compute("vector_scatter", fields, fields["base"].rows)

    def vector_reduce(
        self,
        values: Operand,
        fold: Fold = "sum",
        *,
        heads: Operand | None = None,
        offsets: Operand | None = None,
        row_length: int | None = None,
    ) -> Ref:
        """Gives one value, or with one of the three options, one for each segment."""
        fields = _folding(values, fold, heads, offsets, row_length)
        return self._compute("vector_reduce", fields, None if fields["segments"] else 1)

    def vector_scan(
        self,
        values: Operand,
        fold: Fold = "sum",
        *,
        heads: Operand | None = None,
        offsets: Operand | None = None,
        row_length: int | None = None,
        exclusive: bool = False,
        backward: bool = False,
    ) -> Ref:
        fields = _folding(values, fold, heads, offsets, row_length)
        fields.update(exclusive=bool(exclusive), backward=bool(backward))
        return self._compute("vector_scan", fields)

    def vector_summed_area(self, values: Operand, row_length: int) -> Ref:
        cells = flattened(values)
        fields = {"values": cells, "row_length": row_length}
        return self._compute("vector_summed_area", fields, cells.rows)

    def vector_compact(self, values: Operand, flags: Operand) -> Ref:
        return self._compute(
            "vector_compact", {"values": _rows(values), "flags": listed(flags, U8)}
        )

    def vector_expand(self, values: Operand, counts: Operand) -> tuple[Ref, Ref]:
        """Gives the copies; which copy each is."""
        fields = {"values": batch(values), "counts": batch(counts)}
        return self._compute_two("vector_expand", fields, None)

    def vector_split(self, values: Operand, ways: Operand, way_count: int = 2) -> tuple[Ref, Ref]:
        """Gives the values; where each way starts, and the end."""
        fields = {"values": listed(values), "ways": listed(ways), "way_count": way_count}
        return self._compute_two("vector_split", fields, None)

    def vector_sort(self, keys: Operand, *, descending: bool = False) -> Ref:
        return self._compute("vector_sort", {"keys": _rows(keys), "descending": bool(descending)})

    def vector_sort_pairs(
        self, keys: Operand, values: Operand, *, descending: bool = False
    ) -> tuple[Ref, Ref]:
        """`vector_sort` with values. Gives the keys; the values."""
        fields = {"keys": _rows(keys), "values": listed(values), "descending": bool(descending)}
        return self._compute_two("vector_sort", fields, BATCH)

    def vector_merge(self, a_keys: Operand, b_keys: Operand, *, descending: bool = False) -> Ref:
        return self._compute("vector_merge", *_merging(a_keys, b_keys, descending))

    def vector_merge_pairs(
        self,
        a_keys: Operand,
        a_values: Operand,
        b_keys: Operand,
        b_values: Operand,
        *,
        descending: bool = False,
    ) -> tuple[Ref, Ref]:
        """`vector_merge` with values. Gives the keys; the values."""
        fields, rows = _merging(a_keys, b_keys, descending)
        fields.update(a_values=listed(a_values), b_values=listed(b_values))
        return self._compute_two("vector_merge", fields, rows)

    def vector_search(
        self, sorted: Operand, keys: Operand, *, descending: bool = False, after_equal: bool = False
    ) -> Ref:
        fields = {
            "sorted": listed(sorted),
            "keys": _rows(keys),
            "descending": bool(descending),
            "after_equal": bool(after_equal),
        }
        return self._compute("vector_search", fields)

    def vector_spmv(self, offsets: Operand, columns: Operand, values: Operand, x: Operand) -> Ref:
        fields = {
            "offsets": _rows(offsets),
            "columns": listed(columns),
            "values": listed(values),
            "x": listed(x),
        }
        return self._compute("vector_spmv", fields)

    def vector_tridiagonal(
        self, lower: Operand, diagonal: Operand, upper: Operand, right: Operand, size: int
    ) -> tuple[Ref, Ref]:
        """Gives the solutions; which systems are singular."""
        fields = {
            "right": _rows(right),
            "lower": batch(lower),
            "diagonal": batch(diagonal),
            "upper": batch(upper),
            "size": size,
        }
        return self._compute_two("vector_tridiagonal", fields, BATCH)

    def _compute(self, operation: str, fields: Fields, rows: int | None = BATCH) -> Ref:
        return self._one(operation, fields, 8, rows, reads=True)

    def _compute_two(self, operation: str, fields: Fields, rows: int | None) -> tuple[Ref, Ref]:
        first, second = self._add(operation, fields, (8, 8), rows, reads=True)
        return first, second


def _rows(values: Operand) -> Column:
    """A column that cannot repeat, and has a row for each of the result's."""
    column = listed(values)
    column.in_batch = True
    return column


def _known(length: object) -> int | None:
    return max(int(length), 0) if isinstance(length, int | np.integer) else None


def _folding(
    values: Operand,
    fold: Fold,
    heads: Operand | None,
    offsets: Operand | None,
    row_length: int | None,
) -> Fields:
    forms = {
        "heads": listed_or_none(heads, U8),
        "offsets": listed_or_none(offsets),
        "row_length": row_length,
    }
    segments = Nested((name, form) for name, form in forms.items() if form is not None)
    if len(segments) > 1:
        raise InvalidArgumentError("give one of heads, offsets and row_length, or none")
    return {"values": _rows(values), "fold": f"FOLD_{fold.upper()}", "segments": segments or None}


def _merging(a_keys: Operand, b_keys: Operand, descending: bool) -> tuple[Fields, int | None]:
    a, b = listed(a_keys), listed(b_keys)
    rows = None if a.rows is None or b.rows is None else a.rows + b.rows
    return {"a_keys": a, "b_keys": b, "descending": bool(descending)}, rows
