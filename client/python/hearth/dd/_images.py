"""Steps forward and back through a transition relation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from hearth.dd import _queries, _terms
from hearth.dd._function import Function, edge_in, wrap
from hearth.dd._manager import Manager


def image(
    trans: Function,
    source: Function,
    rename: Mapping[str, str],
    qvars: Iterable[str],
    forall: bool = False,
) -> Function:
    """Quantifies `qvars` in `trans & source`, and then renames."""
    manager = trans.bdd._manager
    operands = trans._edge, edge_in(trans.bdd, source)
    quantified = manager.numbers_of(set(qvars))
    renaming = _renaming(manager, rename)
    if free_targets := set(renaming.values()).difference(quantified):
        for operand in operands:
            if clashes := free_targets.intersection(_queries.support(manager, operand)):
                name = manager.variables.names[min(clashes)]
                raise AssertionError(f"{name!r} is a target of the renaming, and is still in use")
    product = _terms.quantify(_terms.conjoin(*operands), quantified, bool(forall))
    return wrap(trans.bdd, _terms.substitute(_terms.RENAME, product, renaming))


def preimage(
    trans: Function,
    target: Function,
    rename: Mapping[str, str],
    qvars: Iterable[str],
    forall: bool = False,
) -> Function:
    """Renames `target`, and then quantifies `qvars` in its conjunction with `trans`."""
    manager = trans.bdd._manager
    edge = edge_in(trans.bdd, target)
    quantified = manager.numbers_of(set(qvars))
    renamed = _terms.substitute(_terms.RENAME, edge, _renaming(manager, rename))
    product = _terms.conjoin(trans._edge, renamed)
    return wrap(trans.bdd, _terms.quantify(product, quantified, bool(forall)))


def _renaming(manager: Manager, rename: Mapping[str, str]) -> dict[int, int]:
    number = manager.variables.number_of_either
    renaming = {number(old): number(new) for old, new in rename.items()}
    if not renaming.keys().isdisjoint(renaming.values()):
        raise AssertionError(f"a variable is on both sides of the renaming {dict(rename)}")
    return renaming
