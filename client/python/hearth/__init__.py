"""The client of Hearth, a data-structure server for a GPU. Start at `connect` or `local`."""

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
from hearth._program import Program
from hearth._program.operands import Ref
from hearth._results import Results

__all__ = [
    "Activity",
    "CancelledError",
    "ClaimLostError",
    "Client",
    "ClosedError",
    "CommandError",
    "DeadlineExceededError",
    "Error",
    "ForkError",
    "Info",
    "InvalidArgumentError",
    "Job",
    "LeaseLostError",
    "LimitExceededError",
    "NameConflictError",
    "NameInfo",
    "NameNotFoundError",
    "OrderChangedError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "OutcomeUnknownError",
    "OverloadedError",
    "PermissionDeniedError",
    "Program",
    "Progress",
    "Ref",
    "Results",
    "StaleHandleError",
    "StorageFullError",
    "Tls",
    "UnauthenticatedError",
    "UnavailableError",
    "UnequalLengthsError",
    "UnsupportedError",
    "WrongTypeError",
    "connect",
    "local",
    "timeout",
]

# So tracebacks and pickles give the public name.
for _name in __all__:
    if _name.endswith("Error"):
        globals()[_name].__module__ = __name__
