"""A client's channel and lease, and the thread that renews the lease and releases handles."""

from __future__ import annotations

import atexit
import contextlib
import contextvars
import queue
import threading
import time
from collections.abc import Callable

from hearth import _errors, _fork
from hearth._connection.channel import Channel
from hearth._connection.exchange import exchange
from hearth._connection.lease import Lease, uptime
from hearth._connection.placement import Placement
from hearth._connection.pool import IDLE_SECONDS
from hearth._connection.releases import Release, send_releases
from hearth._connection.reply import Reply
from hearth._connection.settings import Settings
from hearth._connection.waiter import BLOCKING, Event
from hearth._deadline import time_left
from hearth._mode import finish
from hearth._program import Program
from hearth.v1 import service_pb2

# A lease that could not be closed in this time is left to run out.
_CLOSE_SECONDS = 1
# Two renewals in a row may then fail.
_RENEWALS_PER_LEASE = 4
_RETRY_SECONDS = 0.5
# Waiting longer makes fewer and larger programs, and holds device memory longer.
_GATHER_SECONDS = 0.005

_open_sessions: set[Session] = set()


class Session:
    def __init__(self, settings: Settings, on_close: Callable[[], None] = lambda: None) -> None:
        self.settings = settings
        self.closed = False
        self.has_lost_a_lease = False
        # The thread's work: a handle, an event to set once those before it are released, or None
        # to close. Only this queue is safe in a finalizer, which can run under any lock.
        self.chores: queue.SimpleQueue[Release | Event | None] = queue.SimpleQueue()
        self.is_releasing = False
        self._on_close = on_close
        self._changing = threading.RLock()
        self.channel = Channel(settings)
        try:
            self.lease = self._open_lease()
        except BaseException:
            self.channel.close()
            raise
        _open_sessions.add(self)
        # With a context of its own, it has none of the caller's timeout.
        serve = contextvars.Context().run
        threading.Thread(target=serve, args=[self._serve], name="hearth", daemon=True).start()

    def check_usable(self) -> None:
        if _fork.forked or self.closed:
            _fork.check_not_forked()
            raise _errors.ClosedError("the client is closed")

    def replace_lease(self, lost: Lease) -> None:
        with self._changing:
            self.check_usable()
            if self.lease is lost:
                self.lease = self._open_lease()
                self.has_lost_a_lease = True
                lost.end()

    def close(self) -> None:
        if _fork.forked:
            return
        with self._changing:
            if self.closed:
                return
            self.closed = True
            try:
                request = service_pb2.CloseLeaseRequest(lease=self.lease.id)
                with contextlib.suppress(_errors.Error):
                    self._call("CloseLease", request.SerializeToString(), _CLOSE_SECONDS)
            finally:
                self.chores.put(None)
                self.lease.end()
                self.channel.close()
                self._on_close()
                _open_sessions.discard(self)

    def _call(self, method: str, request: bytes, seconds: float, patient: bool = False) -> bytes:
        return finish(self.channel.call(BLOCKING, method, request, seconds, patient))

    def _open_lease(self) -> Lease:
        request = service_pb2.OpenLeaseRequest(duration_millis=round(self.settings.lease * 1000))
        asked_at, chores = uptime(), self.chores
        seconds = min(self.settings.connect_timeout, time_left())
        reply = self._call("OpenLease", request.SerializeToString(), seconds)
        number = service_pb2.OpenLeaseResponse.FromString(reply).lease

        def release(handle: int) -> None:
            chores.put(Release(number, "structure", 0, (handle,)))

        lease = Lease(number, self.settings, asked_at, release)
        lease.share_memory()
        return lease

    def _serve(self) -> None:
        period = min(self.settings.lease / _RENEWALS_PER_LEASE, IDLE_SECONDS)
        due = time.monotonic() + period
        pending: list[Release] = []
        while not self.closed:
            flushes = self._gather(pending, due)
            try:
                if flushes is None:
                    self.close()
                    break
                self._release(pending)
                if time.monotonic() >= due:
                    due = time.monotonic() + period
                    self._renew(period)
            except _errors.Error:
                due = time.monotonic() + min(period, _RETRY_SECONDS)
            for flush in flushes or ():
                flush.set()

    def _gather(self, pending: list[Release], due: float) -> list[Event] | None:
        """Adds to `pending`, and gives who waits for them. None means that it is time to close."""
        flushes: list[Event] = []
        with contextlib.suppress(queue.Empty):
            first = self.chores.get(timeout=max(due - time.monotonic(), 0))
            self.is_releasing = True
            if isinstance(first, Release):
                time.sleep(_GATHER_SECONDS)
            for chore in [first, *(self.chores.get() for _ in range(self.chores.qsize()))]:
                if chore is None:
                    return None
                if isinstance(chore, Release):
                    pending.append(chore)
                else:
                    flushes.append(chore)
        return flushes

    def _release(self, pending: list[Release]) -> None:
        lease = self.lease

        def run(program: Program) -> Reply:
            placement = Placement(program, lease)
            placement.encode()
            return finish(exchange(self, BLOCKING, placement))

        pending[:] = [release for release in pending if release.lease == lease.id]
        # A failure must not put off the renewal. What is left is tried again when that is due.
        with contextlib.suppress(_errors.Error):
            send_releases(pending, run)
        self.is_releasing = bool(pending)

    def _renew(self, seconds: float) -> None:
        lease, asked_at = self.lease, uptime()
        request = service_pb2.RenewLeaseRequest(**lease.acknowledgement()).SerializeToString()
        try:
            self._call("RenewLease", request, max(seconds, _CLOSE_SECONDS), patient=True)
        except _errors.LeaseLostError:
            self.replace_lease(lease)
            return
        lease.renewed_at = asked_at
        lease.pool.trim()
        lease.share_memory()


@atexit.register
def _close_all() -> None:
    for session in list(_open_sessions):
        session.close()


def _leave_all_to_parent() -> None:
    for session in _open_sessions:
        _fork.never_destroy(session)


_fork.around_fork(after_in_child=_leave_all_to_parent)
