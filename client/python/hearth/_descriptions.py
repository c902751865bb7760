"""What the daemon says of itself, of its names and of its work, as plain values."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any, TypeVar

from google.protobuf.message import Message

from hearth._values import TYPE_OF_NUMBER, Type
from hearth.v1 import catalog_pb2

T = TypeVar("T")


@dataclass(frozen=True)
class Info:
    version: str
    boot_id: str
    backend: str
    backend_detail: str
    memory_bytes: int
    memory_used_bytes: int
    durability: str
    quotas: dict[str, int]
    limits: dict[str, int] = dataclasses.field(repr=False)
    instructions: list[str] = dataclasses.field(repr=False)


@dataclass(frozen=True)
class NameInfo:
    name: str
    # "queue", "array", "bdd", "vector", "selection", "graph", "grid" or "table".
    kind: str
    revision: int
    memory_bytes: int
    # Of its keys or elements.
    dtype: Type | None
    # A vector's elements, a selection's or a grid's cells, or a graph's vertices.
    length: int
    greatest_first: bool
    payload_bytes: int
    width: int
    # "map", "ids" or "multimap".
    table_kind: str | None
    value_dtype: Type | None


@dataclass(frozen=True)
class Job:
    id: int
    age_micros: int
    instruction: int
    operation: str
    instructions: int
    atomic: bool


@dataclass(frozen=True)
class Activity:
    """Of one namespace."""

    name: str
    programs: int
    instructions: int
    rows: int
    running_nanos: int
    memory_bytes: int
    handles: int
    queued_bytes: int
    buffer_bytes: int
    jobs: list[Job]


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    nodes: int
    memory_bytes: int


def describe(kind: type[T], message: Message, /, **others: Any) -> T:
    """Fields that are not among `others` are the message's of the same name."""
    names = (field.name for field in dataclasses.fields(kind))  # type: ignore[arg-type]
    return kind(**{name: getattr(message, name) for name in names if name not in others}, **others)


def describe_name(message: catalog_pb2.NameInfo) -> NameInfo:
    return describe(
        NameInfo,
        message,
        kind=_label(message, "kind"),
        dtype=TYPE_OF_NUMBER.get(message.element_type),
        table_kind=_label(message, "table_kind") if message.table_kind else None,
        value_dtype=TYPE_OF_NUMBER.get(message.value_type),
    )


def _label(message: Any, field: str) -> str:
    values = message.DESCRIPTOR.fields_by_name[field].enum_type.values_by_number
    value = values.get(getattr(message, field))
    return "unknown" if value is None else str(value.name).partition("_KIND_")[2].lower()
