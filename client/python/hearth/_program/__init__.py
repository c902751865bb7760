"""The builder of programs, with a method for every instruction."""

from hearth._program.arrays import ArrayInstructions
from hearth._program.bdds import BddInstructions
from hearth._program.control import ControlInstructions
from hearth._program.nests import NestInstructions
from hearth._program.queues import QueueInstructions
from hearth._program.searches import SearchInstructions
from hearth._program.tables import TableInstructions
from hearth._program.vectors import VectorInstructions


class Program(
    ArrayInstructions,
    BddInstructions,
    ControlInstructions,
    NestInstructions,
    QueueInstructions,
    SearchInstructions,
    TableInstructions,
    VectorInstructions,
):
    """Instructions that `Client.run` sends in one round trip, as often as you like.

    Each method adds the protocol's instruction of that name, and gives a `Ref` for each column of
    its result. A structure is an object, a name, a handle or a `Ref`. An operand is an array, a
    list, one number for every row, a `Ref`, or a vector, version or function. Arrays are copied as
    they are added, except those of `Client.buffer`, which are read when the program runs.

    If it is `atomic`, no other program's instruction comes in between on its structures.
    """
