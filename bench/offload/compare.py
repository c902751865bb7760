#!/usr/bin/env python3
"""Runs the four example kernels alone and under `hearth offload run`, and compares bits and times.

It needs only the standard library, and starts a daemon of its own.
"""

import argparse
import contextlib
import dataclasses
import hashlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 600
DECLINED_CALLS = 2_000_000


@dataclasses.dataclass(frozen=True)
class Case:
    kernel: str
    size: int
    calls: int
    # The product is profiled at half its size, which takes an eighth of the time.
    profile_share: float = 1


CASES = (
    Case("matrix", 2048, 1, profile_share=0.5),
    Case("fdtd", 2048, 4),
    Case("sobel", 4320, 30),
    Case("knn", 32768, 4),
)


@dataclasses.dataclass(frozen=True)
class Run:
    """Times are of all the calls, of the quickest, and of the whole process."""

    seconds: float
    quickest: float
    process_seconds: float
    # Of every call's output, and of the last one's bytes.
    checksum: str
    sha256: str


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path, address: str) -> None:
        self.options = options
        self.scratch = scratch
        self.address = address
        self.kept: Path = options.keep or scratch
        self.kept.mkdir(parents=True, exist_ok=True)
        self.hearth: Path = options.programs / "hearth"
        self.driver: Path = options.programs / "hearth_loops"

    def drive(self, prefix: Sequence[object], kernel: str, size: int, calls: int) -> Run:
        output = self.scratch / "output"
        command = [str(word) for word in (*prefix, self.driver, kernel, size, calls, output)]
        start = time.monotonic()
        printed = subprocess.run(
            command, check=True, stdout=subprocess.PIPE, timeout=PATIENCE_SECONDS
        )
        process_seconds = time.monotonic() - start
        said = json.loads(printed.stdout)
        digest = hashlib.sha256(output.read_bytes()).hexdigest()
        return Run(said["seconds"], said["quickest"], process_seconds, said["checksum"], digest)

    def size_of(self, case: Case, share: float = 1) -> int:
        return max(1, round(case.size * share * float(self.options.scale)))

    def alone(self, case: Case) -> Run:
        size = self.size_of(case)
        saved = self.kept / f"{case.kernel}-{size}-{case.calls}.alone.json"
        if not saved.exists():
            run = self.drive([], case.kernel, size, case.calls)
            saved.write_text(json.dumps(dataclasses.asdict(run)))
        return Run(**json.loads(saved.read_text()))

    def plan(self, case: Case) -> Path:
        size = self.size_of(case, 1 if self.options.whole_profiles else case.profile_share)
        plan = self.kept / f"{case.kernel}-{size}.plan.json"
        if not plan.exists():
            profile = [self.hearth, "offload", "profile", "--plan", plan, "--"]
            self.drive(profile, case.kernel, size, min(case.calls, 2))
        return plan

    def offloaded(self, case: Case, size: int, calls: int, *flags: str) -> tuple[Run, Any]:
        report = self.scratch / "report.json"
        prefix = [self.hearth, "offload", "run", "--server", self.address, "--quiet", *flags]
        prefix += ["--plan", self.plan(case), "--report", report, "--"]
        run = self.drive(prefix, case.kernel, size, calls)
        return run, json.loads(report.read_text())

    def compare(self, case: Case) -> dict[str, Any]:
        alone = self.alone(case)
        flags = ["--always"] if self.options.always else []
        run, report = self.offloaded(case, self.size_of(case), case.calls, *flags)
        declines = [each for function in report["functions"] for each in function["declines"]]
        return {
            "kernel": case.kernel,
            "size": self.size_of(case),
            "calls": case.calls,
            "offloaded": report["offloaded"],
            "declines": declines,
            "identical": (run.checksum, run.sha256) == (alone.checksum, alone.sha256),
            "speedup": alone.seconds / run.seconds,
            "quickest_speedup": alone.quickest / run.quickest,
            "process_speedup": alone.process_seconds / run.process_seconds,
            "alone": dataclasses.asdict(alone),
            "with_offload": dataclasses.asdict(run),
        }

    def declined_nanos(self) -> float:
        """What the hook adds to a product of 2 by 2 matrices: the median of five pairs of runs."""
        added = []
        for _ in range(5):
            plain = self.drive([], "matrix", 2, DECLINED_CALLS)
            hooked, report = self.offloaded(CASES[0], 2, DECLINED_CALLS)
            if report["declined"] != DECLINED_CALLS:
                sys.exit(f"the small products were not all hooked and declined: {report}")
            added.append((hooked.seconds - plain.seconds) / DECLINED_CALLS * 1e9)
        return statistics.median(added)


@contextlib.contextmanager
def running_daemon(options: argparse.Namespace, scratch: Path) -> Iterator[str]:
    address = f"unix:{scratch}/socket"
    command = [str(options.programs / "hearthd"), "--listen", address, "--metrics", "off"]
    command += ["--backend", options.backend, "--memory", options.memory]
    if options.threads:
        command += ["--threads", str(options.threads)]
    said = scratch / "daemon"
    with said.open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as daemon:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while "ready" not in said.read_text().splitlines():
                if daemon.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"hearthd did not start:\n{said.read_text()}")
                time.sleep(0.02)
            yield address
        finally:
            daemon.kill()


def describe(result: dict[str, Any]) -> str:
    alone, run = result["alone"], result["with_offload"]
    lines = [
        f"{result['kernel']} {result['size']}: {result['offloaded']} of {result['calls']} calls "
        f"offloaded, and the outputs {'are identical' if result['identical'] else 'DIFFER'}"
    ]
    for label, field in (
        ("all calls", "seconds"),
        ("quickest call", "quickest"),
        ("whole process", "process_seconds"),
    ):
        ratio = alone[field] / run[field]
        lines.append(f"  {label:14}{alone[field]:10.4f} s alone{run[field]:10.4f} s{ratio:9.2f}x")
    lines += [f"  {each['calls']} declined: {each['reason']}" for each in result["declines"]]
    return "\n".join(lines)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--programs", type=Path, default=Path("build/bin"), help="the folder of hearth and hearthd")
    add("--backend", choices=("auto", "cuda", "cpu"), default="auto")
    add("--memory", default="4GiB", help="the daemon's limit")
    add("--threads", type=int, help="of a daemon on the CPU")
    add("--scale", type=float, default=1, help="multiplies each kernel's size")
    add("--only", action="append", choices=[case.kernel for case in CASES])
    add("--keep", type=Path, help="a folder for plans and runs alone, which later runs reuse")
    add("--whole-profiles", action="store_true", help="profile the product at its full size too")
    add("--always", action="store_true", help="offload whatever the estimate says")
    add("--json", type=Path, help="also write the figures here")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    cases = [case for case in CASES if not options.only or case.kernel in options.only]
    results = []
    with (
        tempfile.TemporaryDirectory(prefix="hearth-bench-") as scratch,
        running_daemon(options, Path(scratch)) as address,
    ):
        bench = Bench(options, Path(scratch), address)
        for case in cases:
            results.append(bench.compare(case))
            print(describe(results[-1]), flush=True)
        declined_nanos = bench.declined_nanos() if CASES[0] in cases else None
    means = {
        field: statistics.geometric_mean(result[field] for result in results)
        for field in ("speedup", "quickest_speedup", "process_speedup")
    }
    print(
        f"geometric mean: {means['speedup']:.2f}x for all calls, {means['quickest_speedup']:.2f}x "
        f"for the quickest, {means['process_speedup']:.2f}x for the whole process"
    )
    if declined_nanos is not None:
        print(f"a declined call costs {declined_nanos:.0f} ns more than a plain one")
    if options.json:
        figures = {"kernels": results, "geometric_mean": means, "declined_nanos": declined_nanos}
        options.json.write_text(json.dumps(figures, indent=2) + "\n")
    return 0 if all(result["identical"] for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
