"""The time by which the calls of a thread, or of an asyncio task, must end."""

import contextlib
import math
import time
from collections.abc import Iterator
from contextvars import ContextVar

from hearth._errors import DeadlineExceededError, InvalidArgumentError

_deadline: ContextVar[float] = ContextVar("hearth_deadline", default=math.inf)


@contextlib.contextmanager
def _until(moment: float) -> Iterator[None]:
    token = _deadline.set(moment)
    try:
        yield
    finally:
        _deadline.reset(token)


@contextlib.contextmanager
def timeout(seconds: float | None) -> Iterator[None]:
    """Gives the calls in a `with` block this long in all. The daemon then stops their work."""
    if seconds is not None and math.isnan(seconds):
        raise InvalidArgumentError("a timeout cannot be NaN")
    with _until(min(_deadline.get(), math.inf if seconds is None else time.monotonic() + seconds)):
        yield


def no_timeout() -> contextlib.AbstractContextManager[None]:
    return _until(math.inf)


def time_left() -> float:
    """In seconds, and infinite with no timeout. It raises if there is none left."""
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise DeadlineExceededError("the timeout has passed")
    return left


def bounded(seconds: float) -> float | None:
    """As the timeout of a library that takes None for none, and overflows at centuries."""
    return seconds if seconds < 1e8 else None
