"""One lease: its programs' numbers, and the memory that it shares with the daemon."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from hearth._connection import ring
from hearth._connection.pool import Pool
from hearth._connection.same_host import SameHostSocket
from hearth._connection.settings import Settings

# Of a lease's duration. It allows for the two hosts' clocks running at different rates.
_SURE_SHARE = 0.9


def uptime() -> float:
    """It goes on while the host is suspended, as the daemon's clock does."""
    return time.clock_gettime(time.CLOCK_BOOTTIME) if sys.platform == "linux" else time.time()


class Lease:
    def __init__(
        self, number: int, settings: Settings, asked_at: float, release: Callable[[int], None]
    ) -> None:
        self.id = number
        self.renewed_at = asked_at
        self.connection: SameHostSocket | None = None
        self.ring: ring.Ring | None = None
        self.pool = Pool(release)
        self._settings = settings
        # A user's finalizer may make a call while it is held.
        self._lock = threading.RLock()
        self._last_sequence = 0
        self._last_settled = 0
        self._unsettled: set[int] = set()

    def next_sequence(self) -> int:
        with self._lock:
            self._last_sequence += 1
            self._unsettled.add(self._last_sequence)
            return self._last_sequence

    def settle(self, sequence: int) -> None:
        """Its reply has come, or is no longer wanted."""
        with self._lock:
            self._unsettled.discard(sequence)
            self._last_settled = max(self._last_settled, sequence)

    def acknowledgement(self) -> dict[str, Any]:
        """The fields that a program and a renewal share."""
        with self._lock:
            settled = self._last_settled
            is_behind = self._unsettled and min(self._unsettled) < settled
            awaited = sorted(n for n in self._unsettled if n < settled) if is_behind else None
        return {"lease": self.id, "received_through": settled, "awaited": awaited}

    def cannot_have_expired(self) -> bool:
        return uptime() - self.renewed_at < _SURE_SHARE * self._settings.lease

    def share_memory(self) -> None:
        """If it can, and does not yet. Otherwise everything goes by gRPC."""
        settings = self._settings
        if settings.socket_path is None or not settings.shared_memory or sys.platform != "linux":
            return
        if (connection := self.connection) is not None and not connection.look_for_end():
            return
        with contextlib.suppress(OSError):
            # It must not take so long that the lease runs out.
            seconds = min(settings.connect_timeout, settings.lease / 2)
            self.connection = connection = SameHostSocket(settings, self.id, seconds)
            self.ring = ring.Ring(connection) if ring.is_usable() else None

    def end(self) -> None:
        if self.connection is not None:
            self.connection.hang_up()
        self.connection = self.ring = None
        self.pool.trim(0)
