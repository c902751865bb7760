"""Copies a namespace's named structures to and from a file. Neither is retried."""

from __future__ import annotations

import contextlib
import gzip
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from concurrent.futures import Future
from typing import IO, Any

import grpc

from hearth._connection.interruption import release_stranded_locks
from hearth._connection.link import Link
from hearth._connection.settings import FilePath
from hearth._deadline import time_left
from hearth._errors import CancelledError, InvalidArgumentError
from hearth.v1 import service_pb2

_PIECE_BYTES = 1 << 20


async def save(link: Link, path: FilePath) -> int:
    link.session.check_usable()
    with _explained(link):
        call = link.session.channel.download("Save", b"", time_left())

    def write() -> int:
        with _replacing(os.path.realpath(path)) as file, _explained(link):
            return sum(file.write(service_pb2.SaveResponse.FromString(each).data) for each in call)

    return await link.waiter.offload(write, call.cancel)


async def load(link: Link, path: FilePath, overwrite: bool) -> int:
    link.session.check_usable()
    failures: list[Exception] = []
    started: Future[Any] = Future()
    seconds = time_left()
    file = open(path, "rb")  # noqa: SIM115

    def read() -> Iterator[bytes]:
        """In a thread of gRPC's."""
        try:
            with file:
                source = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
                yield service_pb2.LoadRequest(overwrite=bool(overwrite)).SerializeToString()
                while data := source.read(_PIECE_BYTES):
                    yield service_pb2.LoadRequest(data=data).SerializeToString()
        except (OSError, EOFError, zlib.error) as error:
            failures.append(InvalidArgumentError(f"{os.fspath(path)}: {error}"))
            started.result().cancel()

    with _explained(link):
        call = link.session.channel.upload("Load", read(), seconds)
    started.set_result(call)

    def finish() -> int:
        try:
            with _explained(link):
                return service_pb2.LoadResponse.FromString(call.result()).names
        except grpc.FutureCancelledError:
            raise failures[0] if failures else CancelledError("the load was stopped") from None

    return await link.waiter.offload(finish, call.cancel)


@contextlib.contextmanager
def _explained(link: Link) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        time_left()
        raise link.session.channel.explain(error) from None
    except BaseException as error:
        release_stranded_locks(error)
        raise


@contextlib.contextmanager
def _replacing(path: str) -> Iterator[IO[Any]]:
    """The file is replaced whole, or left as it was. A device or a pipe is just written to."""
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            yield device
        return
    try:
        descriptor, partial = tempfile.mkstemp(prefix=".hearth-", dir=os.path.dirname(path))
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, partial)
        os.replace(partial, path)
    except BaseException:
        os.unlink(partial)
        raise
