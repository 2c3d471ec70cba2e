"""An event that names two accounts goes to neither, however it comes."""

import json

BOTH = {"type": "t", "accountId": "a", "account_id": "b"}
REASON = 'accountId has "a", and account_id has "b"'


def test_from_kafka_it_goes_to_the_dead_topic(shared_fleet, endpoint):
    route = endpoint.route(200)
    for name in "ab":
        shared_fleet.account(name).webhook(route.url)
    shared_fleet.emit(BOTH, partition=0)
    twice = [("ce_id", "1"), ("ce_type", "t"), ("ce_accountid", "a"), ("ce_accountid", "b")]
    shared_fleet.emit(b"", headers=twice, partition=0)
    shared_fleet.emit({"id": "agreed", "type": "t", "accountId": "a", "account_id": "a"})
    route.wait(1)
    reasons = b"\n".join(r.headers["reason"] for r in shared_fleet.kafka.wait("dead", 2)).decode()
    assert (
        REASON in reasons and 'ce_accountid has "a", and a second ce_accountid has "b"' in reasons
    )
    assert [request.headers["webhook-id"] for request in route.requests] == ["agreed"]


def test_emit_refuses_it(shared_fleet):
    done = shared_fleet.run("emit", stdin=json.dumps(BOTH), check=False)
    assert done.returncode == 1 and REASON in done.stderr


def test_the_api_refuses_it(shared_fleet):
    admin = shared_fleet.admin()
    assert REASON in admin.call("POST", "/v1/events", BOTH, expect=400)["detail"]
    twice = [("ce-type", "t"), ("ce-accountid", "a"), ("ce-accountid", "b")]
    problem = admin.call("POST", "/v1/events", headers=twice, expect=400)
    assert 'ce-accountid has "a", and a second ce-accountid has "b"' in problem["detail"]


def test_the_admin_cannot_act_for_two_accounts_at_once(shared_fleet):
    admin = shared_fleet.admin()
    twice = [("Hookfleet-Account", shared_fleet.account().id) for _ in range(2)]
    for method, path, body in ("POST", "/v1/events", {"type": "t"}), ("GET", "/v1/webhooks", None):
        problem = admin.call(method, path, body, headers=twice, expect=400)
        assert problem["field"] == "Hookfleet-Account"


def test_a_command_cannot_act_for_two_accounts_at_once(shared_fleet):
    twice = [f"--account={shared_fleet.account().id}" for _ in range(2)]
    done = shared_fleet.run("webhooks", "list", *twice, api_url=shared_fleet.api_url, check=False)
    assert done.returncode == 2 and "more than one --account" in done.stderr
