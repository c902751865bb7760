"""What a program gave."""

from __future__ import annotations

from typing import Any

from hearth._connection.link import Link
from hearth._connection.owner import Owner
from hearth._connection.reply import Reply
from hearth._descriptions import NameInfo, describe_name
from hearth._errors import InvalidArgumentError, WrongTypeError
from hearth._mode import M, Modal, operation
from hearth._nests.verdict import NestVerdict, describe_verdict
from hearth._program import Program, draft
from hearth._program.operands import Ref
from hearth._structures.vector import Vector
from hearth._values import Numbers, whole_number


class Results(Modal[M]):
    """`results[ref]` is a column, as an array. Flags are uint8.

    Handles in it are plain numbers that last as long as the lease, unless a program releases them
    or an `adopt` method takes them over.
    """

    def __init__(self, link: Link, program: Program, reply: Reply) -> None:
        self._link, self._reply = link, reply
        self._blocking = link.waiter.blocking
        self._program = program._identity
        self._instructions = len(program)
        self._kept: dict[tuple[int, int], Owner] = {}
        for place, instruction in enumerate(program._instructions[: len(self)]):
            if instruction.delivery == draft.KEPT:
                for column, message in enumerate(reply.results[place].columns):
                    if handle := message.vector.vector.handle:
                        self._kept[place, column] = Owner.of_structure(link.session, handle)

    def __len__(self) -> int:
        """The instructions that took effect."""
        return len(self._reply.results)

    @property
    def ended_early(self) -> bool:
        """Whether a guard ended the program."""
        return self._reply.failure is None and len(self) < self._instructions

    def __getitem__(self, ref: Ref) -> Numbers:
        return self._reply.column(*self._place(ref))

    def one(self, ref: Ref) -> Any:
        """A column of one row, as a Python number."""
        column = self[ref]
        if len(column) != 1:
            raise WrongTypeError(f"that column has {len(column)} rows, not one")
        return column.item()

    def text(self, ref: Ref) -> list[str]:
        return self._reply.text(*self._place(ref))

    def integers(self, ref: Ref) -> list[int]:
        """A column of text that holds numbers of any size, such as model counts."""
        return [whole_number(text) for text in self.text(ref)]

    @operation
    async def vector(self, ref: Ref) -> Vector[M]:
        """A column that the program kept in the daemon."""
        instruction, column = self._place(ref)
        if (owner := self._kept.get((instruction, column))) is None:
            raise WrongTypeError("that column was not kept: see Program.keep")
        part = self._reply.results[instruction].columns[column].vector
        (nothing,) = await self._link.ask(Program.vector_read, part.vector.handle, 0, 0)
        return Vector(self._link, part.vector.handle, nothing.dtype, part.length, owner)

    def name(self, ref: Ref) -> NameInfo:
        """What an `open` found."""
        result = self._result(ref)
        if not result.HasField("name"):
            raise WrongTypeError("that is not the result of an open")
        return describe_name(result.name)

    def claim(self, ref: Ref) -> int:
        """The claim that a `queue_delete_min` made, or 0."""
        return int(self._result(ref).claim)

    def drained(self, ref: Ref) -> bool:
        """Whether a `queue_delete_min` that waits or claims found nothing queued or claimed."""
        return bool(self._result(ref).drained)

    def verdict(self, ref: Ref) -> NestVerdict:
        """Which way a `nest_call` went, and why."""
        result = self._result(ref)
        if not result.HasField("verdict"):
            raise WrongTypeError("that is not the result of a nest_call")
        return describe_verdict(result.verdict)

    def _result(self, ref: Ref) -> Any:
        if not isinstance(ref, Ref) or ref._program is not self._program:
            raise InvalidArgumentError(f"{ref!r} is not a result of this program")
        if ref._instruction >= len(self):
            raise InvalidArgumentError(f"the program ended before instruction {ref._instruction}")
        return self._reply.results[ref._instruction]

    def _place(self, ref: Ref) -> tuple[int, int]:
        if ref._column >= len(self._result(ref).columns):
            raise InvalidArgumentError(f"instruction {ref._instruction}'s result was discarded")
        return ref._instruction, ref._column
