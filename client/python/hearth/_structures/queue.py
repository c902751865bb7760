"""Priority queues, and claims on their entries."""

from __future__ import annotations

import contextlib
from typing import NamedTuple

from hearth._connection.link import Link
from hearth._connection.owner import Owner
from hearth._connection.releases import Release
from hearth._errors import ClaimLostError, Error, InvalidArgumentError
from hearth._mode import Closable, M, operation
from hearth._program import Program
from hearth._program.operands import Operand
from hearth._program.queues import Payloads
from hearth._structures.structure import Structure
from hearth._values import U32, U64, Numbers, Type


class Entries(NamedTuple):
    keys: Numbers
    # Wide ones are a matrix of uint8, with a row for each entry.
    payloads: Numbers

    def __bool__(self) -> bool:
        """Whether there are any, as for a `Claim`."""
        return len(self.keys) > 0


class Queue(Structure[M]):
    """Entries leave in ascending order of (key, payload), or with the greatest key first."""

    def __init__(
        self, link: Link, handle: int, dtype: Type, greatest_first: bool, payload_bytes: int
    ) -> None:
        super().__init__(link, handle)
        self.dtype = self._key_type = dtype
        self.greatest_first = greatest_first
        self.payload_bytes = self._payload_bytes = payload_bytes
        self._value_type = None if payload_bytes else U32 if dtype.itemsize == 4 else U64

    @operation
    async def push(self, keys: Operand, payloads: Payloads | None = None) -> int:
        """Inserts every row or none, and gives the new size.

        Wide payloads are strings of bytes, which zeros fill up, or a matrix of uint8.
        """
        (size,) = await self._link.ask(Program.queue_insert, self, keys, payloads)
        return int(size[0])

    @operation
    async def pop(
        self,
        count: int = 1,
        *,
        up_to: float | None = None,
        wait: float = 0,
        until_drained: bool = False,
    ) -> Entries:
        """Removes the first `count` entries, or all if there are fewer, but none after `up_to`.

        With none to take, it waits for one for `wait` seconds, or only until nothing is claimed.
        """
        columns = await self._link.ask(
            Program.queue_delete_min,
            self,
            count,
            up_to=up_to,
            wait=wait,
            until_drained=until_drained,
        )
        return self._entries(columns)

    @operation
    async def claim(
        self,
        count: int = 1,
        seconds: float = 30,
        *,
        up_to: float | None = None,
        wait: float = 0,
        until_drained: bool = False,
    ) -> Claim[M]:
        """As `pop`, but the entries come back unless they are acknowledged within `seconds`."""
        if not seconds > 0:
            raise InvalidArgumentError(f"a claim cannot last {seconds} seconds")
        program = Program()
        program.queue_delete_min(
            self, count, up_to=up_to, wait=wait, until_drained=until_drained, claim=seconds
        )
        reply = await self._link.run(program)
        result = reply.results[0]
        return Claim(self, result.claim, self._entries(reply.columns(0)), result.drained)

    @operation
    async def peek(self, count: int = 1) -> Entries:
        return self._entries(await self._link.ask(Program.queue_peek, self, count))

    @operation
    async def discard(self, after: float) -> int:
        """Removes the entries whose keys come after this one, and gives their number."""
        (removed,) = await self._link.ask(Program.queue_discard, self, after)
        return int(removed[0])

    @operation
    async def merge(self, source: Queue[M]) -> int:
        """Inserts a copy of another queue's entries, and gives the new size."""
        (size,) = await self._link.ask(Program.queue_merge, self, source)
        return int(size[0])

    @operation
    async def size(self) -> int:
        """The entries that are queued, which is also `len(queue)`."""
        return await self._count(0)

    @operation
    async def claimed(self) -> int:
        return await self._count(1)

    def __len__(self) -> int:
        return self._at_once(self._count(0), "await queue.size()")

    async def _count(self, column: int) -> int:
        return int((await self._link.ask(Program.queue_size, self))[column][0])

    def _entries(self, columns: list[Numbers]) -> Entries:
        keys, payloads = columns
        if self.payload_bytes:
            payloads = payloads.reshape(len(keys), self.payload_bytes)
        return Entries(keys, payloads)

    def _summary(self) -> str:
        return f" of {self.dtype}"


class Claim(Closable[M]):
    """Entries that go back to their queue unless they are acknowledged in time.

    A `with` block acknowledges them at its end, or gives them back if it raises. `close` gives them
    back, and so does the collector. `drained` says that nothing was queued or claimed.
    """

    def __init__(self, queue: Queue[M], number: int, entries: Entries, drained: bool) -> None:
        self.keys, self.payloads = entries
        self.drained = drained
        self._blocking = queue._blocking
        self._queue, self._number = queue, number
        session = queue._link.session
        release = Release(session.lease.id, "claim", queue._handle, (number,))
        self._owner = Owner(session, release, queue._owner)
        if number == 0:
            self._owner.disown()

    def __len__(self) -> int:
        return len(self.keys)

    def __repr__(self) -> str:
        return f"<hearth.Claim of {len(self)} entries>"

    @operation
    async def acknowledge(
        self, keys: Operand | None = None, payloads: Payloads | None = None
    ) -> int:
        """Ends the claim and inserts its successors, in one step. Gives the queue's new size.

        If it is too late, it raises `ClaimLostError` and inserts nothing.
        """
        return await self._acknowledge(keys, payloads)

    async def _acknowledge(self, keys: Operand | None, payloads: Payloads | None) -> int:
        queue, link = self._queue, self._queue._link
        if self._number == 0:
            keys = [] if keys is None else keys
            return int((await link.ask(Program.queue_insert, queue, keys, payloads))[0][0])
        try:
            (size,) = await link.ask(Program.queue_acknowledge, queue, self._number, keys, payloads)
        except ClaimLostError:
            self._owner.disown()
            raise
        self._owner.disown()
        return int(size[0])

    async def _close(self) -> None:
        if self._owner.is_open:
            with contextlib.suppress(ClaimLostError):
                await self._queue._link.ask(Program.queue_return, self._queue, self._number)
            self._owner.disown()

    async def _exit(self, failed: bool) -> None:
        if failed:
            # The block's own exception matters more, and the entries come back in any case.
            with contextlib.suppress(Error):
                await self._close()
        elif self._owner.is_open:
            await self._acknowledge(None, None)
