"""Lowers gates to one circuit.

The daemon builds a circuit a layer at a time, and a layer has a cost however little it holds. So a
chain such as `((f & a) & b) & c` is better as `f & (a & b & c)`, but only if `a & b & c` is sure to
be small: otherwise it may be just what the author's order avoids. A run of operands is joined first
if it is

- cubes, whose conjunction is a cube, or variables, whose parity has a node for each;
- clauses over the same variables, such as the negated minterms of a table, whose conjunction has at
  most a node for each literal; or
- anything over few variables.

What comes of the runs is joined in the order written.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence

from hearth.dd._terms import AND, ITE, VARIABLE, XOR, ZERO, Edge, Term
from hearth.v1 import bdd_pb2

# No function of this many variables has a thousand nodes.
_FEW_VARIABLES = 12
# A longer cube is not copied into others, which could take space quadratic in the gates.
_SHORT_CUBE = 64
# Gates' literals count from here until the number of inputs is known.
_FIRST_GATE = 1 << 40

_GATES = {AND: bdd_pb2.BDD_GATE_AND, XOR: bdd_pb2.BDD_GATE_XOR, ITE: bdd_pb2.BDD_GATE_ITE}

# Literals over variables: twice a variable, plus one if negated.
Cube = tuple[int, ...]


class Circuit:
    """`inputs` are cubes, and terms that are built earlier. The rest is as in BddCircuit."""

    def __init__(self, gates: Sequence[Term], outputs: Sequence[Term], uses: Mapping[Term, int]):
        """`gates` has operands before their users."""
        self.gates: list[bdd_pb2.BddGate] = []
        self.fanin_counts: list[int] = []
        self._fanins: list[int] = []
        self._inputs: dict[Term | Cube, int] = {}
        self._literals: dict[Term, int] = {ZERO: 0}
        self._cubes: dict[Term, Cube] = {}
        self._supports: dict[Term, frozenset[int]] = {}

        links = _links(gates, {gate for gate in gates if uses[gate] == 1}.difference(outputs))
        for gate in gates:
            if gate.kind == ITE:
                self._literals[gate] = self._gate(ITE, map(self._literal, gate.operands))
                self._note_support(gate, gate.operands)
            elif gate not in links:
                self._add_chain(gate, _chain(gate, links))

        literals = [self._literal((output, False)) for output in outputs]
        shift = _FIRST_GATE - 2 * (1 + len(self._inputs))
        self.inputs = list(self._inputs)
        self.fanins = [x - shift if x >= _FIRST_GATE else x for x in self._fanins]
        self.outputs = [x - shift if x >= _FIRST_GATE else x for x in literals]

    def _add_chain(self, gate: Term, operands: list[Edge]) -> None:
        literal = None
        start = 0
        while start < len(operands):
            cube, end = self._cube_run(operands, start) if gate.kind == AND else ((), start)
            if end - start == len(operands):
                self._cubes[gate] = cube
                self._supports[gate] = frozenset(x >> 1 for x in cube)
                return
            wide_end = max(
                self._like_run(gate.kind, operands, start), self._few_run(operands, start)
            )
            if end >= max(wide_end, start + 2):
                run = self._input(cube)
            else:
                end = max(wide_end, start + 1)
                run = self._gate(gate.kind, map(self._literal, operands[start:end]))
            literal = run if literal is None else self._gate(gate.kind, (literal, run))
            self._literals[gate] = literal
            start = end
        self._note_support(gate, operands)

    def _cube_run(self, operands: list[Edge], start: int) -> tuple[Cube, int]:
        """The conjunction of the cubes from `start`, and where they end."""
        literals: list[int] = []
        end = start
        while end < len(operands):
            term, negated = operands[end]
            if term.kind == VARIABLE:
                literals.append(2 * term.variables[0] + negated)
            elif not negated and 0 < len(self._cubes.get(term, ())) <= _SHORT_CUBE:
                literals += self._cubes[term]
            else:
                break
            end += 1
        return tuple(literals), end

    def _like_run(self, kind: int, operands: list[Edge], start: int) -> int:
        """Where an AND's clauses over the same variables end, or an XOR's variables."""
        first = self._supports.get(operands[start][0])
        for end in range(start, len(operands)):
            term, negated = operands[end]
            if kind == XOR:
                alike = term.kind == VARIABLE
            else:
                alike = negated and term in self._cubes and self._supports[term] == first
            if not alike:
                return end
        return len(operands)

    def _few_run(self, operands: Sequence[Edge], start: int) -> int:
        seen: set[int] = set()
        for end in range(start, len(operands)):
            support = self._support(operands[end][0])
            if not 0 < len(support) <= _FEW_VARIABLES:
                return end
            seen.update(support)
            if len(seen) > _FEW_VARIABLES:
                return end
        return len(operands)

    def _support(self, term: Term) -> frozenset[int] | tuple[int, ...]:
        """The variables that it may depend on, or none if they are not known."""
        return term.variables if term.kind == VARIABLE else self._supports.get(term, ())

    def _note_support(self, gate: Term, operands: Sequence[Edge]) -> None:
        if self._few_run(operands, 0) == len(operands):
            self._supports[gate] = frozenset(v for term, _ in operands for v in self._support(term))

    def _literal(self, edge: Edge) -> int:
        term, negated = edge
        literal = self._literals.get(term)
        if literal is None:
            literal = self._literals[term] = self._input(self._cubes.get(term, term))
        return literal ^ negated

    def _input(self, source: Term | Cube) -> int:
        return self._inputs.setdefault(source, 2 * (1 + len(self._inputs)))

    def _gate(self, kind: int, literals: Iterable[int]) -> int:
        fanins = list(literals)
        if len(fanins) == 1:
            return fanins[0]
        self._fanins += fanins
        self.fanin_counts.append(len(fanins))
        self.gates.append(_GATES[kind])
        return _FIRST_GATE + 2 * (len(self.gates) - 1)


def _links(gates: Sequence[Term], private: Container[Term]) -> set[Term]:
    """The gates that are only a step of a chain of one operator. A gate continues one at most."""
    links = set()
    for gate in gates:
        if gate.kind != ITE:
            for term, negated in gate.operands:
                if term.kind == gate.kind and not negated and term in private:
                    links.add(term)
                    break
    return links


def _chain(last: Term, links: Container[Term]) -> list[Edge]:
    """The operands of the chain that ends at `last`, in the order that they join it."""
    operands = []
    while True:
        first, second = last.operands
        if second[0] in links:
            first, second = second, first
        operands.append(second)
        if first[0] not in links:
            operands.append(first)
            return operands[::-1]
        last = first[0]
