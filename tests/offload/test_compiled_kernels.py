"""Kernels from both compilers at both levels give the same bytes with and without offloading.

HEARTH_TEST_KERNELS is how many random ones to try with each. With -rP the shares are printed.
"""

import os
import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent
GENERATOR = runpy.run_path(str(HERE / "random_kernels.py"))
KERNELS = int(os.environ.get("HEARTH_TEST_KERNELS") or 40)
KERNELS_IN_A_LIBRARY = 200
ORDINARY_KERNELS = 26

SCALAR = ["-fno-vectorize", "-fno-slp-vectorize"]
COMPILERS = [
    ["gcc", "-O1"],
    ["gcc", "-O2"],
    ["clang-19", "-O1", *SCALAR],
    ["clang-19", "-O2", *SCALAR],
]
each_compiler = pytest.mark.parametrize("compiler", COMPILERS, ids=lambda words: "".join(words[:2]))


@pytest.fixture
def compile_with(offload, tool):
    def run(compiler, *words):
        done = offload.alone(tool(compiler[0]), *compiler[1:], "-w", f"-I{HERE}", *words)
        assert done.returncode == 0, done.stderr

    return run


@pytest.fixture
def try_kernels(offload, compile_with):
    """Gives the calls that were offloaded, for each function that was lifted."""

    def run(compiler, kernels, *calls):
        compile_with(compiler, "-shared", "-fPIC", "-s", kernels, "-lm", "-o", "libkernels.so")
        library = offload.folder / "libkernels.so"
        compile_with(["gcc", "-O1"], HERE / "trials.c", *calls, library, "-o", "trials")
        report = offload.compare("./trials")
        lifted = {name for name, function in offload.explain().items() if function["lifted"]}
        return {f["name"]: f["offloaded"] for f in report["functions"] if f["name"] in lifted}

    return run


@each_compiler
def test_nine_in_ten_random_kernels_are_lifted_and_none_changes(offload, try_kernels, compiler):
    first = COMPILERS.index(compiler) * KERNELS
    seeds = range(first, first + KERNELS)
    lifted = offloaded = 0
    for start in range(0, KERNELS, KERNELS_IN_A_LIBRARY):
        kernels = [GENERATOR["Kernel"](seed) for seed in seeds[start:][:KERNELS_IN_A_LIBRARY]]
        (offload.folder / "kernels.c").write_text(GENERATOR["library_source"](kernels))
        (offload.folder / "calls.c").write_text(GENERATOR["calls_source"](kernels))
        calls = try_kernels(compiler, "kernels.c", "calls.c")
        lifted += sum(kernel.name in calls for kernel in kernels)
        offloaded += sum(calls.get(kernel.name, 0) > 0 for kernel in kernels)
    print(f"of {KERNELS} kernels, {lifted} were lifted, and {offloaded} had a call offloaded")
    assert lifted >= 0.9 * KERNELS
    # Many have no parallel loop.
    assert offloaded >= 0.4 * KERNELS


@each_compiler
def test_ordinary_kernels_are_lifted_and_found_parallel(offload, try_kernels, compiler):
    source = HERE / "ordinary_kernels.c"
    calls = try_kernels(compiler, source, "-DCALLS", source)
    names = {line.split()[0] for line in offload.alone("./trials").stdout.splitlines()}
    assert len(names) == ORDINARY_KERNELS
    assert not [name for name in names if not calls.get(name)], offload.declines()


@pytest.mark.parametrize("linking", ["-fplt", "-fno-plt", "-Wl,-z,ibtplt"])
def test_a_call_that_stops_the_lifter_is_named(offload, compile_with, linking):
    (offload.folder / "caller.c").write_text(
        "int rand(void); int main(void) { volatile double x = rand();"
        " for (long i = 0; i < 100000000; i++) x = x / 3 + 1; return 0; }"
    )
    compile_with(["gcc", "-O2"], "-s", linking, "caller.c", "-o", "caller")
    offload.profile("./caller")
    reasons = [function["reason"] for function in offload.explain().values()]
    assert any("<rand>: it calls another function" in reason for reason in reasons), reasons


def test_a_stripped_program_that_is_hardened_and_not_relocatable_is_offloaded(
    offload, compile_with
):
    source = HERE / "ordinary_kernels.c"
    flags = ["-fno-pic", "-fstack-protector-all", "-fcf-protection", "-fno-omit-frame-pointer"]
    compile_with(["gcc", "-O2"], *flags, "-c", source, "-o", "kernels.o")
    calls = [HERE / "trials.c", "-DCALLS", source]
    compile_with(["gcc", "-O1"], "-no-pie", "-s", *calls, "kernels.o", "-lm", "-o", "trials")
    report = offload.compare("./trials")
    assert sum(function["offloaded"] > 0 for function in report["functions"]) >= ORDINARY_KERNELS
