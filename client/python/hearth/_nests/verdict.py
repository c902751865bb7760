"""Which way a call of a nest went, and why."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from hearth.v1 import nest_pb2


class NestPart(NamedTuple):
    """Statements that run together, and their loops whose rounds run side by side, by steps."""

    statements: tuple[int, ...]
    parallel_loops: tuple[int, ...]


@dataclass(frozen=True)
class NestVerdict:
    # "declined", "sequential" or "parallel".
    way: str
    reason: str
    estimated_seconds: float
    parts: tuple[NestPart, ...]


def describe_verdict(message: nest_pb2.NestVerdict) -> NestVerdict:
    ways = nest_pb2.DESCRIPTOR.enum_types_by_name["NestWay"].values_by_number
    way = ways[message.way].name if message.way in ways else "unknown"
    return NestVerdict(
        way.removeprefix("NEST_WAY_").lower(),
        message.reason,
        message.estimated_nanos / 1e9,
        tuple(NestPart(tuple(p.statements), tuple(p.parallel_loops)) for p in message.parts),
    )
