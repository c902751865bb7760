"""Writes a loop nest, a step at a time."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from numpy.typing import DTypeLike

from hearth._errors import InvalidArgumentError
from hearth._nests.expression import NestExpression, Number, Steps, Term, nest_type
from hearth._values import I64, Type


class NestArray:
    """`array[index]` loads, and `array[index] = value` stores. An index counts from the start, and
    is affine in the loops' indices once the parameters are known."""

    # Python would otherwise iterate by indexing, for ever.
    __iter__: Any = None

    def __init__(self, steps: Steps, number: int, dtype: Type) -> None:
        self._steps, self._number, self.dtype = steps, number, dtype
        self._is_stored = False

    def __getitem__(self, index: Term) -> NestExpression:
        return self._access("LOAD", index)

    def __setitem__(self, index: Term, value: Term) -> None:
        self._access("STORE", index, self._steps.value(value, self.dtype))
        self._is_stored = True

    def _access(self, operation: str, index: Term, *value: NestExpression) -> NestExpression:
        offset = self._steps.index(index) * self.dtype.itemsize
        return self._steps.add(
            operation, self.dtype, offset, *value, number=self._number, guarded=True
        )


class NestVariable:
    """A loop is sequential for whatever needs a value that this has carried out of its rounds."""

    def __init__(self, steps: Steps, number: int, dtype: Type, initial: Term) -> None:
        self._steps, self._number, self.dtype = steps, number, dtype
        steps.add("SET", dtype, steps.value(initial, dtype), number=number)

    def get(self) -> NestExpression:
        return self._steps.add("GET", self.dtype, number=self._number)

    def set(self, value: Term) -> None:
        new = self._steps.value(value, self.dtype)
        self._steps.add("SET", self.dtype, new, number=self._number, guarded=True)


class NestBuilder:
    """For `Client.nest`. A call gives arrays and parameters in the order that they were made."""

    def __init__(self) -> None:
        self._steps = Steps()
        self._arrays: list[NestArray] = []
        self._parameters: list[Type] = []
        self._results: list[Type] = []
        self._variables = 0

    def array(self, dtype: DTypeLike) -> NestArray:
        self._arrays.append(NestArray(self._steps, len(self._arrays), nest_type(dtype)))
        return self._arrays[-1]

    def parameter(self, dtype: DTypeLike) -> NestExpression:
        self._parameters.append(nest_type(dtype))
        return self._steps.add("PARAMETER", self._parameters[-1], number=len(self._parameters) - 1)

    def constant(self, dtype: DTypeLike, number: Number) -> NestExpression:
        return self._steps.value(number, nest_type(dtype))

    def variable(self, dtype: DTypeLike, initial: Term = 0) -> NestVariable:
        self._variables += 1
        return NestVariable(self._steps, self._variables - 1, nest_type(dtype), initial)

    @contextlib.contextmanager
    def loop(self, begin: Term, end: Term | None = None) -> Iterator[NestExpression]:
        """The block runs for each int64 that `range` would give. The bounds are as indices are."""
        steps = self._steps
        first, past = (0, begin) if end is None else (begin, end)
        start = steps.index(first)
        counter = steps.add("LOOP", I64, steps.index(past) - start, guarded=True)
        outer, steps.condition = steps.condition, None
        try:
            yield counter + start
        finally:
            steps.add("END", I64)
            steps.condition = outer

    @contextlib.contextmanager
    def when(self, flag: NestExpression) -> Iterator[None]:
        """Unless the flag is set, the block's loops, loads, stores, divisions, `set`s and results
        do nothing."""
        steps = self._steps
        outer, is_set = steps.condition, steps.own(flag) != 0
        steps.condition = is_set if outer is None else outer & is_set
        try:
            yield
        finally:
            steps.condition = outer

    def result(self, value: NestExpression) -> None:
        """Adds a result to the call's: the value that this last had, or 0 if it was not reached."""
        dtype = self._steps.own(value).dtype
        self._steps.add("RESULT", dtype, value, number=len(self._results), guarded=True)
        self._results.append(dtype)


def steps_of(builder: NestBuilder) -> Steps:
    if not isinstance(builder, NestBuilder):
        raise InvalidArgumentError(f"a NestBuilder is needed, not a {type(builder).__name__}")
    return builder._steps
