"""The client's methods on circuits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from hearth._circuits import loading
from hearth._circuits.command import (
    CircuitFormat,
    Formula,
    Order,
    Source,
    option,
    reading_words,
    run_command,
    source_word,
)
from hearth._connection.link import Link
from hearth._mode import M, Modal, operation
from hearth._program import Program
from hearth._structures.manager import Manager
from hearth._values import whole_number


@dataclass(frozen=True)
class Equivalence:
    """It is true if the circuits are equivalent. Otherwise it shows how they differ."""

    equivalent: bool
    # What each circuit calls an output that differs in the last step.
    output: str | None
    output_in_b: str | None
    # Each latch's first value, as "A:NAME" and "B:NAME".
    initial: dict[str, int]
    # The inputs' values in each step.
    trace: list[dict[str, int]]

    def __bool__(self) -> bool:
        return self.equivalent


@dataclass(frozen=True)
class Reachability:
    # If a bad state is reached, those within `depth` steps.
    states: int
    depth: int
    # Which holds in the last step of the trace, if any can.
    bad: str | None
    initial: dict[str, int]
    trace: list[dict[str, int]]


class CircuitMethods(Modal[M]):
    """A circuit is a file of any format that the `hearth` command reads, or a `Formula`."""

    _link: Link

    @operation
    async def load_circuit(
        self,
        source: Source,
        *,
        format: CircuitFormat | None = None,
        order: Order = "declared",
        reorder: bool = False,
    ) -> loading.Circuit[M]:
        """Builds a circuit in a new manager, whose variables are its inputs and then its latches.

        `order` is "declared", "auto" or a file of names. With `reorder`, the manager sifts.
        """
        (handle,) = await self._link.ask(Program.bdd_create)
        manager: Manager[M] = Manager(self._link, handle[0])
        if reorder:
            await self._link.ask(Program.bdd_auto_sift, manager, True)
        return await loading.load(manager, source, format, order)

    @operation
    async def equiv(
        self,
        a: Source,
        b: Source,
        *,
        format: CircuitFormat | None = None,
        by_position: bool = False,
    ) -> Equivalence:
        """As `hearth bdd equiv`."""
        words = [source_word(a), source_word(b), *reading_words(format)]
        answer = await run_command(self._link, "equiv", words + ["--by-position"] * by_position)
        outputs = [answer.get("output"), answer.get("output_in_b")]
        initial = answer.get("initial", {})
        # The command takes a file for A, wherever it stands. A formula has no latches.
        if isinstance(a, Formula) and not isinstance(b, Formula):
            outputs.reverse()
            initial = {"B" + name[1:]: value for name, value in initial.items()}
        trace = answer.get("trace", [])
        return Equivalence(answer["equivalent"], outputs[0], outputs[1], initial, trace)

    @operation
    async def reach(
        self,
        source: Source,
        *,
        bad: str | Formula | Sequence[str | Formula] = (),
        format: CircuitFormat | None = None,
        order: Order = "auto",
        reorder: bool = False,
    ) -> Reachability:
        """As `hearth bdd reach`. Each of `bad` is an output's name, or a formula."""
        words = [source_word(source), *reading_words(format, order), *["--reorder"] * reorder]
        for each in [bad] if isinstance(bad, str | Formula) else bad:
            words.append(option("bad", each.text if isinstance(each, Formula) else each))
        answer = await run_command(self._link, "reach", words)
        return Reachability(
            states=whole_number(answer["states"]),
            depth=answer["depth"],
            bad=answer.get("bad"),
            initial=answer.get("initial", {}),
            trace=answer.get("trace", []),
        )
