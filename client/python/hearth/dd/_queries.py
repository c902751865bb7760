"""Questions about functions. Each is one round trip at most."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from hearth import Ref
from hearth.dd import _terms
from hearth.dd._batch import Batch
from hearth.dd._manager import Manager, known_view
from hearth.dd._terms import Edge

_NO_VARIABLE = 2**32 - 1
_EITHER_VALUE = 2


def equal(manager: Manager, f: Edge, g: Edge) -> bool:
    # Negation costs an instruction, and two cancel.
    f, g = (f[0], False), (g[0], g[1] != f[1])
    results, flag = manager.ask(
        [f, g], lambda b: b.program.bdd_equal(b.manager, b.functions([f]), b.functions([g]))
    )
    return bool(results.one(flag))


def implies(manager: Manager, f: Edge, g: Edge) -> bool:
    results, flag = manager.ask(
        [f, g], lambda b: b.program.bdd_implies(b.manager, b.functions([f]), b.functions([g]))
    )
    return bool(results.one(flag))


def node_count(manager: Manager, edges: Sequence[Edge]) -> int:
    """The shared nodes, with the terminal."""
    manager.settle_order()
    terms = list({(term, False): None for term, _ in edges if term is not _terms.ZERO})
    if not terms:
        return 1
    results, count = manager.ask(
        terms, lambda b: b.program.bdd_node_count(b.manager, b.functions(terms))
    )
    return 1 + int(results.one(count))


def size(manager: Manager, f: Edge) -> int:
    if f[0].handle is None and known_view(f):
        diagram, edge = manager.view(f)
        return 1 + len(diagram.nodes_under([edge]))
    return node_count(manager, [f])


def top_variable(manager: Manager, f: Edge) -> int | None:
    """It does not fetch a diagram that has not been fetched before."""
    if known_view(f) is not None:
        diagram, edge = manager.view(f)
        return diagram.variable(edge) if edge > 1 else None

    def question(batch: Batch) -> Ref:
        variables, *_ = batch.program.bdd_top(batch.manager, batch.functions([(f[0], False)]))
        # Returning the instruction's own result would leave handles to the children.
        batch.program.discard(variables)
        return batch.program.vector_part(variables)

    results, top = manager.ask([f], question)
    return None if results.one(top) == _NO_VARIABLE else int(results.one(top))


def support(manager: Manager, f: Edge) -> Collection[int]:
    if f[0].handle is None and (view := known_view(f)):
        return view[0].support(view[1])
    results, (_, variables) = manager.ask(
        [f], lambda b: b.program.bdd_support(b.manager, b.functions([(f[0], False)]))
    )
    return list(results[variables].tolist())


def model_count(manager: Manager, f: Edge) -> tuple[int, int]:
    """Over the function's support, and the size of that."""

    def question(batch: Batch) -> tuple[Ref, Ref]:
        function = batch.functions([(f[0], False)])
        width, variables = batch.program.bdd_support(batch.manager, function)
        return batch.program.bdd_model_count(batch.manager, function, variables), width

    results, (count, width) = manager.ask([f], question)
    (models,), supporting = results.integers(count), int(results.one(width))
    return ((1 << supporting) - models if f[1] else models), supporting


def first_path(manager: Manager, f: Edge) -> tuple[list[int], list[tuple[int, bool]] | None]:
    """The function's support, and the first way to true that there is, low branches first."""

    def question(batch: Batch) -> tuple[Ref, Ref, Ref]:
        function = batch.functions([f])
        _, variables = batch.program.bdd_support(batch.manager, function)
        cube, total, _ = batch.program.bdd_cubes(batch.manager, function, variables, count=1)
        return variables, cube, total

    results, (variables, cube, total) = manager.ask([f], question)
    supporting = results[variables].tolist()
    if results.one(total) == 0:
        return supporting, None
    values = zip(supporting, results[cube].tolist(), strict=True)
    return supporting, [
        (variable, value == 1) for variable, value in values if value != _EITHER_VALUE
    ]


def order(manager: Manager) -> list[int]:
    results, variables = manager.ask([], lambda batch: batch.program.bdd_order(batch.manager))
    return list(results[variables].tolist())
