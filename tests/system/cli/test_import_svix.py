"""`import --from-svix`, against a server whose answers the `svix` package's own models make."""

import base64
import json
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

from svix import models
from svix.webhooks import Webhook

from support import Reply

TOKEN = "testsk_token"
TIMES = dict.fromkeys(["created_at", "updated_at"], datetime(2030, 1, 2, tzinfo=UTC))


def secret_of(endpoint_id):
    return "whsec_" + base64.b64encode(endpoint_id.encode().ljust(24, b".")).decode()


class Svix:
    """Gives lists two items at a time."""

    def __init__(self, server):
        self.server, self.url = server, server.url("/")
        self.applications = []
        too_many = Reply(429, headers={"Retry-After": "1"})
        pages = self.pages(models.ListResponseApplicationOut, self.applications)
        self.first = server.route(pages, too_many, pages, path="/api/v1/app")

    @staticmethod
    def answer(request, model):
        if request.headers["authorization"] != f"Bearer {TOKEN}":
            return Reply(401)
        return Reply(200, body=model.model_dump_json(by_alias=True).encode())

    def pages(self, model, items):
        def page(request):
            start = int(parse_qs(urlsplit(request.target).query).get("iterator", ["0"])[0])
            end = start + 2
            found = model(data=items[start:end], iterator=f"+{end}", done=end >= len(items))
            return self.answer(request, found)

        return page

    def add_application(self, id_, uid, endpoints):
        self.applications.append(
            models.ApplicationOut(id=id_, uid=uid, name=f"The {id_}", metadata={"a": "b"}, **TIMES)
        )
        base = f"/api/v1/app/{id_}/endpoint"
        listed = [self.add_endpoint(base, **endpoint) for endpoint in endpoints]
        self.server.route(self.pages(models.ListResponseEndpointOut, listed), path=base)

    def add_endpoint(self, base, *, sensitive=(), code=None, **settings):
        parts = {
            "secret": models.EndpointSecretOut(key=secret_of(settings["id"])),
            "headers": models.EndpointHeadersOut(headers={"X-A": "b"}, sensitive=list(sensitive)),
            "transformation": models.EndpointTransformationOut(code=code, enabled=bool(code)),
        }
        for part, model in parts.items():
            path = f"{base}/{settings['id']}/{part}"
            self.server.route(lambda request, m=model: self.answer(request, m), path=path)
        return models.EndpointOut(**{"description": "", "metadata": {}} | TIMES | settings)


def test_applications_and_endpoints_come_over_and_their_receivers_verify(shared_fleet, endpoint):
    fleet, receiver, svix = shared_fleet, endpoint.route(200), Svix(endpoint)
    url = receiver.url
    own = {"uid": "billing", "event_types": ["a.b"], "throttle_rate": 50, "metadata": {"k": "v"}}
    svix.add_application("app_1", None, [])
    svix.add_application("app_2", "two", [])
    svix.add_application(
        "app_3",
        "007",
        [
            {"id": "ep_1", "url": url, **own},
            {"id": "ep_off", "url": url, "disabled": True},
            {"id": "ep_channels", "url": url, "channels": ["eu"]},
            {"id": "ep_hidden", "url": url, "sensitive": ["Authorization"]},
            {"id": "ep_code", "url": url, "code": "function handler(w) { return w }"},
        ],
    )

    def run(token=TOKEN, **options):
        source = ("--from-svix", svix.url, "--svix-token", token)
        return fleet.run("import", *source, "--json", api_url=fleet.api_url, **options)

    done = run()
    assert [request.status for request in svix.first.requests] == [200, 429, 200]
    assert svix.first.requests[2].time - svix.first.requests[1].time >= 1
    assert json.loads(done.stdout)["accounts"]["created"] == 3
    assert fleet.admin().call("GET", "/v1/accounts/app_1")["name"] == "The app_1"
    account = fleet.admin("007")
    webhooks = {webhook["uid"]: webhook for webhook in account.all_pages("/v1/webhooks")}
    assert (len(webhooks), [u for u, w in webhooks.items() if w["enabled"]]) == (5, ["billing"])
    for uid, words in {
        "channels": "eu",
        "hidden": "Authorization",
        "code": "transformation",
    }.items():
        assert any(f"ep_{uid}" in line and words in line for line in done.stderr.splitlines())
    expected = {"events": ["a.b"], "ratePerSecond": 50, "retryPolicy": "persistent"}
    assert webhooks["billing"].items() >= (expected | {"metadata": {"k": "v"}}).items()

    fleet.emit(b'{"type": "a.b", "accountId": "007"}')
    receiver.wait(1)
    request = receiver.requests[0]
    headers = {
        f"svix-{part}": request.headers[f"svix-{part}"] for part in ("id", "timestamp", "signature")
    }
    Webhook(secret_of("ep_1")).verify(request.body, headers)
    assert request.headers["x-a"] == "b"

    # What was finished by hand stays so.
    finished = {"enabled": True, "headers": {"X-A": "***", "Authorization": "Bearer x"}}
    account.call("PATCH", "/v1/webhooks/ep_hidden", finished)
    assert json.loads(run().stdout)["webhooks"]["unchanged"] == 5

    refused = run("wrong", check=False)
    assert (refused.returncode, "refuses the token" in refused.stderr) == (1, True)
