"""Boolean functions, one at a time and in batches."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hearth._mode import M, operation
from hearth._program import Program
from hearth._structures.function_rows import FunctionRows
from hearth._structures.members import Batch, Single
from hearth._structures.variables import Variables, numbers_or_all
from hearth._values import Flags, Numbers

_NO_VARIABLE = 2**32 - 1


class Picks(NamedTuple):
    # A row for each function.
    assignments: Flags
    found: Flags


class Function(FunctionRows["Function[M]", M], Single[M]):
    """Each operator is one round trip. For many, use `Functions`, a `Program` or `hearth.dd`."""

    # The daemon has no lasting number for a function.
    __hash__ = None  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        if not self._compares_with(other) or isinstance(other, Functions):
            return NotImplemented
        return bool(self._at_once(self._equal(other), "await f.equals(g)")[0])

    @operation
    async def equals(self, other: Function[M]) -> bool:
        return bool((await self._equal(other)).item())

    @operation
    async def implies(self, other: Function[M]) -> bool:
        """Whether the other holds wherever this does."""
        return bool((await self._implies(other)).item())

    @operation
    async def satisfiable(self) -> bool:
        return bool((await self._satisfiable())[0])

    @operation
    async def count(self, variables: Variables | None = None) -> int:
        """The satisfying assignments of `variables`, exactly."""
        return (await self._counts(variables))[0]

    @operation
    async def weighted_count(
        self, false_weights: ArrayLike, true_weights: ArrayLike, variables: Variables | None = None
    ) -> float:
        """The sum, over satisfying assignments, of the product of their variables' weights."""
        return float((await self._weighted_counts(false_weights, true_weights, variables))[0])

    @operation
    async def support(self) -> Numbers:
        """The variables that it depends on."""
        return (await self._link.ask(Program.bdd_support, self, self))[1]

    @operation
    async def pick(self, variables: Variables | None = None) -> Flags | None:
        """A satisfying assignment, if there is one."""
        assignments, found = await self._picks(variables)
        return assignments[0] if found[0] else None

    @operation
    async def sample(
        self, count: int, variables: Variables | None = None, *, seed: int | None = None
    ) -> Flags:
        """A matrix of satisfying assignments, drawn uniformly."""
        return np.asarray((await self._samples(count, variables, seed))[0])

    @operation
    async def cubes(
        self, variables: Variables | None = None, *, offset: int = 0, limit: int | None = None
    ) -> Numbers:
        """A matrix of its disjoint cubes, with 2 where either value will do."""
        numbers = await numbers_or_all(self._structure, variables)
        count = 2**64 - 1 if limit is None else limit
        values, total, _ = await self._link.ask(
            Program.bdd_cubes, self, self, numbers, count=count, offset=offset
        )
        return values.reshape(max(min(count, int(total[0]) - offset), 0), len(numbers))

    @operation
    async def top(self) -> tuple[int | None, Function[M], Function[M]]:
        """The variable that it tests first, or None for a constant; its false child; its true."""
        variables, low, high = await self._link.ask(Program.bdd_top, self, self)
        variable = None if variables[0] == _NO_VARIABLE else int(variables[0])
        return variable, self._made([low]), self._made([high])


class Functions(FunctionRows["Functions[M]", M], Batch[Function[M], M]):
    """A sequence of functions. Its methods are `Function`'s, row by row and in one round trip."""

    _ONE = Function

    def __eq__(self, other: object) -> Flags:  # type: ignore[override]
        if not self._compares_with(other):
            return NotImplemented
        return self._at_once(self._equal(other), "await f.equals(g)")

    def __ne__(self, other: object) -> Flags:  # type: ignore[override]
        return ~(self == other) if self._compares_with(other) else NotImplemented

    @operation
    async def all(self) -> Function[M]:
        """The conjunction of them all."""
        return await self._join(gate=1)

    @operation
    async def any(self) -> Function[M]:
        """The disjunction of them all."""
        return await self._join(gate=2)

    @operation
    async def equals(self, other: Functions[M] | Function[M]) -> Flags:
        return await self._equal(other)

    @operation
    async def implies(self, other: Functions[M] | Function[M]) -> Flags:
        return await self._implies(other)

    @operation
    async def satisfiable(self) -> Flags:
        return await self._satisfiable()

    @operation
    async def count(self, variables: Variables | None = None) -> list[int]:
        return await self._counts(variables)

    @operation
    async def weighted_count(
        self, false_weights: ArrayLike, true_weights: ArrayLike, variables: Variables | None = None
    ) -> Numbers:
        return await self._weighted_counts(false_weights, true_weights, variables)

    @operation
    async def support(self) -> list[Numbers]:
        counts, variables = await self._link.ask(Program.bdd_support, self, self)
        return np.split(variables, np.cumsum(counts, dtype=np.int64))[:-1]

    @operation
    async def pick(self, variables: Variables | None = None) -> Picks:
        return Picks(*await self._picks(variables))

    @operation
    async def sample(
        self, count: int, variables: Variables | None = None, *, seed: int | None = None
    ) -> Flags:
        return await self._samples(count, variables, seed)

    @operation
    async def top(self) -> tuple[Numbers, Functions[M], Functions[M]]:
        """A constant's variable is 2**32 - 1."""
        variables, low, high = await self._link.ask(Program.bdd_top, self, self)
        return variables, self._made([low]), self._made([high])

    async def _join(self, gate: int) -> Function[M]:
        (made,) = await self._link.ask(
            Program.bdd_build,
            self,
            input_count=len(self),
            inputs=self,
            gates=[gate],
            fanin_counts=[len(self)],
            fanins=2 * np.arange(1, len(self) + 1),
            outputs=[2 * (len(self) + 1)],
        )
        return Function(self._structure, made)
