"""deploy/compose.yaml, as Compose itself reads it."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml


@pytest.fixture
def configure(root, tool):
    def run(*files, password="chosen"):
        options = [f"--file={root}/deploy/{file}" for file in ("compose.yaml", *files)]
        return subprocess.run(
            [tool("docker-compose"), *options, "config", "--format=json"],
            env=os.environ | {"GRAFANA_PASSWORD": password},
            capture_output=True,
            text=True,
        )

    return run


def services_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def mounted(service, folder):
    """The checkout's files that the service has in a folder, by name."""
    return {
        Path(volume["target"]).name: Path(volume["source"]).read_text()
        for volume in service["volumes"]
        if volume["type"] == "bind" and Path(volume["target"]).parent == Path(folder)
    }


def test_only_loopback_is_published_and_there_is_no_default_password(configure):
    services = services_of(configure()).values()
    assert {port["host_ip"] for each in services for port in each["ports"]} == {"127.0.0.1"}
    refused = configure(password="")
    assert refused.returncode != 0
    assert "choose a password" in refused.stderr


@pytest.mark.parametrize(("files", "target"), [((), "cuda"), (("compose/cpu.yaml",), "cpu")])
def test_the_daemon_starts_with_its_flags_and_keeps_data_in_its_volume(
    configure, files, target, dockerfile, new_daemon, entrypoint, health_check, wait_until
):
    service = services_of(configure(*files))["hearth"]
    assert service["build"]["target"] == target
    assert target in dockerfile
    assert ("nvidia" in json.dumps(service)) == (target == "cuda")
    daemon = new_daemon()
    daemon.start(entrypoint + service["command"])
    wait_until(lambda: daemon.succeeds(health_check), "the health check")
    [volume] = service["volumes"]
    assert (Path(daemon.adapt(volume["target"])) / "log-1").exists()


def test_prometheus_finds_its_rules_and_the_daemon(configure, tool, tmp_path, entrypoint):
    for name, text in mounted(services_of(configure())["prometheus"], "/etc/prometheus").items():
        (tmp_path / name).write_text(text)
    checked = subprocess.check_output(
        [tool("promtool"), "check", "config", tmp_path / "prometheus.yml"]
    )
    assert b"1 rule files found" in checked
    [job] = yaml.safe_load((tmp_path / "prometheus.yml").read_text())["scrape_configs"]
    port = entrypoint[entrypoint.index("--metrics") + 1].split(":")[1]
    assert (job["job_name"], job["static_configs"]) == ("hearth", [{"targets": [f"hearth:{port}"]}])


def test_grafana_finds_prometheus_and_the_dashboard(configure):
    services = services_of(configure())
    [sources] = mounted(services["grafana"], "/etc/grafana/provisioning/datasources").values()
    [source] = yaml.safe_load(sources)["datasources"]
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"
    [providers] = mounted(services["grafana"], "/etc/grafana/provisioning/dashboards").values()
    [provider] = yaml.safe_load(providers)["providers"]
    [dashboard] = mounted(services["grafana"], provider["options"]["path"]).values()
    assert json.loads(dashboard)["uid"] == "hearth"
