"""Equality, hashes and numbers of functions.

A handle says nothing of which function it is, and nodes move when they are collected or reordered.
So a function's hash is its fingerprint. Its number is that too, unless another function has it.
"""

from __future__ import annotations

import itertools
import random

from hearth.dd import _queries, _terms
from hearth.dd._diagram import NO_REVISION, PRIME, View
from hearth.dd._manager import Manager, known_view
from hearth.dd._terms import Edge

# Managers differ in their hashes, since comparing functions of two is an error. Runs do not.
_seeds = itertools.count()


class Identities:
    def __init__(self, manager: Manager) -> None:
        self._manager = manager
        self._random = random.Random(next(_seeds))
        self._points: list[tuple[int, int]] = []
        # The positive numbers given since the last collection, with views at `_revision`.
        self._numbered: dict[int, View] = {}
        self._revision = NO_REVISION

    def equal(self, f: Edge, g: Edge) -> bool:
        if f[0] is g[0]:
            return f[1] == g[1]
        ours, theirs = known_view(f), known_view(g)
        if ours and theirs:
            if ours[0] is theirs[0] or min(ours[1], theirs[1]) < 2:
                return ours[1] == theirs[1]
            in_one_order = ours[0].revision == theirs[0].revision != NO_REVISION
            if in_one_order and None in (f[0].handle, g[0].handle):
                return ours[0].matches(ours[1], *theirs)
        return _queries.equal(self._manager, f, g)

    def hash(self, f: Edge) -> int:
        return self._signed_fingerprint(known_view(f) or self._manager.view(f))

    def number(self, f: Edge) -> int:
        return self._assign(self._manager.view(f))

    def edge(self, number: int) -> Edge:
        """The inverse of `number`."""
        if abs(number) == 1:
            return _terms.TRUE if number == 1 else _terms.FALSE
        if abs(number) not in self._numbered:
            diagram, _ = self._manager.export(self._manager.live_edges())
            for node in range(1, len(diagram)):
                self._assign((diagram, 2 * node))
        if abs(number) not in self._numbered:
            raise ValueError(f"{number} is not the number of a node in this manager")
        diagram, edge = self._numbered[abs(number)]
        return _terms.of_view((diagram, edge ^ (number < 0)))

    def forget(self) -> None:
        """Afterwards `edge` finds only the nodes of live functions."""
        self._numbered.clear()

    def _assign(self, view: View) -> int:
        diagram, edge = view
        signed = self._signed_fingerprint(view)
        if edge < 2:
            return signed
        if diagram.revision != self._revision:
            self.forget()
            self._revision = diagram.revision
        edge ^= signed < 0
        number = abs(signed)
        while not diagram.matches(edge, *self._numbered.setdefault(number, (diagram, edge))):
            number += 1
        return -number if signed < 0 else number

    def _signed_fingerprint(self, view: View) -> int:
        """As with dd's numbers, true is 1, and a negated edge has a minus."""
        diagram, edge = view
        if edge < 2:
            return 1 if edge else -1
        while len(self._points) < len(self._manager.variables):
            self._points.append((self._random.randrange(PRIME), self._random.randrange(PRIME)))
        if diagram.is_negated(edge):
            return -2 - diagram.fingerprint(edge ^ 1, self._points)
        return 2 + diagram.fingerprint(edge, self._points)
