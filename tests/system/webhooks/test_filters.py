"""Filters, templates, previews and the catalogue of event types."""

import json

from standardwebhooks import Webhook

from support import Gate, Reply, wait_until
from support.history import iso

URL = "http://127.0.0.1:9/"
SLACK = {"text": "Paid: {{/data/total}}", "raw": "{{/data}}"}


def path_of(webhook):
    return f"/v1/webhooks/{webhook['id']}"


def test_an_event_that_does_not_match_makes_no_delivery(shared_fleet, endpoint):
    account, route = shared_fleet.account(), endpoint.route()
    rule = {"/data/region": {"in": ["eu", "uk"]}, "/data/n": {"gt": 9007199254740992}}
    webhook, witness = account.webhook(route.url, filter=rule), account.webhook(endpoint.url())
    assert account.call("GET", path_of(webhook))["filter"] == rule
    for data in (
        {"region": "us", "n": 2**60},
        {"region": "eu", "n": 2**53},
        {"region": "eu"},
        None,
    ):
        shared_fleet.event(account, data=data)
    headers = {"ce_id": "1", "ce_type": "a", "ce_accountid": account.id}
    shared_fleet.emit(b"\xff not JSON", headers=headers)
    wanted = shared_fleet.event(account, data={"region": "uk", "n": 2**53 + 1})
    account.wait_deliveries(witness, "DELIVERED", 6)
    account.wait_delivery(webhook)
    assert [each["eventId"] for each in account.deliveries(webhook)] == [wanted]


def test_a_cloud_events_attributes_can_be_chosen_from(shared_fleet, endpoint):
    account, route = shared_fleet.account(), endpoint.route()
    template = ["{{header:ce_subject}}", "{{/a}}"]
    account.webhook(route.url, filter={"header:ce_subject": {"prefix": "é "}}, template=template)
    headers = {"ce_id": "1", "ce_type": "a", "ce_accountid": account.id, "ce_subject": "é 100%"}
    shared_fleet.emit(b"bytes", headers=headers | {"content-type": "text/plain"})
    (request,) = route.wait()
    assert (request.json(), request.headers["content-type"]) == (
        ["é 100%", None],
        "application/json",
    )


def test_retries_and_resends_keep_the_first_result(shared_fleet, endpoint):
    account, gate = shared_fleet.account(), Gate()
    route, plain = endpoint.route(Reply(503, gate=gate), 400, 200), endpoint.route()
    webhook, other = account.webhook(route.url, template=SLACK), account.webhook(plain.url)
    shared_fleet.event(account, data={"total": 'a "b"\n'})
    (first,) = route.wait()
    assert first.json() == {"text": 'Paid: a "b"\n', "raw": {"total": 'a "b"\n'}}
    Webhook(webhook["secret"]).verify(first.body, first.headers)

    account.call("PATCH", path_of(webhook), {"template": {"changed": True}})
    gate.release()
    failed = account.wait_delivery(webhook, "FAILED")
    assert failed["payload"].encode() == first.body
    account.call("POST", f"{path_of(webhook)}/deliveries/{failed['id']}/resend")
    assert [request.body for request in route.wait(3)] == [first.body] * 3
    assert account.wait_delivery(other)["payload"].encode() == plain.requests[0].body != first.body


def test_a_result_that_is_too_large_fails_until_the_template_is_mended(shared_fleet, endpoint):
    account, route = shared_fleet.account(), endpoint.route()
    webhook = account.webhook(route.url, template=["{{/data}}"] * 4)
    shared_fleet.event(account, data="x" * 300_000)
    failed = account.wait_delivery(webhook, "FAILED")
    assert (failed["reason"], failed["attemptCount"]) == ("oversized", 0)
    again = account.call("POST", f"{path_of(webhook)}/deliveries/{failed['id']}/resend")
    assert (again["status"], again["reason"]) == ("FAILED", "oversized")

    account.call("PATCH", path_of(webhook), {"template": {"kind": "{{type}}"}})
    assert account.call("POST", f"{path_of(webhook)}/recover", {"since": iso(1)})["queued"] == 1
    assert [request.json() for request in route.wait()] == [{"kind": "test.event"}]


def test_a_disabled_webhook_keeps_its_results_for_a_recovery(shared_fleet, endpoint):
    account, route = shared_fleet.account(), endpoint.route()
    webhook = account.webhook(route.url, template=["{{/n}}"], filter={"/n": 1}, enabled=False)
    shared_fleet.event(account, n=1)
    account.wait_delivery(webhook, "SKIPPED")
    account.call("PATCH", path_of(webhook), {"enabled": True})
    account.call("POST", f"{path_of(webhook)}/recover", {"since": iso(1)})
    assert route.wait()[0].body == b"[1]"


def test_a_replay_goes_through_the_filter_and_the_template(shared_fleet, endpoint):
    account, route = shared_fleet.account(), endpoint.route()
    for number in range(4):
        shared_fleet.event(account, n=number)
    wait_until(lambda: len(account.all_pages("/v1/events")) == 4, "the event log")
    webhook = account.webhook(route.url, filter={"/n": {"gte": 2}}, template=["{{/n}}"])
    assert account.call("POST", f"{path_of(webhook)}/replay", {"since": iso(1)})["queued"] == 2
    assert sorted(request.body for request in route.wait(2)) == [b"[2]", b"[3]"]
    assert account.call("POST", f"{path_of(webhook)}/replay", {"since": iso(1)})["queued"] == 0


def test_a_mistake_is_refused_with_its_place(shared_fleet):
    account = shared_fleet.account()
    for field, value, words in [
        ("filter", {"any": [{"/a": {"like": 1}}]}, 'filter.any[0]["/a"].like is no test'),
        ("filter", {"header:authorization": "x"}, "the only headers are a CloudEvent's"),
        ("filter", {"/a": {"in": ["x" * 20_000]}}, "over the limit of 16384 bytes"),
        ("template", {"a": [1, "{{/b"]}, "template.a[1] "),
        ("template", {"a": "{{topic}}"}, "template.a "),
    ]:
        problem = account.call("POST", "/v1/webhooks", {"url": URL, field: value}, expect=400)
        assert (problem["field"], words in problem["detail"]) == (field, True), problem


def test_a_preview_tries_rules_and_changes_nothing(shared_fleet):
    account = shared_fleet.account()
    webhook = account.webhook(URL, events=["invoice.*"], filter={"/data/total": {"gte": 100}})
    before = account.call("GET", path_of(webhook))
    event = {"id": "evt_1", "type": "invoice.paid", "data": {"total": 100}}

    def preview(expect=200, **members):
        body = {"event": event, **members}
        return account.call("POST", f"{path_of(webhook)}/preview", body, expect=expect)

    assert json.loads(preview()["payload"]) == event
    assert preview(template=SLACK) == {
        "matches": True,
        "excludedBy": None,
        "contentType": "application/json",
        "payload": '{"text":"Paid: 100","raw":{"total":100}}',
        "error": None,
    }
    refused = preview(filter={"/data/total": 1})
    assert (refused["matches"], refused["excludedBy"], refused["payload"]) == (
        False,
        "filter",
        None,
    )
    assert preview(event={"type": "user.made"}, filter=None)["excludedBy"] == "events"
    assert preview(event={"type": "invoice.x"}, filter=None)["matches"]
    headers = {"ce_id": "1", "ce_type": "invoice.x", "ce_subject": "s"}
    assert preview(headers=headers, template="{{header:ce_subject}}")["payload"] == '"s"'
    large = preview(event=event | {"x": "x" * 9000}, template=["{{/x}}"] * 200)
    assert (large["payload"], "1 MiB" in large["error"]) == (None, True)
    assert preview(event={"type": "user.made"}, events=["user.*"], filter=None)["matches"]
    unmade = {"event": event, "template": "{{type}}"}
    assert account.call("POST", "/v1/preview", unmade)["payload"] == f'"{event["type"]}"'
    assert account.call("POST", "/v1/preview", unmade | {"events": ["x"]})["excludedBy"] == "events"
    assert preview(400, event={})["field"] == "event"
    assert preview(400, filter={"/a": {}})["field"] == "filter"
    assert (account.call("GET", path_of(webhook)), account.deliveries(webhook)) == (before, [])


def test_the_operator_keeps_a_catalogue_that_accounts_read(shared_fleet, endpoint):
    admin, account, route = shared_fleet.admin(), shared_fleet.account(), endpoint.route()
    entry = {"description": "Paid.", "schema": {"type": "object"}, "example": {"total": 10**30}}
    admin.call("PUT", "/v1/event-types/invoice.paid", {"description": "Old."}, expect=201)
    admin.call("PUT", "/v1/event-types/invoice.paid", entry, expect=200)
    admin.call("PUT", "/v1/event-types/a%2Fb", {}, expect=201)
    account.call("PUT", "/v1/event-types/mine", {}, expect=404)
    assert account.call("GET", "/v1/event-types/invoice.paid").items() >= entry.items()
    listed = account.all_pages("/v1/event-types", limit=1)
    assert [each["name"] for each in listed] == ["a/b", "invoice.paid"]

    # A test event passes any filter, and is shaped as a real one would be.
    webhook = account.webhook(route.url, filter={"/never": 1}, template="{{/data}}")
    account.call("POST", f"{path_of(webhook)}/test", {"type": "invoice.paid"})
    assert route.wait()[0].json() == entry["example"]
    account.call("POST", f"{path_of(webhook)}/test", {"type": "invoice.paid", "data": 1})
    assert route.wait(2)[1].json() == 1

    admin.call("DELETE", "/v1/event-types/invoice.paid", expect=204)
    account.call("GET", "/v1/event-types/invoice.paid", expect=404)
    admin.call("DELETE", "/v1/event-types/a%2Fb", expect=204)


def test_the_commands(shared_fleet, tmp_path):
    account = shared_fleet.account()

    def run(*words, **settings):
        acting = {"api_url": shared_fleet.api_url, "account": account.id} | settings
        return shared_fleet.run(*words, **acting).stdout

    rule = '{"/n": 123456789012345678901234567890}'
    made = run("webhooks", "create", URL, "--filter", rule, "--template", '["{{/n}}"]', "--json")
    webhook = json.loads(made)
    assert webhook["filter"] == json.loads(rule)
    (tmp_path / "event").write_text('{"type": "a", "n": 123456789012345678901234567890}\r\n')
    shown = run("webhooks", "preview", webhook["id"], "--event-file", tmp_path / "event")
    assert shown == "[123456789012345678901234567890]\n"

    run("event-types", "put", "user.made", "--description", "New.", "--example", "[1]")
    assert "New." in run("event-types", "list", account=None)
    assert json.loads(run("event-types", "show", "user.made", "--json"))["example"] == [1]
    run("event-types", "delete", "user.made")
