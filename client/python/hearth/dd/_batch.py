"""Writes a schedule's rounds into a program.

No result is returned until the program's last instruction, which gives the handles to keep. So a
program that fails or is stopped leaves nothing behind, and can simply be made again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hearth import Program, Ref
from hearth.dd._circuit import Circuit, Cube
from hearth.dd._schedule import Round, Schedule
from hearth.dd._terms import COFACTOR, COMPOSE, RENAME, VARIABLE, ZERO, Edge, Term
from hearth.v1 import bdd_pb2

Handles = Ref | NDArray[np.uint64]


@dataclass(eq=False)
class _Result:
    """An instruction's functions."""

    ref: Ref
    rows: int


class Batch:
    def __init__(self, program: Program, manager: int, schedule: Schedule) -> None:
        self.program = program
        self.manager = manager
        self._schedule = schedule
        self._kept = set(schedule.kept)
        self._rows: dict[Term | Cube, tuple[_Result, int]] = {}
        self._round = 0
        # The results that are needed up to each round.
        self._spent: defaultdict[int, list[Ref]] = defaultdict(list)
        for self._round, each in enumerate(schedule.rounds):
            for ref in self._spent.pop(self._round - 1, []):
                program.bdd_release(manager, ref)
            self._add_round(each)

    def functions(self, edges: Sequence[Edge]) -> Handles:
        """An operand with a row for each edge, whose term is built or kept."""
        terms = [term for term, _ in edges]
        signs = {negated for _, negated in edges}
        if ZERO in terms or len(signs) == 2:
            return self._temporary(self._copies(edges))
        if signs == {True}:
            return self._temporary(self.program.bdd_not(self.manager, self._handles(terms)))
        return self._handles(terms)

    def keep(self) -> Ref:
        """Adds the last instruction, with a row for each of the schedule's kept terms."""
        return self._copies([(term, False) for term in self._schedule.kept])

    def _add_round(self, each: Round) -> None:
        alike: defaultdict[Hashable, list[Term]] = defaultdict(list)
        for step in each.steps:
            alike[self._shared_part(step)].append(step)
        for steps in alike.values():
            self._note(steps, self._add_steps(steps))
        if each.gates:
            circuit = Circuit(each.gates, each.outputs, self._schedule.uses)
            self._add_cubes([cube for cube in circuit.inputs if isinstance(cube, tuple)])
            built = self.program.bdd_build(
                self.manager,
                input_count=len(circuit.inputs),
                inputs=self._handles(circuit.inputs),
                gates=circuit.gates,
                fanin_counts=circuit.fanin_counts,
                fanins=circuit.fanins,
                outputs=circuit.outputs,
            )
            self._note(each.outputs, built)

    def _shared_part(self, step: Term) -> Hashable:
        """Steps for which this is equal are rows of one instruction."""
        if step.kind == VARIABLE:
            return None
        if step.view is not None:
            return step.view[0]
        substitutes = step.operands[1:] if step.kind == COMPOSE else ()
        arity = len(self._schedule.operands(step))
        return step.kind, arity, step.variables, step.values, substitutes

    def _add_steps(self, steps: list[Term]) -> Ref:
        program, manager, first = self.program, self.manager, steps[0]
        if first.kind == VARIABLE:
            return program.bdd_variables(manager, [step.variables[0] for step in steps])
        if first.view is not None:
            edges = [step.view[1] for step in steps if step.view is not None]
            inputs, fanins, outputs = first.view[0].as_choices(edges)
            return program.bdd_build(
                manager,
                input_count=inputs,
                gates=np.full(len(fanins), bdd_pb2.BDD_GATE_ITE),
                fanin_counts=np.full(len(fanins), 3),
                fanins=fanins.ravel(),
                outputs=outputs,
            )
        firsts, *others = zip(*map(self._schedule.operands, steps), strict=True)
        f = self.functions(firsts)
        if first.kind == COFACTOR:
            return program.bdd_cofactor(manager, f, first.variables, first.values)
        if first.kind == RENAME:
            return program.bdd_rename(manager, f, first.variables, first.values)
        if first.kind == COMPOSE:
            return program.bdd_compose(
                manager, f, first.variables, self.functions(first.operands[1:])
            )
        if others:
            return program.bdd_and_exists(manager, f, self.functions(others[0]), first.variables)
        return program.bdd_exists(manager, f, first.variables)

    def _add_cubes(self, cubes: list[Cube]) -> None:
        if cubes:
            built = self.program.bdd_build_cubes(
                self.manager,
                literal_counts=[len(cube) for cube in cubes],
                literals=[literal for cube in cubes for literal in cube],
                cube_counts=[1] * len(cubes),
                cubes=range(len(cubes)),
            )
            self._name_rows(cubes, self._temporary(built))

    def _copies(self, edges: Sequence[Edge]) -> Ref:
        """New handles, from a circuit with no gates."""
        signals = {ZERO: 0}
        outputs = [2 * signals.setdefault(term, len(signals)) + negated for term, negated in edges]
        inputs = list(signals)[1:]
        return self.program.bdd_build(
            self.manager,
            input_count=len(inputs),
            inputs=self._handles(inputs) if inputs else None,
            gates=[],
            fanin_counts=[],
            fanins=[],
            outputs=outputs,
        )

    def _handles(self, sources: Sequence[Term | Cube]) -> Handles:
        """One column, from the handles in hand and rows of this program's results."""
        known = np.zeros(len(sources), np.uint64)
        moves: defaultdict[_Result, list[tuple[int, int]]] = defaultdict(list)
        for place, source in enumerate(sources):
            if isinstance(source, Term) and source.handle is not None:
                known[place] = source.handle
            else:
                result, row = self._rows[source]
                moves[result].append((place, row))
        column: Handles = known
        for result, pairs in moves.items():
            places, rows = np.array(pairs).T
            part = result.ref
            if rows.tolist() != list(range(result.rows)):
                part = self._unreturned(self.program.vector_gather(part, rows))
            if len(pairs) == len(sources):
                return part
            column = self._unreturned(self.program.vector_scatter(column, places, part))
        return column

    def _note(self, terms: list[Term], ref: Ref) -> None:
        self._name_rows(terms, self._unreturned(ref))
        if self._kept.isdisjoint(terms):
            self._spent[max(self._schedule.last_read[term] for term in terms)].append(ref)

    def _name_rows(self, sources: Sequence[Term | Cube], ref: Ref) -> None:
        result = _Result(ref, len(sources))
        self._rows.update((source, (result, row)) for row, source in enumerate(sources))

    def _temporary(self, ref: Ref) -> Ref:
        self._spent[self._round].append(ref)
        return self._unreturned(ref)

    def _unreturned(self, ref: Ref) -> Ref:
        self.program.discard(ref)
        return ref
