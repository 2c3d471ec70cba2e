"""The manual's shell examples run as written. tests/README.md explains the marks on fences."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from support import free_port, wait_until
from support.manual import LOOPBACK, PAGES, QUICK_JAVA, Shell, blocks
from support.process import BINARY
from tools.services import DEV_DIR, ROOT

MARKS = {"", "serves", "needs=root", "needs=docker", "needs=kubernetes", "needs=kafka-tools"}


def blocks_to_run(page):
    """A block of ./dev commands is left out: those are what runs the tests."""
    return [
        block
        for block in blocks(page)
        if not block.mark.startswith("needs=")
        and not all(line.startswith("./dev ") for line in block.text.splitlines())
    ]


class Reader:
    """Someone who has run `./dev up` and `source .dev/up/env`, and now follows a page."""

    def __init__(self, fleet, demo, route, directory):
        self.fleet, self.demo, self.route, self.directory = fleet, demo, route, directory
        self.webhook = demo.webhook(route.url)
        self.env = fleet.env(api_url=fleet.api_url, account=demo.id)
        self.env |= {"WEBHOOK": self.webhook["id"], "WEBHOOK_SECRET": self.webhook["secret"]}
        self.env["PATH"] = f"{BINARY.parent}:{Path(sys.executable).parent}:{self.env['PATH']}"
        self.env |= QUICK_JAVA | {"no_proxy": "127.0.0.1"}
        self.ports = defaultdict(free_port)
        # What stands in for each of the page's names and placeholders.
        self.values = {"hookfleet.events": fleet.kafka.name("events")}
        (directory / "examples").symlink_to(ROOT / "examples")
        (directory / ".dev").symlink_to(DEV_DIR)

    def follow(self, page, shell):
        for block in blocks_to_run(page):
            text = LOOPBACK.sub(lambda found: f"127.0.0.1:{self.ports[found[1]]}", block.text)
            for name, value in self.values.items():
                text = text.replace(name, value)
            if block.mark != "serves":
                shell.run(text)
                continue
            for line in text.splitlines():
                if line.startswith("export "):
                    shell.run(line)
                else:
                    shell.serve(line, int(LOOPBACK.search(line)[1]))

    def dead_record(self, account):
        """Emits for an account that is made only afterwards. Returns the dead record's id."""
        count = len(self.fleet.kafka.read("dead"))
        self.fleet.event(account, id=f"evt_{account}")
        record = self.fleet.kafka.wait("dead", count + 1)[-1]
        self.fleet.account(account).webhook(self.route.url)
        return f"{record.partition}:{record.offset}"

    def received(self, count):
        return {request.headers["webhook-id"]: request for request in self.route.wait(count)}


# Each of these sets up what its page takes for granted, yields, and checks what came of it.


def api_page(reader):
    output = yield
    admin = reader.fleet.admin("initech")
    put, webhook = admin.all_pages("/v1/webhooks")
    assert put["uid"] == "billing"
    (delivery,) = wait_until(
        lambda: admin.all_pages(f"/v1/webhooks/{webhook['id']}/deliveries"), "the delivery"
    )
    assert delivery["event"] == "invoice.paid"
    assert '"historyAsOf"' in output
    link = reader.fleet.client(re.search(r"/console/#token=(\S+)", output)[1])
    assert link.call("GET", "/v1/session")["readOnly"]


def moving_page(reader):
    output = yield
    assert re.findall(r"Webhooks: (\d) created, (\d+) changed", output)[:2] == [
        ("1", "0"),
        ("0", "1"),
    ]
    webhook = reader.fleet.admin("umbrella").call("GET", "/v1/webhooks/orders")
    assert (webhook["enabled"], bool(webhook["activeFrom"])) == (False, True)


def cli_page(reader):
    reader.route.script(410, 200)
    reader.fleet.event(reader.demo, id="evt_1042")
    failed = reader.demo.wait_delivery(reader.webhook, "FAILED")
    keys = {"NEW": reader.env["HOOKFLEET_SECRET_KEY"], "OLD": "A" * 43 + "="}
    reader.env |= keys | {"DELIVERY": failed["id"]}
    reader.values["3:17"] = reader.dead_record("hooli")
    yield
    delivered = reader.demo.wait_deliveries(reader.webhook, "DELIVERED", 5)
    assert [each["event"] for each in delivered].count("user.created") == 3
    assert [each["eventId"] for each in delivered if each["resendOf"]] == ["evt_1042"]
    assert "evt_hooli" in reader.received(7)
    assert (reader.directory / "body.json").read_text() == failed["payload"]


def event_log_page(reader):
    reader.demo.call("PATCH", f"/v1/webhooks/{reader.webhook['id']}", {"events": ["other"]})
    missed = reader.fleet.event(reader.demo, "invoice.missed")
    wait_until(lambda: reader.demo.all_pages("/v1/events", eventId=missed), "the event")
    reader.demo.call("PATCH", f"/v1/webhooks/{reader.webhook['id']}", {"events": ["*.missed"]})
    yield
    assert missed in (reader.directory / "invoices.jsonl").read_text()
    assert list(reader.received(1)) == [missed]


def events_page(reader):
    reader.dead_record("globex")
    output = yield
    received = reader.received(7)
    assert "evt_globex" in received
    assert json.loads(received["evt_1"].body)["data"] == {"total": 42}
    assert received["evt_2"].body == (reader.directory / "invoice.xml").read_bytes()
    assert received["evt_2"].headers["content-type"] == "application/xml"
    printed = re.findall(r"^evt_[\w-]+$", output, re.M)
    languages = [json.loads(received[each].body)["data"]["from"] for each in printed]
    assert languages == ["Python", "Go", "Java", "kcat"]


def inbox_page(reader):
    fleet = reader.fleet
    (reader.directory / "inbox.json").write_text(blocks("docs/inbox.md", "json")[0].text)
    reader.values |= {
        "postgresql://app@localhost/app": reader.env["HOOKFLEET_DATABASE_URL"],
        "whsec_...": reader.webhook["secret"],
        "serve 9090": f"serve {reader.ports['9090']}",
    }
    # The events that the page replays need the inbox's tables, which it makes when it starts.
    config = reader.directory / "inbox.json"
    secret = {"SHOP_SECRET": reader.webhook["secret"]}
    fleet.start("inbox", "--inbox-config", config, env=secret).stop()
    fleet.sql(
        """INSERT INTO inbox.webhook_events (source, event_id, origin, raw, dead_at)
           SELECT 'shop', 'evt_' || n, 'webhook', '{}', now() FROM generate_series(1, 2) n"""
    )
    output = yield
    assert "Queued 2 events again" in output
    fetched = "SELECT 1 FROM inbox.follow_ups WHERE content IS NOT NULL"
    wait_until(lambda: len(fleet.sql(fetched)) == 2, "both files")
    assert fleet.sql("SELECT state FROM contracts.contracts") == [{"state": "signed"}]


def tutorial_page(reader):
    output = yield
    webhook = json.loads((reader.directory / "webhook.json").read_text())
    rows = [(each["eventId"], each["status"]) for each in reader.demo.deliveries(webhook)]
    assert rows == [("evt_2", "DELIVERED"), ("evt_2", "FAILED"), ("evt_1", "DELIVERED")]
    assert output.count("signature verified  answered 200") == 2
    reader.demo.call("DELETE", f"/v1/webhooks/{webhook['id']}")


def any_other_page(_reader):
    yield


STORIES = {
    "docs/api.md": api_page,
    "docs/cli.md": cli_page,
    "docs/event-log.md": event_log_page,
    "docs/events.md": events_page,
    "docs/inbox.md": inbox_page,
    "docs/moving.md": moving_page,
    "docs/tutorial.md": tutorial_page,
}


@pytest.fixture(scope="module")
def demo(shared_fleet):
    return shared_fleet.account("demo")


@pytest.mark.parametrize("page", sorted({*filter(blocks_to_run, PAGES), *STORIES}))
def test_a_page_can_be_followed(page, shared_fleet, demo, endpoint, tmp_path):
    reader = Reader(shared_fleet, demo, endpoint.route(200), tmp_path)
    story = STORIES.get(page, any_other_page)(reader)
    next(story)
    with Shell(tmp_path, reader.env) as shell:
        reader.follow(page, shell)
        with pytest.raises(StopIteration):
            story.send(shell.output)
    demo.call("DELETE", f"/v1/webhooks/{reader.webhook['id']}")


@pytest.mark.parametrize("page", PAGES)
def test_every_block_is_valid_and_every_dev_command_exists(page):
    for block in blocks(page):
        assert block.mark in MARKS
        checked = subprocess.run(["bash", "-n"], input=block.text, text=True, capture_output=True)
        assert (checked.returncode, checked.stderr) == (0, ""), block.text
    for command in re.findall(r"\./dev ([a-z]+)", (ROOT / page).read_text()):
        assert command == "help" or (ROOT / f"tools/{command}.sh").exists(), command
