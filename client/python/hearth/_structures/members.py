"""Columns of handles to a structure's members: an array's versions, or a manager's functions."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Generic, Literal, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from hearth._connection.owner import Owner
from hearth._connection.releases import Release
from hearth._errors import StaleHandleError, WrongTypeError
from hearth._mode import Closable, M
from hearth._program.operands import Column, Operand, Resident
from hearth._structures.structure import Nameable, Structure
from hearth._values import U64, Numbers

T = TypeVar("T", bound="Members[Any]")
One = TypeVar("One", bound="Members[Any]")
B = TypeVar("B", bound="Batch[Any, Any]")


class Members(Resident, Closable[M]):
    """A part of a batch keeps the whole batch in the daemon."""

    _KIND: ClassVar[Literal["functions", "versions"]]
    _is_handles = True

    def __init__(
        self, structure: Structure[M], handles: Numbers, owners: tuple[Owner, ...] | None = None
    ) -> None:
        """With no `owners`, it takes the handles over."""
        self._link = link = structure._link
        self._blocking = structure._blocking
        self._structure = structure
        self._handles = handles
        if owners is None:
            release = Release(link.session.lease.id, self._KIND, structure._handle, handles)
            owners = (Owner(link.session, release, structure._owner),)
        self._owners: tuple[Owner, ...] | None = owners

    @classmethod
    def _gather(cls: type[T], structure: Structure[Any], parts: Iterable[Members[Any]]) -> T:
        parts = list(parts)
        for part in parts:
            if not isinstance(part, Members) or part._KIND != cls._KIND:
                raise WrongTypeError(f"{cls._KIND} are needed, and this is a {type(part).__name__}")
        handles = np.concatenate([np.empty(0, U64), *(part._handles for part in parts)])
        return cls(structure, handles, tuple({owner for p in parts for owner in p._open_owners()}))

    def _structure_handle(self) -> int:
        return self._structure._structure_handle()

    def _as_column(self, may_repeat: bool) -> Column:
        self._open_owners()
        return Column(None, len(self._handles), self._handles)

    async def _close(self) -> None:
        self._owners = None
        await self._link.hasten_releases()

    def _open_owners(self) -> tuple[Owner, ...]:
        if self._owners is None:
            raise StaleHandleError("the object has been closed")
        return self._owners


class Single(Members[M], Nameable[M]):
    """One member, which stands for every row of a batch."""

    def _member(self) -> Operand | None:
        return self

    def _as_column(self, may_repeat: bool) -> Column:
        self._open_owners()
        wire: dict[str, Any] = {"unsigned_list": {"values": self._handles.tolist()}}
        if may_repeat:
            wire["repeat"] = True
        return Column(wire, 1)

    def __repr__(self) -> str:
        return f"<hearth.{type(self).__name__}>"


class Batch(Members[M], Generic[One, M]):
    """A sequence of members, which also takes NumPy's indices. Indexing makes no call."""

    _ONE: ClassVar[type[Members[Any]]]

    def __len__(self) -> int:
        return len(self._handles)

    @overload
    def __getitem__(self: B, rows: slice | list[int] | NDArray[Any]) -> B: ...
    @overload
    def __getitem__(self, rows: SupportsIndex) -> One: ...
    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, slice | list) or np.ndim(rows) > 0:
            handles = np.ascontiguousarray(self._handles[rows]).reshape(-1)
            return type(self)(self._structure, handles, self._open_owners())
        return self._ONE(
            self._structure, self._handles[[operator.index(rows)]], self._open_owners()
        )

    def __iter__(self) -> Iterator[One]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"<hearth.{type(self).__name__} of {len(self)}>"
