"""Names, guards and loops, and what becomes of results."""

from __future__ import annotations

from collections.abc import Mapping

from hearth._errors import InvalidArgumentError
from hearth._program import draft
from hearth._program.draft import Draft, Instruction
from hearth._program.operands import Operand, Ref, Target, listed, member_list
from hearth._values import U64
from hearth.v1 import program_pb2


class ControlInstructions(Draft):
    def open(self, name: str) -> tuple[Ref, Ref]:
        """Gives the structure's handle; the member's, or no row."""
        structure, member = self._add("open", {"name": name}, (8, 8), 1)
        return structure, member

    def bind(
        self,
        name: str,
        structure: Target,
        member: Operand | None = None,
        *,
        overwrite: bool = False,
        if_revision: int | None = None,
    ) -> Ref:
        """Gives the name's revision. With neither option, the name must be new."""
        if overwrite and if_revision is not None:
            raise InvalidArgumentError("give overwrite or if_revision, not both")
        fields = {
            "name": name,
            "structure": self._target(structure),
            "member": None if member is None else member_list(member),
            "overwrite": True if overwrite else None,
            "if_revision": if_revision,
        }
        return self._one("bind", fields, rows=1)

    def drop(self, name: str) -> None:
        self._add("drop", {"name": name})

    def release(self, handles: Operand) -> None:
        self._add("release", {"handles": listed(handles, U64)})

    def guard(self, condition: Operand) -> Ref:
        """Ends the program, with no failure, if the one value is zero. Gives whether it was not."""
        return self._one("guard", {"condition": listed(condition)}, 1, 1, reads=True)

    def variable(self, first_values: Operand) -> Ref:
        """A column that a later loop can carry to. It is an operand, and is never returned."""
        ref = self._one("vector_part", {"values": listed(first_values)}, rows=None, reads=True)
        self.discard(ref)
        return ref

    def begin_loop(self) -> int:
        """Gives the place of the next instruction, for `repeat`."""
        return len(self)

    def repeat(
        self,
        first: int,
        condition: Operand,
        most_rounds: int,
        carries: Mapping[Ref, Ref] | None = None,
    ) -> tuple[Ref, Ref]:
        """Ends a loop. `carries` says what each variable becomes after a round.

        Gives the number of rounds; whether the condition still held.
        """
        fields = {
            "first": first,
            "condition": listed(condition),
            "most_rounds": most_rounds,
            "carries": [
                {"to": self._own(to)._wire(), "from": self._own(value)._wire()}
                for to, value in (carries or {}).items()
            ],
        }
        rounds, unfinished = self._add("repeat", fields, (8, 1), 1, reads=True)
        for instruction in self._instructions[first:]:
            instruction.in_loop = True
        return rounds, unfinished

    def add(self, instruction: program_pb2.Instruction, columns: int = 1) -> list[Ref]:
        """Adds a message of `hearth.v1` as it stands, and gives a `Ref` for each of its columns.

        Its operands and results must fit in a message. Its own delivery is ignored.
        """
        message = program_pb2.Instruction()
        message.CopyFrom(instruction)
        message.ClearField("delivery")
        self._append(Instruction(message.SerializeToString(), 0, only_reads=False))
        return [Ref(self._identity, len(self) - 1, column, None) for column in range(columns)]

    def discard(self, *refs: Ref) -> None:
        """Their instructions' results are not returned, and any handles in them are released."""
        for place in self._places(refs):
            self._instructions[place].delivery = draft.DISCARDED

    def keep(self, *refs: Ref) -> None:
        """Their instructions' results stay in the daemon, for `Results.vector`."""
        for place in self._places(refs):
            self._instructions[place].delivery = draft.KEPT
            self._has_effects = True

    def return_only(self, *refs: Ref) -> None:
        """Discards the results so far, but for these instructions' and any that are kept."""
        wanted = set(self._places(refs))
        for place, instruction in enumerate(self._instructions):
            if instruction.delivery == draft.RETURNED and place not in wanted:
                instruction.delivery = draft.DISCARDED
