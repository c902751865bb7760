"""A decision diagram as a plain value, and its picture."""

from __future__ import annotations

import html
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hearth._values import Numbers

# A picture of more is no use to the eye.
MOST_DRAWN_NODES = 200
_PITCH, _RADIUS, _LETTER_WIDTH, _MOST_LETTERS = 56, 13, 8, 24


class Diagram(NamedTuple):
    """Node 0 is false, and is not listed. An edge is twice a node, plus one if it is negated."""

    # A row of variable, false edge and true edge for each node from 1 on, children first.
    nodes: Numbers
    # An edge for each function.
    roots: Numbers
    # The variables, from the top down.
    order: Numbers


def draw(diagram: Diagram, names: Sequence[str]) -> str:
    """As SVG, in the textbook's form: no edge is negated, and false edges are dashed."""
    nodes, roots = diagram.nodes.tolist(), diagram.roots.tolist()

    def children(edge: int) -> list[int]:
        return [child ^ (edge & 1) for child in nodes[edge // 2 - 1][1:]] if edge > 1 else []

    # Each edge is a node of the picture. In depth-first order, few lines cross.
    by_variable: dict[int | None, list[int]] = defaultdict(list)
    seen, stack = set(), roots[::-1]
    while stack:
        if (edge := stack.pop()) not in seen:
            seen.add(edge)
            by_variable[nodes[edge // 2 - 1][0] if edge > 1 else None].append(edge)
            stack += children(edge)[::-1]
    by_variable[None].sort()
    variables = [each for each in diagram.order.tolist() if each in by_variable]
    rows = [by_variable[each] for each in [*variables, None]]
    labels = [_label(names[each] or f"x{each}") for each in variables]

    margin = _LETTER_WIDTH * (max(map(len, labels), default=0) + 1)
    span = _PITCH * (max(len(roots), *map(len, rows)) + 1)
    places = {
        edge: (margin + span * (column + 1) // (len(row) + 1), _PITCH * (level + 1))
        for level, row in enumerate(rows)
        for column, edge in enumerate(row)
    }
    parts = [_text(margin // 2, _PITCH * (level + 1), label) for level, label in enumerate(labels)]
    for number, edge in enumerate(roots):
        x = margin + span * (number + 1) // (len(roots) + 1)
        parts.append(_line((x, _PITCH // 3 + 10), places[edge], dashed=False))
        parts.append(_text(x, _PITCH // 3, "f" if len(roots) == 1 else f"f{number}"))
    for edge, place in places.items():
        parts += (_line(place, places[to], not high) for high, to in enumerate(children(edge)))
    parts += (_node(edge, *place) for edge, place in places.items())
    width, height = margin + span, _PITCH * len(rows) + 2 * _RADIUS
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="monospace" font-size="13" text-anchor="middle">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>'
    )


def _label(name: str) -> str:
    shown = "".join(letter if letter.isprintable() else "?" for letter in name)
    return shown if len(shown) <= _MOST_LETTERS else shown[: _MOST_LETTERS - 3] + "..."


def _text(x: int, y: int, text: str) -> str:
    return f'<text x="{x}" y="{y + 4}" fill="black">{html.escape(text)}</text>'


def _line(start: tuple[int, int], end: tuple[int, int], dashed: bool) -> str:
    (x0, y0), (x1, y1) = start, end
    # One that passes levels bows out, or it could hide behind their nodes.
    bow = 0 if y1 - y0 <= _PITCH else _PITCH * (-1 if dashed else 1) * 3 // 4
    dashes = ' stroke-dasharray="4 3"' if dashed else ""
    curve = f"M{x0} {y0}Q{(x0 + x1) // 2 + bow} {(y0 + y1) // 2} {x1} {y1}"
    return f'<path d="{curve}" fill="none" stroke="black"{dashes}/>'


def _node(edge: int, x: int, y: int) -> str:
    if edge > 1:
        return f'<circle cx="{x}" cy="{y}" r="{_RADIUS}" fill="#dde7f3" stroke="black"/>'
    box = f'x="{x - _RADIUS}" y="{y - _RADIUS}" width="{2 * _RADIUS}" height="{2 * _RADIUS}"'
    return f'<rect {box} fill="white" stroke="black"/>' + _text(x, y, str(edge))
