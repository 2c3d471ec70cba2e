"""A standby is never taken for the primary."""

import json

import pytest

from support import wait_until
from support.failover import Failover
from support.inbox import RECORDING_HANDLER, Inbox, source
from tools.services import PgBouncer

ROLES = ("producer", "dispatcher", "recorder")


@pytest.fixture
def pair(tmp_path):
    with Failover(tmp_path) as servers:
        yield servers


@pytest.fixture
def pooler(pair, tmp_path):
    with PgBouncer(tmp_path / "pgbouncer", pair.url()) as running:
        yield running


def refusals(process):
    lines = process.ops.get("/readyz").text.splitlines()
    return {line.partition(":")[0] for line in lines if "it is a standby" in line}


@pytest.mark.parametrize("pooled", [False, True], ids=["direct", "pooled"])
def test_a_webhook_made_after_a_switchover_gets_its_events(
    pair, pooler, make_fleet, endpoint, pooled
):
    fleet = make_fleet(postgres_url=pair.url(), pooler_port=pooler.port if pooled else None)
    fleet.sql(RECORDING_HANDLER)
    serve, inbox = fleet.start("serve"), Inbox(fleet, {"shop": source()})
    account, route = fleet.account(), endpoint.route()

    pair.switch_over(delay="1h")
    try:
        wait_until(lambda: refusals(serve) >= set(ROLES), "every role to refuse the standby")
        wait_until(lambda: refusals(inbox.process), "the inbox to refuse the standby")
        assert account.get("/v1/webhooks").status_code == 503
    finally:
        pair.move_address()

    serve.wait_ready()
    wait_until(lambda: account.get("/v1/webhooks").is_success, "the API to find the primary")
    webhook = account.webhook(route.url)
    events = fleet.events(account, 10)
    account.wait_deliveries(webhook, "DELIVERED", 10)
    assert sorted(request.headers["webhook-id"] for request in route.requests) == sorted(events)
    inbox.process.wait_ready()


def test_of_several_hosts_the_primary_is_chosen_and_only_a_report_accepts_a_standby(
    pair, make_fleet
):
    fleet = make_fleet(postgres_url=pair.url())
    pair.catch_up()
    on_standby = pair.standby.url(fleet.prefix)
    both = on_standby.replace(f"/{fleet.prefix}", f",127.0.0.1:{pair.primary.port}/{fleet.prefix}")
    fleet.start("api", database_url=both)
    fleet.account()

    status = json.loads(fleet.run("status", "--json", database_url=on_standby).stdout)
    assert status["databaseError"] is None
    for command in ["rekey", "--check"], ["migrate", "--wait", "1ms"]:
        refused = fleet.run(*command, database_url=on_standby, check=False)
        assert refused.returncode == 1
        assert "it is a standby" in refused.stderr


def test_a_pooler_that_first_met_a_standby_serves_once_that_is_promoted(pair, pooler, make_fleet):
    fleet = make_fleet(postgres_url=pair.url(), pooler_port=pooler.port, migrate=False)
    fleet.run("migrate", database_url=fleet.database_url)
    pair.catch_up()
    pair.address.target_port = pair.standby.port
    api = fleet.start("api", wait=False)
    api.wait_log("it is a standby")
    pair.fail_over()
    wait_until(lambda: fleet.admin().get("/v1/accounts").is_success, "the API to work")
