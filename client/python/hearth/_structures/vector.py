"""Vectors that stay in the daemon, and the operations that make one from another."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hearth._connection import paging
from hearth._connection.link import Link
from hearth._connection.owner import Owner
from hearth._errors import OutOfRangeError, UnequalLengthsError, WrongTypeError
from hearth._mode import M, Operation, operation
from hearth._program import Program
from hearth._program.operands import Column, Operand, Ref, Resident
from hearth._program.vectors import Fold, VectorFormula
from hearth._structures.structure import Structure, row_at
from hearth._values import BOOL, I32, I64, U8, U32, U64, Numbers, Type, element_type, exact

_COMPARISONS = {"equal", "not_equal", "less", "less_or_equal", "greater", "greater_or_equal"}
_OF_FLAGS = {"and", "or", "xor", "min", "max", *_COMPARISONS}


class _Origin:
    """Objects that are known to stand for one vector share one, though their handles differ."""


# No two bindings of names have one revision.
_origin_of_revision: weakref.WeakValueDictionary[int, _Origin] = weakref.WeakValueDictionary()


async def made_by(link: Link, program: Program, *columns: tuple[Ref, Type]) -> list[Vector[Any]]:
    """Runs a program for the vectors that are all the columns of one of its results."""
    program.keep(columns[0][0])
    program.return_only()
    messages = (await link.run(program)).results[columns[0][0]._instruction].columns
    return [
        Vector(link, message.vector.vector.handle, dtype, message.vector.length)
        for message, (_, dtype) in zip(messages, columns, strict=True)
    ]


def _operator(formula: VectorFormula, reflected: bool = False) -> Operation[[Operand], Vector[Any]]:
    async def apply(self: Vector[Any], other: Operand, /) -> Vector[Any]:
        if formula == "divide" and self.dtype.kind != "f":
            raise WrongTypeError('`/` is for floats: use astype(), or compute("divide", other)')
        return await self._compute(formula, other, reflected)

    return operation(apply)


class Vector(Structure[M]):
    """Each operation is one round trip, and its result stays in the daemon. Integers wrap round.

    Other operands are converted to its type if that changes no value. Comparisons give masks, of
    bool, which programs and names know as uint8. Indexing, `read` and `numpy.asarray` fetch values.
    """

    # An array on the left of an operator then leaves the work to this.
    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]

    def __init__(
        self, link: Link, handle: int, dtype: Type, length: int, owner: Owner | None = None
    ) -> None:
        super().__init__(link, handle, owner)
        self.dtype = dtype
        self._value_type = U8 if dtype == BOOL else dtype
        self._length = length
        self._origin = _Origin()

    def __len__(self) -> int:
        return self._length

    def __bool__(self) -> bool:
        raise TypeError('a vector is neither true nor false: use len(), or reduce("min")')

    @operation
    async def read(self, offset: int = 0, length: int | None = None) -> Numbers:
        return await self._read(offset, self._length - offset if length is None else length)

    @operation
    async def write(self, values: Operand, offset: int = 0) -> None:
        await self._link.ask(Program.vector_write, self, self._alike(values), offset)

    @overload
    def __getitem__(self, index: slice | list[int] | NDArray[Any]) -> Numbers: ...
    @overload
    def __getitem__(self, index: SupportsIndex) -> Any: ...
    def __getitem__(self, index: Any) -> Any:
        values = self._at_once(self._fetch(index), "await vector.read()")
        return values if values.ndim else values.item()

    def __setitem__(self, index: SupportsIndex | slice, values: Operand) -> None:
        self._at_once(self._store(index, values), "await vector.write(values, offset)")

    def __iter__(self) -> Iterator[Any]:
        return iter(self[:].tolist())

    def __reversed__(self) -> Iterator[Any]:
        return reversed(self[:].tolist())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Numbers:
        if copy is False:
            raise ValueError("a vector is in the daemon, and cannot be read with no copy")
        return np.asarray(self[:], dtype)

    @operation
    async def compute(self, formula: VectorFormula, other: Operand | None = None) -> Vector[M]:
        """Any of the protocol's formulas, row by row."""
        return await self._compute(formula, other)

    @operation
    async def astype(self, dtype: DTypeLike) -> Vector[M]:
        """A value that the type cannot hold becomes the nearest that it can."""
        if np.dtype(dtype) == BOOL:
            return await self._compute("not_equal", 0)
        program = Program._borrowing()
        return await self._made(program, program.vector_cast(self, dtype), element_type(dtype))

    @operation
    async def reduce(self, fold: Fold = "sum") -> Any:
        """One Python number. Sums and products of integers are taken in 64 bits."""
        program = Program._borrowing()
        total = program.vector_reduce(self._for_fold(program, fold)[0], fold)
        program.return_only(total)
        return (await self._link.run(program)).column(total._instruction, 0).item()

    @operation
    async def scan(
        self, fold: Fold = "sum", *, exclusive: bool = False, backward: bool = False
    ) -> Vector[M]:
        program = Program._borrowing()
        values, dtype = self._for_fold(program, fold)
        totals = program.vector_scan(values, fold, exclusive=exclusive, backward=backward)
        return await self._made(program, totals, dtype)

    @operation
    async def sorted(self, *, descending: bool = False) -> Vector[M]:
        program = Program._borrowing()
        return await self._made(program, program.vector_sort(self, descending=descending))

    @operation
    async def argsort(self, *, descending: bool = False) -> Vector[M]:
        """It is stable."""
        program = Program._borrowing()
        places = program.vector_iota(self._length, dtype=U64)
        _, order = program.vector_sort_pairs(self, places, descending=descending)
        return await self._made(program, program.vector_part(order), U64)

    @operation
    async def merge(self, other: Operand, *, descending: bool = False) -> Vector[M]:
        """Both must be sorted."""
        program = Program._borrowing()
        merged = program.vector_merge(self, self._alike(other), descending=descending)
        return await self._made(program, merged)

    @operation
    async def search(
        self, keys: Operand, *, descending: bool = False, after_equal: bool = False
    ) -> Vector[M]:
        """For each key, how many elements of this sorted vector come before it."""
        program = Program._borrowing()
        ranks = program.vector_search(
            self, self._alike(keys), descending=descending, after_equal=after_equal
        )
        return await self._made(program, ranks, U64)

    @operation
    async def gather(self, indices: Operand) -> Vector[M]:
        program = Program._borrowing()
        return await self._made(program, program.vector_gather(self, _numbers(indices, U64)))

    @operation
    async def scatter(self, indices: Operand, values: Operand) -> Vector[M]:
        """A copy, with each value put at its index."""
        program = Program._borrowing()
        changed = program.vector_scatter(self, _numbers(indices, U64), self._alike(values))
        return await self._made(program, changed)

    @operation
    async def compact(self, flags: Operand) -> Vector[M]:
        """The elements whose flags are set."""
        program = Program._borrowing()
        return await self._made(program, program.vector_compact(self, flags))

    @operation
    async def where(self, flags: Operand, otherwise: Operand) -> Vector[M]:
        """The elements whose flags are set, and `otherwise` in place of the rest."""
        program = Program._borrowing()
        return await self._made(program, program.vector_choose(flags, self, self._alike(otherwise)))

    @operation
    async def __neg__(self) -> Vector[M]:
        return await self._compute("negate", None)

    @operation
    async def __abs__(self) -> Vector[M]:
        return await self._compute("absolute", None)

    @operation
    async def __invert__(self) -> Vector[M]:
        if self.dtype.kind == "f":
            raise WrongTypeError("`~` is for masks and integers")
        return await self._compute("xor", ~np.zeros((), self.dtype))

    __add__: Operation[[Operand], Vector[M]] = _operator("add")
    __radd__: Operation[[Operand], Vector[M]] = _operator("add")
    __mul__: Operation[[Operand], Vector[M]] = _operator("multiply")
    __rmul__: Operation[[Operand], Vector[M]] = _operator("multiply")
    __and__: Operation[[Operand], Vector[M]] = _operator("and")
    __rand__: Operation[[Operand], Vector[M]] = _operator("and")
    __or__: Operation[[Operand], Vector[M]] = _operator("or")
    __ror__: Operation[[Operand], Vector[M]] = _operator("or")
    __xor__: Operation[[Operand], Vector[M]] = _operator("xor")
    __rxor__: Operation[[Operand], Vector[M]] = _operator("xor")
    __sub__: Operation[[Operand], Vector[M]] = _operator("subtract")
    __rsub__: Operation[[Operand], Vector[M]] = _operator("subtract", reflected=True)
    __truediv__: Operation[[Operand], Vector[M]] = _operator("divide")
    __rtruediv__: Operation[[Operand], Vector[M]] = _operator("divide", reflected=True)
    __lshift__: Operation[[Operand], Vector[M]] = _operator("shift_left")
    __rshift__: Operation[[Operand], Vector[M]] = _operator("shift_right")
    __lt__: Operation[[Operand], Vector[M]] = _operator("less")
    __le__: Operation[[Operand], Vector[M]] = _operator("less_or_equal")
    __gt__: Operation[[Operand], Vector[M]] = _operator("greater")
    __ge__: Operation[[Operand], Vector[M]] = _operator("greater_or_equal")
    __eq__: Operation[[Operand], Vector[M]] = _operator("equal")  # type: ignore[assignment]
    __ne__: Operation[[Operand], Vector[M]] = _operator("not_equal")  # type: ignore[assignment]

    async def _compute(
        self, formula: VectorFormula, other: Operand | None, reflected: bool = False
    ) -> Vector[M]:
        if self.dtype == BOOL and formula not in _OF_FLAGS:
            raise WrongTypeError(f"a mask has no {formula}: use astype()")
        program = Program._borrowing()
        if other is not None and reflected:
            values = program.vector_compute(formula, self._alike(other), self)
        else:
            values = program.vector_compute(
                formula, self, None if other is None else self._alike(other)
            )
        return await self._made(program, values, BOOL if formula in _COMPARISONS else self.dtype)

    async def _made(self, program: Program, values: Ref, dtype: Type | None = None) -> Vector[M]:
        dtype = self.dtype if dtype is None else dtype
        return (await made_by(self._link, program, (values, dtype)))[0]

    def _alike(self, values: Operand) -> Operand:
        if self.dtype != BOOL:
            return _numbers(values, self.dtype)
        given = _numbers(values, U8)
        if given.dtype != BOOL if isinstance(given, Vector) else (given > 1).any():
            raise WrongTypeError("a mask goes only with other masks: use astype()")
        return given

    def _as_own(self, values: Numbers) -> Numbers:
        return values.astype(self.dtype, copy=False)

    def _note_name(self, revision: int) -> None:
        self._origin = _origin_of_revision.setdefault(revision, self._origin)

    def _for_fold(self, program: Program, fold: Fold) -> tuple[Operand, Type]:
        if fold in ("sum", "product") and self.dtype in (I32, U32):
            wide = I64 if self.dtype == I32 else U64
            return program.vector_cast(self, wide), wide
        return self, U64 if self._value_type == U8 else self.dtype

    async def _read(self, offset: int, length: int) -> Numbers:
        if not 0 <= offset <= offset + length <= self._length:
            raise OutOfRangeError(f"{length} elements from {offset} are not among {self._length}")
        return self._as_own(await paging.download(self._link, self, offset, length))

    async def _fetch(self, index: Any) -> Numbers:
        if isinstance(index, tuple):
            raise OutOfRangeError("a vector has one dimension")
        if isinstance(index, slice):
            rows = range(self._length)[index]
            if rows.step == 1:
                return await self._read(rows.start, len(rows))
            index = np.arange(rows.start, rows.stop, rows.step)
        elif isinstance(index, Vector):
            if index.dtype == U8:
                raise WrongTypeError("uint8 may be flags or indices: use astype(), as to bool")
            pick = Program.vector_compact if index.dtype == BOOL else Program.vector_gather
            return self._as_own((await self._link.ask(pick, self, index))[0])
        elif np.ndim(index) == 0:
            return (await self._read(row_at(index, self._length), 1)).reshape(())
        if np.asarray(index).dtype == bool:
            return self._as_own((await self._link.ask(Program.vector_compact, self, index))[0])
        indices = exact(index, I64)
        indices = np.where(
            (indices < 0) & (indices >= -self._length), indices + self._length, indices
        )
        return self._as_own((await self._link.ask(Program.vector_gather, self, indices))[0])

    async def _store(self, index: SupportsIndex | slice, values: Operand) -> None:
        if not isinstance(index, slice | Vector) and np.ndim(index) == 0:  # type: ignore[arg-type]
            index = slice(row := row_at(index, self._length), row + 1)
        if not isinstance(index, slice) or (rows := range(self._length)[index]).step != 1:
            raise WrongTypeError("only a run of elements can be written. For others, use scatter()")
        program, given = Program._borrowing(), self._alike(values)
        if isinstance(given, np.ndarray) and given.ndim == 0:
            given = program.vector_fill(len(rows), given, self._value_type)
            program.discard(given)
        elif (length := len(given)) != len(rows):  # type: ignore[arg-type]
            raise UnequalLengthsError(f"{length} values cannot fill {len(rows)} elements")
        program.vector_write(self, given, rows.start)
        await self._link.run(program)

    def _as_column(self, may_repeat: bool) -> Column:
        return Column({"vector": {"vector": {"handle": self._structure_handle()}}}, self._length)

    def _summary(self) -> str:
        return f" of {self._length} {self.dtype}"


def _numbers(values: Operand, dtype: Type) -> Vector[Any] | Numbers:
    if isinstance(values, Vector):
        return values
    if isinstance(values, Resident):
        raise WrongTypeError(f"numbers are needed, and this is a {type(values).__name__}")
    return exact(values, dtype)
