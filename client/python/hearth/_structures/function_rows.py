"""What one Boolean function and a batch of them do alike."""

from __future__ import annotations

import random
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from hearth._errors import Error, InvalidArgumentError, LimitExceededError, WrongTypeError
from hearth._mode import M, finish, operation
from hearth._program import Program
from hearth._program.bdds import BddOperator
from hearth._structures.diagram import MOST_DRAWN_NODES, Diagram, draw
from hearth._structures.members import Members, Single
from hearth._structures.structure import flags
from hearth._structures.variables import Variables, names_of, numbers_of, numbers_or_all
from hearth._values import U8, Flags, Numbers, exact, whole_number

if TYPE_CHECKING:
    from hearth._structures.function import Function
    from hearth._structures.manager import Manager

F = TypeVar("F")


class FunctionRows(Members[M], Generic[F, M]):
    """Variables are given by number or name. Where they are optional, they are otherwise all."""

    _KIND = "functions"

    @property
    def manager(self) -> Manager[M]:
        return cast("Manager[M]", self._structure)

    def __bool__(self) -> bool:
        raise TypeError("a function is neither true nor false: use & | ~, or satisfiable()")

    @operation
    async def __invert__(self) -> F:
        return self._made(await self._link.ask(Program.bdd_not, self, self))

    @operation
    async def __and__(self, other: F | Function[M], /) -> F:
        return await self._apply("and", other)

    @operation
    async def __or__(self, other: F | Function[M], /) -> F:
        return await self._apply("or", other)

    @operation
    async def __xor__(self, other: F | Function[M], /) -> F:
        return await self._apply("xor", other)

    @operation
    async def apply(self, op: BddOperator, g: F | Function[M]) -> F:
        """Any of the sixteen operators, such as "xnor" or "f_implies_g"."""
        return await self._apply(op, g)

    @operation
    async def ite(self, then: F | Function[M], otherwise: F | Function[M]) -> F:
        g, h = _checked(then), _checked(otherwise)
        return self._made(await self._link.ask(Program.bdd_ite, self, self, g, h), g, h)

    @operation
    async def exists(self, variables: Variables) -> F:
        numbers = await numbers_of(self._structure, variables)
        return self._made(await self._link.ask(Program.bdd_exists, self, self, numbers))

    @operation
    async def forall(self, variables: Variables) -> F:
        numbers = await numbers_of(self._structure, variables)
        return self._made(await self._link.ask(Program.bdd_forall, self, self, numbers))

    @operation
    async def and_exists(self, other: F | Function[M], variables: Variables) -> F:
        """`(self & other).exists(variables)`, without building the conjunction."""
        g, numbers = _checked(other), await numbers_of(self._structure, variables)
        return self._made(await self._link.ask(Program.bdd_and_exists, self, self, g, numbers), g)

    @operation
    async def cofactor(self, values: Mapping[Any, bool | int]) -> F:
        """With some variables fixed."""
        numbers = await numbers_of(self._structure, values.keys())
        fixed = list(values.values())
        return self._made(await self._link.ask(Program.bdd_cofactor, self, self, numbers, fixed))

    @operation
    async def compose(self, substitutes: Mapping[Any, Function[M]]) -> F:
        """With some variables replaced by functions, all at once."""
        numbers = await numbers_of(self._structure, substitutes.keys())
        parts: Members[M] = FunctionRows._gather(self._structure, substitutes.values())
        return self._made(await self._link.ask(Program.bdd_compose, self, self, numbers, parts))

    @operation
    async def rename(self, targets: Mapping[Any, int | str]) -> F:
        """With some variables replaced by others, all at once."""
        numbers = await numbers_of(self._structure, [*targets.keys(), *targets.values()])
        old, new = numbers[: len(targets)], numbers[len(targets) :]
        return self._made(await self._link.ask(Program.bdd_rename, self, self, old, new))

    @operation
    async def evaluate(self, assignments: ArrayLike, variables: Variables | None = None) -> Flags:
        """A flag for each assignment: a row that has 0 or 1 for each of `variables`."""
        numbers = await numbers_or_all(self._structure, variables)
        values = exact(assignments, U8)
        if values.ndim > 2 or values.shape[-1:] != numbers.shape:
            raise InvalidArgumentError(
                f"an assignment is a row of {len(numbers)} values, and these are of {values.shape}"
            )
        (holds,) = await self._link.ask(Program.bdd_evaluate, self, self, values, numbers)
        return flags(holds)

    @operation
    async def node_count(self) -> int:
        """Shared nodes, with complement edges and without the terminal."""
        return await self._node_count()

    @operation
    async def export(self) -> Diagram:
        return await self._export()

    @operation
    async def svg(self) -> str:
        """A picture of up to 200 nodes, which a notebook shows by itself."""
        return await self._svg()

    def _repr_svg_(self) -> str | None:
        """A function that is too large or is stale is shown as text."""
        try:
            return finish(self._svg()) if self._blocking else None
        except Error:
            return None

    def _compares_with(self, other: object) -> bool:
        """Python would otherwise find that even a tautology is not equal to True."""
        if isinstance(other, int | np.integer | np.bool_):
            raise WrongTypeError(f"a function is not comparable with {other}: use constant()")
        return isinstance(other, FunctionRows)

    def _made(self, columns: list[Numbers], *others: Members[M]) -> F:
        """One function if every operand was, and otherwise a batch."""
        shape = next((each for each in others if not isinstance(each, Single)), self)
        return type(shape)(self._structure, columns[0])  # type: ignore[return-value]

    async def _apply(self, op: BddOperator, other: object) -> F:
        g = _checked(other)
        return self._made(await self._link.ask(Program.bdd_apply, self, op, self, g), g)

    async def _equal(self, other: object) -> Flags:
        return flags((await self._link.ask(Program.bdd_equal, self, self, _checked(other)))[0])

    async def _implies(self, other: object) -> Flags:
        return flags((await self._link.ask(Program.bdd_implies, self, self, _checked(other)))[0])

    async def _satisfiable(self) -> Flags:
        return flags((await self._link.ask(Program.bdd_pick, self, self, []))[1])

    async def _counts(self, variables: Variables | None) -> list[int]:
        program = Program()
        numbers = None if variables is None else await numbers_of(self._structure, variables)
        program.bdd_model_count(self, self, numbers)
        return [whole_number(text) for text in (await self._link.run(program)).text(0, 0)]

    async def _weighted_counts(
        self, false_weights: ArrayLike, true_weights: ArrayLike, variables: Variables | None
    ) -> Numbers:
        numbers = None if variables is None else await numbers_of(self._structure, variables)
        (sums,) = await self._link.ask(
            Program.bdd_weighted_count, self, self, false_weights, true_weights, numbers
        )
        return sums

    async def _picks(self, variables: Variables | None) -> tuple[Flags, Flags]:
        numbers = await numbers_or_all(self._structure, variables)
        values, found = await self._link.ask(Program.bdd_pick, self, self, numbers)
        return flags(values).reshape(len(found), len(numbers)), flags(found)

    async def _samples(self, count: int, variables: Variables | None, seed: int | None) -> Flags:
        numbers = await numbers_or_all(self._structure, variables)
        seed = random.getrandbits(64) if seed is None else seed
        (values,) = await self._link.ask(
            Program.bdd_sample, self, self, numbers, count=count, seed=seed
        )
        return flags(values).reshape(len(self._handles), count, len(numbers))

    async def _node_count(self) -> int:
        return int((await self._link.ask(Program.bdd_node_count, self, self))[0][0])

    async def _export(self) -> Diagram:
        nodes, roots, order = await self._link.ask(Program.bdd_export, self, self)
        return Diagram(nodes.reshape(-1, 3), roots, order)

    async def _svg(self) -> str:
        if max(len(self._handles), await self._node_count()) > MOST_DRAWN_NODES:
            raise LimitExceededError(
                f"a picture has at most {MOST_DRAWN_NODES} nodes, and as many functions"
            )
        return draw(await self._export(), await names_of(self._structure))


def _checked(function: object) -> Members[Any]:
    if not isinstance(function, FunctionRows):
        raise WrongTypeError(f"a function is needed, and this is a {type(function).__name__}")
    return function
