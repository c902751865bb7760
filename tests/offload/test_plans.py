"""What profiling finds, and what becomes of a plan that is stale, edited or damaged."""

import json
import shutil
from pathlib import Path

import pytest


def test_one_short_call_is_found_with_its_arguments(offload, subject):
    offload.profile(subject, "scale_once")
    function = offload.explain()["scale"]
    assert (function["lifted"], function["reason"]) == (True, "")
    assert function["outline"]
    functions = json.loads(offload.plan.read_text())["functions"]
    (calls,) = next(each for each in functions if each["name"] == "scale")["profile"]
    assert calls["calls"] == 1
    assert calls["nanos_per_step"] > 0
    assert int(calls["arguments"]["rdi"], 16) == 3000
    assert "scale in " in offload.command("explain").stdout


def test_a_hot_function_that_is_not_lifted_is_explained_by_its_instruction(offload, subject):
    offload.profile(subject, "indirect")
    function = offload.explain()["gather"]
    assert not function["lifted"]
    assert function["reason"].startswith("at 0x")


def test_profiling_runs_the_program_once(offload):
    offload.profile("sh", "-c", "echo ran >> runs")
    assert (offload.folder / "runs").read_text() == "ran\n"


def test_the_plan_goes_where_it_is_told(offload, subject):
    offload.command("profile", "--plan", "other.json", "--", subject, "scale_once")
    assert not offload.plan.exists()
    offload.run(subject, "scale_once", flags=["--always", "--plan", "other.json"])
    assert offload.report()["offloaded"] == 1


@pytest.mark.parametrize(
    ("build_id", "reason"), [("sha1", "build id is not"), ("none", "no build id")]
)
def test_a_rebuilt_object_runs_its_own_code(offload, build_subject, build_id, reason):
    words = [f"-Wl,--build-id={build_id}", "main.c", "loops.c", "-lm"]
    program = build_subject(offload.folder / "whole", *words)
    assert offload.compare(program, "scale_once")["offloaded"] == 1
    build_subject(program, "-DFLAGS_BY_CALL", *words)
    report = offload.compare(program, "scale_once", profile=False)
    assert report["offloaded"] == 0
    assert reason in report["functions"][0]["reason"]
    assert reason in offload.explain()["scale"]["reason"]


def test_other_code_under_the_same_build_id_is_not_patched(offload, build_subject):
    words = ["-Wl,--build-id=0x1234", "main.c", "loops.c", "-lm"]
    program = build_subject(offload.folder / "whole", *words)
    offload.profile(program, "scale_once")
    build_subject(program, "-O1", *words)
    report = offload.compare(program, "scale_once", profile=False)
    assert report["offloaded"] == 0
    assert "code is not" in report["functions"][0]["reason"]


def test_an_object_that_has_moved_is_still_known(offload, build_subject):
    program = build_subject(offload.folder / "whole", "-Wl,--build-id", "main.c", "loops.c", "-lm")
    offload.profile(program, "scale_once")
    moved = shutil.move(program, offload.folder / "moved")
    assert offload.compare(moved, "scale_once", profile=False)["offloaded"] == 1


def shift_addresses(functions):
    for function in functions:
        function["address"] = hex(int(function["address"], 16) + 1)


def swap_addresses(functions):
    functions[0]["address"], functions[1]["address"] = (f["address"] for f in functions[1::-1])


def repeat_functions(functions):
    functions += functions


def inflate_profiles(functions):
    for calls in (calls for function in functions for calls in function["profile"]):
        calls.update(nanos_per_step=1e300, work=2**64 - 1, calls=2**64 - 1)
        calls.update(input_bytes=2**64 - 1, result_bytes=2**63, staging_bytes=2**50)


@pytest.mark.parametrize("flags", [[], ["--always"]])
@pytest.mark.parametrize(
    "edit", [shift_addresses, swap_addresses, repeat_functions, inflate_profiles]
)
def test_an_edited_plan_changes_no_result(offload, subject, edit, flags):
    offload.profile(subject, "each")
    plan = json.loads(offload.plan.read_text())
    edit(plan["functions"])
    offload.plan.write_text(json.dumps(plan))
    offload.compare(subject, "each", flags=flags, profile=False)


HEAD = '{"format": "hearth-offload-plan", "program": "p",\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "hearth offload profile"),
        ("", "not the JSON of a plan"),
        (HEAD + '"version": 1,\n"functions": [', "hearth-plan.json:3"),
        ("[1, 2]", "not a plan"),
        ("[" * 100_000 + "]" * 100_000, "not a plan"),
        (HEAD + '"version": 1e999}', "not a plan"),
        (HEAD + '"version": 2}', "newer release"),
        (HEAD + '"version": 1, "functions": [{"name": 5}]}', "functions[0].name must be a string"),
    ],
    ids=["absent", "empty", "cut short", "other", "deep", "overflow", "newer", "wrong type"],
)
def test_a_bad_plan_is_refused_before_the_program_runs(offload, text, words):
    if text is not None:
        offload.plan.write_text(text)
    for done in (offload.command("explain"), offload.run("echo", "ran")):
        assert (done.returncode, done.stdout) == (2, "")
        assert words in done.stderr


def test_a_plan_of_the_first_version_opens_however_it_was_saved(offload):
    text = (Path(__file__).parent / "plan-version-1.json").read_text()
    offload.plan.write_bytes(("\ufeff" + text.replace("\n", "\r\n").replace("  ", "\t")).encode())
    function = offload.explain()["scale"]
    assert not function["lifted"]
    assert "cannot read /opt/example/libloops.so" in function["reason"]
