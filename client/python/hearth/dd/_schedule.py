"""Puts the terms that have yet to be built into rounds.

A round is some steps, which do not depend on each other, and then one circuit. Each term is in the
first round that it can be.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from hearth.dd._terms import AND, EXISTS, ITE, VARIABLE, VIEW, ZERO, Edge, Term


@dataclass
class Round:
    steps: list[Term] = field(default_factory=list)
    # Operands before their users.
    gates: list[Term] = field(default_factory=list)
    # The gates that are wanted outside the circuit.
    outputs: list[Term] = field(default_factory=list)


class Schedule:
    def __init__(self, roots: Iterable[Term]) -> None:
        wanted = dict.fromkeys(term for term in roots if not is_built(term))
        terms = _operands_first(wanted)
        self.uses = Counter(operand for term in terms for operand, _ in term.operands)
        # Those that get handles. Any variable or view is likely to be an operand again.
        self.kept = [term for term in terms if term in wanted or term.kind in (VARIABLE, VIEW)]
        # A conjunction that is only quantified is never built.
        self._fused = {
            operand
            for term in terms
            if term.kind == EXISTS
            for operand, negated in term.operands
            if operand.kind == AND and not negated and self.uses[operand] == 1
            if not is_built(operand) and operand not in wanted
        }
        self.rounds: list[Round] = []
        # For each term that is read outside its own circuit, the last round that does so.
        self.last_read: dict[Term, int] = {}
        self._place(term for term in terms if term not in self._fused)
        for each in self.rounds:
            each.outputs = [gate for gate in each.gates if gate in wanted or gate in self.last_read]

    def operands(self, term: Term) -> tuple[Edge, ...]:
        """An EXISTS has two if it quantifies their conjunction."""
        if term.kind == EXISTS and term.operands[0][0] in self._fused:
            return term.operands[0][0].operands
        return term.operands

    def _place(self, terms: Iterable[Term]) -> None:
        places: dict[Term, int] = {}
        for term in terms:
            is_step = term.kind > ITE
            operands = [operand for operand, _ in self.operands(term) if operand in places]
            place = max([places[operand] + is_step for operand in operands], default=0)
            places[term] = place
            if place == len(self.rounds):
                self.rounds.append(Round())
            (self.rounds[place].steps if is_step else self.rounds[place].gates).append(term)
            for operand in operands:
                if operand.kind > ITE or places[operand] < place:
                    self.last_read[operand] = max(place, self.last_read.get(operand, 0))


def is_built(term: Term) -> bool:
    return term.handle is not None or term is ZERO


def _operands_first(roots: Iterable[Term]) -> list[Term]:
    """Everything under the roots that is not built."""
    ordered = []
    # A term is met twice: to stack its operands above it, and when they are done.
    is_done: dict[Term, bool] = {ZERO: True}
    stack = list(roots)[::-1]
    while stack:
        term = stack[-1]
        if term not in is_done:
            is_done[term] = False
            stack += [operand for operand, _ in term.operands if operand.handle is None]
        elif not is_done[stack.pop()]:
            is_done[term] = True
            ordered.append(term)
    return ordered
