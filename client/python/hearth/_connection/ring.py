"""The client's end of the request ring: proto/same_host/ring.h.

Python has no atomics. On x86 it needs none: aligned words are read and written whole and in order,
except that a load may pass an earlier store, which taking any lock prevents.
"""

from __future__ import annotations

import ctypes
import os
import platform
import sys
import threading
import time

import numpy as np

from hearth._connection.same_host import SameHostSocket
from hearth._errors import UnavailableError
from hearth._memory import libc

SLOT_BYTES = 32 << 10
_SLOTS, _FIRST_SLOT, _SLOT_STRIDE, _DATA = 64, 256, 32896, 32
# In 32-bit words, from the start of the ring and of a slot.
_DAEMON_SLEEPS, _CLOSED, _PULSE = 32, 33, 34
_REPLY_BYTES, _ANSWERED, _REQUEST_BYTES, _CLIENT_SLEEPS, _ABANDONED = 0, 2, 3, 4, 5
_NEXT_PIECE = 2**32 - 1
_SYS_FUTEX, _FUTEX_WAIT = 202, 0

# A few small jobs. The spin holds the interpreter's lock, which the wait after it does not.
_SPIN_SECONDS = 40e-6
# If the last reply came within this long, the next is worth staying awake for.
_AWAKE_SECONDS = 3e-3
# How late the death of a daemon is noticed.
_LOOK_SECONDS = 0.05
_LONGEST_SILENCE_SECONDS = 30


def is_usable() -> bool:
    return platform.machine() == "x86_64" and sys.maxsize > 2**32


class Ring:
    def __init__(self, connection: SameHostSocket) -> None:
        self._connection = connection
        self._bytes = memoryview(connection.ring_memory)
        self._words = self._bytes.cast("I")
        self._address: int = np.frombuffer(self._bytes, np.uint8).ctypes.data
        # The last is likeliest to be in a cache. An abandoned slot is free once it is answered.
        self._free = list(reversed(range(_SLOTS)))
        self._abandoned: list[int] = []
        self._fence = threading.Lock()
        self._has_cores_to_spare = len(os.sched_getaffinity(0)) >= 4
        self._replies_are_quick = True

    def ask(self, request: bytes, give_up_at: float) -> bytes | None:
        """The reply, or None if the ring cannot take the request, which fits a slot."""
        words = self._words
        if self._connection.ended or words[_CLOSED]:
            return None
        if self._abandoned:
            self._reclaim()
        try:
            slot = self._free.pop()
        except IndexError:
            return None
        start = _FIRST_SLOT + slot * _SLOT_STRIDE
        head, data = start >> 2, start + _DATA
        try:
            self._bytes[data : data + len(request)] = request
            self._take_turn(slot, head, len(request), give_up_at)
            missing = words[head + _REPLY_BYTES]
            pieces = [bytes(self._bytes[data : data + min(missing, SLOT_BYTES)])]
            while (missing := missing - SLOT_BYTES) > 0:
                self._take_turn(slot, head, _NEXT_PIECE, give_up_at)
                pieces.append(bytes(self._bytes[data : data + min(missing, SLOT_BYTES)]))
        except BaseException:
            words[head + _ABANDONED] = 1
            self._abandoned.append(slot)
            self._connection.wake_daemon()
            raise
        self._free.append(slot)
        return b"".join(pieces)

    def _reclaim(self) -> None:
        with self._fence:
            for slot in self._abandoned[:]:
                head = (_FIRST_SLOT + slot * _SLOT_STRIDE) >> 2
                if self._words[head + _ANSWERED] == self._bytes[slot]:
                    self._abandoned.remove(slot)
                    self._free.append(slot)

    def _take_turn(self, slot: int, head: int, request_bytes: int, give_up_at: float) -> None:
        words = self._words
        words[head + _REQUEST_BYTES] = request_bytes
        words[head + _ABANDONED] = 0
        self._bytes[slot] = turn = (self._bytes[slot] + 1) & 255
        with self._fence:
            daemon_sleeps = words[_DAEMON_SLEEPS]
        # The flag is left for the daemon to clear, since that cannot be done atomically here.
        if daemon_sleeps:
            self._connection.wake_daemon()

        answered, now = head + _ANSWERED, time.perf_counter
        began = now()
        if self._has_cores_to_spare:
            awake = _AWAKE_SECONDS if self._replies_are_quick else _SPIN_SECONDS
            # A system call in every round would leave the interpreter slower for the reply.
            offer_at = _SPIN_SECONDS
            while words[answered] != turn and (waited := now() - began) < awake:
                if waited > offer_at:
                    libc().sched_yield()
                    offer_at = waited + _SPIN_SECONDS
        if words[answered] != turn:
            self._sleep(head, turn, give_up_at)
        self._replies_are_quick = now() - began < _AWAKE_SECONDS

    def _sleep(self, head: int, turn: int, give_up_at: float) -> None:
        words, connection = self._words, self._connection
        futex = ctypes.c_void_p(self._address + 4 * (head + _ANSWERED))
        period = (ctypes.c_long * 2)(0, int(_LOOK_SECONDS * 1e9))
        pulse, silence = words[_PULSE], 0.0
        words[head + _CLIENT_SLEEPS] = 1
        try:
            while True:
                with self._fence:
                    seen = words[head + _ANSWERED]
                if seen != turn:
                    libc().syscall(_SYS_FUTEX, futex, _FUTEX_WAIT, seen, period, None, 0)
                if words[head + _ANSWERED] == turn:
                    return
                # Counted in sleeps, since this process may have been stopped along with the daemon.
                silence = silence + _LOOK_SECONDS if words[_PULSE] == pulse else 0
                pulse = words[_PULSE]
                if silence > _LONGEST_SILENCE_SECONDS:
                    connection.hang_up()
                # A daemon that is stopping answers, and then hangs up.
                if (words[_CLOSED] or connection.look_for_end()) and (
                    words[head + _ANSWERED] != turn
                ):
                    raise UnavailableError("the Hearth daemon hung up, or has gone silent")
                if time.monotonic() > give_up_at:
                    raise UnavailableError("the Hearth daemon did not reply in time")
        finally:
            words[head + _CLIENT_SLEEPS] = 0
