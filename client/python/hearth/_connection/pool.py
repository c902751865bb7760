"""A lease's shared blocks. They are slow to make, so one that falls idle is kept for a while."""

from __future__ import annotations

import functools
import time
from collections import deque
from collections.abc import Callable

from hearth._connection.same_host import SameHostSocket
from hearth._memory import Block, Loan, reuse_lock

# An idle block counts against a quota that other clients share.
IDLE_SECONDS = 10
# The daemon charges no less for one.
_LEAST_BYTES = 1 << 20
# Each holds a file open, and processes may have as few as a thousand.
_MOST_BLOCKS = 128
# Past this many in use, results are copied out, so that those who keep them pin no more memory.
_MOST_IN_USE_FOR_VIEWS = 16
_REFUSAL_SECONDS = 1


@functools.lru_cache(256)
def _block_bytes(size: int) -> int:
    """Up to an eighth more, so that calls of nearly one size share a block."""
    step = max(1 << size.bit_length() >> 4, _LEAST_BYTES)
    return -(-max(size, 1) // step) * step


class Pool:
    def __init__(self, release: Callable[[int], None]) -> None:
        self._release = release
        self._returns: deque[Block] = deque()
        self._idle: list[Block] = []
        self._in_use = 0
        self._refused_bytes = 0
        self._refused_until = 0.0

    @property
    def may_lend_views(self) -> bool:
        return self._in_use <= _MOST_IN_USE_FOR_VIEWS

    def reuse(self, size: int) -> Loan | None:
        """The smallest that will do. One that is much too large is left for another call."""
        with reuse_lock:
            self._take_back()
            best, most = None, 2 * _block_bytes(size)
            for block in self._idle:
                if size <= block.size <= most:
                    best, most = block, block.size
            if best is None:
                return None
            self._idle.remove(best)
            return self._lend(best)

    def create(self, connection: SameHostSocket, size: int) -> Loan | None:
        size = _block_bytes(size)
        if size >= self._refused_bytes and time.monotonic() < self._refused_until:
            return None
        block = None
        if self._in_use + len(self._idle) < _MOST_BLOCKS:
            block = connection.create_block(size, self._release)
        if block is None:
            self._refused_bytes, self._refused_until = size, time.monotonic() + _REFUSAL_SECONDS
            # The idle blocks may be what fills the quota.
            self.trim(0)
            return None
        with reuse_lock:
            return self._lend(block)

    def trim(self, idle_seconds: float = IDLE_SECONDS) -> None:
        with reuse_lock:
            self._take_back()
            while self._idle and time.monotonic() - self._idle[0].idle_since >= idle_seconds:
                self._release(self._idle.pop(0).handle)

    def _lend(self, block: Block) -> Loan:
        self._in_use += 1
        return Loan(block, self._returns)

    def _take_back(self) -> None:
        while self._returns:
            block = self._returns.popleft()
            self._in_use -= 1
            if block.spoiled:
                self._release(block.handle)
            else:
                block.exposed, block.idle_since = False, time.monotonic()
                self._idle.append(block)
