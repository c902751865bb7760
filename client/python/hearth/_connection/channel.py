"""The gRPC channel. Its calls carry bytes, and fail with Hearth's exceptions."""

from __future__ import annotations

import functools
import os
import urllib.parse
from collections.abc import Iterator
from typing import Any

import grpc

from hearth import _errors, _fork
from hearth._connection.interruption import release_stranded_locks
from hearth._connection.settings import FilePath, Settings, Tls
from hearth._connection.waiter import Stub, Waiter
from hearth._deadline import bounded

MOST_MESSAGE_BYTES = 257 << 20
_MOST_PEM_BYTES = 4 << 20
_SERVICE = "/hearth.v1.HearthService/"
_OPTIONS = {
    "grpc.max_receive_message_length": MOST_MESSAGE_BYTES,
    "grpc.max_send_message_length": MOST_MESSAGE_BYTES,
    # A dead peer is noticed after the two together.
    "grpc.keepalive_time_ms": 20_000,
    "grpc.keepalive_timeout_ms": 20_000,
    "grpc.keepalive_permit_without_calls": 1,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    # Sequence numbers make the retries, and gRPC's own would keep a copy of each message.
    "grpc.enable_retries": 0,
    # Clients in one process get a connection each, and none goes by way of $http_proxy.
    "grpc.use_local_subchannel_pool": 1,
    "grpc.enable_http_proxy": 0,
}
_REASON_OF_CODE = {
    grpc.StatusCode.UNIMPLEMENTED: "UNSUPPORTED",
    grpc.StatusCode.INVALID_ARGUMENT: "INVALID_ARGUMENT",
    grpc.StatusCode.RESOURCE_EXHAUSTED: "LIMIT_EXCEEDED",
    grpc.StatusCode.UNAUTHENTICATED: "UNAUTHENTICATED",
    grpc.StatusCode.PERMISSION_DENIED: "PERMISSION_DENIED",
}


class Channel:
    def __init__(self, settings: Settings) -> None:
        _fork.note_connection()
        self._settings = settings
        self._headers: tuple[tuple[str, str], ...] = (("hearth-namespace", settings.namespace),)
        if settings.token:
            self._headers += (("authorization", f"Bearer {settings.token}"),)
        options = list(_OPTIONS.items())
        if (path := settings.socket_path) is not None:
            target = "unix:" + urllib.parse.quote(os.fsencode(path))
            options.append(("grpc.default_authority", "localhost"))  # type: ignore[arg-type]
        else:
            # With no scheme, gRPC would take a host's name for one.
            target = "dns:///" + settings.address
        if settings.tls is None:
            self._channel = grpc.insecure_channel(target, options)
        else:
            self._channel = grpc.secure_channel(target, _credentials(settings.tls), options)
        self._stubs: dict[str, Stub] = {}

    async def call(
        self, waiter: Waiter, method: str, request: bytes, seconds: float, patient: bool = False
    ) -> bytes:
        """A patient call waits for a connection, where another fails at once."""
        try:
            if method not in self._stubs:
                self._stubs[method] = self._channel.unary_unary(_SERVICE + method)
            return await waiter.call(
                self._stubs[method],
                request,
                timeout=bounded(seconds),
                metadata=self._headers,
                wait_for_ready=patient,
            )
        except grpc.RpcError as error:
            raise self.explain(error) from None
        except ValueError:
            raise _errors.ClosedError("the client is closed") from None
        except BaseException as error:
            release_stranded_locks(error)
            raise

    def download(self, method: str, request: bytes, seconds: float) -> Any:
        """A call that gives its replies when iterated."""
        stub: Any = self._channel.unary_stream(_SERVICE + method)
        return stub(request, timeout=bounded(seconds), metadata=self._headers)

    def upload(self, method: str, requests: Iterator[bytes], seconds: float) -> Any:
        """The future of a call."""
        stub: Any = self._channel.stream_unary(_SERVICE + method)
        return stub.future(requests, timeout=bounded(seconds), metadata=self._headers)

    def close(self) -> None:
        self._channel.close()

    def explain(self, error: grpc.RpcError) -> _errors.Error:
        code, details = error.code(), error.details() or ""
        trailers: Any = error.trailing_metadata() or ()
        reason = dict(trailers).get("hearth-reason", "").removeprefix("REASON_")
        reason = reason or _REASON_OF_CODE.get(code)
        if reason and code != grpc.StatusCode.UNAVAILABLE:
            return _errors.error_for(reason, details)
        lead = f"no answer from a Hearth daemon at {self._settings.address}"
        if code == grpc.StatusCode.DEADLINE_EXCEEDED:
            return _errors.UnavailableError(f"{lead}: it did not reply in time")
        # gRPC tells these apart only in words.
        if "failed to connect to all addresses" not in details:
            return _errors.UnavailableError(f"{lead}: {details}")
        cause = details.rpartition("last error: ")[2]
        if self._settings.socket_path is None and "refused" not in cause:
            cause += ". Check that both ends, or neither, use TLS, and the certificates"
        unsent = _errors.UnavailableError(f"{lead}: {cause}")
        unsent._may_have_arrived = False
        return unsent


def _credentials(tls: Tls) -> grpc.ChannelCredentials:
    return grpc.ssl_channel_credentials(
        root_certificates=_read_pem("CA", tls.ca, "CERTIFICATE"),
        private_key=_read_pem("key", tls.key, "PRIVATE KEY"),
        certificate_chain=_read_pem("certificate", tls.certificate, "CERTIFICATE"),
    )


def _read_pem(role: str, path: FilePath | None, label: str) -> bytes | None:
    if path is None:
        return None
    refusal = functools.partial("cannot use the TLS {} file {!r}: {}".format, role, os.fspath(path))
    try:
        with open(path, "rb") as file:
            text = file.read(_MOST_PEM_BYTES + 1)
    except OSError as error:
        raise _errors.InvalidArgumentError(refusal(error.strerror)) from None
    if len(text) > _MOST_PEM_BYTES:
        raise _errors.InvalidArgumentError(refusal("it is over the limit of 4 MiB"))
    if f" {label}-----".encode() not in text:
        raise _errors.InvalidArgumentError(refusal(f"it has no {label} in PEM form"))
    if b"BEGIN ENCRYPTED" in text or b"4,ENCRYPTED" in text:
        raise _errors.InvalidArgumentError(refusal("it is encrypted"))
    return text
