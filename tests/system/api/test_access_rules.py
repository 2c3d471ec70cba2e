"""Every route of the spec, with every kind of token, every scope and both listeners.

An operation's rule is its `x-scope`, and its `operator` tag. One without a rule fails here.
"""

import re

import pytest
import yaml

from support.history import URL, History, iso
from tools.services import ROOT
from tools.services.ports import free_port

SPEC = yaml.safe_load((ROOT / "proto/openapi.yaml").read_text())
OPERATIONS = {
    operation["operationId"]: (method.upper(), path, operation)
    for path, item in SPEC["paths"].items()
    for method, operation in item.items()
    if method != "parameters" and operation.get("security") != []
}
SCOPES = SPEC["components"]["schemas"]["Scopes"]["items"]["enum"]
PREVIOUS = "the-admin-token-before-this-one"

# What makes a request one that succeeds.
BODIES = {
    "createEvent": {"type": "a"},
    "createAccount": {"id": "made"},
    "changeAccount": {"name": "changed"},
    "putAccount": {"name": "put"},
    "importBatch": {"items": [{"accountId": "imported", "account": {}}]},
    "createToken": {"name": "made", "scopes": SCOPES},
    "createWebhook": {"url": URL},
    "putWebhook": {"url": URL, "description": "put"},
    "changeWebhook": {"description": "changed"},
    "previewEvent": {"event": {"type": "a"}},
    "previewForNewWebhook": {"event": {"type": "a"}},
    "recoverDeliveries": {"since": iso(1)},
    "replayEvents": {"since": iso(1)},
}
BY_EVENT_ID = {"traceEvent", "searchDeliveries", "eraseEvents"}
# These are not a GET, and yet leave nothing for the audit trail.
UNAUDITED = {"createEvent", "previewEvent", "previewForNewWebhook"}


@pytest.fixture(scope="module")
def fleet(make_module_fleet):
    fleet = make_module_fleet(public_listen=f"127.0.0.1:{free_port()}")
    fleet.start("api", admin_token_previous=PREVIOUS)
    return fleet


class Scene:
    """An account with one of everything, and a caller of each kind."""

    def __init__(self, fleet):
        self.admin, history = fleet.admin(), History(fleet)
        self.account = history.account
        self.path = f"/v1/accounts/{self.account.id}"
        self.ids = {
            "accountId": self.account.id,
            "keyId": self.admin.call("POST", f"{self.path}/keys")["id"],
            "tokenId": self.token(SCOPES)["id"],
            "webhookId": history.id,
            "deliveryId": history.add("FAILED", "evt_1"),
            "eventType": "a.type",
        }

    def token(self, scopes):
        return self.admin.call("POST", "/v1/tokens", {"name": "test", "scopes": scopes})

    def link(self, **fields):
        return self.admin.call("POST", f"{self.path}/console-links", fields)["token"]

    def send(self, client, name, token, spoilt=False):
        method, path, _ = OPERATIONS[name]
        query = {"eventId": "evt_1"} if name in BY_EVENT_ID else {}
        headers = {"Hookfleet-Account": self.account.id}
        return client.request(
            method,
            path.format(**self.ids),
            params=query | ({"spoilt": "1"} if spoilt else {}),
            json=BODIES.get(name),
            headers=headers | ({"Authorization": f"Bearer {token}"} if token else {}),
        )


def verdict(name, kind, scopes, is_public):
    """The status that refuses this caller, or None if it is let in."""
    method, _, operation = OPERATIONS[name]
    is_operators = "operator" in operation["tags"]
    if is_public and is_operators:
        return 404
    if kind == "unknown" or (is_public and kind == "operator"):
        return 401
    if kind == "operator":
        return None if operation["x-scope"] in ("any", *scopes) else 403
    if kind == "disabled":
        return 403
    if is_operators or kind == "stranger":
        return 404
    return 403 if kind == "reader" and method != "GET" else None


def test_every_route_has_a_rule():
    routes = re.findall(r"ACCESS_(?!PUBLIC)", (ROOT / "api/router.c").read_text())
    assert len(routes) == len(OPERATIONS)
    for name, (_, _, operation) in OPERATIONS.items():
        assert operation.get("x-scope") in ("any", "admin", *SCOPES), f"{name} has no x-scope"
        assert "403" in operation["responses"], name


def test_every_route_with_every_token_on_both_listeners(fleet):
    """A parameter that no route takes is refused after the caller is let in, and before anything
    is done. So 400 shows who is let in, and nothing changes."""
    scene = Scene(fleet)
    revoked, disabled = scene.token(SCOPES), fleet.account(enabled=False)
    scene.admin.call("DELETE", f"/v1/tokens/{revoked['id']}", expect=204)
    sets = [[s] for s in SCOPES] + [[o for o in SCOPES if o != s] for s in SCOPES] + [SCOPES]
    callers = [
        *(("unknown", [], token) for token in (None, "hft_0", PREVIOUS[1:], revoked["token"])),
        *(("operator", ["admin", *SCOPES], token) for token in (scene.admin.token, PREVIOUS)),
        *(("operator", scopes, scene.token(scopes)["token"]) for scopes in sets),
        ("account", [], scene.account.token),
        ("account", [], scene.link()),
        ("reader", [], scene.link(readOnly=True)),
        ("stranger", [], fleet.account().token),
        ("disabled", [], disabled.token),
    ]
    public = fleet.client(url=f"http://{fleet.settings['PUBLIC_LISTEN']}")
    for client in fleet.client(), public:
        for name in OPERATIONS:
            for kind, scopes, token in callers:
                response = scene.send(client, name, token, spoilt=True)
                refusal = verdict(name, kind, scopes, client is public)
                case = name, kind, scopes, client.base_url, response.text
                assert response.status_code == (refusal or 400), case
                assert refusal or response.json()["field"] == "spoilt", case
    assert public.get("/console/").status_code == 200


@pytest.mark.parametrize("name", OPERATIONS)
def test_its_scope_is_enough_and_a_change_is_audited(fleet, name):
    scene = Scene(fleet)
    method, _, operation = OPERATIONS[name]
    scope = operation["x-scope"].replace("any", "events:write")
    if "{eventType}" in OPERATIONS[name][1] and method != "PUT":
        scene.admin.call("PUT", OPERATIONS[name][1].format(**scene.ids), {})
    token = scene.admin.token if scope == "admin" else scene.token([scope])["token"]

    def newest():
        return scene.admin.call("GET", "/v1/audit", params={"limit": 1})["data"][0]

    before = newest()
    response = scene.send(fleet.client(), name, token)
    assert response.is_success, response.text
    if method == "GET" or name in UNAUDITED:
        assert newest() == before
    else:
        assert newest() != before
        assert newest()["actor"] == ("admin" if scope == "admin" else "test")
