"""A program under construction: its encoded instructions, and what is known of their results."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from google.protobuf.descriptor import Descriptor

from hearth import _wire
from hearth._errors import InvalidArgumentError, WrongTypeError
from hearth._memory import owner_of
from hearth._program.operands import Column, Fields, Ref, Resident, Target, packed
from hearth._values import Numbers
from hearth.v1 import program_pb2

# Columns past this travel in pages.
PAGE_BYTES = 64 << 20
# The daemon answers sooner if a column that is this short is in the program itself.
_SHORT_COLUMN_BYTES = 1024

RETURNED, KEPT, DISCARDED = range(3)
DELIVERIES = ["DELIVERY_PACKED", "DELIVERY_RESIDENT", "DELIVERY_DISCARD"]
# As a number of rows: those of the instruction's batch.
BATCH = -1

D = TypeVar("D", bound="Draft")


class LongOperand(NamedTuple):
    """It is left out of its instruction until it is known how it travels."""

    instruction: int
    # Of the fields that lead from the instruction to the column.
    tags: tuple[bytes, ...]
    array: Numbers
    # Among the elements of a repeated field.
    order: int = 0


class Instruction:
    __slots__ = ("delivery", "encoded", "in_loop", "only_reads", "ordered_pieces", "result_bytes")

    def __init__(self, encoded: bytes, result_bytes: int | None, only_reads: bool) -> None:
        self.encoded = encoded
        # An upper bound, if one is known.
        self.result_bytes = result_bytes
        self.only_reads = only_reads
        self.delivery = RETURNED
        self.in_loop = False
        # Encoded elements of a repeated field, by their order among any that are long operands.
        self.ordered_pieces: Sequence[tuple[int, bytes]] = ()


@functools.cache
def tags_of(*path: str) -> tuple[bytes, ...]:
    message: Descriptor | Any = program_pb2.Instruction.DESCRIPTOR
    tags = []
    for name in path:
        field = message.fields_by_name[name]
        tags.append(_wire.tag(field.number))
        message = field.message_type
    return tuple(tags)


@functools.cache
def _message_class(operation: str) -> Any:
    return type(getattr(program_pb2.Instruction(), operation))


def at_most(rows: int | None, row_bytes: int) -> int | None:
    """For a bound that may be far above the result, and is then not worth making room for."""
    return None if rows is None or rows * row_bytes > PAGE_BYTES else max(rows, 0)


def product(a: int | None, b: int | None) -> int | None:
    return None if a is None or b is None else a * b


class Draft:
    def __init__(self, *, atomic: bool = False) -> None:
        self._atomic = bool(atomic)
        self._instructions: list[Instruction] = []
        self._long_operands: list[LongOperand] = []
        self._has_effects = False
        self._waits = False
        self._copies_arrays = True
        # Its references hold this, and not the program, so that the two make no cycle.
        self._identity = object()
        # Their handles must last until the program has run.
        self._residents: list[Resident] = []

    @classmethod
    def _borrowing(cls: type[D]) -> D:
        """One that runs before its caller can change the arrays that it is given."""
        program = cls()
        program._copies_arrays = False
        return program

    def __len__(self) -> int:
        return len(self._instructions)

    def _returned_sizes(self) -> dict[int, int | None]:
        return {
            place: instruction.result_bytes
            for place, instruction in enumerate(self._instructions)
            if instruction.delivery == RETURNED
        }

    def _own(self, ref: Ref) -> Ref:
        if not isinstance(ref, Ref) or ref._program is not self._identity:
            raise InvalidArgumentError(f"{ref!r} is not a result of this program")
        return ref

    def _target(self, structure: Target) -> Fields:
        if isinstance(structure, Resident):
            self._residents.append(structure)
            return {"handle": structure._structure_handle()}
        if isinstance(structure, str):
            return {"name": structure}
        if isinstance(structure, Ref):
            return {"result": self._own(structure)._wire()}
        if not hasattr(structure, "__index__"):
            raise WrongTypeError(f"a structure is needed, and this is a {type(structure).__name__}")
        return {"handle": operator.index(structure)}

    def _add(
        self,
        operation: str,
        fields: Fields,
        widths: tuple[int, ...] = (),
        rows: int | None = BATCH,
        reads: bool = False,
    ) -> list[Ref]:
        """Adds an instruction whole, or not at all.

        Its result has a column for each of `widths`, the most bytes that a row of it takes, and 0
        for text. `reads` says that it changes nothing and makes no handle, so it can run twice.
        """
        place = len(self._instructions)
        long_operands: list[LongOperand] = []
        batch_rows = self._put_columns(fields, (operation,), long_operands)
        try:
            encoded = _message_class(operation)(**fields).SerializeToString()
        except TypeError as error:
            raise WrongTypeError(f"{operation}: {error}") from None
        except ValueError as error:
            raise InvalidArgumentError(f"{operation}: {error}") from None
        if rows == BATCH:
            rows = batch_rows
        row_bytes = sum(widths)
        result_bytes = product(rows, row_bytes) if row_bytes else 0
        self._append(Instruction(_wire.nest(tags_of(operation), encoded), result_bytes, reads))
        self._long_operands += long_operands
        return [Ref(self._identity, place, column, rows) for column in range(len(widths))]

    def _one(
        self,
        operation: str,
        fields: Fields,
        width: int = 8,
        rows: int | None = BATCH,
        reads: bool = False,
    ) -> Ref:
        return self._add(operation, fields, (width,), rows, reads)[0]

    def _append(self, instruction: Instruction) -> None:
        self._instructions.append(instruction)
        self._has_effects |= not instruction.only_reads

    def _put_columns(
        self, fields: Fields, path: tuple[str, ...], long_operands: list[LongOperand]
    ) -> int | None:
        """Turns the columns among the fields into messages, and gives a bound on the batch."""
        rows: int | None = 1
        is_bounded = False
        for name, value in fields.items():
            if type(value) is not Column:
                if type(value) is Nested:
                    self._put_columns(value, (*path, name), long_operands)
                    fields[name] = dict(value)
                continue
            if value.in_batch and not is_bounded:
                rows, is_bounded = value.rows, value.rows is not None
            if isinstance(value.source, Ref):
                self._own(value.source)
            elif value.source is not None:
                self._residents.append(value.source)
            array = value.array
            if array is None:
                fields[name] = value.wire
                continue
            is_lent = not self._copies_arrays or value.source is not None
            is_buffer = not is_lent and getattr(owner_of(array), "is_buffer", False)
            if array.nbytes <= _SHORT_COLUMN_BYTES and not is_buffer:
                fields[name] = packed(array)
            else:
                fields[name] = None
                array = array if is_lent or is_buffer else array.copy()
                long_operands.append(LongOperand(len(self), tags_of(*path, name), array))
        return rows

    def _places(self, refs: tuple[Ref, ...]) -> Iterator[int]:
        return (self._own(ref)._instruction for ref in refs)


class Nested(dict[str, Any]):
    """The fields of a message within an instruction, some of which are columns."""
