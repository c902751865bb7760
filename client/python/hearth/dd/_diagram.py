"""A diagram that has been fetched whole, so that walking it takes no round trips.

Edges are the protocol's: twice a node, plus one if negated, where node 0 is false. dd draws the
same nodes with other signs. Its edge is negated just if the function is false where every variable
is true, and its `low` and `high` are those of the function or its negation, whichever is not.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

# A fingerprint is the function's multilinear polynomial at two points, modulo this prime. So it
# does not depend on the order of variables, nor on how many are declared.
PRIME = 2**31 - 1
# A diagram of this revision is in no manager's order.
NO_REVISION = -1


class Diagram:
    def __init__(self, nodes: NDArray[np.int64], revision: int) -> None:
        """`nodes` has a row (variable, low, high) for each node from 1, the deepest level first."""
        self._nodes = np.concatenate([np.full((1, 3), -1), nodes])
        self.revision = revision
        self._fingerprints: NDArray[np.int64] | None = None
        # For other diagrams, this one's nodes that are known to be theirs.
        self._matches: WeakKeyDictionary[Diagram, dict[int, int]] = WeakKeyDictionary()

    def __len__(self) -> int:
        """The nodes, with the terminal."""
        return len(self._nodes)

    @cached_property
    def _levels(self) -> list[slice]:
        starts = np.flatnonzero(np.diff(self._nodes[:, 0])) + 1
        return [slice(*ends) for ends in pairwise([*starts.tolist(), len(self)])]

    @cached_property
    def _at_all_true(self) -> NDArray[np.int64]:
        values = np.zeros(len(self), np.int64)
        for level in self._levels:
            high = self._nodes[level, 2]
            values[level] = values[high >> 1] ^ (high & 1)
        return values

    def variable(self, edge: int) -> int:
        return int(self._nodes.item(edge >> 1, 0))

    def cofactors(self, edge: int) -> tuple[int, int]:
        node, sign = edge >> 1, edge & 1
        return self._nodes.item(node, 1) ^ sign, self._nodes.item(node, 2) ^ sign

    def is_negated(self, edge: int) -> bool:
        """As dd has it."""
        return bool(self._at_all_true.item(edge >> 1) == edge & 1)

    def successors(self, edge: int) -> tuple[int, int]:
        """dd's low and high."""
        return self.cofactors(edge ^ self.is_negated(edge))

    def nodes_under(self, edges: Sequence[int]) -> NDArray[np.intp]:
        """Children before parents, and without the terminal."""
        reached = np.zeros(len(self), np.bool_)
        reached[np.array(edges, np.int64) >> 1] = True
        top = max(edges, default=0) >> 1
        for level in reversed(self._levels):
            if level.start <= top:
                reached[self._nodes[level][reached[level], 1:] >> 1] = True
        reached[0] = False
        return np.flatnonzero(reached)

    def support(self, edge: int) -> set[int]:
        return set(np.unique(self._nodes[self.nodes_under([edge]), 0]).tolist())

    def parent_count(self, edge: int) -> int:
        return int(np.count_nonzero(self._nodes[1:, 1:] >> 1 == edge >> 1))

    def fingerprint(self, edge: int, points: Sequence[tuple[int, int]]) -> int:
        """62 bits. `points` has two numbers for each variable, the same in every call."""
        if self._fingerprints is None:
            values = np.zeros((len(self), 2), np.int64)
            for level in self._levels:
                nodes = self._nodes[level]
                low, high = values[nodes[:, 1] >> 1], values[nodes[:, 2] >> 1]
                high = np.where(nodes[:, 2:] & 1, 1 - high, high)
                values[level] = (low + (high - low) * points[nodes.item(0)]) % PRIME
            self._fingerprints = values
        first, second = self._fingerprints.item(edge >> 1, 0), self._fingerprints.item(edge >> 1, 1)
        if edge & 1:
            first, second = (1 - first) % PRIME, (1 - second) % PRIME
        return first << 31 | second

    def matches(self, edge: int, other: Diagram, other_edge: int) -> bool:
        """Whether two edges are one function, if the diagrams are in one order."""
        if other is self:
            return edge == other_edge
        known = self._matches.setdefault(other, {0: 0})
        assumed: dict[int, int] = {}
        pairs = [(edge, other_edge)]
        while pairs:
            ours, theirs = pairs.pop()
            if ours & 1 != theirs & 1 or self.variable(ours) != other.variable(theirs):
                return False
            match = known.get(ours >> 1, assumed.get(ours >> 1))
            if match is None:
                assumed[ours >> 1] = theirs >> 1
                pairs += zip(self.cofactors(ours), other.cofactors(theirs), strict=True)
            elif match != theirs >> 1:
                return False
        known.update(assumed)
        return True

    def paths(self, edge: int) -> Iterator[list[tuple[int, bool]]]:
        """Each way to true, low branches first. The list is used again for the next."""
        path: list[tuple[int, bool]] = []
        turns: list[tuple[int, int, int]] = []
        while True:
            while edge > 1:
                variable = self.variable(edge)
                edge, high = self.cofactors(edge)
                turns.append((len(path), variable, high))
                path.append((variable, False))
            if edge == 1:
                yield path
            if not turns:
                return
            depth, variable, edge = turns.pop()
            path[depth:] = [(variable, True)]

    def renamed(self, edge: int, variables: Mapping[int, int]) -> View:
        """The same function over another manager's variables, none of which is used twice."""
        nodes, (root,) = self._part([edge])
        nodes[:, 0] = [variables[variable] for variable in nodes[:, 0].tolist()]
        return Diagram(nodes, NO_REVISION), root

    def as_choices(self, edges: Sequence[int]) -> tuple[int, NDArray[np.int64], list[int]]:
        """The input count, rows of fan-ins and outputs of a circuit of if-then-elses."""
        nodes, roots = self._part(edges)
        inputs = int(nodes[:, 0].max()) + 1
        children = nodes[:, [2, 1]]
        children[children > 1] += 2 * inputs
        fanins = np.column_stack([2 * (nodes[:, 0] + 1), children])
        return inputs, fanins, [root + 2 * inputs for root in roots]

    def _part(self, edges: Sequence[int]) -> tuple[NDArray[np.int64], list[int]]:
        """The nodes under some edges, and those edges, numbered afresh."""
        needed = self.nodes_under(edges)
        numbers = np.zeros(len(self), np.int64)
        numbers[needed] = np.arange(1, len(needed) + 1)
        nodes = self._nodes[needed]
        nodes[:, 1:] = 2 * numbers[nodes[:, 1:] >> 1] | nodes[:, 1:] & 1
        return nodes, [2 * numbers.item(edge >> 1) | edge & 1 for edge in edges]


# A diagram, and one of its edges.
View = tuple[Diagram, int]

# Its edges are false and true, in every order.
CONSTANTS = Diagram(np.empty((0, 3), np.int64), NO_REVISION)
