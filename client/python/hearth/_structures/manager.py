"""BDD managers: their variables, their order, and the ways to get functions into one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from hearth._circuits import loading
from hearth._circuits.command import CircuitFormat, Formula, Source
from hearth._errors import InvalidArgumentError, NameConflictError, OutOfRangeError
from hearth._mode import M, operation
from hearth._program import Program
from hearth._structures.diagram import Diagram
from hearth._structures.function import Function, Functions
from hearth._structures.structure import Structure
from hearth._structures.variables import (
    Variable,
    Variables,
    add_named,
    names_of,
    numbers_of,
    numbers_or_all,
)
from hearth._values import I64, U64, Numbers, exact, exact_column

_ITE_GATE = 4


class Manager(Structure[M]):
    """Variables count from 0, and may have names. Methods take either, and never a level."""

    @operation
    async def constant(self, value: bool) -> Function[M]:
        return Function(
            self, (await self._link.ask(Program.bdd_constants, self, int(bool(value))))[0]
        )

    @operation
    async def variable(self, variable: Variable) -> Function[M]:
        numbers = await numbers_of(self, [variable])
        return Function(self, (await self._link.ask(Program.bdd_variables, self, numbers))[0])

    @operation
    async def variables(self, variables: Variables | None = None) -> Functions[M]:
        numbers = await numbers_or_all(self, variables)
        return Functions(self, (await self._link.ask(Program.bdd_variables, self, numbers))[0])

    def functions(self, parts: Iterable[Function[M] | Functions[M]]) -> Functions[M]:
        """Joins some of this manager's functions into one batch."""
        return Functions._gather(self, parts)

    def adopt(self, handles: Numbers) -> Functions[M]:
        """Takes over handles to this manager's functions that a program has returned."""
        return Functions(self, exact_column(handles, U64).copy())

    @operation
    async def formula(self, text: str) -> Function[M]:
        """Of a formula such as "(a & !b) | c". Names that are new become variables."""
        circuit = await loading.load(self, Formula(text), None, None)
        return next(iter(circuit.outputs.values()))

    @operation
    async def load_circuit(
        self, source: Source, *, format: CircuitFormat | None = None
    ) -> loading.Circuit[M]:
        """Builds a circuit here. Its inputs and latches are the variables of the same names, which
        are added if need be."""
        return await loading.load(self, source, format, None)

    @operation
    async def import_diagram(self, diagram: Diagram) -> Functions[M]:
        """The functions that `export` gave. It is quickest after `set_order(diagram.order)`."""
        nodes, roots = exact(diagram.nodes, I64).reshape(-1, 3), exact_column(diagram.roots, I64)
        edges = nodes[:, 1:]
        is_sound = (edges >= 0) & (edges // 2 <= np.arange(len(nodes))[:, None])
        if not is_sound.all() or not ((roots >= 0) & (roots // 2 <= len(nodes))).all():
            raise OutOfRangeError("an edge of the diagram leads to no earlier node")
        count = len(await numbers_or_all(self, None))
        if not ((nodes[:, 0] >= 0) & (nodes[:, 0] < count)).all():
            raise OutOfRangeError(f"the diagram needs more than the manager's {count} variables")

        def literals(edges: Numbers) -> Numbers:
            return np.where(edges > 1, edges + 2 * count, edges)

        (made,) = await self._link.ask(
            Program.bdd_build,
            self,
            input_count=count,
            gates=np.full(len(nodes), _ITE_GATE),
            fanin_counts=np.full(len(nodes), 3),
            fanins=np.column_stack([2 * nodes[:, 0] + 2, literals(edges[:, ::-1])]).reshape(-1),
            outputs=literals(roots),
        )
        return Functions(self, made)

    @operation
    async def add_variables(self, variables: int | Sequence[str]) -> range:
        """Adds so many, or some with these names, below the rest. Gives their numbers."""
        if isinstance(variables, int | np.integer):
            (first,) = await self._link.ask(Program.bdd_add_variables, self, variables)
            return range(int(first[0]), int(first[0]) + variables)
        names = [variables] if isinstance(variables, str) else list(variables)
        if not all(isinstance(name, str) and name for name in names):
            raise InvalidArgumentError("a variable's name is text, and is not empty")
        taken = set(await names_of(self))
        for name in names:
            if name in taken:
                raise NameConflictError(f"two variables would be called {name!r}")
            taken.add(name)
        return await add_named(self, names)

    @operation
    async def names(self) -> list[str]:
        """One for each variable, which is empty if it has none."""
        return await names_of(self)

    @operation
    async def set_names(self, variables: Variables, names: Sequence[str]) -> None:
        await self._link.ask(Program.bdd_set_names, self, await numbers_of(self, variables), names)

    @operation
    async def order(self) -> Numbers:
        """The variables, from the top down."""
        return (await self._link.ask(Program.bdd_order, self))[0]

    @operation
    async def set_order(self, variables: Variables) -> int:
        """Puts these at the top, as listed. Gives the live nodes."""
        numbers = await numbers_of(self, variables)
        await self._link.flush_releases()
        return int((await self._link.ask(Program.bdd_set_order, self, numbers))[0][0])

    @operation
    async def sift(self, *, converge: bool = False) -> int:
        """Improves the order. Gives the live nodes."""
        await self._link.flush_releases()
        return int((await self._link.ask(Program.bdd_sift, self, converge=converge))[0][0])

    @operation
    async def auto_sift(self, enabled: bool = True) -> None:
        await self._link.ask(Program.bdd_auto_sift, self, enabled)

    @operation
    async def group(self, variables: Variables, groups: ArrayLike) -> None:
        """Sifting moves neighbours of one group together. Group 0 is none."""
        await self._link.ask(Program.bdd_group, self, await numbers_of(self, variables), groups)

    @operation
    async def collect(self) -> int:
        """Frees dead nodes, as it does by itself when room is short. Gives the number left."""
        await self._link.flush_releases()
        return int((await self._link.ask(Program.bdd_collect, self))[0][0])
