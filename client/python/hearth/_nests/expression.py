"""The values that a nest computes, with NumPy's operators."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from hearth._errors import InvalidArgumentError, OutOfRangeError, WrongTypeError
from hearth._values import I64, U32, Type, exact
from hearth.v1 import nest_pb2

_TYPES = [np.dtype(code) for code in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8")]

Number: TypeAlias = int | float | np.integer[Any] | np.floating[Any]
Term: TypeAlias = "NestExpression | Number"


def nest_type(dtype: DTypeLike) -> Type:
    given = np.dtype(dtype)
    if given not in _TYPES:
        raise WrongTypeError(f"{given} is not one of a nest's types: {', '.join(map(str, _TYPES))}")
    return given


def bits_of(number: object, dtype: Type) -> int:
    """A float is rounded to a narrower one. No other number may change."""
    if isinstance(number, float | np.floating) and dtype.kind == "f":
        with np.errstate(all="ignore"):
            value = np.array(number, dtype)
        if np.isinf(value) and not np.isinf(number):
            raise OutOfRangeError(f"{dtype} cannot hold {number}")
    else:
        value = exact(number, dtype)
    if value.ndim != 0:
        raise WrongTypeError(f"one number is needed, and this is a {type(number).__name__}")
    return int.from_bytes(value.tobytes(), "little")


class Steps:
    """Those of one nest so far."""

    def __init__(self) -> None:
        self.messages: list[nest_pb2.NestStep] = []
        # That of the `when` blocks within the innermost loop.
        self.condition: NestExpression | None = None

    def add(
        self,
        operation: str,
        dtype: Type,
        *operands: NestExpression,
        number: int = 0,
        guarded: bool = False,
    ) -> NestExpression:
        message = nest_pb2.NestStep(
            operation=f"NEST_OPERATION_{operation}",
            type=f"NEST_TYPE_{dtype.kind.upper()}{8 * dtype.itemsize}",
            number=number,
        )
        for field, operand in zip("abc", operands, strict=False):
            setattr(message, field, operand._step)
        if guarded and self.condition is not None:
            message.when = self.condition._step
        self.messages.append(message)
        return NestExpression(self, len(self.messages) - 1, dtype)

    def value(self, term: Term, dtype: Type) -> NestExpression:
        if not isinstance(term, NestExpression):
            return self.add("CONSTANT", dtype, number=bits_of(term, dtype))
        if self.own(term).dtype != dtype:
            raise WrongTypeError(f"{dtype} is needed, and this is {term.dtype}: use astype()")
        return term

    def own(self, expression: NestExpression) -> NestExpression:
        if not isinstance(expression, NestExpression):
            raise WrongTypeError(f"an expression is needed, not a {type(expression).__name__}")
        if expression._steps is not self:
            raise InvalidArgumentError("that expression is of another NestBuilder")
        return expression

    def index(self, term: Term) -> NestExpression:
        if isinstance(term, NestExpression) and term.dtype.kind != "f":
            term = term.astype(I64)
        return self.value(term, I64)


Binary: TypeAlias = Callable[["NestExpression", Term], "NestExpression"]


def _operator(operation: str, kinds: str = "iuf") -> Binary:
    def apply(self: NestExpression, other: Term, /) -> NestExpression:
        self._check(operation.lower().replace("_", " "), kinds)
        return self._steps.add(operation, self.dtype, self, self._like(other))

    return apply


def _comparison(operation: str) -> Binary:
    compare = _operator(operation)

    def apply(self: NestExpression, other: Term, /) -> NestExpression:
        return NestExpression(self._steps, compare(self, other)._step, U32)

    return apply


def _reflected(forward: Binary) -> Binary:
    return lambda self, other: forward(self._like(other), self)


class NestExpression:
    """It is computed where it is written, and may be used until its loop ends.

    Operands have one type, to which a number is converted. Integers of 8 and 16 bits take no
    arithmetic. Integers wrap round, and a shift's count is taken modulo their width. A comparison
    gives a flag, a uint32 of 0 or 1: join flags with `&` and `|`, and negate one with `== 0`.
    """

    # A NumPy number on the left of an operator then leaves the work to this.
    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, steps: Steps, step: int, dtype: Type) -> None:
        self._steps, self._step, self.dtype = steps, step, dtype

    def astype(self, dtype: DTypeLike) -> NestExpression:
        """As C would. A float goes only to a float, or to int32 or int64, cut towards zero."""
        wanted, value = nest_type(dtype), self
        if wanted == self.dtype:
            return self
        if self.dtype.kind == "f" and (wanted.kind == "u" or wanted.itemsize < 4):
            raise WrongTypeError(f"a float does not go to {wanted}: go by way of int32 or int64")
        if wanted.kind == "f" and self.dtype.itemsize < 4:
            value = self.astype(np.int32)
        return self._steps.add("CONVERT", wanted, value)

    def view(self, dtype: DTypeLike) -> NestExpression:
        """The same bits, as a type of the same width."""
        wanted = nest_type(dtype)
        if wanted.itemsize != self.dtype.itemsize:
            raise WrongTypeError(f"{wanted} is not as wide as {self.dtype}")
        return self._steps.add("REINTERPRET", wanted, self)

    def sqrt(self) -> NestExpression:
        self._check("square root", "f")
        return self._steps.add("SQUARE_ROOT", self.dtype, self)

    def select(self, if_set: Term, otherwise: Term) -> NestExpression:
        """Of a flag. Both have been computed: to guard a load or a division, use `when`."""
        typed = [each for each in (if_set, otherwise) if isinstance(each, NestExpression)]
        if not typed:
            raise WrongTypeError("one of the two must be an expression, such as a `constant`")
        choices = (self._steps.value(each, typed[0].dtype) for each in (if_set, otherwise))
        return self._steps.add("SELECT", typed[0].dtype, self != 0, *choices)

    # a if a < b else b, and a if a > b else b.
    minimum = _operator("MIN")
    maximum = _operator("MAX")

    __add__ = _operator("ADD")
    __sub__ = _operator("SUBTRACT")
    __mul__ = _operator("MULTIPLY")
    __truediv__ = _operator("DIVIDE", "f")
    __and__ = _operator("AND", "iu")
    __or__ = _operator("OR", "iu")
    __xor__ = _operator("XOR", "iu")
    __lshift__ = _operator("SHIFT_LEFT", "iu")
    __rshift__ = _operator("SHIFT_RIGHT", "iu")
    __eq__ = _comparison("EQUAL")  # type: ignore[assignment]
    __ne__ = _comparison("NOT_EQUAL")  # type: ignore[assignment]
    __lt__ = _comparison("LESS")
    __le__ = _comparison("LESS_OR_EQUAL")

    def __floordiv__(self, other: Term, /) -> NestExpression:
        return self._divide(other)[0]

    def __mod__(self, other: Term, /) -> NestExpression:
        return self._divide(other)[1]

    __radd__ = _reflected(__add__)
    __rsub__ = _reflected(__sub__)
    __rmul__ = _reflected(__mul__)
    __rtruediv__ = _reflected(__truediv__)
    __rfloordiv__ = _reflected(__floordiv__)
    __rmod__ = _reflected(__mod__)
    __rand__ = _reflected(__and__)
    __ror__ = _reflected(__or__)
    __rxor__ = _reflected(__xor__)
    __rlshift__ = _reflected(__lshift__)
    __rrshift__ = _reflected(__rshift__)
    __gt__ = _reflected(__lt__)
    __ge__ = _reflected(__le__)

    def __neg__(self) -> NestExpression:
        if self.dtype.kind != "f":
            return 0 - self
        return (self._bits() ^ self._sign()).view(self.dtype)

    def __abs__(self) -> NestExpression:
        if self.dtype.kind == "f":
            return (self._bits() & self._sign() - 1).view(self.dtype)
        return self if self.dtype.kind == "u" else self.maximum(-self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "an expression has no value until its nest is called: use `when` or `select`"
        )

    def __repr__(self) -> str:
        return f"<hearth.NestExpression of {self.dtype}, at step {self._step}>"

    def _like(self, other: Term) -> NestExpression:
        return self._steps.value(other, self.dtype)

    def _bits(self) -> NestExpression:
        return self.view(f"u{self.dtype.itemsize}")

    def _sign(self) -> int:
        return 1 << 8 * self.dtype.itemsize - 1

    def _check(self, what: str, kinds: str) -> None:
        if self.dtype.kind not in kinds or self.dtype.itemsize < 4:
            raise WrongTypeError(f"{self.dtype} has no {what}: use astype()")

    def _divide(self, other: Term) -> tuple[NestExpression, NestExpression]:
        """Rounds down, as Python does, where the protocol cuts towards zero."""
        self._check("division that rounds down", "iu")
        divisor = self._like(other)
        # A condition on data would keep a division that needs none out of an index.
        may_fail = isinstance(other, NestExpression) or other <= 0
        quotient = self._steps.add("DIVIDE", self.dtype, self, divisor, guarded=bool(may_fail))
        rest = self - quotient * divisor
        if self.dtype.kind == "u":
            return quotient, rest
        is_over = ((rest != 0) & ((rest ^ divisor) < 0)).astype(self.dtype)
        return quotient - is_over, rest + is_over * divisor
