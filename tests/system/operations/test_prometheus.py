"""One real Prometheus scrapes two fleets: `calm` only seems to lag, and `broken` does."""

import json
import re
import subprocess
from functools import partial
from types import SimpleNamespace

import pytest

from support import Endpoint, Gate, Relay, Reply, wait_until
from support.bridge import bridge_file
from support.inbox import RECORDING_HANDLER, Inbox, source
from support.prometheus import Prometheus
from tools.services import ROOT

SELECTOR = re.compile(r"hookfleet_\w+(?:\{[^}]*\})?")


def seem_to_lag(fleet, endpoint, gate):
    """A request hangs, with finished ones after it; retries wait for 6 h; some are deferred."""
    account = fleet.account()
    hanging = endpoint.route(Reply(gate=gate), 200)
    account.webhook(hanging.url, events=["hang"], timeoutSeconds=60)
    account.webhook(endpoint.route(503).url, events=["fail"], retryDelays=[6 * 3600])
    account.webhook(endpoint.url(), events=["hold"], paused=True)
    fleet.event(account, "hang")
    hanging.wait(1)
    fleet.events(account, 20, "hang")
    fleet.events(account, 3, "fail")
    fleet.events(account, 7, "hold")
    hanging.wait(21)


@pytest.fixture(scope="module")
def world(make_module_fleet, tmp_path_factory):
    calm, broken = make_module_fleet(retry_delays="2s,6h"), make_module_fleet()
    others = [broken.start(role, wait=False) for role in ("producer", "scheduler", "api")]
    dispatchers = [broken.start("dispatcher", wait=False) for _ in range(2)]
    gate = Gate()
    with Endpoint() as endpoint, Relay(0) as no_database:
        serve = calm.start("serve")
        calm.account()  # the API's series appear with its first request
        calm.sql(RECORDING_HANDLER)
        inbox = Inbox(calm, {"shop": source()})
        calm.kafka.create("orders", 1)
        orders = {"account": "a", "type": "t", "format": "registry", "registryUrl": endpoint.url()}
        bridge = calm.start("bridge", bridge_config=bridge_file(calm, orders=orders))

        # Only an API that has failed has a series for 5xx.
        no_database.cut()
        stray = broken.start(
            "api", wait=False, database_url=f"postgresql://127.0.0.1:{no_database.port}/x"
        )
        stray.wait_log("waiting for PostgreSQL")
        broken.admin(url=stray.url).call("GET", "/v1/accounts", expect=503)

        for process in others + dispatchers:
            process.wait_ready()
        namespaces = {"calm": [serve, inbox.process, bridge], "broken": broken.processes}
        with Prometheus(tmp_path_factory.mktemp("prometheus"), namespaces) as prometheus:
            scraped = "count(count_over_time(hookfleet_role_up[1m]) > 1) == 13"
            wait_until(lambda: prometheus.query(scraped), "two scrapes of every role")
            yield SimpleNamespace(
                prometheus=prometheus,
                calm=calm,
                serve=serve,
                broken=broken,
                dispatchers=dispatchers,
                endpoint=endpoint,
                gate=gate,
            )
        gate.release()


def dashboard_queries():
    dashboard = json.loads((ROOT / "charts/hookfleet/files/dashboard.json").read_text())
    queries = [t["expr"] for panel in dashboard["panels"] for t in panel.get("targets", [])]
    return [q.replace("$namespace", ".*").replace("$__rate_interval", "1m") for q in queries]


def test_stopped_dispatchers_are_lag_and_waiting_or_hanging_is_not(world):
    prometheus, broken = world.prometheus, world.broken
    account = broken.account()
    account.webhook(world.endpoint.url())
    assert not prometheus.alerts(alertname="HookfleetUnreadLag")
    for dispatcher in world.dispatchers:
        dispatcher.stop()
    seem_to_lag(world.calm, world.endpoint, world.gate)
    broken.events(account, 30)

    (alert,) = wait_until(lambda: prometheus.alerts(alertname="HookfleetUnreadLag"), "the alert")
    assert (alert["namespace"], alert["group"]) == ("broken", f"{broken.prefix}.dispatcher")
    gone = {"alertname": "HookfleetRoleGone", "namespace": "broken", "role": "dispatcher"}
    wait_until(lambda: prometheus.alerts(**gone), "the alert for the role")

    def figures(name, namespace="calm"):
        found = prometheus.query(f'max by (group, topic) ({name}{{namespace="{namespace}"}})')
        return {(x.get("group") or x["topic"]).partition(".")[2]: x["value"] for x in found}

    def wait_figures(name, wanted, namespace="calm"):
        wait_until(
            lambda: wanted.items() <= figures(name, namespace).items(),
            lambda: f"{name} to be {wanted}; it is {figures(name, namespace)}",
        )

    wait_figures("hookfleet_unread_records", {"dispatcher": 30}, "broken")

    # The other fleet's committed offsets have been behind for longer still.
    wait_until(lambda: figures("hookfleet_unfinished_seconds").get("dispatcher", 0) > 15, "a hang")
    wait_figures("hookfleet_retry_waiting_records", {"retry.6h": 3})
    nothing = dict.fromkeys(["producer", "dispatcher", "scheduler", "recorder"], 0)
    wait_figures("hookfleet_unread_records", nothing)
    wait_figures("hookfleet_unread_seconds", nothing)
    wait_figures("hookfleet_scheduler_overdue_seconds", {"scheduler": 0})
    wait_until(lambda: not prometheus.alerts(namespace="calm"), "no alert")
    # All of that held while the request still hung.
    assert world.calm.kafka.lag("dispatcher", "deliveries") > 20
    assert prometheus.query('max_over_time(hookfleet_deferred_deliveries{cause="paused"}[1m]) == 7')


def test_every_query_names_series_and_labels_that_exist(world):
    prometheus = world.prometheus
    rules = prometheus.rules()
    assert {rule["health"] for rule in rules} == {"ok"}
    for query in dashboard_queries():
        wait_until(partial(prometheus.query, query), query)
    for query in dashboard_queries() + [rule["query"] for rule in rules]:
        selectors = SELECTOR.findall(query)
        assert selectors, query
        grouping = set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query))))
        for selector in selectors:
            found = wait_until(partial(prometheus.query, selector), selector)
            assert any(grouping <= each.keys() for each in found), query


def test_the_manual_lists_every_metric_with_its_type_and_labels(world):
    text = world.serve.ops.get("/metrics").text
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    served = {}
    for name, kind in re.findall(r"^# TYPE hookfleet_(\w+) (\w+)$", text, re.M):
        labels = re.search(rf"^hookfleet_{name}(?:_count)?(\{{.*\}}|) ", text, re.M)[1]
        served[name] = (kind, re.findall(r'(\w+)="', labels))

    manual = (ROOT / "docs/monitoring.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| (counter|gauge|histogram) \|(.*?)\|", manual, re.M)
    assert "unread_records" in served
    assert {name: (kind, re.findall(r"`(\w+)`", labels)) for name, kind, labels in rows} == served
