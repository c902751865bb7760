"""The two ways to get a client."""

from __future__ import annotations

from typing import Literal

from hearth import _fork
from hearth._client import Client
from hearth._connection import settings
from hearth._connection.link import Link
from hearth._connection.session import Session
from hearth._connection.settings import Settings, Tls
from hearth._connection.waiter import BLOCKING
from hearth._mode import Blocking
from hearth._private_daemon import PrivateDaemon


def connect(
    address: str | None = None,
    *,
    namespace: str = "default",
    token: str | None = None,
    tls: Tls | bool | None = None,
    lease: float = 30,
    connect_timeout: float = 5,
    retry_time: float = 5,
    shared_memory: bool = True,
) -> Client[Blocking]:
    """Connects to HOST:PORT or unix:PATH: by default $HEARTH_SERVER, or else 127.0.0.1:7411.

    `token` is $HEARTH_TOKEN by default. Unless `tls` is False or a `Tls`, its files are
    $HEARTH_TLS_CA, $HEARTH_TLS_CERT and $HEARTH_TLS_KEY, and with none of them only True uses TLS.
    What has no name outlives a client that dies by `lease` seconds. A call that has lost the daemon
    goes on trying for `retry_time`.
    """
    address = settings.find_address(address)
    chosen = Settings(
        address=address,
        namespace=namespace,
        token=settings.find_token(token),
        tls=settings.find_tls(address, tls),
        lease=lease,
        connect_timeout=connect_timeout,
        retry_time=retry_time,
        shared_memory=shared_memory,
    )
    return Client(Link(Session(chosen), BLOCKING))


def local(
    *,
    backend: Literal["auto", "cuda", "cpu"] = "auto",
    memory: int | str | None = None,
    threads: int | None = None,
) -> Client[Blocking]:
    """Starts the `hearthd` on PATH for this client alone. It stops when the client closes.

    `memory` is in bytes, or as in "8GiB". `threads` are those of the CPU back end.
    """
    _fork.check_not_forked()
    flags = {"backend": backend, "memory": memory, "threads": threads}
    daemon = PrivateDaemon([f"--{flag}={to}" for flag, to in flags.items() if to is not None])
    try:
        # It goes with this process anyway, which may stand in a debugger for long. And once it has
        # gone, it does not come back.
        chosen = Settings(daemon.await_ready(), lease=86400, connect_timeout=60, retry_time=0)
        return Client(Link(Session(chosen, on_close=daemon.stop), BLOCKING))
    except BaseException:
        daemon.stop()
        raise
