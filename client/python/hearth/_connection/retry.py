"""Paces one call's attempts to reach a daemon that it has lost, and decides when to stop."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from hearth._connection.waiter import Waiter
from hearth._deadline import time_left
from hearth._errors import DeadlineExceededError, Error, UnavailableError

if TYPE_CHECKING:
    from hearth._connection.session import Session

# An attempt that lasts this long had reached the daemon, so its failure is a new outage.
_REACHED_AFTER_SECONDS = 1
# So a program that brings the daemon down each time is not sent for ever.
_MOST_OUTAGES = 8
_LONGEST_PAUSE_SECONDS = 0.05


class Retry:
    def __init__(self, session: Session, waiter: Waiter) -> None:
        self._session, self._waiter = session, waiter
        self._outages = 0
        self._attempt_began = self._give_up_at = self._pause = 0.0

    async def again(self) -> bool:
        """After an attempt has failed: waits until another is worth making, if it will be."""
        now = time.monotonic()
        had_reached = now - self._attempt_began > _REACHED_AFTER_SECONDS
        if self._outages == 0 or (had_reached and self._outages < _MOST_OUTAGES):
            self._outages += 1
            self._give_up_at, self._pause = now + self._session.settings.retry_time, 0
        while (seconds := self._seconds_left()) > 0:
            await self._waiter.sleep(min(self._pause, seconds))
            self._pause = min(2 * self._pause + 0.001, _LONGEST_PAUSE_SECONDS)
            try:
                await self._session.channel.call(self._waiter, "Info", b"", seconds, patient=True)
            except UnavailableError:
                continue
            except Error:
                pass  # The next attempt reports it.
            self._attempt_began = time.monotonic()
            return True
        return False

    def _seconds_left(self) -> float:
        try:
            return (
                0 if self._session.closed else min(self._give_up_at - time.monotonic(), time_left())
            )
        except DeadlineExceededError:
            return 0
