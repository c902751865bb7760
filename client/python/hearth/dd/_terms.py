"""Terms: Boolean functions as the operations that will make them.

A term's meaning never changes. Once the daemon has built it, it has a handle and drops its
operands, so a long computation keeps only the part that has yet to run.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from hearth.dd._diagram import View

# Gates, which go into circuits.
AND: Final = 0
XOR: Final = 1
ITE: Final = 2
# Steps, which are instructions of their own. So are variables and views.
EXISTS: Final = 3
COFACTOR: Final = 4
RENAME: Final = 5
COMPOSE: Final = 6
STEPS: Final = frozenset((EXISTS, COFACTOR, RENAME, COMPOSE))
VARIABLE: Final = 7
# A node of a diagram that the client holds. It is sent back only if it becomes an operand.
VIEW: Final = 8
CONSTANT: Final = 9


class Term:
    __slots__ = ("handle", "kind", "operands", "owner", "values", "variables", "view")

    # Set with the handle, which it releases when the term goes.
    owner: object

    def __init__(
        self,
        kind: int,
        operands: tuple[Edge, ...] = (),
        variables: tuple[int, ...] = (),
        values: tuple[int, ...] = (),
    ) -> None:
        self.kind = kind
        self.operands = operands
        self.variables = variables
        # For each of the variables, a cofactor's truth value or a renaming's target.
        self.values = values
        self.handle: int | None = None
        self.view: View | None = None


# A term, and whether it is negated.
Edge = tuple[Term, bool]

ZERO: Final = Term(CONSTANT)
FALSE: Final[Edge] = (ZERO, False)
TRUE: Final[Edge] = (ZERO, True)


def negate(f: Edge) -> Edge:
    return f[0], not f[1]


def conjoin(f: Edge, g: Edge) -> Edge:
    if f[0] is ZERO:
        return g if f[1] else FALSE
    if g[0] is ZERO:
        return f if g[1] else FALSE
    if f[0] is g[0]:
        return f if f[1] == g[1] else FALSE
    return Term(AND, (f, g)), False


def disjoin(f: Edge, g: Edge) -> Edge:
    return negate(conjoin(negate(f), negate(g)))


def subtract(f: Edge, g: Edge) -> Edge:
    return conjoin(f, negate(g))


def imply(f: Edge, g: Edge) -> Edge:
    return negate(subtract(f, g))


def differ(f: Edge, g: Edge) -> Edge:
    negated = f[1] != g[1]
    if f[0] is g[0]:
        return ZERO, negated
    if f[0] is ZERO:
        return g[0], negated
    if g[0] is ZERO:
        return f[0], negated
    return Term(XOR, ((f[0], False), (g[0], False))), negated


def agree(f: Edge, g: Edge) -> Edge:
    return negate(differ(f, g))


def choose(condition: Edge, high: Edge, low: Edge) -> Edge:
    if condition[0] is ZERO:
        return high if condition[1] else low
    if high == low:
        return high
    if high[0] is ZERO:
        return disjoin(condition, low) if high[1] else subtract(low, condition)
    if low[0] is ZERO:
        return imply(condition, high) if low[1] else conjoin(condition, high)
    return Term(ITE, (condition, high, low)), False


def quantify(f: Edge, variables: Collection[int], forall: bool) -> Edge:
    if f[0] is ZERO or not variables:
        return f
    return Term(EXISTS, ((f[0], f[1] != forall),), tuple(sorted(variables))), forall


def substitute(kind: int, f: Edge, values: Mapping[int, int]) -> Edge:
    """A COFACTOR or a RENAME."""
    if f[0] is ZERO or not values:
        return f
    return Term(kind, ((f[0], False),), tuple(values), tuple(values.values())), f[1]


def compose(f: Edge, substitutes: Mapping[int, Edge]) -> Edge:
    if f[0] is ZERO:
        return f
    return Term(COMPOSE, ((f[0], False), *substitutes.values()), tuple(substitutes)), f[1]


def of_view(view: View) -> Edge:
    diagram, edge = view
    if edge < 2:
        return ZERO, edge == 1
    term = Term(VIEW)
    term.view = diagram, edge & ~1
    return term, edge & 1 == 1
