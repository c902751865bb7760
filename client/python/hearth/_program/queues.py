"""The instructions of proto/hearth/v1/queue.proto."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from hearth._errors import InvalidArgumentError, OutOfRangeError
from hearth._program import operands
from hearth._program.draft import Draft, at_most
from hearth._program.operands import Column, Fields, Operand, Ref, Resident, Target, key_type
from hearth._values import U8, Numbers, exact

Payloads: TypeAlias = Operand | bytes | Sequence[bytes]

_MOST_PAYLOAD_BYTES = 256


class QueueInstructions(Draft):
    def queue_create(
        self, dtype: DTypeLike = np.uint64, *, greatest_first: bool = False, payload_bytes: int = 0
    ) -> Ref:
        fields = {
            "key_type": operands.type_number(dtype),
            "greatest_first": bool(greatest_first),
            "payload_bytes": payload_bytes,
        }
        return self._one("queue_create", fields, rows=1)

    def queue_insert(self, queue: Target, keys: Operand, payloads: Payloads | None = None) -> Ref:
        """Gives the new size."""
        return self._one("queue_insert", self._entries(queue, keys, payloads), rows=1)

    def queue_delete_min(
        self,
        queue: Target,
        count: int,
        *,
        up_to: Operand | None = None,
        wait: float = 0,
        until_drained: bool = False,
        claim: float = 0,
    ) -> tuple[Ref, Ref]:
        """Gives keys; payloads. `wait` and `claim` are in seconds."""
        fields = {
            "up_to": operands.listed_or_none(up_to, key_type(queue)),
            "wait_micros": operands.micros(wait, "a wait"),
            "until_drained": bool(until_drained),
            "claim_micros": operands.micros(claim, "a claim"),
        }
        self._waits |= bool(wait)
        return self._first_entries("queue_delete_min", queue, count, fields)

    def queue_peek(self, queue: Target, count: int) -> tuple[Ref, Ref]:
        """Gives keys; payloads."""
        return self._first_entries("queue_peek", queue, count, {})

    def queue_size(self, queue: Target) -> tuple[Ref, Ref]:
        """Gives the number queued; the number claimed."""
        queued, claimed = self._add("queue_size", {"queue": self._target(queue)}, (8, 8), 1, True)
        return queued, claimed

    def queue_acknowledge(
        self,
        queue: Target,
        claim: int,
        keys: Operand | None = None,
        payloads: Payloads | None = None,
    ) -> Ref:
        """Gives the new size."""
        fields = {**self._entries(queue, keys, payloads), "claim": claim}
        return self._one("queue_acknowledge", fields, rows=1)

    def queue_return(self, queue: Target, claim: int) -> None:
        self._add("queue_return", {"queue": self._target(queue), "claim": claim})

    def queue_discard(self, queue: Target, after: Operand) -> Ref:
        """Gives the number removed."""
        fields = {"queue": self._target(queue), "after": operands.listed(after, key_type(queue))}
        return self._one("queue_discard", fields, rows=1)

    def queue_merge(self, queue: Target, source: Target) -> Ref:
        """Gives the new size."""
        fields = {"queue": self._target(queue), "source": self._target(source)}
        return self._one("queue_merge", fields, rows=1)

    def _entries(self, queue: Target, keys: Operand | None, payloads: Payloads | None) -> Fields:
        return {
            "queue": self._target(queue),
            "keys": operands.batch_or_none(keys, key_type(queue)),
            "payloads": None if payloads is None else _payload_column(queue, payloads),
        }

    def _first_entries(
        self, operation: str, queue: Target, count: int, fields: Fields
    ) -> tuple[Ref, Ref]:
        dtype, wide = key_type(queue), _payload_bytes(queue)
        key_bytes = 8 if dtype is None else dtype.itemsize
        widths = key_bytes, _MOST_PAYLOAD_BYTES if wide is None else wide or key_bytes
        fields.update(queue=self._target(queue), count=count)
        rows = at_most(operator.index(count), sum(widths))
        keys, payloads = self._add(operation, fields, widths, rows, operation == "queue_peek")
        if wide != 0:
            payloads._rows = None
        return keys, payloads


def _payload_bytes(queue: Target) -> int | None:
    return queue._payload_bytes if isinstance(queue, Resident) else None


def _payload_column(queue: Target, payloads: Payloads) -> Column:
    width = _payload_bytes(queue)
    if width == 0 or isinstance(payloads, Ref | Resident):
        return operands.batch(payloads, operands.value_type(queue))
    if isinstance(payloads, bytes):
        row = _strings_as_rows([payloads], width)[0]
        return Column({**operands.packed(row), "repeat": True}, 1)
    if isinstance(payloads, np.ndarray) and payloads.dtype.kind in "SV":
        rows = np.ascontiguousarray(payloads).view(U8).reshape(len(payloads), payloads.itemsize)
        if width and payloads.dtype.kind == "S" and payloads.itemsize < width:
            rows = np.pad(rows, ((0, 0), (0, width - payloads.itemsize)))
    elif isinstance(payloads, Sequence) and all(isinstance(each, bytes) for each in payloads):
        rows = _strings_as_rows(payloads, width)  # type: ignore[arg-type]
        if width is None and len(rows) == 0:
            return operands.batch([])
    elif width is None and np.ndim(payloads) < 2:  # type: ignore[arg-type]
        return operands.batch(payloads)
    else:
        rows = exact(payloads, U8)
    if rows.ndim != 2 or rows.shape[1] != (width or rows.shape[1]):
        raise InvalidArgumentError(
            f"payloads of {width} bytes are strings of bytes, or a matrix with a row for each, "
            f"and these have the shape {rows.shape}"
        )
    return operands.listed(rows.reshape(-1), U8)


def _strings_as_rows(strings: Sequence[bytes], width: int | None) -> Numbers:
    """Zeros fill up the short ones."""
    longest = max(map(len, strings), default=0)
    if width is not None and longest > width:
        raise OutOfRangeError(f"a payload has {longest} bytes, and the queue's have {width}")
    width = width or longest or 1
    return np.array(strings, f"S{width}").view(U8).reshape(len(strings), width)
