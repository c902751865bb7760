"""Times the same batched calls from Python and from C++, on one daemon, and checks both answers.

Each row is the median of several turns, in which the two clients alternate. "plain" is arrays or
std::vectors in and out. "buffers" is shared buffers in, and views of the result out; over TCP
those are ordinary memory.
"""

import argparse
import contextlib
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import hearth

Column = NDArray[Any]

TARGET = 0.8
TURNS = 5
FORMS = ("plain", "buffers")
WORKS = ("lookup", "find", "queue", "sort")
# As in batches_peer.cc.
SCATTER = np.uint64(0x9E3779B97F4A7C15)
INDICES = 1 << 17


def checksum(columns: Sequence[Column]) -> int:
    weighted = (each * np.arange(1, len(each) + 1, dtype=np.uint64) for each in columns)
    return sum(int(each.sum()) for each in weighted) % 2**64


class Inputs:
    def __init__(self, rows: int) -> None:
        self.payloads = np.arange(rows, dtype=np.uint64)
        self.keys = (self.payloads + np.uint64(1)) * SCATTER
        self.indices = ((self.keys >> np.uint64(32)) % np.uint64(INDICES)).astype(np.uint32)

    def make_structures(self, client: hearth.Client) -> None:
        """Each holds every other one of what is looked up in it."""
        even = np.arange(0, INDICES, 2)
        client.array().write(even, 3 * even).bind("array")
        client.table("table").insert(self.keys[::2], self.payloads[::2])

    def answers(self) -> dict[str, int]:
        order = np.argsort(self.keys)
        in_array, in_table = self.indices % 2 == 0, self.payloads % 2 == 0
        return {
            "lookup": checksum([3 * self.indices * in_array, in_array]),
            "find": checksum([self.payloads * in_table, in_table]),
            "queue": checksum([self.keys[order], self.payloads[order]]),
            "sort": checksum([self.keys[order]]),
        }


class PythonSide:
    def __init__(self, client: hearth.Client, inputs: Inputs) -> None:
        self._client, self._queue = client, client.queue()
        self._array: hearth.Array = client.open("array")
        self._table = client.table("table")
        plain = [inputs.keys, inputs.payloads, inputs.indices]
        buffers = [client.buffer(len(each), each.dtype) for each in plain]
        for buffer, values in zip(buffers, plain, strict=True):
            buffer[:] = values
        self._columns = {"plain": plain, "buffers": buffers}

    def measure(self, work: str, form: str, calls: int) -> tuple[float, int]:
        call, seconds = self._call(work, *self._columns[form]), []
        for _ in range(calls):
            answer: Sequence[Column] = ()
            start = time.perf_counter()
            answer = call()
            seconds.append(time.perf_counter() - start)
        return statistics.median_high(seconds), checksum(answer)

    def _call(
        self, work: str, keys: Column, payloads: Column, indices: Column
    ) -> Callable[[], Sequence[Column]]:
        def pass_through_queue() -> Sequence[Column]:
            self._queue.push(keys, payloads)
            return self._queue.pop(len(keys))

        def sort() -> Sequence[Column]:
            program = hearth.Program()
            in_order = program.vector_sort(keys)
            return [self._client.run(program)[in_order]]

        calls: dict[str, Callable[[], Sequence[Column]]] = {
            "lookup": lambda: self._array.lookup(indices),
            "find": lambda: self._table.find(keys),
            "queue": pass_through_queue,
            "sort": sort,
        }
        return calls[work]


class CppSide:
    def __init__(self, peer: "subprocess.Popen[str]") -> None:
        self._peer = peer

    def measure(self, work: str, form: str, calls: int) -> tuple[float, int]:
        assert self._peer.stdin and self._peer.stdout
        print(work, form, calls, file=self._peer.stdin, flush=True)
        if not (line := self._peer.stdout.readline()):
            sys.exit("batches: the C++ peer has ended")
        seconds, total = line.split()
        return float(seconds), int(total)


@contextlib.contextmanager
def running(*command: object) -> Iterator["subprocess.Popen[str]"]:
    words, pipe = [str(word) for word in command], subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def addresses_of(daemon: "subprocess.Popen[str]") -> list[str]:
    addresses: list[str] = []
    for line in daemon.stdout or ():
        if line == "ready\n":
            return addresses
        if line.startswith("listening on "):
            addresses.append(line.removeprefix("listening on ").strip())
        elif line.startswith("backend"):
            print(line, end="")
    sys.exit("batches: the daemon did not start")


def compare(
    sides: Sequence[CppSide | PythonSide], work: str, form: str, answer: int, seconds: float
) -> list[float]:
    """Each side's time for a call. The first turn warms up, and says how many calls fit."""
    times: list[list[float]] = [[] for _ in sides]
    calls, end = 2, time.monotonic() + seconds
    for turn in range(TURNS + 1):
        for side, own in zip(sides, times, strict=True):
            taken, total = side.measure(work, form, calls)
            if total != answer:
                sys.exit(f"batches: {type(side).__name__} gave a wrong answer to {work}, {form}")
            own.append(taken)
        if turn > 0 and time.monotonic() > end:
            break
        calls = max(int(seconds / (TURNS + 1) / sum(own[-1] for own in times)), 1)
    return [statistics.median(own[1:]) for own in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["auto", "cuda", "cpu"], default="auto")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=20, help="for all the timing, roughly")
    parser.add_argument("--works", nargs="+", choices=WORKS, default=WORKS)
    parser.add_argument(
        "--programs",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build/bin",
        help="the folder of hearthd and hearth_batches_peer",
    )
    options = parser.parse_args()
    inputs = Inputs(options.rows)
    answers = inputs.answers()

    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        flags = [f"--backend={options.backend}", f"--memory={(256 << 20) + 512 * options.rows}"]
        flags += ["--metrics=off", "--listen=127.0.0.1:0", f"--listen=unix:{folder}/socket"]
        addresses = addresses_of(stack.enter_context(running(options.programs / "hearthd", *flags)))
        with hearth.connect(addresses[0], tls=False) as client:
            inputs.make_structures(client)

        print(f"{options.rows:,} rows. The target is {TARGET:.0%} of the C++ client's rate.")
        print(f"{'way':8}{'form':9}{'work':8}{'C++ ms':>10}{'Python ms':>11}{'rate':>8}")
        for address in addresses:
            way = "socket" if address.startswith("unix:") else "tcp"
            peer = running(options.programs / "hearth_batches_peer", address, options.rows)
            with peer as process, hearth.connect(address, tls=False) as client:
                sides = CppSide(process), PythonSide(client, inputs)
                for form, work in itertools.product(FORMS, options.works):
                    seconds = options.seconds / (4 * len(options.works))
                    cpp, python = compare(sides, work, form, answers[work], seconds)
                    verdict = "met" if cpp / python >= TARGET else "MISSED"
                    figures = f"{cpp * 1e3:10.3f}{python * 1e3:11.3f}{cpp / python:8.1%}"
                    print(f"{way:8}{form:9}{work:8}{figures}  {verdict}", flush=True)


if __name__ == "__main__":
    main()
