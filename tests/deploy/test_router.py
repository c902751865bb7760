"""Real HAProxy, with the shipped configuration, before the three daemons of the manifests."""

import json
import os
import queue
import re
import shlex
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import hearth
from hearth.v1 import program_pb2, service_pb2

PATIENCE_SECONDS = 120
HOMES = {"default": "hearth-0", "red": "hearth-0", "green": "hearth-1", "blue": "hearth-2"}
# The namespace that the manual moves.
MOVER = "team-a"


class User:
    """Reaches the cluster by its router, with the command or with bare calls that never retry."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.token = (cluster.secrets / "daemons/admin-token").read_text()
        self.authority = cluster.secrets / "ca.crt"
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 200)]
        credentials = grpc.ssl_channel_credentials(self.authority.read_bytes())
        self.channel = grpc.secure_channel(cluster.address, credentials, options)

    def command(self, namespace, *words):
        access = ["--server", self.cluster.address, "--tls-ca", self.authority]
        return ["hearth", *access, "--namespace", namespace, "--json", *map(str, words)]

    def run(self, namespace, *words):
        return answer_of(self.command(namespace, *words), {"HEARTH_TOKEN": self.token})

    def connect(self, namespace):
        return hearth.connect(
            self.cluster.address,
            namespace=namespace,
            token=self.token,
            tls=hearth.Tls(ca=self.authority),
            lease=2 * PATIENCE_SECONDS,
            retry_time=PATIENCE_SECONDS,
        )

    def complaint(self, namespace):
        command = self.command(namespace, "ls")
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert done.returncode != 0
        [line] = done.stderr.splitlines()
        return line

    def call(self, kind, method, request, *namespaces, token=None):
        headers = [("hearth-namespace", namespace) for namespace in namespaces]
        headers.append(("authorization", f"Bearer {token or self.token}"))
        start = getattr(self.channel, kind)(f"/hearth.v1.HearthService/{method}")
        return start(request, metadata=headers, timeout=PATIENCE_SECONDS, wait_for_ready=True)

    def boot_id(self, *namespaces, token=None):
        """Of the daemon that answers, or else the call's status."""
        try:
            reply = self.call("unary_unary", "Info", b"", *namespaces, token=token)
        except grpc.RpcError as error:
            return error.code()
        return service_pb2.InfoResponse.FromString(reply).boot_id


class Stream:
    """A call of Stream that stays open, and asks for the size of the queue `jobs`."""

    def __init__(self, user, namespace):
        self.requests = queue.SimpleQueue()
        self.replies = user.call(
            "stream_stream", "Stream", iter(self.requests.get, None), namespace
        )

    def size(self):
        program = program_pb2.Program(instructions=[{"queue_size": {"queue": {"name": "jobs"}}}])
        self.requests.put(program.SerializeToString())
        results = program_pb2.Results.FromString(next(self.replies))
        assert not results.HasField("failure"), results.failure
        return results.results[0]


def answer_of(command, environment):
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, timeout=PATIENCE_SECONDS
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def inside(cluster, pod, *words):
    return answer_of(["hearth", "--json", *words], cluster.pods[pod].environment)


def holders(cluster, namespace):
    return [p for p in cluster.pods if inside(cluster, p, "ls", "--namespace", namespace)["names"]]


def fill(user, namespace):
    user.run(namespace, "queue", "push", "jobs", *(f"{byte}:7" for byte in namespace.encode()))
    user.run(namespace, "array", "set", "prices", 7, len(namespace), 4000000000, 250)


def assert_whole(user, namespace):
    assert user.run(namespace, "queue", "peek", "jobs", "-n", 99)["keys"] == sorted(
        namespace.encode()
    )
    values = user.run(namespace, "array", "get", "prices", 7, 4000000000)["values"]
    assert values == [len(namespace), 250]


@pytest.fixture(scope="module")
def cluster(idle_cluster, tool):
    tool("haproxy")
    with (idle_cluster.folder / "namespaces.map").open("a") as lines:
        lines.write("red hearth-0\r\ngreen\thearth-1\n\n  blue hearth-2  \ntypo hearth-9\n")
        lines.write(f"{MOVER} hearth-0\nresting paused\n")
    for name in idle_cluster.pods:
        idle_cluster.start_pod(name)
    idle_cluster.apply()
    return idle_cluster


@pytest.fixture(scope="module")
def user(cluster, wait_until):
    user = User(cluster)
    for namespace in [*HOMES, MOVER]:
        wait_until(lambda namespace=namespace: isinstance(user.boot_id(namespace), str), namespace)
        fill(user, namespace)
    yield user
    user.channel.close()


@pytest.fixture
def await_route(cluster, user, wait_until):
    def wait(namespace, pod):
        boot_id = inside(cluster, pod, "info")["boot_id"]
        wait_until(lambda: user.boot_id(namespace) == boot_id, f"{namespace} to reach {pod}")

    return wait


def test_each_namespace_lands_where_the_map_says_and_nowhere_else(cluster, user):
    for namespace, pod in HOMES.items():
        assert holders(cluster, namespace) == [pod]
        assert_whole(user, namespace)


def test_a_call_with_no_header_goes_to_the_daemon_of_default(cluster, user):
    assert user.boot_id() == inside(cluster, HOMES["default"], "info")["boot_id"]


@pytest.mark.parametrize("namespace", ["unknown", "Red", "re", "unknown, red", "typo", "hearth-1"])
def test_a_namespace_that_the_map_gives_no_daemon_is_refused_for_good(user, namespace):
    assert user.boot_id(namespace) == grpc.StatusCode.FAILED_PRECONDITION


def test_the_command_says_why_the_router_refused(user):
    assert "the router's map gives this namespace no daemon" in user.complaint("unknown")
    assert "the namespace is paused at the router" in user.complaint("resting")


def test_a_strict_client_takes_a_refusal_for_one_of_grpc(cluster, user, tool):
    command = [tool("grpcurl"), "-cacert", user.authority, "-H", "hearth-namespace: resting"]
    done = subprocess.run(
        [*command, cluster.address, "list"], capture_output=True, timeout=PATIENCE_SECONDS
    )
    assert b"code = Unavailable desc = the namespace is paused" in done.stderr


def test_the_daemon_still_checks_tokens_and_refuses_two_namespaces(user):
    assert user.boot_id("red", token="not-the-token-of-anyone") == grpc.StatusCode.UNAUTHENTICATED
    assert user.boot_id("red", "green") == grpc.StatusCode.INVALID_ARGUMENT


def test_a_column_of_many_messages_passes_both_ways(user, tmp_path):
    numbers = "".join(f"{number * 7919 % 1000003}\n" for number in range(600_000))
    (tmp_path / "in").write_text(numbers)
    user.run("green", "vector", "put", "wide", tmp_path / "in")
    user.run("green", "vector", "get", "wide", tmp_path / "out")
    assert (tmp_path / "out").read_text() == numbers


def test_a_killed_daemon_takes_only_its_own_namespaces_and_brings_them_back_whole(
    cluster, user, await_route
):
    bystander, victim = Stream(user, "blue"), Stream(user, "green")
    size = bystander.size()
    victim.size()
    cluster.pods["hearth-1"].kill()

    with pytest.raises(grpc.RpcError) as cut:
        victim.size()
    # A proxy can only reset a stream that has begun. Hearth's clients retry these too.
    assert cut.value.code().name in ("UNAVAILABLE", "CANCELLED", "INTERNAL")

    assert user.boot_id("green") == grpc.StatusCode.UNAVAILABLE
    assert "the daemon of this namespace is down" in user.complaint("green")
    assert cluster.router_is_ready()
    assert bystander.size() == size
    for namespace in ("default", "red", "blue"):
        assert_whole(user, namespace)

    before = cluster.host_of("hearth-1")
    cluster.start_pod("hearth-1")
    assert cluster.host_of("hearth-1") != before
    await_route("green", "hearth-1")
    assert_whole(user, "green")
    assert holders(cluster, "green") == ["hearth-1"]
    assert bystander.size() == size


def test_a_client_rides_out_new_routers_with_its_handles_and_pushes_each_key_once(
    cluster, user, await_route, wait_until
):
    pushed, stopping = [], threading.Event()
    with user.connect("blue") as client, ThreadPoolExecutor() as threads:
        unnamed = client.queue()

        def push():
            while not stopping.is_set():
                unnamed.push([len(pushed)])
                pushed.append(len(pushed))

        def await_more():
            enough = len(pushed) + 20
            wait_until(lambda: len(pushed) > enough or pusher.done(), "more pushes")

        pusher = threads.submit(push)
        try:
            for _ in range(3):
                await_more()
                cluster.apply()
            await_more()
        finally:
            stopping.set()
        pusher.result(PATIENCE_SECONDS)
        assert unnamed.pop(2 * len(pushed)).keys.tolist() == pushed
    for namespace, pod in HOMES.items():
        await_route(namespace, pod)


def test_a_daemon_that_takes_over_an_address_gets_none_of_its_calls(cluster, user, await_route):
    for pod in ("hearth-1", "hearth-2"):
        cluster.pods[pod].kill()
    cluster.start_pod("hearth-2", cluster.host_of("hearth-1"))
    await_route("blue", "hearth-2")
    assert user.boot_id("green") == grpc.StatusCode.UNAVAILABLE

    cluster.start_pod("hearth-1")
    await_route("green", "hearth-1")
    assert holders(cluster, "green") == ["hearth-1"]


def test_the_calls_of_a_silent_daemon_are_cut_while_a_long_wait_on_another_goes_on(
    cluster, user, await_route
):
    user.run("red", "queue", "push", "idle", 1)
    user.run("red", "queue", "pop", "idle")
    delete = {"queue": {"name": "idle"}, "count": 1, "wait_micros": PATIENCE_SECONDS * 10**6}
    program = program_pb2.Program(instructions=[{"queue_delete_min": delete}])
    waiting = user.call("unary_stream", "Execute", program.SerializeToString(), "red")
    stream = Stream(user, "blue")
    stream.size()

    cluster.pods["hearth-2"].process.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(grpc.RpcError) as cut:
            stream.size()
    finally:
        cluster.pods["hearth-2"].process.send_signal(signal.SIGCONT)
    assert cut.value.code() != grpc.StatusCode.DEADLINE_EXCEEDED

    user.run("red", "queue", "push", "idle", 424242)
    assert "424242" in str(program_pb2.Results.FromString(next(waiting)))
    await_route("blue", "hearth-2")


def test_a_namespace_moves_by_the_steps_of_the_manual(root, cluster, user, await_route, tool):
    tool("jq")
    manual = (root / "docs/deployment.md").read_text()
    section = manual.partition("### Moving a namespace")[2].partition("\n#")[0]
    pause, copy, resume, tidy = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)

    # It runs `exec` with a pod's variables. What the other verbs wait for, Cluster.apply does.
    kubectl = cluster.folder.parent / "bin/kubectl"
    kubectl.parent.mkdir()
    cases = "".join(
        f"*' exec '*'{name} -- '*) export {shlex.join(map('='.join, pod.environment.items()))};;\n"
        for name, pod in cluster.pods.items()
    )
    kubectl.write_text(
        f'#!/bin/sh\ncase " $*" in\n{cases}*) exit 0;;\nesac\n'
        'while [ "$1" != -- ]; do shift; done\nshift\nexec "$@"\n'
    )
    kubectl.chmod(0o700)

    def follow(step):
        environment = os.environ | {"PATH": f"{kubectl.parent}:{os.environ['PATH']}"}
        command = ["bash", "-euo", "pipefail", "-c", step]
        subprocess.run(
            command, cwd=cluster.folder.parents[1], env=environment, check=True, timeout=120
        )
        if "kubectl apply" in step:
            cluster.apply()

    user.run(MOVER, "queue", "push", "--", "-an odd name", 1)
    follow(pause)
    await_route("red", "hearth-0")
    assert user.boot_id(MOVER) == grpc.StatusCode.UNAVAILABLE
    follow(copy)
    follow(resume)
    for namespace, pod in (HOMES | {MOVER: "hearth-2"}).items():
        await_route(namespace, pod)
    follow(tidy)

    assert holders(cluster, MOVER) == ["hearth-2"]
    assert user.run(MOVER, "queue", "size", "--", "-an odd name")["size"] == 1
    for namespace in [MOVER, *HOMES]:
        assert_whole(user, namespace)
