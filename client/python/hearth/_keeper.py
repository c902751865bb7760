"""Runs a private daemon in a folder of its own, and removes both when its parent lets go or dies.

Usage: python _keeper.py HEARTHD [FLAG...]

It is a program, and imports nothing of the package. Standard input is the lifeline, and the other
two streams are the daemon's.
"""

import ctypes
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile

# The daemon holds nothing of value, so one that is slow to stop is killed.
_STOP_SECONDS = 2
_LOOK_SECONDS = 0.5
# A socket's whole path must fit in 107 bytes.
_MOST_TEMPORARY_PATH_BYTES = 80
_PR_SET_PDEATHSIG = 1


def _make_folder() -> str:
    parent = tempfile.gettempdir()
    # An address is read as a URI, in which these characters have meanings.
    if len(os.fsencode(parent)) > _MOST_TEMPORARY_PATH_BYTES or set(parent) & set("%?# \n"):
        parent = "/tmp"
    return tempfile.mkdtemp(prefix="hearth-", dir=parent)


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _keep(command: list[str]) -> int:
    endings: list[int] = []
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: endings.append(number))
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    parent = os.getppid()
    folder = _make_folder()
    try:
        daemon = subprocess.Popen(
            [*command, "--listen", f"unix:{folder}/socket"],
            stdin=subprocess.DEVNULL,
            preexec_fn=_die_with_parent,
        )
        os.close(1)  # The daemon's end is then the end of its output.
        # A child that the parent has forked may hold the lifeline open.
        while not endings and os.getppid() == parent:
            if select.select([0], [], [], _LOOK_SECONDS)[0]:
                break
        daemon.terminate()
        try:
            return daemon.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            daemon.kill()
            return daemon.wait()
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    os._exit(_keep(sys.argv[1:]) & 255)
