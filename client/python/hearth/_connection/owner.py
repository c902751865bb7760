"""Gives handles up when Python collects their last user."""

from __future__ import annotations

from hearth._connection.releases import Release
from hearth._connection.session import Session
from hearth._errors import StaleHandleError


class Owner:
    __slots__ = ("_chores", "_is_collected", "_members", "_release", "_within")

    def __init__(self, session: Session, release: Release, within: Owner | None = None) -> None:
        """Members and claims are `within` their structure, which they keep, and go with."""
        self._chores = session.chores
        self._release: Release | None = release
        self._within = within
        self._is_collected = False
        # An item for each owner within it: a count that threads and finalizers need no lock for.
        self._members: list[None] = []
        if within is not None:
            within._members.append(None)

    @classmethod
    def of_structure(cls, session: Session, handle: int) -> Owner:
        return cls(session, Release(session.lease.id, "structure", 0, (handle,)))

    @property
    def is_open(self) -> bool:
        return self._release is not None

    def check_open(self) -> None:
        if self._release is None:
            raise StaleHandleError("the object has been closed")

    def disown(self) -> None:
        self._release = None

    def release(self) -> None:
        release, self._release = self._release, None
        if release is not None and (self._within is None or self._within.is_open):
            self._chores.put(release)

    def __del__(self) -> None:
        # The owners in a cycle are finalized in any order, and members must be released first.
        self._is_collected = True
        if not self._members:
            self.release()
        if (within := self._within) is not None:
            within._members.pop()
            if within._is_collected and not within._members:
                within.release()
