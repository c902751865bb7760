"""A manager, with the interface of `dd.autoref.BDD`."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, Literal, overload

from hearth import Client
from hearth.dd import _expression, _models, _queries, _terms, _transfer
from hearth.dd._default_client import default_client
from hearth.dd._function import Function, edge_in, wrap
from hearth.dd._identity import Identities
from hearth.dd._manager import Manager
from hearth.dd._terms import Edge

_NEGATIONS = ("not", "~", "!")
_QUANTIFIERS = {r"\A": True, "forall": True, r"\E": False, "exists": False}
_CONNECTIVES: dict[str, Callable[[Edge, Edge], Edge]] = {
    **dict.fromkeys(("and", "/\\", "&", "&&"), _terms.conjoin),
    **dict.fromkeys(("or", r"\/", "|", "||"), _terms.disjoin),
    **dict.fromkeys(("xor", "#", "^"), _terms.differ),
    **dict.fromkeys(("implies", "=>", "->"), _terms.imply),
    **dict.fromkeys(("equiv", "<=>", "<->"), _terms.agree),
    **dict.fromkeys(("diff", "-"), _terms.subtract),
}


class BDD:
    """Variables, and the functions of them. One thread at a time may use it.

    `levels` declares variables. It lives on `client`'s daemon: by default the one that
    $HEARTH_SERVER names, or else a private one that the whole process shares.
    """

    def __init__(
        self, levels: Mapping[str, int] | None = None, *, client: Client | None = None
    ) -> None:
        if levels is None:
            levels = {}
        if not isinstance(levels, Mapping):
            raise TypeError(f"levels must map names to levels, and is {levels!r}")
        if set(levels.values()) != set(range(len(levels))):
            raise AssertionError(f"the levels must be 0 to {len(levels) - 1}, each once")
        self._manager = Manager(default_client() if client is None else client)
        self._variables = self._manager.variables
        self._identities = Identities(self._manager)
        # What `incref` keeps alive, by node.
        self._pinned: dict[int, list[Function]] = {}
        for name, level in levels.items():
            self.add_var(name, level)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, BDD):
            raise NotImplementedError(f"a BDD is not comparable with a {type(other).__name__}")
        return self is other

    def __len__(self) -> int:
        """The nodes of the functions that are still referenced, with the terminal."""
        return _queries.node_count(self._manager, self._manager.live_edges())

    def __bool__(self) -> bool:
        return True

    def __contains__(self, u: Function) -> bool:
        edge_in(self, u)
        return True

    def __str__(self) -> str:
        return f"A Hearth BDD manager with {len(self._variables)} variables and {len(self)} nodes"

    # Variables and their order.

    def declare(self, *variables: str) -> None:
        for name in variables:
            self.add_var(name)

    def add_var(self, var: str, level: int | None = None) -> int:
        """Declares a variable if it is new, by default at the bottom. Returns its level."""
        return self._variables.declare(var, level)

    @property
    def vars(self) -> dict[str, int]:
        """Each variable's level. It follows reordering, and is not for changing."""
        self._manager.settle_order()
        return self._variables.levels

    @property
    def var_levels(self) -> dict[str, int]:
        return dict(self.vars)

    def var_at_level(self, level: int) -> str:
        self._manager.settle_order()
        return self._variables.at_level(level)

    def level_of_var(self, var: str) -> int:
        self._variables.number(var)
        return self.vars[var]

    def reorder(self, var_order: Mapping[str, int] | None = None) -> None:
        """Moves the variables to the given levels, or else sifts them."""
        if var_order is None:
            return self._manager.reorder(None)
        if len(var_order) != len(self._variables):
            raise ValueError(f"the order has {len(var_order)} of {len(self._variables)} variables")
        names = self._variables.names
        self._manager.settle_order()
        self._manager.reorder(sorted(self._variables.order(), key=lambda v: var_order[names[v]]))

    def configure(self, **kw: Any) -> dict[str, Any]:
        """Returns the old settings. The only one is `reordering`, for automatic sifting."""
        if unknown := sorted(kw.keys() - {"reordering"}):
            raise ValueError(f"there is no setting {unknown[0]!r}")
        before = self._manager.sifts
        self._manager.set_sifting(bool(kw.get("reordering", before)))
        return {"reordering": before}

    # Making functions. None of these waits for the daemon, except to quantify by `apply`.

    @property
    def false(self) -> Function:
        return wrap(self, _terms.FALSE)

    @property
    def true(self) -> Function:
        return wrap(self, _terms.TRUE)

    def var(self, var: str) -> Function:
        return wrap(self, self._variable(var))

    def cube(self, dvars: Mapping[str, bool] | Iterable[str]) -> Function:
        """The conjunction of an assignment, or of some variables."""
        values = dvars if isinstance(dvars, Mapping) else dict.fromkeys(dvars, True)
        cube = _terms.TRUE
        for name, value in values.items():
            cube = _terms.conjoin(cube, (self._variable(name)[0], not value))
        self._manager.charge(len(values))
        return wrap(self, cube)

    def add_expr(self, e: str) -> Function:
        return _expression.parse(self, e)

    def apply(
        self, op: str, u: Function, v: Function | None = None, w: Function | None = None
    ) -> Function:
        f = edge_in(self, u)
        if op in _NEGATIONS and v is None and w is None:
            return ~u
        if op in _CONNECTIVES and v is not None and w is None:
            return wrap(self, _CONNECTIVES[op](f, edge_in(self, v)))
        if op in _QUANTIFIERS and v is not None and w is None:
            return self.quantify(v, self.support(u), _QUANTIFIERS[op])
        if op == "ite" and v is not None and w is not None:
            return self.ite(u, v, w)
        count = 1 + (v is not None) + (w is not None)
        raise ValueError(f"{op!r} is not an operator, or does not take these {count} operands")

    def ite(self, g: Function, u: Function, v: Function) -> Function:
        return wrap(self, _terms.choose(edge_in(self, g), edge_in(self, u), edge_in(self, v)))

    def find_or_add(self, var: str, low: Function, high: Function) -> Function:
        return self.ite(self.var(var), high, low)

    def quantify(self, u: Function, qvars: Iterable[str], forall: bool = False) -> Function:
        f = edge_in(self, u)
        return wrap(self, _terms.quantify(f, self._manager.numbers_of(set(qvars)), bool(forall)))

    def forall(self, qvars: Iterable[str], u: Function) -> Function:
        return self.quantify(u, qvars, forall=True)

    def exist(self, qvars: Iterable[str], u: Function) -> Function:
        return self.quantify(u, qvars)

    def let(self, definitions: Mapping[str, str | bool | Function], u: Function) -> Function:
        """Replaces variables all at once: by truth values, by other variables or by functions."""
        f = edge_in(self, u)
        if not definitions:
            return u
        values: list[Any] = list(definitions.values())
        if isinstance(values[0], bool):
            fixed = zip(self._manager.numbers_of(definitions), map(bool, values), strict=True)
            return wrap(self, _terms.substitute(_terms.COFACTOR, f, dict(fixed)))
        pairs = zip(definitions, values, strict=True)
        if isinstance(values[0], str):
            numbers = self._variables.numbers
            targets = {numbers[old]: numbers[new] for old, new in pairs if old in numbers}
            return wrap(self, _terms.substitute(_terms.RENAME, f, targets))
        if not isinstance(values[0], Function):
            raise TypeError(f"{values[0]!r} is not a bool, a variable's name or a Function")
        if not all(isinstance(value, Function) for value in values):
            raise ValueError("some of the definitions are Functions, and some are not")
        substitutes = {self._variables.number(name): edge_in(self, g) for name, g in pairs}
        return wrap(self, _terms.compose(f, substitutes))

    def _add_int(self, i: int) -> Function:
        """The inverse of `int`. dd documents it, despite its name."""
        return Function(i, self)

    def _variable(self, name: str) -> Edge:
        return self._variables.edges[self._variables.number(name)]

    # Questions.

    @overload
    def support(self, u: Function, as_levels: Literal[False] = False) -> set[str]: ...
    @overload
    def support(self, u: Function, as_levels: Literal[True]) -> set[int]: ...
    def support(self, u: Function, as_levels: bool = False) -> set[str] | set[int]:
        numbers = _queries.support(self._manager, edge_in(self, u))
        names = {self._variables.names[number] for number in numbers}
        return {self.vars[name] for name in names} if as_levels else names

    def count(self, u: Function, nvars: int | None = None) -> int:
        """Its models over `nvars` variables, by default those that it depends on."""
        models, supporting = _queries.model_count(self._manager, edge_in(self, u))
        if nvars is None:
            return models
        if nvars < supporting:
            raise ValueError(f"the function depends on {supporting} variables, over {nvars}")
        return models << operator.index(nvars) - supporting

    def pick(self, u: Function, care_vars: Collection[str] | None = None) -> dict[str, bool] | None:
        """The first of `pick_iter`, or None."""
        return _models.first_model(self._manager, edge_in(self, u), care_vars)

    def pick_iter(
        self, u: Function, care_vars: Collection[str] | None = None
    ) -> Iterator[dict[str, bool]]:
        """Disjoint assignments that cover `u`. Each has `care_vars`, by default its support."""
        return _models.models(self._manager, edge_in(self, u), care_vars)

    def to_expr(self, u: Function) -> str:
        return _expression.write(self._manager.view(edge_in(self, u)), self._variables.names)

    def succ(self, u: Function) -> tuple[int, Function | None, Function | None]:
        """The level, low and high of its node."""
        edge_in(self, u)
        low, high = u.low, u.high
        return u.level, low, high

    # Files, and other managers.

    def dump(
        self,
        filename: str | os.PathLike[str],
        roots: Mapping[str, Function] | Iterable[Function] | None = None,
        filetype: str | None = None,
        **kw: Any,
    ) -> None:
        """Writes `roots`, or all live nodes, as pickle (`.p`), json, dot, pdf, png or svg."""
        _transfer.dump(self, os.fspath(filename), roots, filetype)

    def load(
        self, filename: str | os.PathLike[str], levels: bool = True
    ) -> dict[str, Function] | list[Function]:
        """Reads a `.p` or `.json` file. With `levels`, a pickle's variables keep their levels."""
        return _transfer.load(self, os.fspath(filename), levels)

    def copy(self, u: Function, other: BDD) -> Function:
        """The same function in another manager, which has declared its variables."""
        edge_in(self, u)
        return _transfer.copy_bdd(u, other)

    # Upkeep.

    def incref(self, u: Function) -> None:
        """Keeps its nodes until a `decref`, even with no Function to refer to them."""
        pin = wrap(self, edge_in(self, u))
        self._pinned.setdefault(abs(int(u)), []).append(pin)

    def decref(self, u: Function, **kw: Any) -> None:
        edge_in(self, u)
        node = abs(int(u))
        if pins := self._pinned.pop(node, [])[:-1]:
            self._pinned[node] = pins

    def collect_garbage(self) -> None:
        self._identities.forget()
        self._manager.collect()

    def statistics(self) -> dict[str, Any]:
        """Empty, as dd.autoref's are."""
        return {}

    def assert_consistent(self) -> None:
        """Raises AssertionError unless the daemon's variables are in the order of `vars`."""
        if _queries.order(self._manager) != self._variables.order():
            raise AssertionError("the daemon has another order of variables")
