"""The client: programs, names, and the daemon's own affairs."""

from __future__ import annotations

import operator

import numpy as np
from numpy.typing import DTypeLike

from hearth import _archive
from hearth._circuits.checking import CircuitMethods
from hearth._connection.link import Link
from hearth._connection.settings import FilePath
from hearth._descriptions import Activity, Info, Job, NameInfo, describe, describe_name
from hearth._errors import InvalidArgumentError
from hearth._memory import Span
from hearth._mode import Closable, M, operation
from hearth._program import Program
from hearth._results import Results
from hearth._structures.factories import Factories
from hearth._values import Numbers, element_type
from hearth.v1 import service_pb2

# The daemon copies a column that is this short in any case.
_MOST_UNSHARED_BUFFER_BYTES = 16 << 10


class Client(Factories[M], CircuitMethods[M], Closable[M]):
    """A connection to a daemon, from `hearth.connect` or `hearth.local`. Threads may share it.

    What it makes lasts until that is closed or collected, or has a name. It closes by itself once
    it and all of those have been collected.
    """

    def __init__(self, link: Link) -> None:
        self._link = link
        self._blocking = link.waiter.blocking

    @property
    def address(self) -> str:
        return self._link.session.settings.address

    @property
    def namespace(self) -> str:
        return self._link.session.settings.namespace

    def __repr__(self) -> str:
        state = ", closed" if self._link.session.closed else ""
        return f"<hearth.Client of {self.address}, namespace {self.namespace}{state}>"

    @operation
    async def run(self, program: Program) -> Results[M]:
        """If an instruction fails, the exception has the `results` of those before it."""
        reply = await self._link.attempt(program)
        if reply.failure is None:
            return Results(self._link, program, reply)
        raise self._link.error_in(reply, Results(self._link, program, reply))

    @operation
    async def buffer(self, length: int, dtype: DTypeLike) -> Numbers:
        """An array, not yet filled, that a daemon on a Unix socket reads where it lies.

        It must not change while a call uses it. Over TCP it is ordinary memory.
        """
        link, dtype = self._link, element_type(dtype)
        link.session.check_usable()
        size = operator.index(length) * dtype.itemsize
        if not 0 <= size < 2**48:
            raise InvalidArgumentError(f"a buffer cannot have {length} elements")
        if size > _MOST_UNSHARED_BUFFER_BYTES and (
            loan := await link.borrow(link.session.lease, size)
        ):
            loan.is_buffer = loan.block.exposed = True
            return np.asarray(loan)[:size].view(dtype)
        memory = np.empty(length, dtype)
        return np.asarray(Span(memory.ctypes.data, size, memory, is_buffer=True)).view(dtype)

    @operation
    async def names(self, prefix: str = "") -> list[NameInfo]:
        """In byte order."""
        names: list[NameInfo] = []
        while True:
            request = service_pb2.ListRequest(prefix=prefix, after=names[-1].name if names else "")
            page = service_pb2.ListResponse.FromString(await self._link.query("List", request))
            names += map(describe_name, page.names)
            if not page.more:
                return names

    @operation
    async def drop(self, name: str) -> None:
        """Removes a name. Objects that were opened through it still work."""
        await self._link.ask(Program.drop, name)

    @operation
    async def save(self, path: FilePath) -> int:
        """Copies the namespace's named structures to a file, and gives its size."""
        return await _archive.save(self._link, path)

    @operation
    async def load(self, path: FilePath, *, overwrite: bool = False) -> int:
        """Adds a saved file's names, all or none, and gives their number."""
        return await _archive.load(self._link, path, overwrite)

    @operation
    async def info(self) -> Info:
        reply = await self._link.query("Info", service_pb2.InfoRequest())
        info = service_pb2.InfoResponse.FromString(reply)
        return describe(
            Info,
            info,
            quotas=dict(info.quotas),
            limits=dict(info.limits),
            instructions=list(info.instructions),
        )

    @operation
    async def activity(self) -> dict[str, Activity]:
        """What each namespace that the token may read holds, and is doing."""
        reply = await self._link.query("Activity", service_pb2.ActivityRequest())
        return {
            each.name: describe(Activity, each, jobs=[describe(Job, job) for job in each.jobs])
            for each in service_pb2.ActivityResponse.FromString(reply).namespaces
        }

    @operation
    async def cancel(self, job: int) -> None:
        """Stops a job of the namespace, by the id that `activity` gives."""
        await self._link.query("Cancel", service_pb2.CancelRequest(job=job))

    @operation
    async def flush_releases(self) -> None:
        """Waits until the daemon has been told of the objects that Python has collected."""
        await self._link.flush_releases()

    async def _close(self) -> None:
        await self._link.waiter.offload(self._link.session.close)
