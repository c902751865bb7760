"""What a client and its structures share, and how they run programs. It closes with the last."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec

from google.protobuf.message import Message

from hearth import _errors
from hearth._connection import paging
from hearth._connection.exchange import exchange, left_no_effect
from hearth._connection.lease import Lease
from hearth._connection.placement import Placement
from hearth._connection.reply import Reply
from hearth._connection.retry import Retry
from hearth._connection.session import Session
from hearth._connection.waiter import Waiter
from hearth._deadline import time_left
from hearth._memory import Loan
from hearth._program import Program
from hearth._values import Numbers

P = ParamSpec("P")

_MOST_RUNS = 8
# How late a wait for the session's thread notices that the session has closed.
_LOOK_SECONDS = 0.1


class Link:
    def __init__(self, session: Session, waiter: Waiter) -> None:
        self.session, self.waiter = session, waiter

    def __del__(self) -> None:
        self.session.chores.put(None)

    async def ask(
        self, add: Callable[Concatenate[Program, P], object], /, *args: P.args, **kwargs: P.kwargs
    ) -> list[Numbers]:
        """The columns of one instruction, which a method of Program adds."""
        program = Program._borrowing()
        add(program, *args, **kwargs)
        return (await self.run(program)).columns(0)

    async def run(self, program: Program) -> Reply:
        reply = await self.attempt(program)
        if reply.failure is not None:
            raise self.error_in(reply)
        return reply

    def error_in(self, reply: Reply, results: Any = None) -> _errors.Error:
        error = reply.error()
        assert error is not None
        error.results = results
        if isinstance(error, _errors.StaleHandleError) and self.session.has_lost_a_lease:
            error.args = (
                f"{error}; this client has lost a lease, as it does when the daemon restarts, and "
                "every object from before then is stale",
            )
        return error

    async def attempt(self, program: Program) -> Reply:
        """A failure of the program's is left in the reply."""
        self.session.check_usable()
        reply, paged = await self._run_until_settled(program)
        if paged:
            await paging.fetch(self, reply, paged)
        return reply

    async def query(self, method: str, request: Message) -> bytes:
        """A call that is not a program, and is safe to repeat."""
        retry = Retry(self.session, self.waiter)
        while True:
            self.session.check_usable()
            seconds = min(self.session.settings.connect_timeout, time_left())
            try:
                encoded = request.SerializeToString()
                return await self.session.channel.call(self.waiter, method, encoded, seconds)
            except _errors.UnavailableError:
                if not await retry.again():
                    raise

    async def flush_releases(self) -> None:
        session = self.session
        if session.chores.empty() and not session.is_releasing:
            return
        session.check_usable()
        flushed = self.waiter.event()
        session.chores.put(flushed)
        while not await flushed.wait(min(time_left(), _LOOK_SECONDS)):
            session.check_usable()

    async def hasten_releases(self) -> None:
        # It ends `with` blocks, whose own exception matters more. The handles go in any case.
        with contextlib.suppress(_errors.Error):
            await self.flush_releases()

    async def borrow(self, lease: Lease, size: int) -> Loan | None:
        loan, connection = lease.pool.reuse(size), lease.connection
        if loan is not None or connection is None:
            return loan
        return await self.waiter.offload(lambda: lease.pool.create(connection, size))

    async def _run_until_settled(self, program: Program) -> tuple[Reply, set[int]]:
        """Runs it afresh after a failure that left no effect, and that can be put right."""
        session = self.session
        # A result of unknown length seldom needs pages, and it is cheap to find out by trying.
        hopeful = not program._has_effects or len(program) == 1
        may_flush = session.is_releasing or not session.chores.empty()
        for run in range(1, _MOST_RUNS + 1):
            lease = session.lease
            reply, paged = await self._run_once(program, lease, hopeful)
            if reply.failure is None or run == _MOST_RUNS:
                break
            if program._has_effects and not left_no_effect(program, reply):
                break
            if reply.reason == "LEASE_LOST":
                await self._replace(lease)
            elif reply.reason == "LIMIT_EXCEEDED" and hopeful and paging.may_need_pages(program):
                hopeful = False
            elif reply.reason == "OUT_OF_MEMORY" and may_flush:
                may_flush = False
                await self.flush_releases()
            # Otherwise it was not the caller who stopped it, but the connection that broke.
            elif reply.reason != "CANCELLED" or not reply.was_interrupted:
                break
        return reply, paged

    async def _run_once(
        self, program: Program, lease: Lease, hopeful: bool
    ) -> tuple[Reply, set[int]]:
        placement = Placement(program, lease)
        if lease.connection is not None:
            placement.refer_to_buffers()
            if placement.operands:
                await placement.share_operands(self.borrow)
            await placement.share_results(self.borrow)
        staged = await paging.stage(self, placement) if placement.operands else None
        if placement.results:
            placement.paged = paging.choose_results(placement, hopeful)
        placement.encode()
        # Programs that wait for entries take no turn, or they could keep out those that insert.
        if self.waiter.turns is None or program._waits:
            reply = await exchange(self.session, self.waiter, placement)
        else:
            async with self.waiter.turns:
                reply = await exchange(self.session, self.waiter, placement)
        del staged
        if placement.room is not None:
            reply.read_room(placement.room, placement.in_room, lease.pool.may_lend_views)
        return reply, placement.paged

    async def _replace(self, lost: Lease) -> None:
        retry = Retry(self.session, self.waiter)
        while True:
            try:
                return await self.waiter.offload(lambda: self.session.replace_lease(lost))
            except _errors.UnavailableError:
                if not await retry.again():
                    raise
