"""What an instruction can be given, and its form in the protocol."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from hearth import _values
from hearth._errors import InvalidArgumentError, WrongTypeError
from hearth._values import NUMBER_OF_TYPE, Numbers, Type, exact, exact_column
from hearth.v1 import column_pb2

Fields: TypeAlias = dict[str, Any]


class Ref:
    """A column of an instruction's result: an operand of later ones, and a key of the Results."""

    __slots__ = ("_column", "_instruction", "_program", "_repeats", "_rows")

    def __init__(self, program: object, instruction: int, column: int, rows: int | None) -> None:
        self._program = program
        self._instruction = instruction
        self._column = column
        # An upper bound, if one is known.
        self._rows = rows
        self._repeats = False

    @property
    def repeated(self) -> Ref:
        """This result of one row, standing for every row of a batch."""
        ref = Ref(self._program, self._instruction, self._column, 1)
        ref._repeats = True
        return ref

    def __repr__(self) -> str:
        return f"<hearth.Ref to column {self._column} of instruction {self._instruction}>"

    def _wire(self) -> Fields:
        return {"instruction": self._instruction, "column": self._column}


class Resident:
    """An object that stands for something in the daemon."""

    # Of a structure that has them.
    _key_type: Type | None = None
    _value_type: Type | None = None
    _payload_bytes: int | None = None
    # Its column is of handles, which mean nothing as keys or values.
    _is_handles = False

    def _structure_handle(self) -> int:
        raise NotImplementedError

    def _as_column(self, may_repeat: bool) -> Column:
        raise WrongTypeError(f"a {type(self).__name__} is not a column of values")


Operand: TypeAlias = ArrayLike | Iterable[float] | Ref | Resident
# An object, a name, a handle, or the result that is one.
Target: TypeAlias = Resident | str | int | np.integer[Any] | Ref


class Column:
    """An operand on its way into an instruction: a message's fields, or else an array."""

    __slots__ = ("array", "in_batch", "rows", "source", "wire")

    def __init__(self, wire: Fields | None, rows: int | None, array: Numbers | None = None) -> None:
        self.wire, self.rows, self.array = wire, rows, array
        # Whether its length is the batch's.
        self.in_batch = False
        self.source: Ref | Resident | None = None


def packed(array: Numbers) -> Fields:
    return {"packed": {"type": NUMBER_OF_TYPE[array.dtype], "data": array.tobytes()}}


def batch(values: Operand, dtype: Type | None = None) -> Column:
    """A column with a value for each row, or one number for them all."""
    return _in_batch(_column(values, dtype, may_repeat=True))


def _in_batch(column: Column) -> Column:
    column.in_batch = column.wire is None or "repeat" not in column.wire
    return column


def listed(values: Operand, dtype: Type | None = None) -> Column:
    """A column that has a length of its own."""
    return _column(values, dtype, may_repeat=False)


def member_batch(members: Operand) -> Column:
    """Versions or functions."""
    return _in_batch(_column(members, _values.U64, may_repeat=True, of_members=True))


def member_list(members: Operand) -> Column:
    return _column(members, _values.U64, may_repeat=False, of_members=True)


def batch_or_none(values: Operand | None, dtype: Type | None = None) -> Column | None:
    return None if values is None else batch(values, dtype)


def listed_or_none(values: Operand | None, dtype: Type | None = None) -> Column | None:
    return None if values is None else listed(values, dtype)


def flattened(values: Operand, dtype: Type | None = None) -> Column:
    """One that may be given as a matrix."""
    if isinstance(values, Ref | Resident):
        return listed(values)
    return listed(exact(values, dtype).reshape(-1), dtype)


def _column(
    values: Operand, dtype: Type | None, may_repeat: bool, of_members: bool = False
) -> Column:
    if type(values) is np.ndarray and values.ndim == 1:
        if dtype is None or values.dtype != dtype or not values.flags.c_contiguous:
            values = exact_column(values, dtype)
        return Column(None, len(values), values)
    if isinstance(values, Resident):
        if values._is_handles and dtype is not None and not of_members:
            raise WrongTypeError(f"numbers are needed, and this is a {type(values).__name__}")
        column = values._as_column(may_repeat)
        column.source = values
        return column
    if isinstance(values, Ref):
        column = Column({"result": values._wire()}, values._rows)
        column.source = values
        repeats = values._repeats
    elif type(values) is int and 0 <= values < 2**31 and dtype is not None:
        column, repeats = Column({"unsigned_list": {"values": (values,)}}, 1), True
    else:
        array = exact(values, dtype)
        repeats = array.ndim == 0
        array = exact_column(array)
        if dtype is None and (repeats or not hasattr(values, "dtype")):
            column = Column(_as_list(array), len(array))
        elif repeats:
            column = Column(packed(array), 1)
        else:
            return Column(None, len(array), array)
    if repeats and may_repeat and column.wire is not None:
        column.wire["repeat"] = True
    return column


def _as_list(array: Numbers) -> Fields:
    """Python's numbers have no width, so the daemon converts them, or refuses to."""
    if len(array) == 0:
        return {"signed_list": column_pb2.SignedList()}
    if array.dtype.kind == "f":
        return {"double_list": {"values": array.tolist()}}
    form = "unsigned_list" if array.dtype == _values.U64 else "signed_list"
    return {form: {"values": array.tolist()}}


def type_number(dtype: DTypeLike | None) -> int | None:
    return None if dtype is None else NUMBER_OF_TYPE[_values.element_type(dtype)]


def key_type(structure: Target) -> Type | None:
    return structure._key_type if isinstance(structure, Resident) else None


def value_type(structure: Target) -> Type | None:
    return structure._value_type if isinstance(structure, Resident) else None


def micros(seconds: float, what: str) -> int:
    if not 0 <= seconds <= 86400:
        raise InvalidArgumentError(f"{what} lasts from 0 seconds to a day, not {seconds}")
    return max(round(seconds * 1e6), 1) if seconds else 0
