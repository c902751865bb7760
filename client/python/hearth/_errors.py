"""An exception for each of the protocol's reasons, and for the client's own refusals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hearth._results import Results

_CLASS_OF_REASON: dict[str, type[Error]] = {}


class Error(Exception):
    """Any failure of Hearth's.

    `reason` is the protocol's, such as "NAME_NOT_FOUND". If an instruction of a program is at
    fault, `instruction` is its place, and `results` has those before it, which stand.
    """

    reason = "UNSPECIFIED"
    instruction: int | None = None
    results: Results[Any] | None = None

    def __init_subclass__(cls, reason: str | None = None) -> None:
        if reason is not None:
            cls.reason = reason
            _CLASS_OF_REASON[reason] = cls

    def __reduce__(self) -> tuple[Any, ...]:
        # Results cannot leave their process.
        return type(self), self.args, {**vars(self), "results": None}


def error_for(reason: str, message: str) -> Error:
    error = _CLASS_OF_REASON.get(reason, Error)(message)
    error.reason = reason
    return error


class InvalidArgumentError(Error, ValueError, reason="INVALID_ARGUMENT"):
    """An operand, an option or a file is malformed."""


class UnsupportedError(Error, reason="UNSUPPORTED"):
    """The daemon does not know an instruction, a field or a file's version."""


class UnequalLengthsError(Error, ValueError, reason="UNEQUAL_LENGTHS"):
    """Columns or counts do not match."""


class WrongTypeError(Error, TypeError, reason="WRONG_TYPE"):
    """A column is of the wrong type, or a structure of the wrong kind."""


class OutOfRangeError(Error, ValueError, IndexError, reason="OUT_OF_RANGE"):
    """A value does not fit its type exactly, or an index, rank or variable does not exist."""


class StaleHandleError(Error, reason="STALE_HANDLE"):
    """An object was closed, or is of another client, structure or lease."""


class NameNotFoundError(Error, LookupError, reason="NAME_NOT_FOUND"):
    """There is no such name, or job."""


class NameConflictError(Error, reason="NAME_CONFLICT"):
    """The name exists, or is at another revision."""


class OutOfMemoryError(Error, MemoryError, reason="OUT_OF_MEMORY"):
    """The daemon's memory, or the namespace's quota of it, is full."""


class LimitExceededError(Error, reason="LIMIT_EXCEEDED"):
    """A fixed limit was met, which the message names."""


class OverloadedError(Error, reason="OVERLOADED"):
    """Too much is queued at present. The same call may succeed later."""


class CancelledError(Error, reason="CANCELLED"):
    """The program was stopped in the daemon."""


class DeadlineExceededError(Error, TimeoutError, reason="DEADLINE_EXCEEDED"):
    """The time that `hearth.timeout` gave has run out."""


class LeaseLostError(Error, reason="LEASE_LOST"):
    """The lease ended, as it does when the daemon restarts."""


class OutcomeUnknownError(Error, reason="OUTCOME_UNKNOWN"):
    """The call may or may not have taken effect."""


class UnavailableError(Error, ConnectionError, reason="UNAVAILABLE"):
    """The daemon is out of reach, stopping or recovering."""

    _may_have_arrived = True


class OrderChangedError(Error, reason="ORDER_CHANGED"):
    """A manager was reordered between two pages of cubes."""


class ClaimLostError(Error, reason="CLAIM_LOST"):
    """The claim has timed out or ended. Nothing was inserted."""


class UnauthenticatedError(Error, PermissionError, reason="UNAUTHENTICATED"):
    """The daemon wants a token, or does not know this one."""


class PermissionDeniedError(Error, PermissionError, reason="PERMISSION_DENIED"):
    """The token is not for this namespace, or may only read."""


class StorageFullError(Error, reason="STORAGE_FULL"):
    """The daemon's data directory has no room for this change."""


class ClosedError(Error):
    """The client has been closed."""


class ForkError(Error):
    """This process was forked from one that had connected."""


class CommandError(Error):
    """The `hearth` or `hearthd` program is missing, or has failed."""
