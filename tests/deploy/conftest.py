"""Stands in for a container runtime and for Kubernetes, with real programs and the shipped files.

Only their surroundings are changed: a container's folders lie under a temporary one, its address is
one of 127.0.0.0/8 with a free port, and its GPU is the back end under test.
"""

import itertools
import json
import os
import re
import shutil
import signal
import socket
import socketserver
import struct
import subprocess
import tempfile
import threading
import urllib.request
from pathlib import Path

import pytest
import yaml

PATIENCE_SECONDS = 120


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Container:
    """A process, whose files outlive it. `changes` are replacements in its words and files."""

    def __init__(self, changes):
        # Not under pytest's folder, whose path can be too long for a socket.
        self.root = Path(tempfile.mkdtemp(prefix="hearth-pod-"))
        self.changes = changes
        self.environment = {}
        self.process = None

    def adapt(self, text):
        text = re.sub(r"\$\((\w+)\)", lambda found: self.environment[found[1]], text)
        text = re.sub(r"/(etc|run|var/lib)/(hearth|haproxy)\b", rf"{self.root}\g<0>", text)
        for old, new in self.changes.items():
            text = text.replace(old, new)
        return text

    def mount(self, path, files):
        folder = Path(self.adapt(path))
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        for name, text in files.items():
            (folder / name).write_text(self.adapt(text))

    def start(self, command):
        with (self.root / "log").open("w") as log:
            self.process = subprocess.Popen(
                map(self.adapt, command), env=os.environ | self.environment, stdout=log, stderr=log
            )

    def succeeds(self, command):
        assert self.process.poll() is None, (self.root / "log").read_text()
        words = map(self.adapt, command)
        return subprocess.run(words, capture_output=True, timeout=PATIENCE_SECONDS).returncode == 0

    def kill(self):
        if self.process:
            self.process.send_signal(signal.SIGKILL)
            self.process.wait(PATIENCE_SECONDS)

    def remove(self):
        self.kill()
        shutil.rmtree(self.root)


class NameServer(socketserver.BaseRequestHandler):
    """Answers queries for IPv4 addresses from `server.addresses`."""

    def handle(self):
        query, sender = self.request
        labels, at = [], 12
        while length := query[at]:
            labels.append(query[at + 1 : at + 1 + length].decode())
            at += 1 + length
        address = self.server.addresses.get(".".join(labels))
        answer = b""
        if address and query[at + 1 : at + 3] == b"\0\1":
            answer = struct.pack("!HHHIH", 0xC00C, 1, 1, 1, 4) + socket.inet_aton(address)
        header = struct.pack("!5H", 0x8180 if address else 0x8183, 1, bool(answer), 0, 0)
        sender.sendto(query[:2] + header + query[12 : at + 5] + answer, self.client_address)


class Cluster:
    """The pods of a copy of deploy/kubernetes, in `folder`."""

    def __init__(self, folder, secrets, tool, new_daemon, entrypoint, wait_until):
        self.folder, self.secrets = folder, secrets
        self._tool, self._entrypoint, self._wait_until = tool, entrypoint, wait_until
        self._hosts = (f"127.0.0.{number}" for number in itertools.count(2))
        self._daemon_port, self._probe_port, port = _free_port(), _free_port(), _free_port()
        self.address = f"127.0.0.1:{port}"
        self._names = socketserver.UDPServer(("127.0.0.1", 0), NameServer)
        self._names.addresses = {}
        threading.Thread(target=self._names.serve_forever, args=[0.05], daemon=True).start()
        self.router = Container(
            {
                "parse-resolv-conf": "nameserver cluster {}:{}".format(*self._names.server_address),
                "bind :7411": f"bind {self.address}",
                "bind :7413": f"bind 127.0.0.1:{self._probe_port}",
                '}:7411"': f'}}:{self._daemon_port}"',
            }
        )
        self.render()
        daemons = self.find("StatefulSet")
        self.pods = {
            f"{daemons['metadata']['name']}-{number}": new_daemon()
            for number in range(daemons["spec"]["replicas"])
        }

    def render(self):
        rendered = subprocess.check_output([self._tool("kustomize"), "build", self.folder])
        self.objects = list(yaml.safe_load_all(rendered))

    def find(self, kind, name=None):
        [found] = [
            each
            for each in self.objects
            if each["kind"] == kind and name in (None, each["metadata"]["name"])
        ]
        return found

    def container_of(self, kind):
        [container] = self.find(kind)["spec"]["template"]["spec"]["containers"]
        return container

    def _files_of(self, volume):
        if "configMap" in volume:
            return self.find("ConfigMap", volume["configMap"]["name"])["data"]
        if "secret" in volume:
            folder = self.secrets / volume["secret"]["secretName"].removeprefix("hearth-")
            return {file.name: file.read_text() for file in folder.iterdir()}
        return {}

    def _furnish(self, container, kind, name):
        workload = self.find(kind)
        fields = {"metadata.name": name, "metadata.namespace": workload["metadata"]["namespace"]}
        for variable in self.container_of(kind)["env"]:
            match variable:
                case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                    value = fields[path]
                case {"valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}:
                    value = self._files_of({"secret": {"secretName": secret}})[key]
                case _:
                    value = container.adapt(variable["value"])
            container.environment[variable["name"]] = value
        claims = [claim["metadata"] for claim in workload["spec"].get("volumeClaimTemplates", [])]
        volumes = {v["name"]: v for v in workload["spec"]["template"]["spec"]["volumes"] + claims}
        for mount in self.container_of(kind)["volumeMounts"]:
            container.mount(mount["mountPath"], self._files_of(volumes[mount["name"]]))

    def _dns_name(self, name):
        daemons = self.find("StatefulSet")
        service = self.find("Service", daemons["spec"]["serviceName"])["metadata"]
        return f"{name}.{service['name']}.{service['namespace']}.svc.cluster.local"

    def host_of(self, name):
        return self._names.addresses[self._dns_name(name)]

    def start_pod(self, name, host=None):
        """At a new address unless one is given, and returns when its probes pass."""
        pod, host = self.pods[name], host or next(self._hosts)
        pod.changes["0.0.0.0:7411"] = f"{host}:{self._daemon_port}"
        self._furnish(pod, "StatefulSet", name)
        pod.start(self._entrypoint + self.container_of("StatefulSet")["args"])
        self._names.addresses[self._dns_name(name)] = host
        for probe in ("startupProbe", "readinessProbe"):
            self._wait_until(lambda probe=probe: self.passes(name, probe), f"{name}'s {probe}")

    def passes(self, name, probe):
        return self.pods[name].succeeds(self.container_of("StatefulSet")[probe]["exec"]["command"])

    def apply(self):
        """Replaces the router, as a change to its files does."""
        self.router.kill()
        self.render()
        self._furnish(self.router, "Deployment", "hearth-router")
        program, *arguments = self.container_of("Deployment")["command"]
        # -dW makes a warning an error.
        self.router.start([self._tool(program), "-dW", *arguments])
        self._wait_until(self.router_is_ready, "the router")

    def router_is_ready(self):
        assert self.router.process.poll() is None, (self.router.root / "log").read_text()
        path = self.container_of("Deployment")["readinessProbe"]["httpGet"]["path"]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://127.0.0.1:{self._probe_port}{path}", timeout=10):
                return True
        except OSError:
            return False

    def remove(self):
        self.router.remove()
        self._names.shutdown()
        self._names.server_close()


@pytest.fixture(scope="session")
def dockerfile(root):
    """The instructions of each stage, by its name, as pairs of a verb and the rest."""
    stages, stage = {}, []
    for line in (root / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        verb, _, rest = line.partition(" ")
        if verb == "FROM":
            stage = stages[rest.split()[-1]] = []
        if verb.isupper():
            stage.append((verb, rest))
    return stages


@pytest.fixture(scope="session")
def entrypoint(dockerfile, programs):
    words = json.loads(dict(dockerfile["runtime"])["ENTRYPOINT"])
    return [*words, "--threads=2", "--memory=256MiB"]


@pytest.fixture(scope="session")
def health_check(dockerfile):
    return json.loads(dict(dockerfile["runtime"])["HEALTHCHECK"].partition(" CMD ")[2])


@pytest.fixture(scope="module")
def new_daemon(root, backend, dockerfile, tool):
    """new_daemon() gives a Container of the daemon's image, which is not started."""
    tool("curl")
    made = []

    def make():
        container = Container(
            {
                "0.0.0.0:7411": "127.0.0.1:0",
                "0.0.0.0:7412": "127.0.0.1:0",
                "--backend=cuda": f"--backend={backend}",
                "/hearth/deploy/": f"{root}/deploy/",
            }
        )
        made.append(container)
        container.mount("/run/hearth", {})
        variable, value = dict(dockerfile["runtime"])["ENV"].split("=")
        container.environment[variable] = container.adapt(value)
        return container

    yield make
    for container in made:
        container.remove()


@pytest.fixture(scope="module")
def idle_cluster(root, tmp_path_factory, tool, new_daemon, entrypoint, wait_until):
    """A Cluster in which nothing runs yet."""
    tool("openssl")
    checkout = tmp_path_factory.mktemp("cluster")
    folder = shutil.copytree(root / "deploy", checkout / "deploy") / "kubernetes"
    secrets = checkout / "secrets"
    subprocess.run([folder / "make-secrets", secrets, "3", "127.0.0.1"], check=True)
    cluster = Cluster(folder, secrets, tool, new_daemon, entrypoint, wait_until)
    yield cluster
    cluster.remove()


@pytest.fixture(scope="module")
def free_port():
    return _free_port()
