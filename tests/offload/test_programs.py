"""The program runs as it would alone, whatever it is, and whatever becomes of the daemon."""

import contextlib
import fcntl
import json
import os
import pty
import resource
import select
import signal
import subprocess
import termios

import pytest

PATIENCE_SECONDS = 240
# Quick on the CPU, and long enough in an interpreter to be caught there.
LONG_CALL = 200_000


@contextlib.contextmanager
def started(offload, *words):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = ["hearth", "offload", *map(str, words)]
    with subprocess.Popen(command, cwd=offload.folder, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def read_line(process):
    assert select.select([process.stdout], [], [], PATIENCE_SECONDS)[0], "the program hangs"
    return process.stdout.readline()


def start_call(process, rounds):
    print(rounds, file=process.stdin, flush=True)


def call(process, rounds):
    start_call(process, rounds)
    return read_line(process)


def finish(process):
    process.stdin.close()
    assert process.wait(PATIENCE_SECONDS) == 0


@pytest.fixture
def planned(offload, subject):
    offload.profile(subject, "on_each_line", input="50\n")
    return offload


@pytest.fixture(params=["profile", "run"])
def words_for(request, planned):
    if request.param == "profile":
        return lambda *program: ["profile", "--", *program]
    return planned.run_words


def test_arguments_streams_and_status_pass_through(offload, words_for):
    odd = ["", "--", "--json", "[a,b]", "-inf", "-.5", "++", "two words", "--help"]
    script = 'printf "<%s>" "$@"; cat; echo complaint >&2; exit 37'
    done = offload.command(*words_for("sh", "-c", script, "sh", *odd), input="typed")
    assert done.returncode == 37
    assert done.stdout == "".join(f"<{word}>" for word in odd) + "typed"
    ours = [line for line in done.stderr.splitlines() if line != "complaint"]
    assert len(ours) == len(done.stderr.splitlines()) - 1
    assert all(line.startswith("hearth: ") for line in ours)


def test_the_command_ends_by_the_signal_that_ended_the_program(offload, words_for):
    assert offload.command(*words_for("sh", "-c", "kill -USR2 $$")).returncode == -signal.SIGUSR2


def test_a_signal_to_the_command_reaches_the_program(offload, words_for):
    script = "trap 'exit 9' TERM; echo ready; for i in $(seq 2000); do sleep 0.1; done"
    with started(offload, *words_for("sh", "-c", script)) as process:
        assert read_line(process) == "ready\n"
        process.terminate()
        assert process.wait(PATIENCE_SECONDS) == 9


def test_a_terminal_that_hangs_up_ends_the_program(offload, words_for):
    near, far = pty.openpty()
    with subprocess.Popen(
        ["hearth", "offload", *words_for("sh", "-c", "echo ready; exec sleep 200")],
        cwd=offload.folder,
        stdin=far,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    ) as process:
        os.close(far)
        assert read_line(process) == b"ready\n"
        os.close(near)
        assert process.wait(PATIENCE_SECONDS) == -signal.SIGHUP


def test_under_a_limit_on_files_the_program_runs_alone(planned, subject):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert planned.compare(subject, "each", profile=False, preexec_fn=limit_files)["reason"]


def test_a_library_with_much_thread_local_storage_loads(offload, build_subject, subject_library):
    cache = build_subject(offload.folder / "lib cache.so", "-shared", "-fPIC", "thread_cache.c")
    words = ["main.c", subject_library, "-Wl,--no-as-needed", cache, "-lm"]
    program = build_subject(offload.folder / "cached", *words)
    assert offload.compare(program, "scale_once")["offloaded"] == 1


def test_the_program_inherits_the_callers_descriptors_and_ignored_signals(offload, words_for):
    def ignore_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    for program in (["ls", "/proc/self/fd"], ["grep", "Sig[IB]", "/proc/self/status"]):
        alone = offload.alone(*program, preexec_fn=ignore_interrupts)
        done = offload.command(*words_for(*program), preexec_fn=ignore_interrupts)
        assert done.stdout == alone.stdout


def test_the_timeout_ends_the_program(offload, words_for):
    done = offload.command("--timeout", "300ms", *words_for("sleep", "200"))
    assert done.returncode == 3


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["profile"], "a program is needed"),
        (["profile", "true"], "put -- before"),
        (["profile", "--", "no-such-program"], "no-such-program"),
        (["run", "--", "./"], "cannot run"),
        (["profile", "--plan", "no/folder", "--", "echo", "ran"], "cannot write"),
        (["run", "--report", "no/folder", "--", "echo", "ran"], "cannot write"),
    ],
)
def test_bad_usage_is_refused_and_leaves_the_plan(planned, words, cause):
    before = planned.plan.read_bytes()
    done = planned.command(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert planned.plan.read_bytes() == before


def test_a_static_program_runs_alone_and_is_told_why(offload, build_subject):
    program = build_subject(offload.folder / "static", "-static", "main.c", "loops.c", "-lm")
    assert "statically linked" in offload.profile(program, "each").stderr
    assert "statically linked" in offload.compare(program, "each")["reason"]


def test_a_program_for_another_processor_fails_as_it_would_alone(offload, subject):
    machine, unknown = slice(18, 20), b"\xee\x7e"
    content = bytearray(subject.read_bytes())
    content[machine] = unknown
    program = offload.folder / "foreign"
    program.write_bytes(content)
    program.chmod(0o755)
    done = offload.profile(program)
    assert (done.returncode, offload.plan.exists()) == (2, False)
    assert "Exec format error" in done.stderr


def test_the_programs_that_a_script_starts_are_offloaded(offload, subject):
    script = offload.folder / "script"
    script.write_text(f"#!/bin/sh\n'{subject}' scale_once\nexec '{subject}' scale_once\n")
    script.chmod(0o755)
    assert "is a script" in offload.profile(script).stderr
    assert offload.compare(script)["offloaded"] == 2


def test_the_summary_gives_counts_and_reasons_unless_it_is_quiet(offload, subject):
    offload.profile(subject, "aliased")
    said = offload.run(subject, "aliased").stderr
    assert "scale: 1 offloaded" in said
    assert "1: the check finds it sequential" in said
    assert offload.run(subject, "aliased", flags=["--quiet"]).stderr == ""
    assert json.loads(offload.run(subject, "aliased", flags=["--json"]).stderr) == offload.report()


def test_with_no_daemon_named_a_private_one_serves(offload, subject, backend):
    offload.server = None
    flags = ["--always", "--backend", backend, "--memory", "256MiB"]
    assert offload.compare(subject, "scale_once", flags=flags)["offloaded"] == 1


def test_with_the_daemon_away_the_program_runs_alone(offload, subject):
    offload.server = "unix:no-daemon"
    report = offload.compare(subject, "each")
    assert report["offloaded"] == 0
    assert "no-daemon" in report["reason"]


def expected_lines(offload, subject, *rounds):
    typed = "".join(f"{each}\n" for each in rounds)
    return offload.alone(subject, "on_each_line", input=typed).stdout.splitlines(keepends=True)


def is_running_a_call(offload):
    top = offload.alone("hearth", "top", "--json", "--interval", "10ms", "--server", offload.server)
    return any(job["operation"] == "nest_call" for job in json.loads(top.stdout)["jobs"])


@pytest.mark.parametrize("victim", ["daemon", "command"])
def test_a_death_during_a_call_leaves_it_to_the_original_code(
    planned, subject, start_daemon, wait_until, victim
):
    daemon = start_daemon("--backend", "cpu")
    planned.server = daemon.socket_address
    with started(planned, *planned.run_words(subject, "on_each_line")) as process:
        lines = [call(process, 5)]
        start_call(process, LONG_CALL)
        wait_until(lambda: is_running_a_call(planned), "the call to begin")
        (daemon if victim == "daemon" else process).kill()
        lines += [read_line(process), call(process, 7)]
        if victim == "daemon":
            finish(process)
            assert planned.declines() == {"the daemon was away": 2}
    assert lines == expected_lines(planned, subject, 5, LONG_CALL, 7)


def test_offloading_resumes_when_the_daemon_is_back(planned, subject, start_daemon):
    daemon = start_daemon()
    planned.server = daemon.socket_address
    with started(planned, *planned.run_words(subject, "on_each_line")) as process:
        lines = [call(process, 5)]
        daemon.kill()
        daemon.start()
        lines += [call(process, 5) for _ in range(10)]
        finish(process)
    assert lines == expected_lines(planned, subject, *[5] * 11)
    assert planned.report()["offloaded"] > 1


def test_a_daemon_that_stalls_gets_no_more_such_calls(planned, subject, start_daemon):
    plan = json.loads(planned.plan.read_text())
    plan["functions"][0]["profile"][0]["nanos_per_step"] = 500
    planned.plan.write_text(json.dumps(plan))
    daemon = start_daemon()
    planned.server = daemon.socket_address
    with started(planned, *planned.run_words(subject, "on_each_line", flags=[])) as process:
        lines = [call(process, 0)]
        os.kill(daemon.process.pid, signal.SIGSTOP)
        lines += [call(process, 50) for _ in range(4)]
        os.kill(daemon.process.pid, signal.SIGCONT)
        lines += [call(process, 50) for _ in range(40)]
        finish(process)
    assert lines == expected_lines(planned, subject, 0, *[50] * 44)
    # One may have passed the quick estimate just before the stalled call ended.
    assert planned.report()["offloaded"] <= 1
    assert planned.declines()["the daemon did not answer in time"] >= 1
