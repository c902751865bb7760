"""Decides how a program's long operands and results travel, and encodes it so."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

import numpy as np

from hearth import _wire
from hearth._connection.lease import Lease
from hearth._memory import Loan, owner_of
from hearth._program import draft
from hearth._program.draft import Draft, LongOperand
from hearth._values import NUMBER_OF_TYPE, U8
from hearth.v1 import column_pb2, program_pb2

# Operands that come to more leave too little of a ring's slot for the rest of the program.
_MOST_INLINE_OPERAND_BYTES = 28 << 10
# A result of up to a few slots comes sooner through the ring than through a buffer.
_MOST_INLINE_RESULT_BYTES = 128 << 10
# As the protocol aligns results, which have at most four columns.
_ALIGNMENT = 256
_ROOM_PADDING = 4 * _ALIGNMENT

_INSTRUCTION = _wire.tag(program_pb2.Program.INSTRUCTIONS_FIELD_NUMBER)
_INTO = [_wire.tag(program_pb2.Instruction.INTO_FIELD_NUMBER)]
_BUFFER = _wire.tag(column_pb2.Column.BUFFER_FIELD_NUMBER)
_PACKED = _wire.tag(column_pb2.Column.PACKED_FIELD_NUMBER)
_DATA = [_wire.tag(column_pb2.PackedColumn.DATA_FIELD_NUMBER)]
_DELIVERIES = [program_pb2.Instruction(delivery=d).SerializeToString() for d in draft.DELIVERIES]

Borrow = Callable[[Lease, int], Awaitable["Loan | None"]]


def _align(size: int) -> int:
    return (size + _ALIGNMENT - 1) & -_ALIGNMENT


class Placement:
    """For one run of a program, which it leaves as it is."""

    def __init__(self, program: Draft, lease: Lease) -> None:
        self.program, self.lease = program, lease
        # The encoded instructions, once `encode` has run.
        self.pieces: list[_wire.Piece] = []
        # Those that have no place yet, and otherwise go in the message.
        self.operands = program._long_operands
        self.room: Loan | None = None
        self.in_room: list[int] = []
        # Instructions whose results stay in the daemon, to be fetched in pages.
        self.paged: set[int] = set()
        self._loans: list[Loan] = []
        # What is appended to each instruction.
        self._additions: dict[int, list[_wire.Piece]] = {}

    async def share_operands(self, borrow: Borrow) -> None:
        elsewhere = []
        for operand in self.operands:
            loan = owner_of(operand.array)
            if (
                type(loan) is Loan
                and loan.block.lease == self.lease.id
                and not loan.block.spoiled
                and operand.array.flags.aligned
            ):
                self._refer(operand, loan, operand.array.ctypes.data - loan.block.address)
            else:
                elsewhere.append(operand)
        self.operands = elsewhere
        total = sum([_align(operand.array.nbytes) for operand in elsewhere])
        if total <= _MOST_INLINE_OPERAND_BYTES or not (loan := await borrow(self.lease, total)):
            return
        memory, offset = np.asarray(loan), 0
        for operand in elsewhere:
            size = operand.array.nbytes
            memory[offset : offset + size] = operand.array.view(U8)
            self._refer(operand, loan, offset)
            offset += _align(size)
        self.operands = []

    async def share_results(self, borrow: Borrow) -> None:
        instructions = self.program._instructions
        sizes = {
            place: _align(size) + _ROOM_PADDING
            for place, size in self.program._returned_sizes().items()
            if size and size > _MOST_INLINE_RESULT_BYTES and not instructions[place].in_loop
        }
        self.room = await borrow(self.lease, sum(sizes.values())) if sizes else None
        if self.room is None:
            return
        self._loans.append(self.room)
        self.in_room = list(sizes)
        handle, offset = self.room.block.handle, 0
        for place, size in sizes.items():
            room = column_pb2.BufferRoom(buffer=handle, offset_bytes=offset, bytes=size)
            self._append(place, _wire.nest(_INTO, room.SerializeToString()))
            offset += size

    def place_in_vector(self, operand: LongOperand, handle: int) -> None:
        column = column_pb2.Column(vector={"vector": {"handle": handle}})
        self._append(operand.instruction, _wire.nest(operand.tags, column.SerializeToString()))
        self.operands = [other for other in self.operands if other is not operand]

    def encode(self) -> None:
        for place, tags, array in self.operands:
            start = column_pb2.PackedColumn(type=NUMBER_OF_TYPE[array.dtype]).SerializeToString()
            start += _wire.nest(_DATA, b"", array.nbytes)
            self._append(place, _wire.nest([*tags, _PACKED], start, array.nbytes))
            self._append(place, array.view(U8).data)
        for place, instruction in enumerate(self.program._instructions):
            delivery = draft.KEPT if place in self.paged else instruction.delivery
            start = _DELIVERIES[delivery] + instruction.encoded
            more = self._additions.get(place, ())
            size = len(start) + sum(map(len, more))
            self.pieces += (_INSTRUCTION + _wire.varint(size) + start, *more)

    def spoil(self) -> None:
        """The daemon may yet be reading or writing the blocks."""
        for loan in self._loans:
            loan.block.spoiled = True

    def _refer(self, operand: LongOperand, loan: Loan, offset: int) -> None:
        self._loans.append(loan)
        part = column_pb2.BufferSlice(
            buffer=loan.block.handle,
            offset_bytes=offset,
            type=NUMBER_OF_TYPE[operand.array.dtype],
            length=len(operand.array),
        )
        encoded = _wire.nest([*operand.tags, _BUFFER], part.SerializeToString())
        self._append(operand.instruction, encoded)

    def _append(self, instruction: int, piece: _wire.Piece) -> None:
        self._additions.setdefault(instruction, []).append(piece)
