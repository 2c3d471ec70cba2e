import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, expect

from support import Account, Fleet, Kafka, Postgres
from support.browser import PHONE, Console, chromium
from tools.services import DEV_DIR, ROOT

from .sample import fill

DESKTOP = {"width": 1200, "height": 900}
LOOKS = {
    "light": {"viewport": DESKTOP},
    "dark": {"viewport": DESKTOP, "color_scheme": "dark"},
    "phone": {"viewport": PHONE | {"height": 1400}},
}
OPENED_TOGETHER = [
    ["Content"],
    ["Signing", "Authentication"],
    ["Certificates"],
    ["Retries", "Order", "Limits"],
]


def tour(console: Console, fleet: Fleet, account: Account, paths: dict[str, str]) -> Iterator[str]:
    """Stops at each view, and names it."""
    console.open(token="expired")
    console.shows("This link has expired")
    yield "sign-in"
    console.open(token=fleet.admin().token)
    console.shows("acme")
    yield "accounts"
    console.open("/fleet")
    console.shows("Order intake")
    yield "fleet"
    console.open(token=paths["newcomer"])
    console.shows("No webhooks yet")
    yield "empty"
    console.open(token=account.token)
    console.shows("Billing service")
    yield "webhooks"
    for name, path, text in [
        ("new", "/webhooks/new", "Endpoint URL"),
        ("events", "/events", "No webhook"),
        ("audit", "/audit", "Changed settings"),
        ("pending", paths["pending"], "Next attempt"),
        ("waiting", paths["waiting"], "Waiting for the rate limit"),
        ("failed", paths["failed"] + "?payload=formatted", "Gave up"),
        ("recovered", paths["recovered"], "did arrive"),
        ("search", f"/search?eventId={paths['event']}", "Recovered"),
        ("unmatched", f"/search?eventId={paths['unmatched']}", "matched no webhook"),
        ("failing", paths["failing"], "is failing"),
        ("switched-off", paths["switched off"], "automatically"),
        ("backed-up", paths["backed up"], "backed up"),
        ("settings", paths["webhook"] + "/settings", "Switch off"),
        ("changes", paths["webhook"] + "/audit", "Changed settings"),
        ("custom", paths["webhook"] + "?since=2020-01-01&until=2020-01-08&event=x", "No matching"),
        ("deliveries", paths["webhook"], "Outcomes"),
    ]:
        console.open(path)
        console.shows(text)
        yield name
    console.button("Replay").click()
    yield "replay"
    console.button("Cancel").click()
    console.button("Recover").click()
    console.shows("will be sent again")
    yield "recover"
    console.button("Cancel").click()
    console.button("Send test").click()
    yield "test"
    console.button("Cancel").click()
    yield from editing(console, account, paths["webhook"])


def editing(console: Console, account: Account, webhook: str) -> Iterator[str]:
    console.link("Settings").click()
    console.button("Rotate secret").click()
    yield "rotate"
    console.button("Rotate").click()
    console.button("Copy signing secret").click()
    console.page.keyboard.press("Escape")
    yield "secret"
    console.button("I have copied it").click()
    for groups in OPENED_TOGETHER:
        console.unfold(*groups)
        if "Content" in groups:
            console.field("Template").fill('{"text": "Paid: {{/data/total}}"}')
            expect(console.field("What would be sent")).to_contain_text("Paid: ")
        if "Authentication" in groups:
            console.field("Send an OAuth2 token").check()
            console.button("Save changes").click()
        console.page.locator("details[open]").first.evaluate("group => group.scrollIntoView()")
        yield groups[0].lower()
        console.unfold(*groups)
    console.field("Description").fill("Invoices")
    for description in "Billing, EU", "Billing service":
        account.call("PATCH", f"/v1{webhook}", {"description": description})
        console.refresh()
        console.shows(f"is now {description}")
    yield "clash"


def shoot(console: Console, path: Path) -> None:
    expect(console.page.get_by_label("Loading")).to_have_count(0)
    console.page.screenshot(path=path)
    subprocess.run(["pngquant", "--force", "--strip", "--nofs", "--output", path, path], check=True)
    assert not console.faults, console.faults
    print(path)


def shoot_all(browser: Browser, fleet: Fleet, folder: Path | None) -> None:
    account = fleet.account("acme", name="Acme")
    paths = fill(fleet, account) | {"newcomer": fleet.account("hooli").token}
    if folder is None:
        console = Console(browser, fleet.api_url, viewport=DESKTOP, device_scale_factor=1.5)
        console.open(paths["webhook"], account.token)
        console.shows("Outcomes")
        shoot(console, ROOT / "docs/images/console.png")
        return
    for look, options in LOOKS.items():
        console = Console(browser, fleet.api_url, **options)
        for view in tour(console, fleet, account, paths):
            shoot(console, folder / f"{view}-{look}.png")
        console.page.close()


def main() -> None:
    servers = Kafka(DEV_DIR / "kafka").bootstrap, Postgres(DEV_DIR / "postgres").url()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Fleet(Path(scratch), *servers) as fleet,
        chromium() as browser,
    ):
        fleet.run("migrate")
        fleet.start("api")
        shoot_all(browser, fleet, Path(sys.argv[1]) if sys.argv[1:] else None)


main()
