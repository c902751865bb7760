"""Builds a circuit's functions in a manager."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

from hearth._circuits.command import (
    CircuitFormat,
    Order,
    Source,
    reading_words,
    run_command,
    source_word,
)
from hearth._errors import InvalidArgumentError
from hearth._mode import M
from hearth._program import Program
from hearth._structures.function import Function, Functions
from hearth._structures.variables import add_named, names_of

if TYPE_CHECKING:
    from hearth._structures.manager import Manager

_KINDS_OF_PIN = ("outputs", "bad_states", "constraints")


@dataclass(frozen=True, eq=False)
class Latch(Generic[M]):
    # Its variable, whose name is the latch's.
    state: Function[M]
    next: Function[M]
    # None if it may start at either value.
    initial: bool | None


@dataclass(frozen=True, eq=False)
class Circuit(Generic[M]):
    """Its pins by name, as declared. A name that repeats an earlier one gets "@" and its place."""

    manager: Manager[M]
    inputs: dict[str, Function[M]]
    latches: dict[str, Latch[M]]
    outputs: dict[str, Function[M]]
    # Only AIGER has these two.
    bad_states: dict[str, Function[M]]
    constraints: dict[str, Function[M]]


async def load(
    manager: Manager[M], source: Source, format: CircuitFormat | None, order: Order | None
) -> Circuit[M]:
    """With an `order`, the manager is a new one, and is put in it."""
    link = manager._link
    netlist = await run_command(
        link, "netlist", [source_word(source), *reading_words(format, order)]
    )
    names = netlist["inputs"] + [latch["name"] for latch in netlist["latches"]]
    if len(set(names)) < len(names):
        raise InvalidArgumentError(
            "some of the circuit's names differ only where they are not UTF-8"
        )
    known = {name: number for number, name in enumerate(await names_of(manager))}
    if missing := [name for name in names if name not in known]:
        known.update(zip(missing, await add_named(manager, missing), strict=True))
    if netlist["order"]:
        await link.ask(Program.bdd_set_order, manager, netlist["order"])

    (handles,) = await link.ask(Program.bdd_variables, manager, [known[name] for name in names])
    variables = Functions(manager, handles)
    literals = [pin["literal"] for kind in _KINDS_OF_PIN for pin in netlist[kind]]
    (handles,) = await link.ask(
        Program.bdd_build,
        manager,
        input_count=len(names),
        inputs=variables,
        outputs=literals + [latch["next"] for latch in netlist["latches"]],
        **{field: netlist[field] for field in ("gates", "fanin_counts", "fanins")},
    )
    states, roots = iter(variables), iter(Functions(manager, handles))
    inputs = {name: next(states) for name in netlist["inputs"]}
    pins = [_by_name(netlist[kind], roots) for kind in _KINDS_OF_PIN]
    latches = {
        latch["name"]: Latch(next(states), next(roots), _initial(latch["initial"]))
        for latch in netlist["latches"]
    }
    return Circuit(manager, inputs, latches, *pins)


def _initial(value: int | None) -> bool | None:
    return None if value is None else bool(value)


def _by_name(pins: list[dict[str, Any]], roots: Iterator[Function[M]]) -> dict[str, Function[M]]:
    declared = {pin["name"] for pin in pins}
    named: dict[str, Function[M]] = {}
    for place, pin in enumerate(pins):
        name = pin["name"]
        while name in named or (name != pin["name"] and name in declared):
            name += f"@{place}"
        named[name] = next(roots)
    return named
