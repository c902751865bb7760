"""Turns what users give into arrays of the protocol's types, and refuses to change any value."""

from collections.abc import Iterator, Mapping, Set, ValuesView
from decimal import Decimal
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hearth._errors import InvalidArgumentError, OutOfRangeError, WrongTypeError
from hearth.v1 import column_pb2

Numbers: TypeAlias = NDArray[Any]
Flags: TypeAlias = NDArray[np.bool_]
Type: TypeAlias = np.dtype[Any]

U8, U32, U64, I32, I64, F32, F64 = _TYPES = [
    np.dtype(code) for code in ("u1", "<u4", "<u8", "<i4", "<i8", "<f4", "<f8")
]
# Only a Vector has it, and to the daemon it is U8.
BOOL: Type = np.dtype(bool)
TYPE_OF_NUMBER: dict[int, Type] = dict(enumerate(_TYPES, start=1))
NUMBER_OF_TYPE: dict[Type, column_pb2.ElementType] = {
    dtype: number  # type: ignore[misc]
    for number, dtype in TYPE_OF_NUMBER.items()
}
_WIDER = {"b1": U8, "i1": I32, "i2": I32, "u2": U32, "f2": F32}


def element_type(dtype: DTypeLike) -> Type:
    given = np.dtype(dtype)
    if given not in NUMBER_OF_TYPE:
        raise WrongTypeError(f"{given} is not one of Hearth's types: {', '.join(map(str, _TYPES))}")
    return given


def whole_number(text: str) -> int:
    """At any length, where `int` stops at 4,300 digits."""
    return int(Decimal(text))


def exact(values: object, dtype: Type | None = None) -> Numbers:
    """The same numbers in the same shape, as `dtype`, or else as the nearest type to their own."""
    array = _as_array(values)
    if dtype is None:
        dtype = _natural_type(array)
    if array.dtype == dtype:
        return array
    if array.size == 0:
        return array.astype(dtype)
    with np.errstate(all="ignore"):
        if array.dtype.kind == "O":
            return _from_objects(array, dtype)
        if array.dtype.kind in "biu" and dtype.kind != "f":
            return _between_integers(array, dtype)
        converted = array.astype(dtype)
        kept = _kept(array, converted)
    if not kept.all():
        _refuse(array[~kept].flat[0], dtype)
    return converted


def exact_column(values: object, dtype: Type | None = None) -> Numbers:
    array = exact(values, dtype)
    if array.ndim > 1:
        raise InvalidArgumentError(f"a column has one dimension, and this is of {array.shape}")
    return np.ascontiguousarray(array)


def _refuse(value: object, dtype: Type) -> NoReturn:
    if isinstance(value, int) and value.bit_length() > 256:
        value = f"a number of {value.bit_length()} bits"
    advice = ". To round it, convert it with NumPy first" if dtype.kind == "f" else ""
    raise OutOfRangeError(f"{dtype} cannot hold {value} exactly{advice}")


def _as_array(values: object) -> Numbers:
    if isinstance(values, Iterator | Set | ValuesView):
        values = list(values)
    if isinstance(values, Mapping) or (isinstance(values, np.ndarray) and _is_masked(values)):
        raise WrongTypeError(f"numbers are needed, and this is a {type(values).__name__}")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InvalidArgumentError(f"numbers are needed: {error}") from None
    if array.dtype.kind not in "biufO":
        raise WrongTypeError(f"numbers are needed, and these are of type {array.dtype}")
    if array.dtype.kind == "f" and _may_hold_integers(values) and (abs(array) >= 2.0**53).any():
        return np.array(values, dtype=object)
    return array


def _may_hold_integers(values: object) -> bool:
    """NumPy makes floats of integers that share no type, or have floats or gaps among them."""
    return not hasattr(values, "dtype") or getattr(values.dtype, "kind", "f") != "f"


def _is_masked(array: Numbers) -> bool:
    return type(array) is not np.ndarray and bool(np.ma.is_masked(array))


def _natural_type(array: Numbers) -> Type:
    kind = array.dtype.kind
    if kind != "O":
        code = f"{kind}{min(array.dtype.itemsize, 8)}"
        return _WIDER[code] if code in _WIDER else np.dtype("<" + code)
    if not all(isinstance(item, int | np.integer) for item in array.flat):
        return F64
    return U64 if any(int(item) >= 2**63 for item in array.flat) else I64


def _between_integers(array: Numbers, dtype: Type) -> Numbers:
    own = np.iinfo(U8 if array.dtype.kind == "b" else array.dtype)
    wanted = np.iinfo(dtype)
    if own.min < wanted.min and (least := int(array.min())) < wanted.min:
        _refuse(least, dtype)
    if own.max > wanted.max and (greatest := int(array.max())) > wanted.max:
        _refuse(greatest, dtype)
    if array.dtype.kind != "b" and array.dtype.isnative and array.itemsize == dtype.itemsize:
        return array.view(dtype)
    return array.astype(dtype)


def _kept(array: Numbers, converted: Numbers) -> Flags:
    """Which values a conversion from or to floats has left as they were."""
    kept = converted.astype(array.dtype) == array
    if array.dtype.kind == converted.dtype.kind:
        return np.asarray(kept | np.isnan(array))
    # A float that is past the integers' range may still come back as itself.
    floats, integers = (array, converted) if array.dtype.kind == "f" else (converted, array)
    if integers.dtype.kind != "b":
        limits = np.iinfo(integers.dtype)
        wide = floats.astype(F64, copy=False)
        kept &= (wide >= float(limits.min)) & (wide < float(limits.max + 1))
    return np.asarray(kept)


def _is_numpy_number(item: object) -> bool:
    return isinstance(item, np.generic | np.ndarray) and item.ndim == 0


def _from_objects(array: Numbers, dtype: Type) -> Numbers:
    """Python compares its own numbers exactly, whatever their types."""
    items = [item.item() if _is_numpy_number(item) else item for item in array.flat]
    converted = np.zeros(len(items), dtype)
    limits = None if dtype.kind == "f" else range(np.iinfo(dtype).min, np.iinfo(dtype).max + 1)
    for place, item in enumerate(items):
        if not hasattr(item, "__float__"):
            raise WrongTypeError(f"numbers are needed, and this is a {type(item).__name__}")
        try:
            if limits is None:
                converted[place] = float(item)
            elif int(item) in limits:
                converted[place] = int(item)
        except (OverflowError, ValueError):
            _refuse(item, dtype)
        if converted[place].item() != item and item == item:
            _refuse(item, dtype)
    return converted.reshape(array.shape)
