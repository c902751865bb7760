"""The ways to wait: by blocking the thread, or on an event loop."""

from __future__ import annotations

import asyncio
import contextlib
import queue
import time
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import grpc

T = TypeVar("T")
Stub: TypeAlias = "grpc.UnaryUnaryMultiCallable[bytes, bytes]"

# All of a daemon's clients share a few thousand calls, and tasks can be far more.
_MOST_PROGRAMS_IN_FLIGHT = 128


class Event:
    """Any thread may set it, for one waiter. It has no lock that Ctrl-C could leave held."""

    def __init__(self) -> None:
        self._signals: queue.SimpleQueue[None] = queue.SimpleQueue()

    def set(self) -> None:
        self._signals.put(None)

    async def wait(self, seconds: float | None = None) -> bool:
        """Whether it was set in that time."""
        try:
            self._signals.get(timeout=seconds)
        except queue.Empty:
            return False
        return True


class _AsyncEvent(Event):
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._event = asyncio.Event()

    def set(self) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._event.set)

    async def wait(self, seconds: float | None = None) -> bool:
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._event.wait(), seconds)
        return self._event.is_set()


class Waiter:
    """Blocks, and so never suspends its coroutines."""

    blocking = True
    turns: asyncio.Semaphore | None = None

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def call(self, stub: Stub, request: bytes, **options: Any) -> bytes:
        return stub(request, **options)

    def event(self) -> Event:
        return Event()

    async def offload(self, work: Callable[[], T], stop: Callable[[], object] = lambda: None) -> T:
        """Runs what can only block. `stop` hastens its end if the caller gives up."""
        try:
            return await self._run(work)
        except BaseException:
            stop()
            raise

    async def _run(self, work: Callable[[], T]) -> T:
        return work()


class AsyncWaiter(Waiter):
    """A call in flight takes no thread of its own: one of gRPC's hands every reply to the loop."""

    blocking = False

    def __init__(self) -> None:
        self.turns = asyncio.Semaphore(_MOST_PROGRAMS_IN_FLIGHT)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def call(self, stub: Stub, request: bytes, **options: Any) -> bytes:
        call, done = stub.future(request, **options), self.event()
        try:
            call.add_done_callback(lambda _: done.set())
            await done.wait()
        except BaseException:
            call.cancel()
            raise
        return call.result()

    def event(self) -> Event:
        return _AsyncEvent()

    async def _run(self, work: Callable[[], T]) -> T:
        return await asyncio.to_thread(work)


BLOCKING = Waiter()
