"""A program's reply, with its columns as NumPy arrays."""

from __future__ import annotations

import ctypes

import numpy as np

from hearth import _wire
from hearth._errors import Error, WrongTypeError, error_for
from hearth._memory import Loan, Span
from hearth._values import TYPE_OF_NUMBER, Numbers
from hearth.v1 import column_pb2, program_pb2

_PATH_TO_DATA = (
    program_pb2.Results.RESULTS_FIELD_NUMBER,
    program_pb2.Result.COLUMNS_FIELD_NUMBER,
    column_pb2.Column.PACKED_FIELD_NUMBER,
    column_pb2.PackedColumn.DATA_FIELD_NUMBER,
)
_REASONS = {
    value.number: value.name.removeprefix("REASON_")
    for value in program_pb2.DESCRIPTOR.enum_types_by_name["Reason"].values
}
# Results that fill less of their block are copied out of it.
_LEAST_SHARE_FOR_VIEWS = 1 / 8


class Reply:
    __slots__ = ("arrays", "failure", "reason", "results", "was_interrupted")

    def __init__(self, data: bytes) -> None:
        lifted: dict[tuple[int, ...], memoryview] = {}
        if len(data) >= _wire.LEAST_LIFTED_BYTES:
            data = _wire.lift(memoryview(data), _PATH_TO_DATA, lifted)
        message = program_pb2.Results.FromString(data)
        self.results = message.results
        self.failure = message.failure if message.HasField("failure") else None
        self.reason = "" if self.failure is None else _REASONS.get(self.failure.reason, "UNKNOWN")
        # An earlier attempt's connection broke.
        self.was_interrupted = False
        # By instruction and column.
        self.arrays: dict[tuple[int, int], Numbers] = {}
        for (instruction, column, _), view in lifted.items():
            packed = self.results[instruction].columns[column].packed
            self.arrays[instruction, column] = _take_over(view, packed.type)

    def error(self) -> Error | None:
        if self.failure is None:
            return None
        error = error_for(self.reason, self.failure.message)
        if self.failure.HasField("instruction"):
            error.instruction = self.failure.instruction
        return error

    def column(self, instruction: int, column: int) -> Numbers:
        array = self.arrays.get((instruction, column))
        if array is None:
            message = self.results[instruction].columns[column]
            if not message.HasField("packed"):
                raise WrongTypeError("that column is text, or was kept in the daemon")
            packed = message.packed
            array = self.arrays[instruction, column] = _unpack(packed.data, packed.type)
        return array

    def columns(self, instruction: int) -> list[Numbers]:
        count = len(self.results[instruction].columns)
        return [self.column(instruction, column) for column in range(count)]

    def text(self, instruction: int, column: int) -> list[str]:
        message = self.results[instruction].columns[column]
        if not message.HasField("text_list"):
            raise WrongTypeError("that column is not text")
        return list(message.text_list.values)

    def read_room(self, room: Loan, instructions: list[int], may_lend: bool) -> None:
        memory = np.asarray(room)
        arrays: dict[tuple[int, int], Numbers] = {}
        used = 0
        for instruction in instructions:
            if instruction >= len(self.results):
                break
            # Indexing is quicker than iterating, which ends in an exception.
            messages = self.results[instruction].columns
            for column in range(len(messages)):
                part = messages[column].buffer
                if (dtype := TYPE_OF_NUMBER.get(part.type)) is not None:
                    array: Numbers = np.ndarray(part.length, dtype, memory, part.offset_bytes)
                    arrays[instruction, column] = array
                    used += array.nbytes
        if may_lend and used >= room.block.size * _LEAST_SHARE_FOR_VIEWS:
            room.block.exposed = True
            self.arrays.update(arrays)
        else:
            self.arrays.update((place, array.copy()) for place, array in arrays.items())


def _unpack(data: bytes, element_type: int) -> Numbers:
    return np.frombuffer(data, TYPE_OF_NUMBER[element_type]).copy()


def _take_over(data: memoryview, element_type: int) -> Numbers:
    """An aligned, writable array within the reply's own bytes, which nothing else refers to.

    A copy would be slowed by a fault for each new page. The column moves back by under 8 bytes,
    over its own tags and lengths, which have been read and are longer than that.
    """
    dtype = TYPE_OF_NUMBER[element_type]
    address = np.frombuffer(data, np.uint8).ctypes.data
    aligned = address - address % dtype.itemsize
    if aligned != address:
        ctypes.memmove(aligned, address, len(data))
    return np.asarray(Span(aligned, len(data), data)).view(dtype)
