"""While the last release runs beside this one, the API refuses what that would get wrong."""

from support import RELEASED_BINARY, wait_until

URL = "http://127.0.0.1:9/"
NEW_VALUES = [
    {"filter": {"/a": 1}},
    {"template": []},
    {"headerPrefix": "svix"},
    {"retryPolicy": "persistent"},
]


def test_a_new_value_is_refused_until_the_released_dispatcher_has_gone(make_fleet):
    fleet = make_fleet(pooler_port=None)
    fleet.start("api")
    account = fleet.account()
    before = account.webhook(URL, retryPolicy="persistent")
    released = fleet.start("dispatcher", binary=RELEASED_BINARY)

    path = f"/v1/webhooks/{account.webhook(URL, retryPolicy='brief')['id']}"
    for value in NEW_VALUES:
        problem = account.call("POST", "/v1/webhooks", {"url": URL, **value}, expect=409)
        assert problem["field"] in value
        assert "finish the upgrade" in problem["detail"]
        account.call("PATCH", path, value, expect=409)
    ordered = account.call("POST", "/v1/webhooks", {"url": URL, "ordering": "key"}, expect=409)
    assert ordered["field"] == "ordering"
    assert account.call("GET", path)["retryPolicy"] == "brief"

    # A value that is there already can stay, or go.
    for policy in ("persistent", None):
        account.call("PATCH", f"/v1/webhooks/{before['id']}", {"retryPolicy": policy})

    released.stop()
    for value in NEW_VALUES:
        wait_until(lambda v=value: account.patch(path, json=v).status_code == 200, "the change")
