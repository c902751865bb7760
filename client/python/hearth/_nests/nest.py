"""A loop nest that the daemon has checked, to be called many times."""

from __future__ import annotations

import asyncio
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hearth._connection.link import Link
from hearth._connection.owner import Owner
from hearth._deadline import no_timeout
from hearth._errors import InvalidArgumentError, OutOfRangeError, WrongTypeError
from hearth._memory import Span
from hearth._mode import M, operation
from hearth._nests.builder import NestBuilder
from hearth._nests.expression import Number, bits_of
from hearth._nests.verdict import NestVerdict, describe_verdict
from hearth._program import Program
from hearth._program.operands import Column, Operand, Resident
from hearth._structures.structure import Structure
from hearth._structures.vector import Vector
from hearth._values import U8, Numbers, Type

# A tuple is a vector, an offset and a length.
Argument: TypeAlias = Numbers | Vector[Any] | tuple[Vector[Any], int, int]


class NestOutcome(NamedTuple):
    verdict: NestVerdict
    # Empty if the nest was not run.
    results: tuple[Any, ...]


@dataclass
class _Extent:
    """Bytes of a vector, or else of this process."""

    vector: Vector[Any] | None
    begin: int
    end: int
    is_stored: bool
    host_bytes: Numbers | None = None

    @property
    def space(self) -> int:
        return 0 if self.vector is None else id(self.vector._origin)


def _extent_of(place: int, argument: Argument, dtype: Type, is_stored: bool) -> _Extent:
    if isinstance(argument, Vector):
        argument = (argument, 0, len(argument))
    whole = argument[0] if isinstance(argument, tuple) and len(argument) == 3 else argument
    if not isinstance(whole, Vector if isinstance(argument, tuple) else np.ndarray):
        raise WrongTypeError(f"array {place} must be a NumPy array or a Vector")
    if whole.dtype != dtype:
        raise WrongTypeError(f"array {place} is of {whole.dtype}, but must be of {dtype}")
    if isinstance(argument, tuple):
        vector, offset, length = argument[0], *map(operator.index, argument[1:])
        vector._owner.check_open()
        if not 0 <= offset <= offset + length <= len(vector):
            raise OutOfRangeError(f"array {place} is not within its vector of {len(vector)}")
        return _Extent(
            vector, offset * dtype.itemsize, (offset + length) * dtype.itemsize, is_stored
        )
    if not argument.flags.c_contiguous:
        raise InvalidArgumentError(f"array {place} must be contiguous, row after row")
    if is_stored and not argument.flags.writeable:
        raise InvalidArgumentError(f"array {place} is read-only, but the nest stores to it")
    begin = argument.__array_interface__["data"][0]
    host_bytes = np.asarray(argument).reshape(-1).view(U8)
    return _Extent(None, begin, begin + argument.nbytes, is_stored, host_bytes)


def _gather(extents: list[_Extent]) -> tuple[list[_Extent], list[int]]:
    """Memories that hold the arrays which overlap, and the place among those of each array's."""
    memories: list[_Extent] = []
    places = [0] * len(extents)
    for place, extent in sorted(enumerate(extents), key=lambda e: (e[1].space, e[1].begin)):
        if not memories or memories[-1].space != extent.space or memories[-1].end <= extent.begin:
            memories.append(_Extent(**vars(extent)))
        memory = memories[-1]
        memory.end = max(memory.end, extent.end)
        memory.is_stored |= extent.is_stored
        places[place] = len(memories) - 1
    return memories, places


class _Slice(Resident):
    """Given so, the daemon can tell if two are of one vector."""

    def __init__(self, vector: Vector[Any], begin: int, size: int) -> None:
        self._vector, self._value_type = vector, vector._value_type
        self._offset, self._length = begin // vector.dtype.itemsize, size // vector.dtype.itemsize

    def _as_column(self, may_repeat: bool) -> Column:
        whole = {"handle": self._vector._structure_handle()}
        part = {"vector": whole, "offset": self._offset, "length": self._length}
        return Column({"vector": part}, self._length)


def _as_operand(memory: _Extent) -> Operand:
    size = memory.end - memory.begin
    if memory.vector is not None:
        return _Slice(memory.vector, memory.begin, size)
    if memory.host_bytes is not None and len(memory.host_bytes) == size:
        return memory.host_bytes
    return np.asarray(Span(memory.begin, size, memory))


class Nest(Structure[M]):
    def __init__(self, link: Link, handle: int, builder: NestBuilder) -> None:
        super().__init__(link, handle)
        self._arrays = [(array.dtype, array._is_stored) for array in builder._arrays]
        self._parameters, self._results = list(builder._parameters), list(builder._results)

    @operation
    async def call(
        self,
        arrays: Sequence[Argument],
        parameters: Sequence[Number] = (),
        *,
        budget: float | None = None,
        check_only: bool = False,
    ) -> NestOutcome:
        """An array is a NumPy array, a Vector, or `(vector, offset, length)`. They may overlap.

        The nest runs on copies. Only if it succeeds are the arrays that it stores to overwritten,
        whole. It is declined if it is estimated to take over `budget` seconds.
        """
        if (len(arrays), len(parameters)) != (len(self._arrays), len(self._parameters)):
            raise InvalidArgumentError(
                f"the nest takes {len(self._arrays)} arrays and {len(self._parameters)} "
                f"parameters, but {len(arrays)} and {len(parameters)} are given"
            )
        extents = [_extent_of(i, given, *self._arrays[i]) for i, given in enumerate(arrays)]
        memories, places = _gather(extents)
        starts = [e.begin - memories[m].begin for e, m in zip(extents, places, strict=True)]
        program = Program._borrowing()
        first, *_ = program.nest_call(
            self,
            list(map(bits_of, parameters, self._parameters)),
            [_as_operand(memory) for memory in memories],
            [(m, at, e.end - e.begin) for m, at, e in zip(places, starts, extents, strict=True)],
            writable=[place for place, memory in enumerate(memories) if memory.is_stored],
            budget=budget,
            check_only=check_only,
        )
        is_kept = any(memory.is_stored and memory.vector is not None for memory in memories)
        if is_kept:
            program.keep(first)
        reply = await self._link.run(program)
        result = reply.results[first._instruction]
        handles = [column.vector.vector.handle for column in result.columns] if is_kept else []
        owners = [Owner.of_structure(self._link.session, handle) for handle in handles]
        verdict = describe_verdict(result.verdict)
        if check_only or verdict.way == "declined":
            return NestOutcome(verdict, ())

        async def write_back() -> Numbers:
            if is_kept:
                bits, *columns = await self._write_vectors(memories, list(result.columns))
            else:
                bits, *columns = reply.columns(first._instruction)
            for extent, place, start in zip(extents, places, starts, strict=True):
                if extent.is_stored and extent.host_bytes is not None:
                    extent.host_bytes[:] = columns[place][start : start + len(extent.host_bytes)]
            return bits

        # Stopping now would leave some arrays written and others not. Writing twice does no harm.
        with no_timeout():
            try:
                bits = await write_back()
            except (KeyboardInterrupt, asyncio.CancelledError):
                await write_back()
                raise
        del owners
        results = (bits[i : i + 1].view(dtype)[0].item() for i, dtype in enumerate(self._results))
        return NestOutcome(verdict, tuple(results))

    async def _write_vectors(self, memories: list[_Extent], kept: list[Any]) -> list[Numbers]:
        """By one atomic program, which also fetches the columns that are for this process."""
        program = Program(atomic=True)
        for memory, column in zip([None, *memories], kept, strict=True):
            is_fetched = memory is None or memory.vector is None
            part = column.vector
            program.vector_read(part.vector.handle, 0, part.length if is_fetched else 0)
        for memory, column in zip(memories, kept[1:], strict=True):
            if memory.is_stored and memory.vector is not None:
                values = program.vector_read(column.vector.vector.handle)
                program.discard(values)
                offset = memory.begin // memory.vector.dtype.itemsize
                program.vector_write(memory.vector, values, offset)
        reply = await self._link.run(program)
        return [reply.column(place, 0) for place in range(len(kept))]
