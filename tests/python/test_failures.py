import concurrent.futures
import contextlib
import socket
import subprocess
import threading

import numpy as np
import pytest

import hearth


class Relay:
    """Stands before a daemon, and can hang up in place of passing on a reply."""

    def __init__(self, address):
        host, port = address.split(":")
        self._daemon = host, int(port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        # It hangs up once on a reply that has these bytes.
        self.cut_at = None
        self.then_refuses = False
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._daemon)
                for way in (ends, ends[::-1]):
                    threading.Thread(target=self._pass_on, args=way, daemon=True).start()

    def _pass_on(self, source, sink):
        with contextlib.suppress(OSError), source:
            while data := source.recv(1 << 16):
                if self.cut_at and self.cut_at in data:
                    self.cut_at = None
                    if self.then_refuses:
                        self.close()
                    break
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def relay(daemon):
    with contextlib.closing(Relay(daemon.address)) as relay:
        yield relay


def test_a_pop_whose_reply_is_lost_is_sent_again_and_runs_once(relay):
    with hearth.connect(relay.address, retry_time=120) as client:
        queue = client.queue(payload_bytes=8)
        queue.push([1, 2], [b"the lost", b"the next"])
        relay.cut_at = b"the lost"
        assert queue.pop().keys.tolist() == [1] and relay.cut_at is None
        assert queue.pop(9).keys.tolist() == [2]


def test_a_change_whose_reply_never_comes_has_an_unknown_outcome(relay):
    with hearth.connect(relay.address, retry_time=0.1) as client:
        queue = client.queue(payload_bytes=8)
        queue.push(1, b"the lost")
        relay.cut_at, relay.then_refuses = b"the lost", True
        with pytest.raises(hearth.OutcomeUnknownError):
            queue.pop()
        with pytest.raises(hearth.UnavailableError):
            queue.size()


def test_replies_are_acknowledged_past_a_program_that_waits(client, holdings, wait_until):
    waited_on, busy = client.queue(), client.queue()
    with concurrent.futures.ThreadPoolExecutor() as threads:
        popped = threads.submit(waited_on.pop, wait=120)
        wait_until(lambda: holdings().jobs)
        for key in range(50):
            busy.push(key)
        waited_on.push(9)
        assert popped.result().keys.tolist() == [9]


@pytest.mark.parametrize("way", ["address", "socket_address"])
def test_names_outlast_a_restart_and_old_objects_say_that_they_are_stale(
    start_daemon, tmp_path, way
):
    daemon = start_daemon("--data-dir", tmp_path / "data", "--fsync", "always")
    with hearth.connect(getattr(daemon, way), retry_time=120, lease=600) as client:
        queue, buffer = client.queue("jobs"), client.buffer(50_000, "u8")
        buffer[:] = np.arange(50_000)
        queue.push(buffer)
        daemon.kill()
        with concurrent.futures.ThreadPoolExecutor() as threads:
            opened = threads.submit(client.queue, "jobs")
            daemon.start()
            assert opened.result().push(buffer) == 100_000
        with pytest.raises(hearth.StaleHandleError, match="lost a lease"):
            queue.size()


def test_a_timeout_stops_a_call_and_loses_nothing(any_client):
    queue = any_client.queue()
    with pytest.raises(TimeoutError), hearth.timeout(0.05), hearth.timeout(3600):
        queue.pop(wait=3600)
    with pytest.raises(hearth.DeadlineExceededError), hearth.timeout(0):
        queue.push(1)
    with hearth.timeout(None), hearth.timeout(1e30):
        assert queue.push(2) == 1


def test_a_job_can_be_cancelled_and_a_close_ends_a_wait(any_client, holdings, wait_until):
    queue = any_client.queue()
    assert queue.progress().done == 0
    with concurrent.futures.ThreadPoolExecutor() as threads:
        popped = threads.submit(queue.pop, wait=120)
        any_client.cancel(wait_until(lambda: holdings().jobs)[0].id)
        assert isinstance(popped.exception(), hearth.CancelledError)
        popped = threads.submit(queue.pop, wait=3600)
        wait_until(lambda: holdings().jobs)
        any_client.close()
        assert isinstance(popped.exception(120), hearth.Error)


def test_connecting_to_nothing_says_where(tmp_path):
    with pytest.raises(ConnectionError, match="no answer from a Hearth daemon at unix:/"):
        hearth.connect(f"unix:{tmp_path.parent}/none")
    for options in ({"address": "host"}, {"namespace": "a b"}, {"token": "a\nb"}, {"lease": 0}):
        with pytest.raises(hearth.InvalidArgumentError):
            hearth.connect(**options)


def test_tokens_and_tls_come_from_the_commands_variables(
    start_daemon, tmp_path, monkeypatch, tool, root
):
    certificate, key, tokens = (tmp_path / name for name in ("certificate", "key", "tokens"))
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=hearth -addext subjectAltName=IP:127.0.0.1"
    command = [tool("openssl"), *make.split(), "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    writer, reader = "w" * 32, "r" * 32
    tokens.write_text(f"{writer} write team\n{reader} read team\n")
    tokens.chmod(0o600)
    secure = ["--tls-cert", certificate, "--tls-key", key, "--tls-client-ca", certificate]
    daemon = start_daemon(*secure, "--tokens", tokens)
    tls, counter = hearth.Tls(certificate, certificate, key), root / "examples/counter.bench"

    with hearth.connect(daemon.address, namespace="team", token=writer, tls=tls) as client:
        assert client.reach(counter).states == 6 and writer not in repr(client)
    with pytest.raises(hearth.UnavailableError, match="TLS"):
        hearth.connect(daemon.address)
    with pytest.raises(hearth.InvalidArgumentError, match="no CERTIFICATE"):
        hearth.connect(daemon.address, tls=hearth.Tls(ca=tokens))
    variables = {"SERVER": daemon.address, "TLS_CA": certificate, "TLS_CERT": certificate}
    for name, value in {**variables, "TLS_KEY": key, "TOKEN": reader + "\n"}.items():
        monkeypatch.setenv(f"HEARTH_{name}", str(value))
    with pytest.raises(hearth.UnauthenticatedError):
        hearth.connect(token="x" * 32)
    for address in (None, daemon.socket_address):
        with hearth.connect(address, namespace="team") as client:
            assert client.queue().push(1) == 1
            with pytest.raises(hearth.PermissionDeniedError):
                client.queue("jobs")
