"""Decides how a program's long operands and results travel, and encodes it so."""

from __future__ import annotations

import functools
import operator
from collections import defaultdict
from collections.abc import Awaitable, Callable

import numpy as np

from hearth import _wire
from hearth._connection.lease import Lease
from hearth._memory import Loan, owner_of
from hearth._program import draft
from hearth._program.draft import Draft, LongOperand
from hearth._values import NUMBER_OF_TYPE, U8, Type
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
_ORDER = operator.itemgetter(0)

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
        # Likewise, with a bound on each one's bytes if there is any.
        self.results = program._returned_sizes()
        self.room: Loan | None = None
        self.in_room: list[int] = []
        # Instructions whose results stay in the daemon, to be fetched in pages.
        self.paged: set[int] = set()
        self._loans: list[Loan] = []
        # What is appended to each instruction, with its order there.
        self._additions: dict[int, list[tuple[int, _wire.Piece]]] = defaultdict(list)

    def refer_to_buffers(self) -> None:
        """Operands that lie in the lease's own blocks are read there."""
        elsewhere = []
        for operand in self.operands:
            array = operand.array
            loan = owner_of(array)
            if type(loan) is Loan and loan.block.lease == self.lease.id and not loan.block.spoiled:
                offset = array.__array_interface__["data"][0] - loan.block.address
                if offset % array.itemsize == 0:
                    self._refer(operand, loan, offset)
                    continue
            elsewhere.append(operand)
        self.operands = elsewhere

    async def share_operands(self, borrow: Borrow) -> None:
        total = sum([_align(operand.array.nbytes) for operand in self.operands])
        if total <= _MOST_INLINE_OPERAND_BYTES or not (loan := await borrow(self.lease, total)):
            return
        memory, offset = np.asarray(loan), 0
        for operand in self.operands:
            size = operand.array.nbytes
            memory[offset : offset + size] = operand.array.view(U8)
            self._refer(operand, loan, offset)
            offset += _align(size)
        self.operands = []

    async def share_results(self, borrow: Borrow) -> None:
        rooms, total = [], 0
        for place, size in self.results.items():
            is_long = size is not None and size > _MOST_INLINE_RESULT_BYTES
            if size and is_long and not self.program._instructions[place].in_loop:
                size = _align(size) + _ROOM_PADDING
                rooms.append((place, total, size))
                total += size
        self.room = room = await borrow(self.lease, total) if rooms else None
        if room is None:
            return
        self._loans.append(room)
        for place, offset, size in rooms:
            del self.results[place]
            self.in_room.append(place)
            self._additions[place].append((0, _encode_room(room.block.handle, offset, size)))

    def place_in_vector(self, operand: LongOperand, handle: int) -> None:
        column = column_pb2.Column(vector={"vector": {"handle": handle}})
        self._additions[operand.instruction].append(
            (operand.order, _wire.nest(operand.tags, column.SerializeToString()))
        )
        self.operands = [other for other in self.operands if other is not operand]

    def encode(self) -> None:
        for place, tags, array, order in self.operands:
            start = column_pb2.PackedColumn(type=NUMBER_OF_TYPE[array.dtype]).SerializeToString()
            start += _wire.nest(_DATA, b"", array.nbytes)
            start = _wire.nest([*tags, _PACKED], start, array.nbytes)
            self._additions[place] += (order, start), (order, array.view(U8).data)
        for place, instruction in enumerate(self.program._instructions):
            delivery = draft.KEPT if place in self.paged else instruction.delivery
            start = _DELIVERIES[delivery] + instruction.encoded
            ordered = (*self._additions.get(place, ()), *instruction.ordered_pieces)
            more = [piece for _, piece in sorted(ordered, key=_ORDER)] if ordered else []
            size = len(start) + sum(map(len, more))
            self.pieces += (_INSTRUCTION + _wire.varint(size) + start, *more)

    def spoil(self) -> None:
        """The daemon may yet be reading or writing the blocks."""
        for loan in self._loans:
            loan.block.spoiled = True

    def _refer(self, operand: LongOperand, loan: Loan, offset: int) -> None:
        self._loans.append(loan)
        place, tags, array, order = operand
        encoded = _encode_slice(tags, loan.block.handle, offset, array.dtype, len(array))
        self._additions[place].append((order, encoded))


# Blocks are used again and again, so most calls find these two already made.
@functools.lru_cache(256)
def _encode_room(handle: int, offset: int, size: int) -> bytes:
    room = column_pb2.BufferRoom(buffer=handle, offset_bytes=offset, bytes=size)
    return _wire.nest(_INTO, room.SerializeToString())


@functools.lru_cache(256)
def _encode_slice(
    tags: tuple[bytes, ...], handle: int, offset: int, dtype: Type, length: int
) -> bytes:
    part = column_pb2.BufferSlice(
        buffer=handle, offset_bytes=offset, type=NUMBER_OF_TYPE[dtype], length=length
    )
    return _wire.nest([*tags, _BUFFER], part.SerializeToString())
