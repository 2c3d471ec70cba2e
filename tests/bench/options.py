"""What a webhook can ask for, each on every webhook, beside webhooks that ask for nothing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from .rig import Rig, Run
from .scenarios import Figures, spread

FILTER = {"/data/currency": {"in": ["eur", "gbp"]}, "/data/lines/0/amount": {"gte": 100}}
TEMPLATE = {"text": "Paid by {{/data/customer}}: {{/data/lines/0/amount}}", "invoice": "{{/data}}"}
AT_LEAST = {
    "a filter / whole path": 0.9,
    "a template / whole path": 0.8,
    "OAuth2 / whole path": 0.9,
    "a client certificate / HTTPS": 0.9,
}


def drain_with(rig: Rig, url: str, count: int, fields: Callable[[], dict[str, object]]) -> Run:
    with rig.fleet(spread(url)) as subject:
        fleet = subject.fleet
        api, admin = fleet.start("api"), fleet.admin()

        def change(row: dict[str, str]) -> None:
            acting = {"Hookfleet-Account": row["account_id"]}
            admin.call("PATCH", f"/v1/webhooks/{row['id']}", fields(), headers=acting)

        if fields():
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(change, fleet.sql("SELECT id, account_id FROM hookfleet.webhooks")))
        api.stop()
        subject.warm_up()
        return subject.drain(count)


def options(rig: Rig, count: int) -> Figures:
    """A filter, a template, OAuth2 or a client certificate on every webhook."""
    nginx = rig.nginx
    auth = {"type": "oauth2", "tokenUrl": nginx.url("/token"), "clientId": "a", "clientSecret": "b"}
    plain = drain_with(rig, nginx.url(), count, dict)
    https = drain_with(rig, nginx.url(scheme="https"), count, dict)
    variations = [
        (plain, nginx.url(), lambda: {"filter": FILTER}),
        (plain, nginx.url(), lambda: {"template": TEMPLATE}),
        (plain, nginx.url(), lambda: {"auth": auth}),
        (https, nginx.mutual_url, lambda: {"tls": nginx.authority.client("Customer")}),
    ]
    figures = {}
    for name, (usual, url, fields) in zip(AT_LEAST, variations, strict=True):
        run = drain_with(rig, url, count, fields)
        figures[name] = run.rate / usual.rate
        figures[f"{name}, by all CPU"] = sum(usual.cpu.values()) / sum(run.cpu.values())
    return figures


SCENARIOS = {"options": options}
