"""A manager's variables, which users give by number or by name."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from hearth._errors import LimitExceededError, NameNotFoundError
from hearth._program import Program
from hearth._structures.structure import Structure
from hearth._values import U32, Numbers, exact_column

Variable: TypeAlias = int | np.integer[Any] | str
Variables: TypeAlias = Variable | Iterable[Variable]

_MOST_NAME_BYTES = 4096


async def names_of(manager: Structure[Any]) -> list[str]:
    program = Program()
    program.bdd_names(manager)
    return (await manager._link.run(program)).text(0, 0)


async def numbers_of(manager: Structure[Any], variables: Variables) -> Numbers:
    if isinstance(variables, np.ndarray) and variables.dtype.kind not in "UO":
        return exact_column(variables, U32)
    is_many = isinstance(variables, Iterable) and not isinstance(variables, str)
    given: list[Any] = list(variables) if is_many else [variables]  # type: ignore[arg-type]
    if any(isinstance(each, str) for each in given):
        # Another client may have changed them, so they are not remembered.
        known = {name: number for number, name in enumerate(await names_of(manager)) if name}
        try:
            given = [known[each] if isinstance(each, str) else each for each in given]
        except KeyError as error:
            raise NameNotFoundError(f"the manager has no variable called {error}") from None
    return exact_column(given, U32)


async def numbers_or_all(manager: Structure[Any], variables: Variables | None) -> Numbers:
    if variables is not None:
        return await numbers_of(manager, variables)
    (order,) = await manager._link.ask(Program.bdd_order, manager)
    return np.arange(len(order), dtype=U32)


async def add_named(manager: Structure[Any], names: list[str]) -> range:
    # Checked here too, since a variable that has been added cannot be taken away.
    if any(len(name.encode()) > _MOST_NAME_BYTES for name in names):
        raise LimitExceededError(f"a variable's name has at most {_MOST_NAME_BYTES} bytes")
    (first,) = await manager._link.ask(Program.bdd_add_variables, manager, len(names))
    numbers = range(int(first[0]), int(first[0]) + len(names))
    await manager._link.ask(Program.bdd_set_names, manager, numbers, names)
    return numbers
