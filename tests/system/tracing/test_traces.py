"""Spans, as OpenTelemetry's own package decodes them."""

import secrets

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from support import Gate, Reply, wait_until

PARENT = "00f067aa0ba902b7"
ERROR = 2


def new_trace(flags="01"):
    trace = secrets.token_hex(16)
    return trace, f"00-{trace}-{PARENT}-{flags}"


def attributes(owner):
    return {x.key: getattr(x.value, x.value.WhichOneof("value")) for x in owner.attributes}


def batches(collector):
    taken = [x.body for x in collector.requests if x.status == 200]
    return [ExportTraceServiceRequest.FromString(body).resource_spans[0] for body in taken]


def spans(collector, trace=None):
    found = [span for batch in batches(collector) for span in batch.scope_spans[0].spans]
    found.sort(key=lambda span: (span.name != "route", span.start_time_unix_nano))
    return [span for span in found if trace in (None, span.trace_id.hex())]


def wait_spans(collector, count, trace=None):
    wait_until(lambda: len(spans(collector, trace)) >= count, f"{count} spans")
    return spans(collector, trace)


def test_one_trace_runs_from_the_emitter_through_the_backlog_to_a_retry(fleet, endpoint):
    collector = endpoint.route(503, 200, path="/v1/traces")
    serve = fleet.start(
        "serve",
        otel_exporter_otlp_endpoint=endpoint.url("/"),
        otel_exporter_otlp_headers="Api-Key=a%20MARK",
        otel_service_name="hooks",
    )
    account = fleet.account()
    route = endpoint.route(Reply(status=503, body=b"MARK"), 200, path="/MARK")
    webhook = account.webhook(f"{route.url}?key=MARK", headers={"X-Key": "MARK"}, paused=True)
    trace, header = new_trace()
    event = {"id": "e1", "type": "a.b", "accountId": account.id, "data": "MARK"}
    headers = {"Traceparent": header, "tracestate": "shop=1"}
    assert fleet.admin().post("/v1/events", json=event, headers=headers).status_code == 202
    wait_until(lambda: fleet.sql("SELECT 1 FROM hookfleet.backlog"), "the delivery to be parked")
    account.call("PATCH", f"/v1/webhooks/{webhook['id']}", {"paused": False})

    routing, first, second = wait_spans(collector, 3, trace)
    assert routing.parent_span_id.hex() == PARENT
    assert first.parent_span_id == second.parent_span_id == routing.span_id
    assert len({x.span_id for x in (routing, first, second)}) == 3
    assert [x.status.code for x in (routing, first, second)] == [0, ERROR, 0]
    assert {x.trace_state for x in (routing, first, second)} == {"shop=1"}
    assert attributes(routing)["hookfleet.deliveries"] == 1
    assert attributes(first)["error.type"] == "503"
    assert attributes(first)["hookfleet.waited_ms"] > 0
    assert (
        attributes(second).items()
        >= {
            "hookfleet.account": account.id,
            "hookfleet.event.id": "e1",
            "hookfleet.webhook.id": webhook["id"],
            "hookfleet.delivery.id": account.wait_delivery(webhook)["id"],
            "hookfleet.attempt": 2,
            "http.response.status_code": 200,
        }.items()
    )
    assert second.start_time_unix_nano / 1e9 <= route.requests[1].time
    assert attributes(batches(collector)[0].resource)["service.name"] == "hooks"
    assert collector.requests[0].headers["api-key"] == "a MARK"
    assert not [x for x in route.requests if {"traceparent", "tracestate"} & set(x.headers)]

    # An event that was not sampled has no spans. One with no sound parent has a trace of its own.
    for header in new_trace("00")[1], "junk":
        fleet.emit(event | {"id": header}, headers={"traceparent": header})
    route.wait(4)
    serve.stop()
    root, attempt = [x for x in spans(collector) if x.trace_id.hex() != trace]
    assert (root.parent_span_id, attributes(root)["hookfleet.event.id"]) == (b"", "junk")
    assert (attempt.trace_id, attempt.parent_span_id) == (root.trace_id, root.span_id)
    assert not [x for x in collector.requests if b"MARK" in x.body]
    assert "MARK" not in serve.stderr


def test_an_endpoint_gets_the_trace_when_the_operator_asks(fleet, endpoint):
    collector, route = endpoint.route(path="/v1/traces"), endpoint.route()
    fleet.start("serve", otel_exporter_otlp_endpoint=endpoint.url("/"), send_traceparent="true")
    account = fleet.account()
    account.webhook(route.url)
    event = {"type": "a", "accountId": account.id}
    trace, header = new_trace()
    fleet.emit(event, headers={"traceparent": header, "tracestate": "shop=1"})
    _, attempt = wait_spans(collector, 2, trace)
    assert route.requests[0].headers["traceparent"] == f"00-{trace}-{attempt.span_id.hex()}-01"
    assert route.requests[0].headers["tracestate"] == "shop=1"

    _, unsampled = new_trace("00")
    fleet.emit(event, headers={"traceparent": unsampled, "tracestate": "a=1\r\nX-Planted: 1"})
    sent = route.wait(2)[1].headers
    assert sent["traceparent"] == unsampled
    assert not {"tracestate", "x-planted"} & set(sent)


def test_a_collector_that_hangs_costs_spans_and_no_delivery(fleet, endpoint):
    gate = Gate()
    collector, route = endpoint.route(Reply(gate=gate), path="/v1/traces"), endpoint.route()
    serve = fleet.start("serve", otel_exporter_otlp_endpoint=endpoint.url("/"))
    account = fleet.account()
    account.webhook(route.url, events=["wanted"])
    # Each makes a span of over 1 KiB, so together they are more than the queue holds.
    large = {"id": "i" * 255, "type": "t" * 255, "accountId": account.id}
    headers = {"traceparent": new_trace()[1], "tracestate": "a=" + "b" * 500}
    fleet.kafka.produce("events", [large] * 5000, headers=headers)
    fleet.events(account, 10, "wanted")
    route.wait(10)
    collector.wait()
    wait_until(lambda: serve.metric("hookfleet_spans_total", outcome="dropped") > 500, "drops")
    assert serve.ops.get("/readyz").status_code == 200

    collector.script(200)
    gate.release()
    wait_until(lambda: serve.metric("hookfleet_spans_total") == 5020, "every span to be counted")
    assert serve.metric("hookfleet_spans_total", outcome="sent") > 2500

    collector.script(503)
    fleet.events(account, 1, "wanted")
    serve.wait_log("the collector answers 503")
    serve.stop()


def test_variables_that_are_meant_for_another_program_stop_no_role(fleet, endpoint):
    scheduler = fleet.start(
        "scheduler", otel_exporter_otlp_endpoint=endpoint.url(), otel_exporter_otlp_protocol="grpc"
    )
    scheduler.wait_log("no spans will be sent: OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf")
