"""A query is read whole or refused, and an event is found by the id that its receiver saw."""

import re
from urllib.parse import quote

import pytest
import yaml

from support.history import History
from tools.services import ROOT


@pytest.fixture
def history(api_fleet):
    return History(api_fleet)


def test_each_route_takes_the_parameters_of_the_spec_and_refuses_others(api_fleet, history):
    spec = yaml.safe_load((ROOT / "proto/openapi.yaml").read_text())
    admin = api_fleet.admin(history.account.id)

    def resolved(parameter):
        name = parameter.get("$ref", "").rpartition("/")[2]
        return spec["components"]["parameters"].get(name, parameter)

    for path, item in spec["paths"].items():
        for method in item.keys() - {"parameters"} if path.startswith("/v1/") else ():
            parameters = map(resolved, item[method].get("parameters", []))
            expected = {each["name"] for each in parameters if each["in"] == "query"}
            target = re.sub(r"\{\w+\}", "x", path) + "?state=FAILED"
            problem = admin.call(method, target, expect=400)
            assert problem["field"] == "state", (method, path)
            taken = problem["detail"].partition("which takes ")[2].split(", ")
            assert set(taken) == (expected or {"none"}), (method, path)


def test_odd_names_are_refused_and_stray_separators_are_not(api_fleet, history):
    for query in "Status=FAILED", "status%00=FAILED", "%ff=1", "=1", "unresolve":
        history.account.call("GET", f"{history.path}/deliveries?{query}", expect=400)
    history.account.call("GET", f"{history.path}/deliveries?&limit=1&&", expect=200)
    assert api_fleet.client().get("/console/?utm_source=mail").status_code == 200
    api_fleet.client("wrong").call("GET", "/v1/webhooks?state=1", expect=401)


def test_a_repeated_list_is_merged_and_a_repeated_value_refused(history):
    for status in "FAILED", "SKIPPED", "PENDING", "DELIVERED":
        history.add(status)
    found = history.deliveries(status=["FAILED", "SKIPPED,PENDING"], include=["payload"] * 2)
    assert {each["status"] for each in found} == {"FAILED", "SKIPPED", "PENDING"}
    for name, values in [
        ("status", ["FAILED", "nonsense"]),
        ("include", ["payload", "health"]),
        ("event", ["a", "b"]),
        ("eventId", ["a", "b"]),
        ("limit", [1, 2]),
        ("unresolved", ["false", "true"]),
    ]:
        path = f"{history.path}/deliveries"
        assert history.account.call("GET", path, params={name: values}, expect=400)["field"] == name


@pytest.mark.parametrize("event_id", ["order.17/paid", "é" * 127])
def test_an_event_is_found_by_its_webhook_id_header(api_fleet, history, event_id):
    header = quote(event_id, safe="").replace(".", "%2E")
    delivery = history.add("FAILED", event_id)
    for name in event_id, header:
        assert history.ids(eventId=name) == [delivery]
        for client, path in (history.account, "/v1/search"), (api_fleet.admin(), "/v1/deliveries"):
            assert [each["id"] for each in client.all_pages(path, eventId=name)] == [delivery]
    traced = api_fleet.run("deliveries", "trace", header, api_url=api_fleet.api_url)
    assert delivery in traced.stdout


def test_an_id_that_looks_encoded_is_still_found_and_still_its_own_event(history):
    literal, plain = history.add("FAILED", "a%2Eb"), history.add("PENDING", "a.b")
    assert set(history.ids(eventId="a%2Eb")) == {literal, plain}
    assert history.ids(eventId="a.b") == [plain]
    resent = history.account.call("POST", f"{history.path}/deliveries/{literal}/resend")
    assert resent["resendOf"] == literal
