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


Find = Callable[[Numbers], Awaitable[Lookups]]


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


async def has(find: Find, key: object, dtype: Type) -> bool:
    try:
        wanted = exact(key, dtype)
    except OutOfRangeError:
        return False
    if wanted.ndim:
        raise WrongTypeError("`in` takes one number")
    return bool((await find(wanted)).found[0])
