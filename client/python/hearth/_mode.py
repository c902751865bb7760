"""One source for the blocking client and the asyncio one.

Whatever talks to the daemon is written as a coroutine, and waits only through a `Waiter`. The
blocking waiter never suspends, so one step runs such a coroutine to its end, with no event loop.
`operation` takes that step for a blocking client, and gives the coroutine to an asyncio one.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Coroutine
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    ParamSpec,
    Protocol,
    TypeVar,
    cast,
    overload,
)


class Mode:
    """Tells a type checker whether an object's methods block, or are to be awaited."""


class Blocking(Mode):
    pass


class Async(Mode):
    pass


if TYPE_CHECKING:
    import typing_extensions

    M = typing_extensions.TypeVar("M", bound=Mode, default=Blocking)
else:
    M = TypeVar("M", bound=Mode)

P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


class Modal(Generic[M]):
    """An object that has operations."""

    _blocking: bool

    def _at_once(self, steps: Coroutine[Any, Any, R], instead: str) -> R:
        """For syntax that cannot be awaited, such as `len`, and must not hold up an event loop."""
        if not self._blocking:
            steps.close()
            raise TypeError(f"that would block, so with an asyncio client use `{instead}`")
        return finish(steps)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(
            f"a hearth.{type(self).__name__} cannot be pickled or copied. To share a structure "
            "with another process, bind a name to it"
        )


class Operation(Protocol[P, R_co]):
    @overload
    def __get__(self, instance: None, owner: Any, /) -> Callable[..., Any]: ...
    @overload
    def __get__(self, instance: Modal[Blocking], owner: Any, /) -> Callable[P, R_co]: ...
    @overload
    def __get__(
        self, instance: Modal[Async], owner: Any, /
    ) -> Callable[P, Coroutine[Any, Any, R_co]]: ...


def finish(steps: Coroutine[Any, Any, R]) -> R:
    try:
        steps.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    raise AssertionError("a blocking operation was suspended")


def operation(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, R]]) -> Operation[P, R]:
    @functools.wraps(method)
    def call(self: Modal[Any], /, *args: P.args, **kwargs: P.kwargs) -> object:
        steps = method(self, *args, **kwargs)
        return finish(steps) if self._blocking else steps

    return cast("Operation[P, R]", call)


C = TypeVar("C", bound="Closable[Any]")


class Closable(Modal[M]):
    """A context manager: by `with` for a blocking client, and by `async with` for either."""

    @operation
    async def close(self) -> None:
        await self._close()

    def __enter__(self: C) -> C:
        if not self._blocking:
            raise TypeError("with an asyncio client, use `async with`")
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        finish(self._exit(failed=kind is not None))

    async def __aenter__(self: C) -> C:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        await self._exit(failed=kind is not None)

    async def _close(self) -> None:
        raise NotImplementedError

    async def _exit(self, failed: bool) -> None:
        await self._close()
