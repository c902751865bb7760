"""A Boolean function, with the interface of `dd.autoref.Function`."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from hearth.dd import _queries, _terms
from hearth.dd._terms import Edge

if TYPE_CHECKING:
    from hearth.dd._bdd import BDD


class Function:
    """A function of a `BDD`'s variables. Operators return at once, and run when a value is needed.

    `Function(int(u), bdd)` is equal to `u`.
    """

    bdd: BDD
    _edge: Edge

    def __init__(self, node: int, bdd: BDD) -> None:
        self.bdd = bdd
        self._edge = bdd._identities.edge(node)
        bdd._manager.track(self)

    def __invert__(self) -> Function:
        term, negated = self._edge
        return wrap(self.bdd, (term, not negated))

    def __and__(self, other: Function) -> Function:
        return wrap(self.bdd, _terms.conjoin(self._edge, edge_in(self.bdd, other)))

    def __or__(self, other: Function) -> Function:
        return wrap(self.bdd, _terms.disjoin(self._edge, edge_in(self.bdd, other)))

    def __xor__(self, other: Function) -> Function:
        return wrap(self.bdd, _terms.differ(self._edge, edge_in(self.bdd, other)))

    def implies(self, other: Function) -> Function:
        """The function `self => other`. To ask whether it always holds, use `<=`."""
        return wrap(self.bdd, _terms.imply(self._edge, edge_in(self.bdd, other)))

    def equiv(self, other: Function) -> Function:
        """The function `self <=> other`. To ask whether it always holds, use `==`."""
        return wrap(self.bdd, _terms.agree(self._edge, edge_in(self.bdd, other)))

    def let(self, **definitions: str | bool | Function) -> Function:
        return self.bdd.let(definitions, self)

    def exist(self, *variables: str) -> Function:
        return self.bdd.exist(variables, self)

    def forall(self, *variables: str) -> Function:
        return self.bdd.forall(variables, self)

    def pick(self, care_vars: Collection[str] | None = None) -> dict[str, bool] | None:
        return self.bdd.pick(self, care_vars)

    def count(self, nvars: int | None = None) -> int:
        return self.bdd.count(self, nvars)

    def to_expr(self) -> str:
        return self.bdd.to_expr(self)

    @property
    def support(self) -> set[str]:
        return self.bdd.support(self)

    def __eq__(self, other: object) -> bool:
        return other is not None and self.bdd._identities.equal(self._edge, self._comparand(other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __le__(self, other: Function) -> bool:
        return _queries.implies(self.bdd._manager, self._edge, self._comparand(other))

    def __lt__(self, other: Function) -> bool:
        return self <= other and self != other

    def _comparand(self, other: object) -> Edge:
        if not isinstance(other, Function):
            raise NotImplementedError(f"a Function is not comparable with a {type(other).__name__}")
        return edge_in(self.bdd, other)

    def __hash__(self) -> int:
        return self.bdd._identities.hash(self._edge)

    def __int__(self) -> int:
        return self.bdd._identities.number(self._edge)

    def __str__(self) -> str:
        return f"@{int(self)}"

    def __bool__(self) -> bool:
        """Even for false, as in dd, where it follows from `len`."""
        return True

    def __len__(self) -> int:
        """Its nodes, with the terminal."""
        return _queries.size(self.bdd._manager, self._edge)

    @property
    def dag_size(self) -> int:
        return len(self)

    @property
    def node(self) -> int:
        return int(self)

    @property
    def manager(self) -> object:
        """One object for all the functions of a `BDD`. It has no public methods."""
        return self.bdd._manager

    @property
    def var(self) -> str | None:
        """The variable that it tests first, or None for a constant."""
        manager = self.bdd._manager
        variable = _queries.top_variable(manager, self._edge)
        return None if variable is None else manager.variables.names[variable]

    @property
    def level(self) -> int:
        name = self.var
        return len(self.bdd.vars) if name is None else self.bdd.vars[name]

    @property
    def negated(self) -> bool:
        """Whether the edge to its node is complemented. `low` and `high` are the node's."""
        diagram, edge = self.bdd._manager.view(self._edge)
        return diagram.is_negated(edge)

    @property
    def low(self) -> Function | None:
        return self._successor(0)

    @property
    def high(self) -> Function | None:
        return self._successor(1)

    def _successor(self, branch: int) -> Function | None:
        diagram, edge = self.bdd._manager.view(self._edge)
        if edge < 2:
            return None
        return wrap(self.bdd, _terms.of_view((diagram, diagram.successors(edge)[branch])))

    @property
    def ref(self) -> int:
        """The Functions and live nodes that point at its node. It fetches every live node."""
        manager = self.bdd._manager
        diagram, (own, *roots) = manager.export([self._edge, *manager.live_edges()])
        holders = sum(root >> 1 == own >> 1 for root in roots)
        # dd's manager holds the terminal itself.
        return holders + diagram.parent_count(own) + (own < 2)


def wrap(bdd: BDD, edge: Edge) -> Function:
    function = Function.__new__(Function)
    function.bdd = bdd
    function._edge = edge
    bdd._manager.track(function)
    return function


def edge_in(bdd: BDD, function: Function) -> Edge:
    if function is None or function.bdd is not bdd:
        raise ValueError(f"{function!r} is not a function of this manager")
    return function._edge
