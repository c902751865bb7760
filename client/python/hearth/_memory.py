"""Memory that is shared with the daemon, and the NumPy arrays that lie in it."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import mmap
import os
import threading
import weakref
from collections import deque
from typing import Any

import numpy as np

from hearth import _fork
from hearth._values import Numbers

_MAP_FIXED = 0x10
_MADV_POPULATE_WRITE = 23

# Held while a block is taken for a new use, and while a fork looks at the uses.
reuse_lock = threading.RLock()
_blocks: weakref.WeakValueDictionary[int, Block] = weakref.WeakValueDictionary()


@functools.cache
def libc() -> ctypes.CDLL:
    library = ctypes.CDLL(None, use_errno=True)
    span: list[Any] = [ctypes.c_void_p, ctypes.c_size_t]
    library.mmap.restype = ctypes.c_void_p
    library.mmap.argtypes = [*span, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]
    library.munmap.argtypes = span
    library.madvise.argtypes = [*span, ctypes.c_int]
    return library


def _map(address: int | None, size: int, flags: int, file: int) -> int:
    mapped: int = libc().mmap(address, size, mmap.PROT_READ | mmap.PROT_WRITE, flags, file, 0)
    if mapped == ctypes.c_void_p(-1).value:
        raise OSError(ctypes.get_errno(), "cannot map shared memory")
    return mapped


class Block:
    """A mapping of one of the daemon's buffers. It takes the file over, unless it raises."""

    def __init__(self, file: int, size: int, lease: int, handle: int) -> None:
        self.address = _map(None, size, mmap.MAP_SHARED, file)
        self.size, self.lease, self.handle = size, lease, handle
        # The daemon may still use it, or no longer sees it, so it is neither lent nor named again.
        self.spoiled = False
        # Users' arrays lie in it.
        self.exposed = False
        self.idle_since = 0.0
        self.interface = _array_interface(self.address, size)
        self._file = file
        # Arrays may outlive the handlers that run at exit.
        weakref.finalize(self, _unmap, self.address, size, file).atexit = False  # type: ignore[misc]
        # The daemon has the pages already, and one call maps them sooner than a fault for each.
        libc().madvise(self.address, size, _MADV_POPULATE_WRITE)
        _blocks[self.address] = self

    def make_private(self) -> None:
        self.spoiled = True
        _map(self.address, self.size, mmap.MAP_PRIVATE | _MAP_FIXED, self._file)
        self.exposed = False


def _unmap(address: int, size: int, file: int) -> None:
    libc().munmap(address, size)
    os.close(file)


class Loan:
    """The use of a block, which lasts for as long as any array that was made from it."""

    __slots__ = ("__array_interface__", "_returns", "block", "is_buffer")

    def __init__(self, block: Block, returns: deque[Block]) -> None:
        self.block = block
        self._returns = returns
        self.is_buffer = False
        self.__array_interface__ = block.interface

    def __del__(self) -> None:
        # The collector can run this anywhere, so it takes no lock.
        self._returns.append(self.block)


class Span:
    """Under an array in ordinary memory, which belongs to `owner`."""

    def __init__(self, address: int, size: int, owner: object, is_buffer: bool = False) -> None:
        self._owner = owner
        self.is_buffer = is_buffer
        self.__array_interface__ = _array_interface(address, size)


def _array_interface(address: int, size: int) -> dict[str, object]:
    return {"version": 3, "shape": (size,), "typestr": "|u1", "data": (address, False)}


def owner_of(array: Numbers) -> Any:
    owner: Any = array.base
    while type(owner) is np.ndarray:
        owner = owner.base
    return owner


def _make_arrays_private() -> None:
    """A parent and its child must not see each other's writes to an array, nor the daemon's."""
    if _fork.forked:
        return  # They are already, and a thread that is not here may hold the lock.
    with reuse_lock:
        for reference in _blocks.valuerefs():
            block = reference()
            if block is not None and block.exposed:
                with contextlib.suppress(OSError):
                    block.make_private()


_fork.around_fork(before=_make_arrays_private)
