"""Undoes what Ctrl-C can do to gRPC.

All the calls of a channel share a `threading.Condition`, whose `__enter__` and `__exit__` are
Python. An exception from a signal's handler in either leaves it held, and every other thread that
uses the channel then waits for ever, the one that renews the lease among them.
"""

import contextlib
import threading
import traceback

_UNSAFE = (threading.Condition.__enter__.__code__, threading.Condition.__exit__.__code__)


def release_stranded_locks(error: BaseException | None) -> None:
    """After `error` has come out of gRPC, in the thread that called it."""
    while error is not None:
        for frame, _ in traceback.walk_tb(error.__traceback__):
            if frame.f_code in _UNSAFE and _is_reentrant(condition := frame.f_locals["self"]):
                with contextlib.suppress(RuntimeError):  # This thread does not hold it.
                    condition.release()
        error = error.__context__


def _is_reentrant(condition: threading.Condition) -> bool:
    """Any other lock would let this thread release it while another holds it."""
    return isinstance(getattr(condition, "_lock", None), type(threading.RLock()))
