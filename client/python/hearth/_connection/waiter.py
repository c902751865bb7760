"""The ways to wait: by blocking the thread, or on an event loop."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import time
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import grpc

T = TypeVar("T")
Stub: TypeAlias = "grpc.UnaryUnaryMultiCallable[bytes, bytes]"

# All of a daemon's clients share a few thousand calls, and tasks can be far more.
_MOST_PROGRAMS_IN_FLIGHT = 128


class Waiter:
    """Blocks, and so never suspends its coroutines."""

    blocking = True
    turns: asyncio.Semaphore | None = None

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def call(self, stub: Stub, request: bytes, **options: Any) -> bytes:
        return stub(request, **options)

    async def wait(self, future: concurrent.futures.Future[None], seconds: float | None) -> None:
        """Until it is done, or the time has passed."""
        concurrent.futures.wait([future], seconds)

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
        call = stub.future(request, **options)
        try:
            await _done(call).wait()
        except BaseException:
            call.cancel()
            raise
        return call.result()

    async def wait(self, future: concurrent.futures.Future[None], seconds: float | None) -> None:
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(_done(future).wait(), seconds)

    async def _run(self, work: Callable[[], T]) -> T:
        return await asyncio.to_thread(work)


def _done(future: grpc.Future[Any] | concurrent.futures.Future[Any]) -> asyncio.Event:
    loop = asyncio.get_running_loop()
    done = asyncio.Event()

    def wake(_: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(done.set)

    future.add_done_callback(wake)
    return done


BLOCKING = Waiter()
