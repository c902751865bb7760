import itertools
import math

import numpy as np
import pytest

import hearth


def test_a_selection_agrees_with_a_sort(any_client):
    keys = np.random.default_rng(7).normal(size=30_001)
    selection, in_order = any_client.selection(keys), np.sort(keys)
    assert (len(selection), selection[0], selection[-1]) == (30_001, in_order[0], in_order[-1])
    assert selection.quantiles([0.5]).tolist() == [np.median(keys)]
    assert np.array_equal(selection.select(np.arange(0, 30_000, 7)), in_order[:30_000:7])
    assert [each.tolist() for each in selection.rank(in_order[9])] == [[9], [1]]
    (lowest,), (highest,) = selection.improve(77)
    assert lowest <= 77 <= highest
    lowest, highest = selection.intervals()
    ranks = np.argsort(np.argsort(keys))
    assert (lowest <= ranks).all() and (ranks <= highest).all()
    with pytest.raises(IndexError):
        selection[30_001]


def test_distances_agree_with_bellman_and_ford(any_client):
    draw = np.random.default_rng(8)
    tails, heads, weights = *draw.integers(0, 40, (2, 80)), draw.integers(0, 2**57, 80)
    best = {0: 0}
    for _ in range(40):
        for tail, head, weight in zip(*(a.tolist() for a in (tails, heads, weights)), strict=True):
            if tail in best and best[tail] + weight < best.get(head, math.inf):
                best[head] = best[tail] + weight
    graph = any_client.graph(41, tails, heads, weights)
    assert graph.distances(0).distances.tolist() == [best.get(v, graph.NO_PATH) for v in range(41)]
    assert graph.summary(0) == (len(best), sum(best.values()), max(best.values()))
    farthest = max(best, key=best.get)
    distances, counts, vertices = graph.paths(0, [farthest, 40])
    assert distances.tolist() == [best[farthest], graph.NO_PATH]
    assert (counts.tolist(), vertices[0], vertices[-1]) == ([len(vertices), 0], 0, farthest)


def test_a_route_goes_round_a_wall_in_pairs_of_x_and_y(client):
    grid = client.grid(np.array([[1, 0, 1], [1, 1, 1]], bool))
    lengths, counts, cells = grid.routes((0, 0), [(2, 0), (1, 0)])
    assert (lengths.tolist(), counts.tolist()) == ([4, math.inf], [5, 0])
    assert cells.tolist() == [[0, 0], [0, 1], [1, 1], [2, 1], [2, 0]]
    assert grid.lengths([(0, 1)], [(2, 1)]).tolist() == [2] and len(grid.lengths([], [])) == 0
    assert [0, 1] in grid.explored((0, 0), (2, 0)).tolist()
    with pytest.raises(hearth.OutOfRangeError, match=r"\(3, 0\) is outside"):
        grid.routes((0, 0), (3, 0))


def test_a_knapsack_agrees_with_trying_every_choice(client):
    profits, weights = np.random.default_rng(9).integers(1, 100, (2, 10))
    choices = np.array(list(itertools.product([0, 1], repeat=10)))
    optimum, items = client.knapsack(profits, weights, 200)
    assert optimum == profits[items].sum() == (choices @ profits)[choices @ weights <= 200].max()
    assert weights[items].sum() <= 200
