"""gRPC does not survive fork(), so the child of a process that has connected keeps away from it."""

import ctypes
import os
from collections.abc import Callable

from hearth._errors import ForkError

# True only in such a child.
forked = False
_connected = False


def around_fork(**hooks: Callable[[], object]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(**hooks)


def check_not_forked() -> None:
    if forked:
        raise ForkError(
            "this process was forked from one that had connected to Hearth, and gRPC does not "
            "survive that. Fork before connecting, or start processes with multiprocessing's "
            "'spawn' or 'forkserver' method, and connect in each"
        )


def note_connection() -> None:
    global _connected
    check_not_forked()
    _connected = True


def never_destroy(value: object) -> None:
    """For what would wait for its parent's threads, or touch its sockets, as the child exits."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


def _note_fork() -> None:
    global forked
    forked = _connected


around_fork(after_in_child=_note_fork)
