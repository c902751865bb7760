"""Times one gate-by-gate script for N queens on hearth.dd and on dd.cudd, and compares the answers.

A time runs from the first declaration to the answers, in a new manager. Making the manager is not
timed, nor is starting the daemon. Hearth's time is the median of its runs. CUDD's is its best over
the settings below, with reordering off. The board is that of bench/workloads.h.
"""

import argparse
import importlib
import os
import statistics
import sys
import time
from dataclasses import dataclass
from typing import Any

import hearth
import hearth.dd

# Slots in CUDD's cache at first, and whether it collects garbage. Without that it is quicker, and
# needs about 1 GiB for 12 queens.
CUDD_SETTINGS = [(1 << 18, False), (1 << 22, False), (1 << 24, False), (1 << 22, True)]


@dataclass(frozen=True)
class Answer:
    solutions: int
    # With the terminal.
    nodes: int


def queens(bdd: Any, n: int) -> Answer:
    cells = [(row, column) for row in range(n) for column in range(n)]
    bdd.declare(*(f"q{row}_{column}" for row, column in cells))
    queen = {(row, column): bdd.var(f"q{row}_{column}") for row, column in cells}
    board = bdd.true
    for row in range(n):
        somewhere = bdd.false
        for column in range(n):
            safe = queen[row, column]
            for r, c in cells:
                in_line = r == row or c == column or abs(r - row) == abs(c - column)
                if in_line and (r, c) != (row, column):
                    safe = safe & ~queen[r, c]
            somewhere = somewhere | safe
        board = board & somewhere
    return Answer(int(bdd.count(board, n * n)), len(board))


def timed(bdd: Any, n: int) -> tuple[float, Answer]:
    start = time.perf_counter()
    answer = queens(bdd, n)
    return time.perf_counter() - start, answer


def solutions_by_search(n: int) -> int:
    """Checks the count when there is no peer. Each partial board is three masks of attacks."""
    full = (1 << n) - 1
    boards, solutions = [(0, 0, 0)], 0
    while boards:
        columns, left, right = boards.pop()
        solutions += columns == full
        free = full & ~(columns | left | right)
        while free:
            cell = free & -free
            free ^= cell
            boards.append((columns | cell, (left | cell) << 1, (right | cell) >> 1))
    return solutions


def time_hearth(options: argparse.Namespace) -> tuple[float, set[Answer]]:
    with hearth.local(backend=options.backend) as client:
        runs = [
            timed(hearth.dd.BDD(client=client), options.size) for _ in range(options.repetitions)
        ]
    times = [seconds for seconds, _ in runs]
    median = statistics.median(times)
    print(f"hearth.dd  {median:9.4f} s  (first {times[0]:.4f}, least {min(times):.4f})", flush=True)
    return median, {answer for _, answer in runs}


def time_cudd(n: int) -> tuple[float, set[Answer]]:
    cudd = importlib.import_module("dd.cudd")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2
    runs = []
    for slots, collects in CUDD_SETTINGS:
        bdd = cudd.BDD(memory_estimate=min(memory, 16 << 30), initial_cache_size=slots)
        bdd.configure(reordering=False, garbage_collection=collects)
        runs.append(timed(bdd, n))
        del bdd
        print(
            f"dd.cudd    {runs[-1][0]:9.4f} s  (cache {slots}, collection {collects})", flush=True
        )
    return min(seconds for seconds, _ in runs), {answer for _, answer in runs}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=positive, nargs="?", default=12, help="queens (12)")
    parser.add_argument("--backend", choices=["auto", "cuda", "cpu"], default="auto")
    parser.add_argument("--repetitions", type=positive, default=9, help="Hearth's runs (9)")
    parser.add_argument("--no-peer", action="store_true", help="leave out dd.cudd")
    options = parser.parse_args()

    seconds, answers = time_hearth(options)
    if not options.no_peer:
        peer_seconds, peer_answers = time_cudd(options.size)
        answers |= peer_answers
    if len(answers) != 1:
        sys.exit(f"the answers differ: {answers}")
    (answer,) = answers
    if answer.solutions != (expected := solutions_by_search(options.size)):
        sys.exit(f"the count is {answer.solutions}, but there are {expected} solutions")
    print(f"queens {options.size}: {answer.solutions} solutions, {answer.nodes} nodes")
    if not options.no_peer:
        print(f"hearth.dd is {peer_seconds / seconds:.1f} times as fast as dd.cudd")


if __name__ == "__main__":
    main()
