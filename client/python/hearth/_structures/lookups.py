"""What lets arrays and tables be read like a dict."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from hearth._errors import OutOfRangeError, WrongTypeError
from hearth._structures.structure import flags
from hearth._values import Flags, Numbers, Type, exact


class Lookups(NamedTuple):
    # 0 where it was not found.
    values: Numbers
    found: Flags

    def __bool__(self) -> bool:
        return is_found(self.found)


Find = Callable[[Numbers], Awaitable[Lookups]]


def is_found(found: Flags) -> bool:
    """The truth of a result, which as a tuple would always be true."""
    if len(found) != 1:
        raise TypeError(f"a result of {len(found)} rows is neither true nor false: use `found`")
    return bool(found[0])


def lookups(columns: list[Numbers]) -> Lookups:
    values, found = columns
    return Lookups(values, flags(found))


async def subscript(find: Find, keys: object, dtype: Type) -> Any:
    """One key's value as a Python number, or an array's in its shape. All must be there."""
    try:
        wanted = exact(keys, dtype)
    except OutOfRangeError as error:
        raise KeyError(str(error)) from None
    values, found = await find(wanted.reshape(-1))
    if not found.all():
        raise KeyError(wanted.reshape(-1)[found.argmin()].item())
    return values.reshape(wanted.shape) if wanted.ndim else values.item()


async def find_one(find: Find, key: object, dtype: Type) -> Numbers | None:
    """Its values, if it is there. One that the type cannot hold is not."""
    try:
        wanted = exact(key, dtype)
    except OutOfRangeError:
        return None
    if wanted.ndim:
        raise WrongTypeError(f"one key is needed, and these are of {wanted.shape}")
    values, found = await find(wanted)
    return values if found[0] else None
