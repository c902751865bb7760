"""What kustomize makes of deploy/kubernetes. test_router.py runs it."""

import re
import signal
import subprocess


def labels_of(workload):
    return workload["spec"]["template"]["metadata"]["labels"]


def test_each_daemon_has_one_gpu_one_volume_and_a_backend(idle_cluster):
    daemon = idle_cluster.container_of("StatefulSet")
    [claim] = idle_cluster.find("StatefulSet")["spec"]["volumeClaimTemplates"]
    [mount] = [m for m in daemon["volumeMounts"] if m["name"] == claim["metadata"]["name"]]
    assert f"--data-dir={mount['mountPath']}" in daemon["args"]
    assert daemon["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert "--backend=cuda" in daemon["args"]
    configuration = idle_cluster.find("ConfigMap")["data"]["haproxy.cfg"]
    assert re.findall(r"^backend (\S+) from daemons", configuration, re.M) == [*idle_cluster.pods]


def test_the_image_is_of_this_release(idle_cluster, programs):
    version = subprocess.check_output(["hearthd", "--version"], text=True).split()[1]
    assert idle_cluster.container_of("StatefulSet")["image"].endswith(f":{version}")


def test_services_reach_ports_on_which_their_pods_listen(idle_cluster, entrypoint):
    listening = {
        "StatefulSet": " ".join(entrypoint),
        "Deployment": " ".join(
            re.findall(r"bind \S+ ?", idle_cluster.find("ConfigMap")["data"]["haproxy.cfg"])
        ),
    }
    for name, kind in [("hearth", "Deployment"), ("hearth-daemons", "StatefulSet")]:
        service = idle_cluster.find("Service", name)["spec"]
        assert service["selector"] == labels_of(idle_cluster.find(kind))
        assert "type" not in service, "it would be published outside the cluster"
        ports = {p["name"]: p["containerPort"] for p in idle_cluster.container_of(kind)["ports"]}
        assert {port["targetPort"] for port in service["ports"]} <= ports.keys()
        for number in ports.values():
            assert re.search(rf":{number}\b", listening[kind])


def test_the_monitor_scrapes_the_daemons_as_the_job_that_alerts_expect(idle_cluster):
    monitor = idle_cluster.find("ServiceMonitor")["spec"]
    service = idle_cluster.find("Service", "hearth-daemons")
    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert service["metadata"]["labels"][monitor["jobLabel"]] == "hearth"
    assert monitor["endpoints"][0]["port"] in [port["name"] for port in service["spec"]["ports"]]


def test_probes_need_no_token_and_fail_when_nothing_answers(idle_cluster):
    probes = ["startupProbe", "readinessProbe", "livenessProbe"]
    idle_cluster.start_pod("hearth-0")
    pod = idle_cluster.pods["hearth-0"]
    assert all(idle_cluster.passes("hearth-0", probe) for probe in probes)
    (pod.root / "run/hearth/socket").unlink()
    assert not any(idle_cluster.passes("hearth-0", probe) for probe in probes)
    pod.process.send_signal(signal.SIGTERM)
    assert pod.process.wait(120) == 0


def test_making_secrets_again_adds_daemons_and_keeps_the_rest(idle_cluster):
    def files():
        return {f: f.read_bytes() for f in idle_cluster.secrets.rglob("*") if f.is_file()}

    before = files()
    subprocess.run([idle_cluster.folder / "make-secrets", idle_cluster.secrets, "4"], check=True)
    assert {f.name for f, _ in files().items() - before.items()} == {"hearth-3.crt", "hearth-3.key"}
    assert all(file.stat().st_mode & 0o077 == 0 for file in files())
