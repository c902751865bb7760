"""The daemon of the managers that are given none."""

import functools
import os
import threading

import hearth

_lock = threading.Lock()


def default_client() -> hearth.Client:
    with _lock:
        return _client(os.environ.get("HEARTH_SERVER") or None)


@functools.cache
def _client(address: str | None) -> hearth.Client:
    """It lasts as long as the process, since a GPU's daemon takes seconds to start."""
    return hearth.local() if address is None else hearth.connect(address)
