"""A call gives the same whether it is offloaded or declined, and the report says which."""

import json
from pathlib import Path

import pytest


def counts(report):
    return report["offloaded"], report["declined"]


@pytest.mark.parametrize("way", ["each", "each_long"])
def test_stores_of_every_shape_change_the_same_bytes(offload, subject, way):
    assert counts(offload.compare(subject, way)) == (8, 0), offload.declines()


def test_a_daemon_over_tcp_serves_as_well(offload, subject, daemon):
    offload.server = daemon.address
    assert counts(offload.compare(subject, "each")) == (8, 0), offload.declines()


@pytest.mark.parametrize(
    ("kernel", "size"), [("matrix", 70), ("fdtd", 40), ("sobel", 90), ("knn", 9)]
)
def test_the_example_kernels_are_offloaded_bit_for_bit(offload, programs, kernel, size):
    program = [programs / "hearth_loops", kernel, size, 2]
    alone = json.loads(offload.alone(*program, "alone").stdout)
    offload.profile(*program)
    offloaded = json.loads(offload.run(*program, "offloaded").stdout)
    assert counts(offload.report()) == (2, 0), offload.declines()
    assert offloaded["checksum"] == alone["checksum"]
    assert (offload.folder / "offloaded").read_bytes() == (offload.folder / "alone").read_bytes()


def test_an_update_in_place_is_offloaded_and_a_recurrence_is_not(offload, subject):
    assert counts(offload.compare(subject, "aliased")) == (1, 1)
    assert "sequential" in "".join(offload.declines())


def test_another_threads_stores_between_the_elements_survive(offload, subject):
    assert offload.compare(subject, "shared_gaps")["offloaded"] == 20, offload.declines()


def test_a_flag_is_not_set_before_what_it_publishes(offload, subject):
    assert counts(offload.compare(subject, "publish")) == (0, 1)
    assert "order of its stores" in "".join(offload.declines())
    offload.run(subject, "publish", flags=["--always", "--ignore-store-order"])
    assert counts(offload.report()) == (1, 0)
    assert counts(offload.compare(subject, "publish_alone")) == (3, 0)


def test_a_value_is_not_read_before_the_flag_that_guards_it(offload, subject):
    assert sum(counts(offload.compare(subject, "acquire"))) == 5
    assert all("was writing what it may load" in reason for reason in offload.declines())


def test_the_parts_of_a_split_function_keep_their_ways_in(offload, build_subject):
    program = build_subject(offload.folder / "parts", "-s", "parts.c")
    assert counts(offload.compare(program)) == (1, 0), offload.declines()


def test_exceptions_and_tail_calls_leave_a_hooked_function(offload, build_subject):
    program = build_subject(offload.folder / "exits", "side_exits.cc", "-lstdc++", "-lm")
    assert counts(offload.compare(program)) == (3, 2), offload.declines()
    assert all(f["seconds"] > 0 for f in offload.explain().values() if f["lifted"])


@pytest.mark.parametrize(
    ("way", "reason"),
    [
        ("read_only_page", "not writable"),
        ("guard_page", "not mapped"),
        ("short_file", "cannot be read"),
        ("fault_past_file", "could not be written"),
        ("mapped_twice", "two addresses"),
        ("below_the_stack", "stack"),
        ("overwritten_parameter", "takes as fixed"),
        ("rounding_up", "floating-point mode"),
    ],
)
def test_an_unsafe_call_runs_the_original_code(offload, subject, way, reason):
    offload.profile(subject, "each")
    assert counts(offload.compare(subject, way, profile=False)) == (0, 1)
    assert reason in "".join(offload.declines())


def drop_section_headers(program):
    content = bytearray(program.read_bytes())
    content[0x28:0x30], content[0x3C:0x40] = bytes(8), bytes(4)
    program.write_bytes(content)


@pytest.mark.parametrize("how", ["FLAGS_BY_CALL", "FLAGS_BY_INSTRUCTION"])
@pytest.mark.parametrize("has_sections", [True, False])
def test_a_program_that_reads_the_float_flags_keeps_its_float_loops(
    offload, build_subject, subject_library, how, has_sections
):
    program = build_subject(offload.folder / "reader", f"-D{how}", "main.c", subject_library, "-lm")
    if not has_sections:
        drop_section_headers(program)
    assert counts(offload.compare(program, "float_flags")) == (1, 1)
    assert "exception flags" in "".join(offload.declines())
    offload.run(program, "float_flags", flags=["--always", "--ignore-float-flags"])
    assert counts(offload.report()) == (2, 0)


def test_every_register_that_the_function_leaves_alone_is_kept(offload, build_subject):
    if " avx " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("the processor has no AVX")
    program = build_subject(offload.folder / "registers", "registers.c")
    assert counts(offload.compare(program)) == (1, 0), offload.declines()
    assert counts(offload.compare(program, flags=[], profile=False)) == (0, 1)


@pytest.mark.parametrize(("way", "calls"), [("forked", 3), ("threads", 20), ("process_state", 2)])
def test_forks_threads_errno_masks_and_descriptors_are_undisturbed(offload, subject, way, calls):
    assert counts(offload.compare(subject, way)) == (calls, 0), offload.declines()


def test_a_library_is_patched_each_time_that_it_is_opened(offload, build_subject, subject_library):
    opener = build_subject(offload.folder / "opener", "opener.c", "-ldl")
    assert counts(offload.compare(opener, subject_library)) == (3, 0)


@pytest.mark.parametrize("linking", [["-pie", "-fPIE"], ["-no-pie"], ["-Wl,--build-id=none"]])
def test_a_stripped_executables_own_functions_are_offloaded(offload, build_subject, linking):
    program = build_subject(offload.folder / "whole", "-s", *linking, "main.c", "loops.c", "-lm")
    assert counts(offload.compare(program, "each")) == (8, 0), offload.declines()
    lifted = [name for name, function in offload.explain().items() if function["lifted"]]
    assert all(name.startswith("whole+0x") for name in lifted)


def test_small_calls_are_declined_by_the_quick_estimate(offload, subject):
    offload.compare(subject, "some_small", flags=[])
    assert offload.declines() == {"it is too small to pay": 100}


def test_a_function_of_very_many_small_calls_is_not_even_hooked(offload, subject):
    report = offload.compare(subject, "many_small", flags=[])
    assert counts(report) == (0, 0)
    assert "too many and too short" in report["functions"][0]["reason"]


def claim_nanos_per_step(offload, nanos):
    plan = json.loads(offload.plan.read_text())
    for function in plan["functions"]:
        for calls in function["profile"]:
            calls["nanos_per_step"] = nanos
    offload.plan.write_text(json.dumps(plan))


def test_a_call_that_is_slow_on_the_cpu_is_offloaded_unasked(offload, subject):
    offload.profile(subject, "scale_once")
    claim_nanos_per_step(offload, 1e7)
    assert counts(offload.compare(subject, "scale_once", flags=[], profile=False)) == (1, 0)


def test_calls_that_the_check_keeps_declining_soon_stop_asking(offload, subject):
    offload.profile(subject, "aliased_often")
    claim_nanos_per_step(offload, 1e5)
    assert counts(offload.compare(subject, "aliased_often", flags=[], profile=False)) == (0, 100)
    assert offload.declines()["it is like those that were declined just before"] > 85
