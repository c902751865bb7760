"""The instructions on loop nests."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from hearth import _wire
from hearth._errors import InvalidArgumentError
from hearth._nests.builder import NestBuilder, steps_of
from hearth._program.draft import Draft, LongOperand, tags_of
from hearth._program.operands import Fields, Operand, Ref, Target, listed, value_type
from hearth.v1 import nest_pb2

# What each column of the result may lose to alignment in a shared buffer.
_PADDING = 256
_MOST_RESULTS = 8


class NestInstructions(Draft):
    def nest_create(self, builder: NestBuilder) -> Ref:
        return self._one("nest_create", {"steps": steps_of(builder).messages}, rows=1)

    def nest_call(
        self,
        nest: Target,
        parameters: Sequence[int],
        memories: Sequence[Operand],
        arrays: Sequence[tuple[int, int, int]],
        *,
        writable: Collection[int] = (),
        budget: float | None = None,
        check_only: bool = False,
    ) -> list[Ref]:
        """Gives the bits of its results, and then each memory: see `Results.verdict`.

        A parameter is its bits. An array is a memory's place in `memories`, the byte at which it
        starts there, and its bytes. `writable` has the places of those that are stored to.
        """
        if budget is not None and not budget >= 0:
            raise InvalidArgumentError(f"a budget is a number of seconds, not {budget}")
        fields: Fields = {
            "nest": self._target(nest),
            "parameters": parameters,
            "arrays": [{"memory": m, "start_bytes": at, "bytes": size} for m, at, size in arrays],
            "budget_nanos": 0 if budget is None else max(round(min(budget, 1e9) * 1e9), 1),
            "check_only": bool(check_only),
        }
        long_operands: list[LongOperand] = []
        pieces: list[tuple[int, bytes]] = []
        rows: list[int | None] = [_MOST_RESULTS]
        widths = [_PADDING]
        for place, values in enumerate(memories):
            column, is_writable = listed(values), place in writable
            dtype = value_type(values) if column.array is None else column.array.dtype  # type: ignore[arg-type]
            rows.append(column.rows if is_writable and not check_only else 0)
            widths.append((rows[-1] or 0) * (8 if dtype is None else dtype.itemsize) + _PADDING)
            memory: Fields = {"values": column, "writable": is_writable}
            own: list[LongOperand] = []
            self._put_columns(memory, ("nest_call", "memories"), own)
            call, each, values_tag = tags_of("nest_call", "memories", "values")
            encoded = nest_pb2.NestMemory(**memory).SerializeToString()
            # A long column is a new element of `memories`, and so carries its other field.
            long_operands += (
                operand._replace(tags=(call, each, encoded + values_tag), order=place)
                for operand in own
            )
            if not own:
                pieces.append((place, _wire.nest((call, each), encoded)))
        refs = self._add(
            "nest_call", fields, tuple(widths), None if None in rows else 1, reads=True
        )
        self._long_operands += long_operands
        self._instructions[-1].ordered_pieces = pieces
        for ref, bound in zip(refs, rows, strict=True):
            ref._rows = bound
        return refs
