"""The instructions of proto/hearth/v1/bdd.proto."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from hearth._program.draft import BATCH, Draft, Nested, at_most, product
from hearth._program.operands import (
    Column,
    Fields,
    Operand,
    Ref,
    Target,
    batch,
    flattened,
    listed_or_none,
    member_batch,
    member_list,
)
from hearth._values import F64, U8, U32, exact_column

BddOperator: TypeAlias = Literal[
    "false", "nor", "not_f_and_g", "not_f", "f_and_not_g", "not_g", "xor", "nand", "and", "xnor",
    "g", "f_implies_g", "f", "g_implies_f", "or", "true",
]  # fmt: skip
Integers: TypeAlias = ArrayLike | Iterable[int]

_MOST_VARIABLES = 65535


class BddInstructions(Draft):
    """`variables` serves every row. Where it is optional, it is otherwise all the manager's."""

    def bdd_create(self, variable_count: int = 0) -> Ref:
        return self._one("bdd_create", {"variable_count": variable_count}, rows=1)

    def bdd_constants(self, manager: Target, values: Operand) -> Ref:
        return self._one("bdd_constants", self._in(manager, values=batch(values, U8)))

    def bdd_variables(self, manager: Target, variables: Operand) -> Ref:
        return self._one("bdd_variables", self._in(manager, variables=batch(variables, U32)))

    def bdd_apply(self, manager: Target, op: BddOperator, f: Operand, g: Operand) -> Ref:
        fields = self._functions(manager, f=f, g=g)
        fields["op"] = f"BDD_OPERATOR_{op.upper()}"
        return self._one("bdd_apply", fields)

    def bdd_not(self, manager: Target, f: Operand) -> Ref:
        return self._one("bdd_not", self._functions(manager, f=f))

    def bdd_ite(self, manager: Target, f: Operand, g: Operand, h: Operand) -> Ref:
        return self._one("bdd_ite", self._functions(manager, f=f, g=g, h=h))

    def bdd_equal(self, manager: Target, f: Operand, g: Operand) -> Ref:
        return self._one("bdd_equal", self._functions(manager, f=f, g=g), 1, reads=True)

    def bdd_implies(self, manager: Target, f: Operand, g: Operand) -> Ref:
        return self._one("bdd_implies", self._functions(manager, f=f, g=g), 1, reads=True)

    def bdd_node_count(self, manager: Target, functions: Operand) -> Ref:
        fields = self._functions(manager, functions=functions)
        return self._one("bdd_node_count", fields, rows=1, reads=True)

    def bdd_model_count(
        self, manager: Target, functions: Operand, variables: Operand | None = None
    ) -> Ref:
        """Gives counts as text, which `Results.integers` reads."""
        fields = self._over(manager, variables, functions=functions)
        return self._one("bdd_model_count", fields, 0, reads=True)

    def bdd_release(self, manager: Target, functions: Operand) -> None:
        self._add("bdd_release", self._functions(manager, functions=functions))

    def bdd_collect(self, manager: Target) -> Ref:
        return self._one("bdd_collect", self._in(manager), rows=1)

    def bdd_build(
        self,
        manager: Target,
        *,
        input_count: int,
        gates: Integers,
        fanin_counts: Integers,
        fanins: Integers,
        outputs: Integers,
        inputs: Operand | None = None,
    ) -> Ref:
        """Builds a circuit, whose gates are 1 (and), 2 (or), 3 (xor) and 4 (if, then, else)."""
        lists = _lists(gates=gates, fanin_counts=fanin_counts, fanins=fanins, outputs=outputs)
        functions = None if inputs is None else member_list(inputs)
        circuit = Nested(lists, input_count=input_count, inputs=functions)
        fields = self._in(manager, circuit=circuit)
        return self._one("bdd_build", fields, rows=len(lists["outputs"]))

    def bdd_build_cubes(
        self,
        manager: Target,
        *,
        literal_counts: Integers,
        literals: Integers,
        cube_counts: Integers,
        cubes: Integers,
    ) -> Ref:
        """The `bdd_build` of sums of products."""
        lists = _lists(
            literal_counts=literal_counts, literals=literals, cube_counts=cube_counts, cubes=cubes
        )
        fields = self._in(manager, cube_list=lists)
        return self._one("bdd_build", fields, rows=len(lists["cube_counts"]))

    def bdd_exists(self, manager: Target, f: Operand, variables: Operand) -> Ref:
        return self._one("bdd_exists", self._over(manager, variables, f=f))

    def bdd_forall(self, manager: Target, f: Operand, variables: Operand) -> Ref:
        return self._one("bdd_forall", self._over(manager, variables, f=f))

    def bdd_and_exists(self, manager: Target, f: Operand, g: Operand, variables: Operand) -> Ref:
        return self._one("bdd_and_exists", self._over(manager, variables, f=f, g=g))

    def bdd_cofactor(self, manager: Target, f: Operand, variables: Operand, values: Operand) -> Ref:
        fields = {**self._over(manager, variables, f=f), "values": _each(batch(values, U8))}
        return self._one("bdd_cofactor", fields)

    def bdd_compose(
        self, manager: Target, f: Operand, variables: Operand, substitutes: Operand
    ) -> Ref:
        fields = self._over(manager, variables, f=f)
        return self._one("bdd_compose", {**fields, "substitutes": _each(member_batch(substitutes))})

    def bdd_rename(self, manager: Target, f: Operand, variables: Operand, targets: Operand) -> Ref:
        fields = {**self._over(manager, variables, f=f), "targets": _each(batch(targets, U32))}
        return self._one("bdd_rename", fields)

    def bdd_top(self, manager: Target, f: Operand) -> tuple[Ref, Ref, Ref]:
        """Gives variables; false children; true children."""
        variables, low, high = self._add("bdd_top", self._functions(manager, f=f), (4, 8, 8))
        return variables, low, high

    def bdd_support(self, manager: Target, functions: Operand) -> tuple[Ref, Ref]:
        """Gives a count for each function; variables."""
        fields = self._functions(manager, functions=functions)
        rows = at_most(product(fields["functions"].rows, _MOST_VARIABLES), 8)
        counts, variables = self._add("bdd_support", fields, (4, 4), rows, reads=True)
        return counts, variables

    def bdd_evaluate(
        self,
        manager: Target,
        functions: Operand,
        assignments: Operand,
        variables: Operand | None = None,
    ) -> Ref:
        fields = self._over(manager, variables, functions=functions)
        fields["assignments"] = values = flattened(assignments, U8)
        rows = BATCH if fields["functions"].in_batch else at_most(values.rows, 1)
        return self._one("bdd_evaluate", fields, 1, rows, reads=True)

    def bdd_pick(
        self, manager: Target, functions: Operand, variables: Operand | None = None
    ) -> tuple[Ref, Ref]:
        """Gives assignments; which satisfy their functions."""
        fields = self._over(manager, variables, functions=functions)
        rows = _assignment_values(fields, fields["functions"].rows)
        assignments, found = self._add("bdd_pick", fields, (1, 1), rows, reads=True)
        return assignments, found

    def bdd_cubes(
        self,
        manager: Target,
        function: Operand,
        variables: Operand | None = None,
        *,
        count: int,
        offset: int = 0,
        order_revision: int = 0,
    ) -> tuple[Ref, Ref, Ref]:
        """Gives cubes; how many the function has; the order's revision."""
        fields = self._over(manager, variables)
        fields.update(function=member_list(function), order_revision=order_revision)
        fields.update(offset=offset, count=count)
        cubes, total, revision = self._add("bdd_cubes", fields, (1, 8, 8), None, reads=True)
        return cubes, total, revision

    def bdd_sample(
        self,
        manager: Target,
        functions: Operand,
        variables: Operand | None = None,
        *,
        count: int = 1,
        seed: int = 0,
    ) -> Ref:
        fields = self._over(manager, variables, functions=functions)
        rows = _assignment_values(fields, product(fields["functions"].rows, count))
        return self._one("bdd_sample", {**fields, "count": count, "seed": seed}, 1, rows, True)

    def bdd_weighted_count(
        self,
        manager: Target,
        functions: Operand,
        false_weights: Operand,
        true_weights: Operand,
        variables: Operand | None = None,
    ) -> Ref:
        fields = self._over(manager, variables, functions=functions)
        fields["false_weights"] = _each(batch(false_weights, F64))
        fields["true_weights"] = _each(batch(true_weights, F64))
        return self._one("bdd_weighted_count", fields, reads=True)

    def bdd_export(self, manager: Target, functions: Operand) -> tuple[Ref, Ref, Ref]:
        """Gives nodes, as three numbers each; an edge for each function; the order."""
        fields = self._functions(manager, functions=functions)
        nodes, edges, order = self._add("bdd_export", fields, (4, 4, 4), None, reads=True)
        return nodes, edges, order

    def bdd_add_variables(self, manager: Target, count: int) -> Ref:
        """Gives the first new variable."""
        return self._one("bdd_add_variables", self._in(manager, count=count), 4, 1)

    def bdd_set_names(self, manager: Target, variables: Operand, names: Sequence[str]) -> None:
        listing = [names] if isinstance(names, str) else list(names)
        self._add("bdd_set_names", {**self._over(manager, variables), "names": listing})

    def bdd_names(self, manager: Target) -> Ref:
        """Gives text."""
        return self._one("bdd_names", self._in(manager), 0, None, reads=True)

    def bdd_order(self, manager: Target) -> Ref:
        # At one byte for each variable, a result that is nearly always short asks for no room.
        return self._one("bdd_order", self._in(manager), 1, _MOST_VARIABLES, reads=True)

    def bdd_set_order(self, manager: Target, variables: Operand) -> Ref:
        """Gives the live nodes."""
        return self._one("bdd_set_order", self._over(manager, variables), rows=1)

    def bdd_sift(self, manager: Target, *, converge: bool = False) -> Ref:
        """Gives the live nodes."""
        return self._one("bdd_sift", self._in(manager, converge=bool(converge)), rows=1)

    def bdd_auto_sift(self, manager: Target, enabled: bool) -> None:
        self._add("bdd_auto_sift", self._in(manager, enabled=bool(enabled)))

    def bdd_group(self, manager: Target, variables: Operand, groups: Operand) -> None:
        self._add("bdd_group", {**self._over(manager, variables), "groups": batch(groups, U32)})

    def _in(self, manager: Target, **fields: object) -> Fields:
        fields["manager"] = self._target(manager)
        return fields

    def _functions(self, manager: Target, **functions: Operand) -> Fields:
        return self._in(manager, **{name: member_batch(each) for name, each in functions.items()})

    def _over(self, manager: Target, variables: Operand | None, **functions: Operand) -> Fields:
        fields = self._functions(manager, **functions)
        fields["variables"] = listed_or_none(variables, U32)
        return fields


def _each(column: Column) -> Column:
    """With a value for each variable, and not for each row."""
    column.in_batch = False
    return column


def _lists(**lists: Integers) -> Fields:
    return {name: exact_column(values, U32).tolist() for name, values in lists.items()}


def _assignment_values(fields: Fields, assignments: int | None) -> int | None:
    variables = fields["variables"]
    return at_most(product(assignments, variables.rows if variables else _MOST_VARIABLES), 2)
