"""The daemon's manager, and the work that is waiting to go to it.

Every question takes all the pending work along, in one program. If that fails, its terms stay as
they were, and each is built only when it is asked about. So one function that is too large, or too
slow, does not stand in the way of the others.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Collection, Sequence
from typing import Protocol, TypeVar

import numpy as np

from hearth import Client, LimitExceededError, OutOfMemoryError, Program, Results
from hearth._connection.owner import Owner
from hearth._connection.releases import Release
from hearth.dd._batch import Batch
from hearth.dd._diagram import CONSTANTS, Diagram, View
from hearth.dd._schedule import Schedule, is_built
from hearth.dd._terms import FALSE, STEPS, VARIABLE, VIEW, ZERO, Edge, Term
from hearth.dd._variables import Variables

# Operations that may wait. More makes wider circuits, and takes some 300 bytes for each.
MOST_PENDING = 1 << 17
# A step counts as this many, since it takes instructions of its own.
_STEP_COST = 256

_Refs = TypeVar("_Refs")


class _Holder(Protocol):
    _edge: Edge


class Manager:
    def __init__(self, client: Client) -> None:
        self.variables = Variables()
        self.sifts = False
        self._client = client
        program = Program()
        created = program.bdd_create()
        self._handle: int = client.run(program).one(created)
        self._session = client._link.session
        self._lease = self._session.lease.id
        self._owner = Owner.of_structure(self._session, self._handle)
        self._variables_sent = 0
        # The daemon's variables or their order may have changed since they were last seen.
        self._in_doubt = False
        # The Functions made since the last program, and those from before it.
        self._recent: list[weakref.ref[_Holder]] = []
        self._older: list[weakref.ref[_Holder]] = []
        self._most_older = MOST_PENDING
        self._room = MOST_PENDING

    def track(self, holder: _Holder) -> None:
        self._recent.append(weakref.ref(holder))
        term = holder._edge[0]
        self._room -= _STEP_COST if term.kind in STEPS and term.handle is None else 1
        if self._room < 0:
            self._build([(pending, False) for pending in self._take_pending()])

    def charge(self, terms: int) -> None:
        """Counts terms that no Function will hold."""
        self._room -= terms

    def live_edges(self) -> list[Edge]:
        """One for each Function that there is."""
        holders = (reference() for reference in self._older + self._recent)
        return [holder._edge for holder in holders if holder is not None]

    def ask(
        self, about: Sequence[Edge], question: Callable[[Batch], _Refs]
    ) -> tuple[Results, _Refs]:
        """Runs the instructions that `question` adds, once the edges are built."""
        needed = [term for term, _ in about]
        pending = self._take_pending()
        try:
            return self._run(needed + pending, question)
        except (OutOfMemoryError, LimitExceededError):
            # The cause may be the other work, or handles that were about to be released.
            self._client.flush_releases()
        return self._run(needed, question)

    def view(self, f: Edge) -> View:
        """In the current order."""
        self.settle_order()
        view = known_view(f)
        if view is None or (view[1] > 1 and view[0].revision != self.variables.revision):
            diagram, (edge,) = self.export([(f[0], False)])
            f[0].view = diagram, edge
            view = diagram, edge ^ f[1]
        return view

    def export(self, edges: Sequence[Edge]) -> tuple[Diagram, list[int]]:
        terms = [(term, False) for term, _ in edges] or [FALSE]
        results, (nodes, roots, _) = self.ask(
            terms, lambda batch: batch.program.bdd_export(batch.manager, batch.functions(terms))
        )
        diagram = Diagram(results[nodes].astype(np.int64).reshape(-1, 3), self.variables.revision)
        found = zip(results[roots].tolist(), edges, strict=False)
        return diagram, [root ^ negated for root, (_, negated) in found]

    def settle_order(self) -> None:
        """Afterwards `variables` has the order that eager operations would have left."""
        if self.sifts:
            self._flush()
        if self._in_doubt:
            self._look_again()

    def numbers_of(self, keys: Collection[str | int]) -> list[int]:
        """Of variables that are given by name or by level."""
        if not isinstance(next(iter(keys), ""), str):
            self.settle_order()
        return self.variables.numbers_of(keys)

    def set_sifting(self, sifts: bool) -> None:
        """Work that is pending runs as it was set to."""
        if sifts != self.sifts:
            self._flush()
            self.sifts = sifts

    def reorder(self, order: Sequence[int] | None) -> None:
        # A view is quick to build only in the order that it was fetched in.
        self._build([edge for edge in self.live_edges() if edge[0].kind == VIEW])
        self.collect()
        program = Program(atomic=True)
        if order is None:
            program.bdd_sift(self._handle)
        else:
            program.bdd_set_order(self._handle, order)
        self._in_doubt = True
        self._client.run(program)
        self._look_again()

    def collect(self) -> None:
        self._flush()
        self._client.flush_releases()
        self.ask([], lambda batch: batch.program.bdd_collect(batch.manager))

    def _flush(self) -> None:
        if any(_is_pending(reference()) for reference in self._recent):
            self.ask([], lambda batch: None)
        else:
            self._take_pending()

    def _build(self, edges: Sequence[Edge]) -> None:
        if edges:
            self.ask(edges, lambda batch: None)

    def _take_pending(self) -> list[Term]:
        holders = [holder for reference in self._recent if (holder := reference()) is not None]
        self._older += map(weakref.ref, holders)
        self._recent = []
        self._room = MOST_PENDING
        if len(self._older) > self._most_older:
            self._older = [reference for reference in self._older if reference() is not None]
            self._most_older = max(MOST_PENDING, 2 * len(self._older))
        return [holder._edge[0] for holder in holders if _is_pending(holder)]

    def _run(self, roots: list[Term], question: Callable[[Batch], _Refs]) -> tuple[Results, _Refs]:
        if self._in_doubt:
            self._look_again()
        variables, schedule = self.variables, Schedule(roots)
        # Looking at a function must not change the order, so only real work may sift.
        sifts = self.sifts and any(term.kind not in (VARIABLE, VIEW) for term in schedule.kept)
        # Then one that has been cancelled, and has yet to stop, is over before the next begins.
        program = Program(atomic=True)
        added = len(variables) - self._variables_sent
        if added:
            program.bdd_add_variables(self._handle, added)
        if variables.misplaced:
            program.bdd_set_order(self._handle, variables.order())
        if sifts:
            program.bdd_auto_sift(self._handle, True)
        batch = Batch(program, self._handle, schedule)
        if sifts:
            program.bdd_auto_sift(self._handle, False)
            order = program.bdd_order(self._handle)
        refs = question(batch)
        kept = batch.keep() if schedule.kept else None

        self._in_doubt = bool(added or sifts)
        results = self._client.run(program)
        if kept is not None:
            self._give_handles(schedule.kept, results[kept].tolist())
        if sifts:
            variables.adopt(results[order].tolist())
        self._variables_sent = len(variables)
        self._in_doubt = variables.misplaced = False
        return results, refs

    def _give_handles(self, terms: list[Term], handles: list[int]) -> None:
        for term, handle in zip(terms, handles, strict=True):
            release = Release(self._lease, "functions", self._handle, (handle,))
            term.owner = Owner(self._session, release, self._owner)
            term.handle = handle
            term.operands = ()

    def _look_again(self) -> None:
        program = Program(atomic=True)
        program.bdd_auto_sift(self._handle, False)
        ref = program.bdd_order(self._handle)
        order = self._client.run(program)[ref].tolist()
        self._variables_sent = len(order)
        # Otherwise the next program sets the whole order.
        if not self.variables.misplaced:
            self.variables.adopt(order)
        self._in_doubt = False


def known_view(f: Edge) -> View | None:
    """In whatever order it was fetched."""
    term, negated = f
    if term is ZERO:
        return CONSTANTS, int(negated)
    return term.view and (term.view[0], term.view[1] ^ negated)


def _is_pending(holder: _Holder | None) -> bool:
    """Variables and views wait until they are operands."""
    if holder is None:
        return False
    term = holder._edge[0]
    return not is_built(term) and term.kind not in (VARIABLE, VIEW)
