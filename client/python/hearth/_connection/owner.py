"""Gives handles up when Python collects their last user."""

from __future__ import annotations

from hearth._connection.releases import Release
from hearth._connection.session import Session
from hearth._errors import StaleHandleError


class Owner:
    __slots__ = ("_chores", "_release", "_within")

    def __init__(self, session: Session, release: Release, within: Owner | None = None) -> None:
        """Members and claims are `within` their structure, which they keep, and go with."""
        self._chores = session.chores
        self._release: Release | None = release
        self._within = within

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

    __del__ = release
