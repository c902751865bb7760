"""The client of Hearth, a data-structure server for a GPU. Start at `connect` or `local`."""

from hearth._circuits.checking import Equivalence, Reachability
from hearth._circuits.command import Formula
from hearth._circuits.loading import Circuit, Latch
from hearth._client import Client
from hearth._connect import connect, local
from hearth._connection.settings import Tls
from hearth._deadline import timeout
from hearth._descriptions import Activity, Info, Job, NameInfo, Progress
from hearth._errors import (
    CancelledError,
    ClaimLostError,
    ClosedError,
    CommandError,
    DeadlineExceededError,
    Error,
    ForkError,
    InvalidArgumentError,
    LeaseLostError,
    LimitExceededError,
    NameConflictError,
    NameNotFoundError,
    OrderChangedError,
    OutcomeUnknownError,
    OutOfMemoryError,
    OutOfRangeError,
    OverloadedError,
    PermissionDeniedError,
    StaleHandleError,
    StorageFullError,
    UnauthenticatedError,
    UnavailableError,
    UnequalLengthsError,
    UnsupportedError,
    WrongTypeError,
)
from hearth._nests.builder import NestArray, NestBuilder, NestVariable
from hearth._nests.expression import NestExpression
from hearth._nests.nest import Nest
from hearth._nests.verdict import NestVerdict
from hearth._program import Program
from hearth._program.operands import Ref
from hearth._results import Results
from hearth._structures.array import Array, Versions
from hearth._structures.diagram import Diagram
from hearth._structures.function import Function, Functions
from hearth._structures.manager import Manager
from hearth._structures.paths import Graph, Grid
from hearth._structures.queue import Claim, Queue
from hearth._structures.selection import Selection
from hearth._structures.table import IdTable, MultiTable, Table
from hearth._structures.vector import Vector

__all__ = [
    "Activity",
    "Array",
    "CancelledError",
    "Circuit",
    "Claim",
    "ClaimLostError",
    "Client",
    "ClosedError",
    "CommandError",
    "DeadlineExceededError",
    "Diagram",
    "Equivalence",
    "Error",
    "ForkError",
    "Formula",
    "Function",
    "Functions",
    "Graph",
    "Grid",
    "IdTable",
    "Info",
    "InvalidArgumentError",
    "Job",
    "Latch",
    "LeaseLostError",
    "LimitExceededError",
    "Manager",
    "MultiTable",
    "NameConflictError",
    "NameInfo",
    "NameNotFoundError",
    "Nest",
    "NestArray",
    "NestBuilder",
    "NestExpression",
    "NestVariable",
    "NestVerdict",
    "OrderChangedError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "OutcomeUnknownError",
    "OverloadedError",
    "PermissionDeniedError",
    "Program",
    "Progress",
    "Queue",
    "Reachability",
    "Ref",
    "Results",
    "Selection",
    "StaleHandleError",
    "StorageFullError",
    "Table",
    "Tls",
    "UnauthenticatedError",
    "UnavailableError",
    "UnequalLengthsError",
    "UnsupportedError",
    "Vector",
    "Versions",
    "WrongTypeError",
    "connect",
    "local",
    "timeout",
]

# So tracebacks and pickles give the public name.
for _name in __all__:
    if _name.endswith("Error"):
        globals()[_name].__module__ = __name__
