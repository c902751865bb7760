"""Draws a table of nodes, with Graphviz."""

from __future__ import annotations

import subprocess
from collections import defaultdict
from pathlib import Path

from hearth.dd._files import NodeTable

PICTURE_TYPES = ("dot", "pdf", "png", "svg")


def write_picture(table: NodeTable, path: str, filetype: str) -> None:
    contents = _dot(table).encode()
    if filetype != "dot":
        command = ["dot", f"-T{filetype}"]
        contents = subprocess.run(command, input=contents, capture_output=True, check=True).stdout
    Path(path).write_bytes(contents)


def _dot(table: NodeTable) -> str:
    """As in dd's pictures, a low edge is dashed, and a negated one is marked -1."""
    names = {level: name for name, level in table.levels.items()}
    rows = defaultdict(list)
    lines = ["digraph {", '1 [label="True", shape=box];']
    for number, (level, low, high) in table.nodes.items():
        rows[level].append(f"{number} [label={_quoted(names[level])}];")
        lines += [_arrow(number, low, "dashed"), _arrow(number, high, "solid")]
    lines += (f"{{rank=same; {' '.join(row)}}}" for row in rows.values())
    roots = table.roots or []
    labelled = roots.items() if isinstance(roots, dict) else enumerate(roots)
    for position, (label, edge) in enumerate(labelled):
        lines.append(f"root{position} [label={_quoted(label)}, shape=none];")
        lines.append(_arrow(f"root{position}", edge, "dashed"))
    return "\n".join([*lines, "}\n"])


def _arrow(source: int | str, edge: int, style: str) -> str:
    mark = ', taillabel="-1"' if edge < 0 else ""
    return f"{source} -> {abs(edge)} [style={style}{mark}];"


def _quoted(label: object) -> str:
    escaped = str(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return '"' + escaped.replace("\n", "\\n") + '"'
