import gc
import signal
from pathlib import Path

import pytest

import hearth


def processes_that_mention(text):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] * (text.encode() in path.read_bytes())
        except OSError:
            continue
    return found


def test_what_python_collects_is_released(any_client, holdings, wait_until):
    manager = any_client.bdd(3)
    cycle = [manager, any_client.queue(), manager.variables()[0], any_client.array().update(1, 2)]
    cycle.append(cycle)
    assert holdings().handles == 3
    del manager, cycle
    gc.collect()
    wait_until(lambda: holdings().handles == 0)


def test_functions_in_a_cycle_go_though_their_manager_is_open_twice(client, holdings):
    manager = client.bdd(3)
    manager.bind("shared")
    cycle = [client.open("shared").variables().all()]
    cycle.append(cycle)
    del cycle
    gc.collect()
    assert manager.collect() == 0 and holdings().handles == 1


def test_a_member_keeps_its_structure_and_its_client(daemon, namespace, holdings, wait_until):
    f = hearth.connect(daemon.socket_address, namespace=namespace, lease=3600).bdd(2).variable(0)
    gc.collect()
    assert f.count() == 2 and holdings().buffer_bytes > 0
    del f
    wait_until(lambda: (holdings().handles, holdings().buffer_bytes) == (0, 0))


def test_the_end_of_a_with_block_frees_at_once(client, holdings):
    with client.vector([1]) as vector, client.bdd(2) as manager:
        with manager.variables() as both:
            part = both[0]
        assert part.count() == 2
    assert holdings().handles == 0
    for use in (vector.read, part.count, both.count):
        with pytest.raises(hearth.StaleHandleError):
            use()
    client.close()
    with pytest.raises(hearth.ClosedError):
        client.queue()


def test_a_handle_released_by_hand_holds_up_no_other(client, holdings):
    manager = client.bdd(9)
    functions = [manager.variable(number) for number in range(9)]
    program = hearth.Program()
    program.bdd_release(manager, functions[4])
    client.run(program)
    del functions, program
    assert manager.collect() == 0 and holdings().handles == 1


def test_memory_that_python_has_dropped_is_there_for_the_next_call(start_daemon):
    with hearth.connect(start_daemon("--memory", "64MiB").socket_address) as client:
        for _ in range(10):
            assert len(client.zeros(5_000_000)) == 5_000_000


def test_an_idle_client_outlasts_a_lease_that_is_not_renewed(
    daemon, namespace, holdings, start_script, wait_until
):
    with hearth.connect(daemon.address, namespace=namespace, lease=2) as client:
        queue = client.queue()
        source = """
            import hearth, sys
            queue = hearth.connect(sys.argv[1], namespace=sys.argv[2], lease=3).queue()
            input("made\\n")
        """
        doomed = start_script(source, daemon.address, namespace)
        assert doomed.stdout.readline() == "made\n"
        doomed.kill()
        wait_until(lambda: holdings().handles < 2)
        assert queue.push(1) == 1


def test_a_private_daemon_goes_with_its_client(programs, backend):
    with hearth.local(backend=backend, memory="64MiB", threads=2) as client:
        folder = Path(client.address.removeprefix("unix:")).parent
        info = client.info()
        assert (info.backend, info.memory_bytes) == (backend, 64 << 20)
        assert processes_that_mention(str(folder)) and folder.stat().st_mode & 0o077 == 0
    assert not folder.exists() and not processes_that_mention(str(folder))


@pytest.mark.parametrize("ending", ["kill", "exit", "kill with a child left"])
def test_a_private_daemon_goes_however_python_ends(
    programs, backend, start_script, wait_until, ending
):
    source = """
        import hearth, os, sys
        client = hearth.local(backend=sys.argv[1], memory="64MiB", threads=2)
        if "child" in sys.argv[2] and os.fork() == 0:
            os.read(0, 1)
            os._exit(0)
        input(client.address + "\\n")
    """
    script = start_script(source, backend, ending)
    folder = Path(script.stdout.readline().removeprefix("unix:")).parent
    assert folder.name.startswith("hearth-") and folder.is_dir()
    if ending == "exit":
        assert script.communicate("\n", timeout=120) == ("", "")
    else:
        script.kill()
    wait_until(lambda: not folder.exists() and not processes_that_mention(str(folder)))


def test_a_private_daemon_that_cannot_start_says_why(programs, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with pytest.raises(hearth.InvalidArgumentError, match="memory"):
        hearth.local(memory="plenty")
    assert list(tmp_path.iterdir()) == []
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(hearth.CommandError, match="no hearthd on PATH"):
        hearth.local()


def test_a_forked_child_is_told_why_not_and_harms_nothing(programs, backend, run_script):
    source = """
        import hearth, numpy as np, os, sys
        client = hearth.local(backend=sys.argv[1], memory="64MiB", threads=2)
        vector = client.vector(np.arange(200_000))
        result, buffer = vector[:], client.buffer(200_000, "i8")
        buffer[:] = 1
        theirs, ours = os.pipe()
        child = os.fork()
        if child == 0:
            for use in (vector.read, client.info, hearth.connect, hearth.local):
                try:
                    use()
                except hearth.ForkError as error:
                    print("spawn" in str(error))
            buffer[:] = 2
            os.read(theirs, 1)
            print(result[-1])
            vector.close()
            client.close()
            sys.exit()
        result[:] = 0
        del result
        (vector + 1)[:]
        os.write(ours, b"!")
        print(os.waitpid(child, 0)[1], vector[-1], client.vector(buffer).reduce())
        buffer[:] = 3
        print(client.vector(buffer).reduce())
    """
    expected = ["True"] * 4 + ["199999", "0 199999 200000", "600000"]
    assert run_script(source, backend).splitlines() == expected


def test_children_that_were_forked_before_any_connection_work(daemon, namespace, run_script):
    source = """
        import hearth, multiprocessing, sys
        def push(key):
            with hearth.connect(namespace=sys.argv[1]) as client:
                client.queue("jobs").push(key)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.map(push, range(4))
        print(len(hearth.connect(namespace=sys.argv[1]).queue("jobs")))
    """
    assert run_script(source, namespace, HEARTH_SERVER=daemon.socket_address) == "4\n"


@pytest.mark.parametrize("way", ["address", "socket_address"])
@pytest.mark.parametrize("work", ["waiting", "looping"])
def test_ctrl_c_stops_the_work_in_the_daemon_and_the_client_goes_on(
    daemon, namespace, holdings, start_script, wait_until, way, work
):
    source = """
        import hearth, signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        client = hearth.connect(sys.argv[1], namespace=sys.argv[2])
        queue, endless = client.queue(), hearth.Program()
        endless.repeat(0, endless.vector_fill(1, 1), 2**32)
        try:
            queue.pop(wait=3600) if sys.argv[3] == "waiting" else client.run(endless)
        except KeyboardInterrupt:
            queue.push(7)
            input(f"{queue.pop().keys}\\n")
    """
    script = start_script(source, getattr(daemon, way), namespace, work)
    wait_until(lambda: {job.operation for job in holdings().jobs} - {"queue_create"})
    script.send_signal(signal.SIGINT)
    assert script.stdout.readline() == "[7]\n"
    wait_until(lambda: not holdings().jobs)
