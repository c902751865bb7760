import concurrent.futures
import itertools
import sys
import threading
import types

import pytest

import hearth


def interrupt_at(place, work):
    """Whether Ctrl-C came, as `work` was about to leave a Condition for the time of that number."""
    places = itertools.count()

    def trace(frame, event, _):
        if frame.f_code is not threading.Condition.__exit__.__code__:
            return None
        if event == "line" and next(places) == place:
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


def in_another_thread(work):
    done = concurrent.futures.Future()
    threading.Thread(target=lambda: done.set_result(work()), daemon=True).start()
    return done.result(timeout=60)


def test_ctrl_c_inside_grpc_leaves_the_client_to_its_other_threads(daemon, namespace):
    with hearth.connect(daemon.address, namespace=namespace) as client:
        table = client.table()
        table[1] = 2
        for place in itertools.count():
            if not interrupt_at(place, lambda: (table[1], client.zeros(1).close())):
                break
            assert in_another_thread(lambda: (client.flush_releases(), table[1])) == (None, 2)
        assert place > 0


def test_a_timeout_starts_when_its_block_or_function_does(client, monkeypatch):
    queue = client.queue()
    with monkeypatch.context() as long_ago:
        long_ago.setattr(hearth._deadline, "time", types.SimpleNamespace(monotonic=lambda: -1e6))
        limit, size = hearth.timeout(600), hearth.timeout(600)(queue.size)
    assert size() == 0
    with limit:
        assert len(queue) == 0
    with pytest.raises(TimeoutError):
        hearth.timeout(0)(queue.size)()
