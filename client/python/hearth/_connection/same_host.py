"""The connection on which a daemon hands out shared memory: proto/same_host/handshake.h."""

from __future__ import annotations

import contextlib
import mmap
import os
import select
import socket
import struct
import threading
from collections.abc import Callable

from hearth._connection.settings import Settings
from hearth._memory import Block

_MAGIC, _VERSION = b"HEARTHSH", 1
_HELLO = struct.Struct("=8sIHHQ")
_REQUEST = struct.Struct("=IIQ")
_ANSWER = struct.Struct("=8sIIQ488x")
_WAKE, _CREATE_BUFFER = 1, 2
# Far slower than any host clears and pins memory.
_PINNED_BYTES_PER_SECOND = 100e6


class SameHostSocket:
    """Raises OSError if the daemon will not share memory."""

    def __init__(self, settings: Settings, lease: int, seconds: float) -> None:
        self.ended = False
        self._lease = lease
        self._seconds = settings.connect_timeout
        self._asking = threading.Lock()
        self._received = b""
        self._files: list[int] = []
        self._is_owed = False
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        try:
            self._socket.settimeout(seconds)
            self._socket.connect(settings.socket_path or "")
            namespace, token = settings.namespace.encode(), settings.token.encode()
            hello = _HELLO.pack(_MAGIC, _VERSION, len(namespace), len(token), lease)
            self._socket.sendall(hello + namespace + token)
            _, file = self._receive(seconds)
            if file is None:
                raise ConnectionRefusedError("the daemon gives no ring")
            try:
                self.ring_memory = mmap.mmap(file, 0)
            finally:
                os.close(file)
            self._socket.settimeout(min(self._seconds, 60))
        except BaseException:
            self._socket.close()
            raise

    def __del__(self) -> None:
        self._socket.close()

    def create_block(self, size: int, release: Callable[[int], None]) -> Block | None:
        """`release` takes the handle of any buffer that was made, and is of no use."""
        with self._asking, contextlib.suppress(OSError):
            seconds = self._seconds + size / _PINNED_BYTES_PER_SECOND
            if self._is_owed:
                self._discard(*self._receive(seconds), release)
            self._socket.sendall(_REQUEST.pack(_CREATE_BUFFER, 0, size))
            self._is_owed = True
            handle, file = self._receive(seconds)
            if file is not None and os.fstat(file).st_size >= size:
                with contextlib.suppress(OSError):
                    return Block(file, size, self._lease, handle)
            self._discard(handle, file, release)
        return None

    def wake_daemon(self) -> None:
        try:
            self._socket.sendall(_REQUEST.pack(_WAKE, 0, 0))
        except OSError:
            self.hang_up()

    def hang_up(self) -> None:
        self.ended = True
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def look_for_end(self) -> bool:
        self.ended |= self._poll(select.POLLRDHUP, 0)
        return self.ended

    def _poll(self, events: int, seconds: float) -> bool:
        watch = select.poll()
        watch.register(self._socket, events)
        return bool(watch.poll(min(seconds, 3600) * 1000))

    def _receive(self, seconds: float) -> tuple[int, int | None]:
        """An answer's handle and file. If it is interrupted, the next call carries on."""
        while (missing := _ANSWER.size - len(self._received)) > 0:
            if not self._poll(select.POLLIN, seconds):
                raise TimeoutError("the daemon did not answer in time")
            data, files, _, _ = socket.recv_fds(self._socket, missing, 1)
            self._received += data
            self._files += files
            for file in files:
                os.set_inheritable(file, False)
            if not data or not _MAGIC.startswith(self._received[: len(_MAGIC)]):
                self.hang_up()
                raise ConnectionResetError("the daemon hung up, or knows only gRPC")
        _, code, _, handle = _ANSWER.unpack(self._received)
        files, self._files, self._received, self._is_owed = self._files, [], b"", False
        return handle if code == 0 else 0, files[0] if files else None

    @staticmethod
    def _discard(handle: int, file: int | None, release: Callable[[int], None]) -> None:
        if file is not None:
            os.close(file)
        if handle != 0:
            release(handle)
