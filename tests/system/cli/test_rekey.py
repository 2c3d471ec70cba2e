"""`rekey`."""

import base64
import json
import secrets

from standardwebhooks import Webhook


def new_key():
    return base64.b64encode(secrets.token_bytes(32)).decode()


def test_after_a_rekey_the_old_key_can_go(make_fleet, endpoint):
    old, new = new_key(), new_key()
    fleet = make_fleet(secret_key=old, retry_delays="1s")
    api = fleet.start("api")
    account, route = fleet.account(), endpoint.route(200)
    creation = {"json": {"url": route.url}, "headers": {"Idempotency-Key": 'a "b", {c}'}}
    webhook = account.post("/v1/webhooks", **creation).json()
    for _ in range(3):
        account.webhook(endpoint.url("/other"), events=["other"])

    def rekey(keys, *arguments):
        done = fleet.run("rekey", "--json", *arguments, check=False, secret_key=keys)
        return done.returncode, list(json.loads(done.stdout).values())

    # Rekeyed, current, outdated and unreadable: four webhooks and the stored answer.
    assert rekey(f"{new},{old}", "--check") == (1, [0, 0, 5, 0])
    assert rekey(new) == (1, [0, 0, 0, 4])
    assert webhook["id"] in fleet.run("rekey", check=False, secret_key=new).stderr
    assert rekey(f"{new},{old}") == (0, [5, 5, 0, 0])
    assert rekey(f"{new},{old}") == (0, [0, 5, 0, 0])

    api.stop()
    fleet.start("serve", secret_key=new)
    assert fleet.client(account.token).post("/v1/webhooks", **creation).json() == webhook
    fleet.event(account)
    route.wait(1)
    Webhook(webhook["secret"]).verify(route.requests[0].body, dict(route.requests[0].headers))
