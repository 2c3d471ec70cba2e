"""Work that the last release has left under way, with that release's own binary."""

from support import RELEASED_BINARY, wait_until

EACH = 30


def test_deferred_deliveries_and_retries_finish_beside_the_release_and_after_it(
    make_fleet, endpoint
):
    fleet = make_fleet(migrate=False, retry_delays="200ms,1s", partitions=4)
    fleet.run("migrate", binary=RELEASED_BINARY)
    old = fleet.start("serve", binary=RELEASED_BINARY)
    account = fleet.account()
    holds = [{"paused": True}, {"ratePerSecond": 0.5}, {"retryDelays": [3] * 20}] * 4
    routes = [endpoint.route(503 if "retryDelays" in hold else 200) for hold in holds]
    webhooks = [account.webhook(x.url, **hold) for x, hold in zip(routes, holds, strict=True)]
    events = fleet.events(account, EACH)
    for cause in "paused", "rate":
        wait_until(lambda c=cause: old.metric("hookfleet_deferrals_total", cause=c) > EACH, cause)
    routes[2].wait(EACH)

    fleet.run("migrate")
    new = fleet.start("serve")
    new.wait_log("took ", role="dispatcher")
    events += fleet.events(account, EACH)
    wait_until(lambda: sum(fleet.kafka.ends("parked").values()), "the new dispatcher to park")
    old.stop()

    paused = "SELECT sum(count) FROM hookfleet.backlog_list WHERE waiting_for = 'pause'"
    wait_until(lambda: fleet.sql(paused)[0]["sum"] == 4 * len(events), "all to have been parked")
    account = fleet.admin(account.id)
    for route, webhook in zip(routes, webhooks, strict=True):
        route.script(200)
        lifted = {"paused": False, "ratePerSecond": None}
        account.call("PATCH", f"/v1/webhooks/{webhook['id']}", lifted)

    statuses = "SELECT status, count(*) FROM hookfleet.delivery_history GROUP BY status"
    done = [{"status": "DELIVERED", "count": len(webhooks) * len(events)}]
    wait_until(lambda: fleet.sql(statuses) == done, lambda: f"{done}: {fleet.sql(statuses)}")
    for route in routes:
        arrived = {x.headers["webhook-id"] for x in route.requests if x.status == 200}
        assert arrived == set(events)
    wait_until(lambda: not fleet.sql("SELECT 1 FROM hookfleet.backlogs"), "the backlog to be empty")
    assert not fleet.kafka.read("dead")
