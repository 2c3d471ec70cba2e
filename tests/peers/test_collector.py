"""The OpenTelemetry Collector shows one trace from an emitter to a retried attempt."""

import json
import re
import secrets
import time

import httpx
import pytest

from support import free_port, wait_until
from tools.services import DEV_DIR
from tools.services.daemon import Daemon

SPAN = (
    r"Trace ID +: (\w+)\s+Parent ID +: (\w*)\s+ID +: (\w+)\s+Name +: (\w+).*?Status code +: (\w+)"
)


@pytest.fixture
def collector(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    config = {
        "receivers": {"otlp": {"protocols": {"http": {"endpoint": address}}}},
        "exporters": {"debug": {"verbosity": "detailed"}},
        "service": {
            "telemetry": {"metrics": {"level": "none"}},
            "pipelines": {"traces": {"receivers": ["otlp"], "exporters": ["debug"]}},
        },
    }
    (tmp_path / "collector.yaml").write_text(json.dumps(config))
    daemon = Daemon(tmp_path, "collector")
    daemon.start([DEV_DIR / "collector/collector", f"--config={tmp_path}/collector.yaml"])
    daemon.wait_ready(lambda: "Everything is ready" in daemon.log())
    daemon.url = f"http://{address}"
    yield daemon
    daemon.stop()


def test_one_trace_runs_from_the_emitter_to_a_retried_attempt(
    collector, fleet, endpoint, monkeypatch
):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    for role in "producer", "dispatcher", "scheduler", "api":
        fleet.start(role)
    account = fleet.account()
    account.webhook(endpoint.route(503, 200).url)

    trace, emit, began = secrets.token_hex(16), secrets.token_hex(8), time.time_ns()
    headers = {"traceparent": f"00-{trace}-{emit}-01"}
    fleet.emit({"type": "invoice.paid", "accountId": account.id}, headers=headers)
    span = {"traceId": trace, "spanId": emit, "name": "emit"}
    span |= {"startTimeUnixNano": began, "endTimeUnixNano": time.time_ns()}
    request = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
    httpx.post(f"{collector.url}/v1/traces", json=request, trust_env=False).raise_for_status()

    wait_until(lambda: len(re.findall(SPAN, collector.log(), re.S)) == 4, collector.log)
    shown = re.findall(SPAN, collector.log(), re.S)
    names = {own: name for _, _, own, name, _ in shown}
    assert {each[0] for each in shown} == {trace}
    assert sorted((name, names.get(parent), status) for _, parent, _, name, status in shown) == [
        ("attempt", "route", "Error"),
        ("attempt", "route", "Unset"),
        ("emit", None, "Unset"),
        ("route", "emit", "Unset"),
    ]
    for line in "service.name: Str(hookfleet)", "hookfleet.attempt: Int(2)":
        assert line in collector.log()
