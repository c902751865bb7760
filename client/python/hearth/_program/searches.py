"""The instructions on selections, graphs, grids and knapsacks."""

from __future__ import annotations

from numpy.typing import DTypeLike

from hearth._program import operands
from hearth._program.draft import BATCH, Draft
from hearth._program.operands import Operand, Ref, Target, batch, listed
from hearth._values import F64, U8, U32, U64, element_type


class SearchInstructions(Draft):
    def selection_create(self, keys: Operand, dtype: DTypeLike) -> Ref:
        column = listed(keys, element_type(dtype))
        fields = {"key_type": operands.type_number(dtype), "keys": column}
        return self._one("selection_create", fields, rows=1)

    def selection_improve(self, selection: Target, ranks: Operand) -> tuple[Ref, Ref]:
        """Gives the lowest rank of each one's interval; the highest."""
        fields = {"selection": self._target(selection), "ranks": batch(ranks, U64)}
        lowest, highest = self._add("selection_improve", fields, (8, 8))
        return lowest, highest

    def selection_select(self, selection: Target, ranks: Operand) -> Ref:
        fields = {"selection": self._target(selection), "ranks": batch(ranks, U64)}
        return self._one("selection_select", fields)

    def selection_quantiles(self, selection: Target, fractions: Operand) -> Ref:
        fields = {"selection": self._target(selection), "fractions": batch(fractions, F64)}
        return self._one("selection_quantiles", fields)

    def selection_rank(self, selection: Target, keys: Operand) -> tuple[Ref, Ref]:
        """Gives the cells with a lesser key; with an equal one."""
        column = batch(keys, operands.key_type(selection))
        fields = {"selection": self._target(selection), "keys": column}
        less, equal = self._add("selection_rank", fields, (8, 8))
        return less, equal

    def selection_intervals(
        self, selection: Target, cells: Operand | None = None
    ) -> tuple[Ref, Ref]:
        """Gives each cell's lowest rank; its highest."""
        fields = {"selection": self._target(selection), "cells": operands.batch_or_none(cells, U64)}
        rows = None if cells is None else BATCH
        lowest, highest = self._add("selection_intervals", fields, (8, 8), rows, reads=True)
        return lowest, highest

    def graph_create(self, vertices: int, tails: Operand, heads: Operand, weights: Operand) -> Ref:
        fields = {
            "vertices": vertices,
            "tails": batch(tails, U32),
            "heads": batch(heads, U32),
            "weights": batch(weights, U64),
        }
        return self._one("graph_create", fields, rows=1)

    def graph_summary(self, graph: Target, source: Operand) -> tuple[Ref, Ref, Ref]:
        """Gives the vertices reached; the sum of their distances, as text; the greatest."""
        fields = {"graph": self._target(graph), "source": listed(source, U32)}
        reached, total, greatest = self._add("graph_summary", fields, (8, 0, 8), 1, reads=True)
        return reached, total, greatest

    def graph_distances(self, graph: Target, source: Operand) -> tuple[Ref, Ref]:
        """Gives each vertex's distance; its parent."""
        fields = {"graph": self._target(graph), "source": listed(source, U32)}
        rows = getattr(graph, "vertices", None)
        distances, parents = self._add("graph_distances", fields, (8, 4), rows, reads=True)
        return distances, parents

    def graph_paths(
        self, graph: Target, sources: Operand, targets: Operand
    ) -> tuple[Ref, Ref, Ref]:
        """Gives distances; how many vertices each path has; the vertices."""
        fields = {
            "graph": self._target(graph),
            "sources": batch(sources, U32),
            "targets": batch(targets, U32),
        }
        distances, counts, vertices = self._add("graph_paths", fields, (8, 8, 4), None, reads=True)
        return distances, counts, vertices

    def grid_create(self, width: int, height: int, terrain: Operand) -> Ref:
        fields = {"width": width, "height": height, "terrain": operands.flattened(terrain, U8)}
        return self._one("grid_create", fields, rows=1)

    def grid_routes(
        self, grid: Target, starts: Operand, goals: Operand, *, lengths_only: bool = False
    ) -> tuple[Ref, Ref, Ref]:
        """Gives lengths; how many cells each route has; the cells."""
        fields = {
            "grid": self._target(grid),
            "starts": batch(starts, U32),
            "goals": batch(goals, U32),
            "lengths_only": bool(lengths_only),
        }
        lengths, counts, cells = self._add("grid_routes", fields, (8, 8, 4), None, reads=True)
        return lengths, counts, cells

    def grid_explored(self, grid: Target, start: Operand, goal: Operand) -> Ref:
        fields = {
            "grid": self._target(grid),
            "start": listed(start, U32),
            "goal": listed(goal, U32),
        }
        return self._one("grid_explored", fields, 4, None, reads=True)

    def knapsack_solve(self, profits: Operand, weights: Operand, capacity: int) -> tuple[Ref, Ref]:
        """Gives the optimum; the rows chosen."""
        fields = {
            "profits": batch(profits, U64),
            "weights": batch(weights, U64),
            "capacity": capacity,
        }
        optimum, rows = self._add("knapsack_solve", fields, (8, 4), None, reads=True)
        return optimum, rows
