"""POST /v1/webhooks/{id}/retry, from the request to the endpoint."""

import json

from support import stays, wait_until

WAIT = 7


def test_a_retry_is_made_at_once_as_it_was_first_sent_and_not_again(shared_fleet, endpoint):
    fleet, route = shared_fleet, endpoint.route(503, 503, 200)
    account = fleet.account()
    webhook = account.webhook(route.url, retryDelays=[WAIT, 3600])
    headers = {"ce_id": "e", "ce_type": "t", "ce_accountid": account.id, "ce_source": "/shop"}
    fleet.emit(b"\xff\0", headers=headers | {"content-type": "application/x-own"})

    for count in 1, 2:

        def waits(count=count):
            shown = [(x["attemptCount"], x["waitingFor"]) for x in account.deliveries(webhook)]
            return shown == [(count, "retry")]

        wait_until(waits, "the retry")
        command = ["webhooks", "retry", webhook["id"], "--account", account.id, "--json"]
        assert json.loads(fleet.run(*command, api_url=fleet.api_url).stdout)["queued"] == 1
    assert account.wait_delivery(webhook, "DELIVERED")["attemptCount"] == 3
    assert route.requests[1].time - route.requests[0].time < WAIT
    names = "webhook-id", "content-type", "ce-source"
    sent = {(each.body, *(each.headers[name] for name in names)) for each in route.requests}
    assert sent == {(b"\xff\0", "e", "application/x-own", "/shop")}

    wait_until(lambda: fleet.kafka.read("parked"), "the first retry's record to fall due")
    wait_until(lambda: fleet.kafka.lag("backlog", "parked") == 0, "the recorder to take it")
    stays(lambda: len(route.requests) == 3, "no further attempt", 1)
