"""The chart's commands, variables and files, run as local processes against real servers."""

import base64
import datetime
import json
import re

import pytest
from helm import render, secret
from local import LocalRelease
from standardwebhooks import Webhook

SHOP_SECRET = "whsec_" + base64.b64encode(b"s" * 32).decode()


def existing_secrets(fleet):
    names = ("DATABASE_URL", "SECRET_KEY", "ADMIN_TOKEN")
    # As `kubectl create secret --from-file` leaves them: with a final newline.
    content = {name.lower().replace("_", "-"): f"{fleet.settings[name]}\n" for name in names}
    return [
        secret("hookfleet-secrets", content),
        secret("inbox-secrets", {"SHOP_SECRET": SHOP_SECRET}),
    ]


def install(fleet, scenario, **values):
    kafka = {"brokers": fleet.brokers.split(","), "topicPrefix": fleet.prefix, "partitions": 2}
    values["settings"] = {"retryDelays": ["200ms", "1s", "2s"]} | values.get("settings", {})
    release = LocalRelease(fleet, render(scenario, kafka=kafka, **values) + existing_secrets(fleet))
    migration = release.run("migration")
    assert migration.returncode == 0, migration.stderr
    release.start()
    return release


@pytest.fixture
def fleet(make_fleet):
    return make_fleet(migrate=False)


def test_the_deployments_deliver_an_event(fleet, tls_endpoint, authority, endpoint):
    collector = endpoint.route(path="/v1/traces")
    tracing = {"endpoint": endpoint.url("/")}
    secrets = {
        "databaseUrl": {"value": fleet.settings["DATABASE_URL"]},
        "adminToken": {"value": fleet.settings["ADMIN_TOKEN"]},
        "caFile": {"value": authority.ca_file.read_text()},
        "otelExporterOtlpHeaders": {"value": "api-key=k"},
    }
    endpoint = tls_endpoint("valid")
    route, outside = endpoint.route(503, 200), endpoint.route(200)
    fleet.kafka.create("orders", 1)
    orders = {"topics": [fleet.kafka.name("orders")], "account": "{key}", "type": "order"}
    release = install(
        fleet,
        "inline-secrets",
        bridge={"enabled": True, "config": {"sources": {"orders": orders}}},
        secrets=secrets,
        tracing=tracing,
        settings={"allowNetworks": ["127.0.0.1/32"]},
        test={"url": outside.url},
    )
    assert fleet.api_url == release.url("api")
    account = fleet.account()
    webhook = account.webhook(route.url)
    event_id = fleet.event(account)
    assert account.wait_delivery(webhook)["attemptCount"] == 2  # through all five roles
    request = route.requests[1]
    assert Webhook(webhook["secret"]).verify(request.body, dict(request.headers))["id"] == event_id
    fleet.kafka.produce("orders", [{"bridged": True}], key=account.id)
    assert route.wait(3)[2].json() == {"bridged": True}
    assert collector.wait()[0].headers["api-key"] == "k"

    assert release.run("test").returncode == 0
    assert json.loads(outside.requests[0].body)["type"] == "helm.test"
    outside.script(401)
    refused = release.run("test")
    assert refused.returncode == 1
    assert "FAILED: not delivered" in refused.stderr and "401" in refused.stderr


def test_helm_test_delivers_to_itself_and_fails_without_a_dispatcher(fleet, endpoint):
    release = install(fleet, "minimal")
    for _ in range(2):
        done = release.run("test")
        assert done.returncode == 0, done.stderr
        assert "was delivered and recorded" in done.stdout
    admin = fleet.admin("helm-test")
    assert admin.all_pages("/v1/webhooks") == []

    account = fleet.account()
    webhook = account.webhook(endpoint.route(200).url)
    fleet.event(account)
    assert account.wait_delivery(webhook, "FAILED")["reason"] == "blocked"  # nothing else is exempt

    release.processes["dispatcher"].stop()
    done = release.run("test", TIMEOUT="5")
    assert done.returncode == 1
    assert re.search("FAILED: (not delivered.*PENDING|no delivery)", done.stderr, re.DOTALL)


def test_the_inbox_runs_alone(fleet, endpoint):
    handler = endpoint.route(200)
    config = {"sources": {"shop": {"handler": {"url": handler.url}}}}
    objects = render("inbox-only", inbox={"config": config})
    release = LocalRelease(fleet, objects + existing_secrets(fleet))
    release.start()
    assert list(release.processes) == ["inbox"]

    body, now = '{"type": "order.paid"}', datetime.datetime.now(datetime.UTC)
    headers = {
        "webhook-id": "evt_1",
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(SHOP_SECRET).sign("evt_1", now, body),
    }
    inbox = fleet.client(url=release.url("inbox"))
    assert inbox.post("/in/shop", content=body, headers=headers).json() == {"received": True}
    handler.wait(1)
    assert b"order.paid" in handler.requests[0].body

    assert "PASSED: the inbox answers" in release.run("test").stdout
    release.processes["inbox"].stop()
    assert release.run("test").returncode == 1
