"""Where the daemon is and how to get in, from arguments and the command's variables."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from typing import TypeAlias

from hearth._errors import InvalidArgumentError

FilePath: TypeAlias = str | os.PathLike[str]

DEFAULT_ADDRESS = "127.0.0.1:7411"
TOKEN_VARIABLE = "HEARTH_TOKEN"
TLS_VARIABLES = ("HEARTH_TLS_CA", "HEARTH_TLS_CERT", "HEARTH_TLS_KEY")
_MOST_SOCKET_PATH_BYTES = 107


@dataclass(frozen=True)
class Tls:
    """PEM files. With no `ca`, the usual authorities vouch for the daemon.

    `certificate` and `key` are for a daemon that asks for them.
    """

    ca: FilePath | None = None
    certificate: FilePath | None = None
    key: FilePath | None = None

    def _files(self) -> tuple[FilePath | None, ...]:
        return self.ca, self.certificate, self.key


@dataclass(frozen=True)
class Settings:
    address: str
    namespace: str = "default"
    token: str = field(default="", repr=False)
    tls: Tls | None = None
    lease: float = 30
    connect_timeout: float = 5
    retry_time: float = 5
    shared_memory: bool = True

    def __post_init__(self) -> None:
        self._check_address()
        if not re.fullmatch(r"(?!\.)[A-Za-z0-9_.-]{1,63}", self.namespace):
            raise InvalidArgumentError(
                f"the namespace {self.namespace!r} must be 1 to 63 letters, digits, '_', '-' and "
                "'.', and not start with '.'"
            )
        if not re.fullmatch(r"[!-~]{0,4096}", self.token):
            raise InvalidArgumentError(
                "the token must be printable ASCII, with no space, and at most 4096 bytes"
            )
        if self.tls and (self.tls.certificate is None) != (self.tls.key is None):
            raise InvalidArgumentError("a TLS certificate and its key must be given together")
        if not 0.1 <= self.lease <= 86400:
            raise InvalidArgumentError("a lease lasts from 0.1 seconds to a day")
        if not (self.connect_timeout > 0 and self.retry_time >= 0):
            raise InvalidArgumentError("connect_timeout must be positive, and retry_time not less")

    @property
    def socket_path(self) -> str | None:
        return self.address[len("unix:") :] if self.address.startswith("unix:") else None

    def _check_address(self) -> None:
        if (path := self.socket_path) is not None:
            if not 0 < len(os.fsencode(path)) <= _MOST_SOCKET_PATH_BYTES:
                raise InvalidArgumentError(
                    f"the address {self.address!r} needs a path of 1 to "
                    f"{_MOST_SOCKET_PATH_BYTES} bytes"
                )
            return
        match = re.fullmatch(r"[!-.0-~]+:([0-9]{1,5})", self.address)
        if not match or not 0 < int(match[1]) < 65536:
            raise InvalidArgumentError(
                f"the address {self.address!r} is neither HOST:PORT nor unix:PATH"
            )


def whole_path(path: FilePath) -> str:
    """`abspath` would drop a link that ".." follows, and so name another file."""
    name = os.fsdecode(path)
    return name if os.path.isabs(name) else os.path.join(os.getcwd(), name)


def find_address(address: str | None) -> str:
    return address or os.environ.get("HEARTH_SERVER") or DEFAULT_ADDRESS


def find_token(token: str | None) -> str:
    # One that was read from a file often brings its line's ending along.
    return (os.environ.get(TOKEN_VARIABLE, "") if token is None else token).strip()


def find_tls(address: str, tls: Tls | bool | None) -> Tls | None:
    if tls is False or address.startswith("unix:"):
        return None
    files = tls._files() if isinstance(tls, Tls) else [*map(os.environ.get, TLS_VARIABLES)]
    # The command may be given them later, from another working folder.
    return Tls(*(whole_path(f) if f else None for f in files)) if tls or any(files) else None
