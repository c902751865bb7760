"""A daemon for one client, which goes with that client's process however it ends."""

from __future__ import annotations

import contextlib
import os
import select
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hearth._deadline import time_left
from hearth._errors import CommandError, InvalidArgumentError

# A GPU's driver can take many seconds to wake, and half a minute to compile for a new card.
_START_SECONDS = 120
_USAGE_STATUS = 2
_ERROR_BYTES = 2048


class PrivateDaemon:
    def __init__(self, flags: list[str]) -> None:
        program = shutil.which("hearthd")
        if program is None:
            raise CommandError(
                "there is no hearthd on PATH. Install it, or give a running one to hearth.connect()"
            )
        keeper = [sys.executable, "-I", "-S", str(Path(__file__).with_name("_keeper.py"))]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # Ctrl-C goes to the whole process group, and must not stop the daemon.
        self._keeper = subprocess.Popen(
            [*keeper, program, "--metrics=off", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
            start_new_session=True,
        )

    def await_ready(self) -> str:
        """Gives its address."""
        output, printed = self._keeper.stdout, b""
        assert output is not None
        watch = select.poll()
        watch.register(output, select.POLLIN)
        deadline = time.monotonic() + _START_SECONDS
        while b"\nready\n" not in printed:
            if time.monotonic() > deadline:
                raise CommandError("the private daemon was not ready in time")
            if watch.poll(1000 * min(time_left(), 1)):
                printed += (more := output.read(4096))
                if not more:
                    raise self._why_it_ended()
        return os.fsdecode(printed.partition(b"listening on ")[2].partition(b"\n")[0])

    def stop(self) -> None:
        self._let_go()
        assert self._keeper.stdout is not None
        self._keeper.stdout.close()
        self._log.close()

    def _let_go(self) -> int:
        # A byte, since a forked child may keep the pipe from closing.
        assert self._keeper.stdin is not None
        with contextlib.suppress(OSError, ValueError), self._keeper.stdin as lifeline:
            lifeline.write(b"\n")
        return self._keeper.wait()

    def _why_it_ended(self) -> Exception:
        status = self._let_go()
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - _ERROR_BYTES, 0))
        errors = self._log.read().decode(errors="replace").strip()
        if status == _USAGE_STATUS:
            return InvalidArgumentError(errors)
        return CommandError(f"the private daemon ended with status {status}: {errors}")
