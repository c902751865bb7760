"""What every object that stands for something in the daemon has."""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex

from hearth._connection.link import Link
from hearth._connection.owner import Owner
from hearth._descriptions import Progress, describe
from hearth._errors import OutOfRangeError
from hearth._mode import Closable, M, Modal, operation
from hearth._program import Program
from hearth._program.operands import Operand, Resident
from hearth._values import Flags, Numbers
from hearth.v1 import service_pb2


def flags(column: Numbers) -> Flags:
    return column.view(bool)


class Nameable(Resident, Modal[M]):
    # That of the name through which it was opened, at that time.
    revision: int | None = None
    _link: Link

    @operation
    async def bind(
        self, name: str, *, overwrite: bool = False, if_revision: int | None = None
    ) -> int:
        """Shares it under a name, which keeps it until `Client.drop`. Gives the name's revision.

        The name must be new, unless it may be overwritten, or is still at `if_revision`.
        """
        (revision,) = await self._link.ask(
            Program.bind, name, self, self._member(), overwrite=overwrite, if_revision=if_revision
        )
        self._note_name(int(revision[0]))
        return int(revision[0])

    def _note_name(self, revision: int) -> None:
        """It is what some name stood for at that revision."""

    def _member(self) -> Operand | None:
        return None


class Structure(Nameable[M], Closable[M]):
    """It is freed when it has been closed or collected, unless it has a name or other users."""

    def __init__(self, link: Link, handle: int, owner: Owner | None = None) -> None:
        self._link = link
        self._blocking = link.waiter.blocking
        self._handle = int(handle)
        self._owner = owner or Owner.of_structure(link.session, self._handle)

    @operation
    async def progress(self) -> Progress:
        """How far the instruction that another thread or task is running on it has got."""
        request = service_pb2.ProgressRequest(
            lease=self._link.session.lease.id, handle=self._structure_handle()
        )
        reply = await self._link.query("Progress", request)
        return describe(Progress, service_pb2.ProgressResponse.FromString(reply))

    def __repr__(self) -> str:
        return f"<hearth.{type(self).__name__}{self._summary()}>"

    def _summary(self) -> str:
        return ""

    def _structure_handle(self) -> int:
        self._owner.check_open()
        return self._handle

    async def _close(self) -> None:
        self._owner.release()
        await self._link.hasten_releases()


def row_at(index: SupportsIndex, length: int) -> int:
    """A negative index counts from the end."""
    if not -length <= (row := operator.index(index)) < length:
        raise OutOfRangeError(f"index {row} is not among {length} elements")
    return row % length


class NotIterable:
    """Python would otherwise iterate by indexing, a round trip at a time and perhaps for ever."""

    __iter__: Any = None
