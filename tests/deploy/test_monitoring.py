"""The alerts and the dashboard, against a real Prometheus that scrapes a loaded daemon."""

import json
import math
import re
import shutil
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request

import pytest
import yaml

LOAD = [
    "queue push jobs 5:100 2:200 9:300",
    "queue pop jobs -n 2",
    "array set prices 7 1999",
    "vector sort examples/readings.txt",
    "bdd stats examples/adder.pla",
]


class Prometheus:
    def __init__(self, address):
        self.address = address
        self.time = None

    def get(self, path, **parameters):
        url = f"http://{self.address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(url, timeout=120) as reply:
            return json.load(reply)["data"]

    def query(self, expression):
        return self.get("query", query=expression, time=self.time or time.time())["result"]

    def scrapes(self):
        try:
            counts = self.query("sum_over_time(up[1h])")
        except (urllib.error.URLError, ConnectionError):
            return 0
        return int(counts[0]["value"][1]) if counts else 0


@pytest.fixture(scope="module")
def prometheus(root, tool, tmp_path_factory, start_lasting_daemon, wait_until, free_port):
    folder = tmp_path_factory.mktemp("prometheus")
    program = tool("prometheus")
    daemon = start_lasting_daemon("--metrics", "127.0.0.1:0", "--data-dir", folder / "structures")
    shipped = (root / "deploy/prometheus.yml").read_text()
    (folder / "prometheus.yml").write_text(
        shipped.replace("127.0.0.1:7412", daemon.metrics).replace("15s", "1s")
    )
    shutil.copy(root / "deploy/alerts.yml", folder)
    server = Prometheus(f"127.0.0.1:{free_port}")
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=samples"]
    process = subprocess.Popen(
        [program, *flags, f"--web.listen-address={server.address}"], cwd=folder
    )
    try:
        wait_until(server.scrapes, "the first scrape")
        hearth = ["hearth", "--server", daemon.address]
        for command in LOAD:
            subprocess.run(hearth + command.split(), cwd=root, check=True, timeout=120)
        assert subprocess.run([*hearth, "queue", "pop", "missing"], timeout=120).returncode == 2
        # The next may have begun before the load ended.
        enough = server.scrapes() + 2
        wait_until(lambda: server.scrapes() >= enough, "a scrape after the load")
        server.time = time.time()
        yield server
    finally:
        process.kill()
        process.wait(120)
        daemon.kill()


@pytest.fixture(scope="module")
def dashboard(root):
    return json.loads((root / "deploy/grafana/hearth.json").read_text())


@pytest.fixture(scope="module")
def rules(root):
    [group] = yaml.safe_load((root / "deploy/alerts.yml").read_text())["groups"]
    return group["rules"]


def series_of(prometheus, target, instance):
    """What Grafana would draw, by legend."""
    query = target["expr"].replace("$__rate_interval", "10m").replace("$instance", instance)
    series = prometheus.query(query)
    legends = [
        re.sub(r"{{(\w+)}}", lambda label, s=s: s["metric"][label[1]], target["legendFormat"])
        for s in series
    ]
    return dict(zip(legends, (float(s["value"][1]) for s in series), strict=True))


def test_every_query_of_the_dashboard_gives_finite_values_of_the_chosen_daemons(
    prometheus, dashboard
):
    [variable] = [v for v in dashboard["templating"]["list"] if v["name"] == "instance"]
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]).groups()
    [instance] = [series["metric"][label] for series in prometheus.query(metric)]
    panels = [panel for panel in dashboard["panels"] if panel["type"] != "row"]
    assert panels
    for panel in panels:
        assert panel["targets"], panel["title"]
        for target in panel["targets"]:
            for chosen in (instance, variable["allValue"]):
                values = series_of(prometheus, target, chosen).values()
                assert values, target["expr"]
                assert all(map(math.isfinite, values)), target["expr"]
            assert not series_of(prometheus, target, "another"), target["expr"]


def test_the_dashboard_shows_the_work_that_was_done(prometheus, dashboard):
    def legends(title):
        [panel] = [panel for panel in dashboard["panels"] if panel["title"] == title]
        return series_of(prometheus, panel["targets"][-1], ".+").keys()

    assert legends("Instructions by structure") == {"queue", "array", "vector", "bdd"}
    assert legends("Instructions by opcode") >= {"queue_delete_min", "vector_sort", "bind"}
    assert "table_find" not in legends("Instructions by opcode")
    assert "NAME_NOT_FOUND" in legends("Failed programs by reason")


def test_every_metric_and_label_that_an_alert_names_exists(prometheus, rules):
    for rule in rules:
        selectors = re.findall(r"\b(hearth_\w+|up)\b({.*?})?", rule["expr"])
        assert selectors, rule["alert"]
        for metric, labels in selectors:
            # One series for each alternative of a pattern.
            assert len(prometheus.query(metric + labels)) > labels.count("|"), metric + labels


def test_no_alert_is_raised_over_a_healthy_daemon(prometheus, rules, wait_until):
    def evaluated():
        [group] = prometheus.get("rules")["groups"]
        return {(rule["name"], rule["health"], rule["state"]) for rule in group["rules"]}

    quiet = {(rule["alert"], "ok", "inactive") for rule in rules}
    wait_until(lambda: evaluated() == quiet, "every rule to be evaluated, and quiet")


def test_promtool_sees_each_alert_both_fire_and_stay_quiet(root, tool, rules):
    tests = root / "deploy/alerts_test.yml"
    subprocess.run([tool("promtool"), "test", "rules", tests], check=True, timeout=120)
    covered = {
        (case["alertname"], bool(case["exp_alerts"]))
        for test in yaml.safe_load(tests.read_text())["tests"]
        for case in test["alert_rule_test"]
    }
    assert covered == {(rule["alert"], fires) for rule in rules for fires in (False, True)}
