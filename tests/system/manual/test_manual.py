"""The help and the manual's examples say what the product does."""

import re
import shlex
from concurrent.futures import ThreadPoolExecutor

from support import Reply
from tools.services import ROOT


def test_every_command_has_help_and_every_example_uses_real_options(make_fleet):
    fleet = make_fleet(migrate=False)
    listing = fleet.run("--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    names = [re.split(" {2,}", line)[1] for line in listing.splitlines()]
    assert {"emit", "dead replay", "webhooks create"} <= set(names)
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(lambda name: fleet.run(*name.split(), "--help").stdout, names)
        helps = dict(zip(names, texts, strict=True))

    manual = (ROOT / "docs/cli.md").read_text()
    examples = []
    for name, text in helps.items():
        assert f"`{name.split()[0]}" in manual
        examples.append(text.partition("Example:\n")[2])
        assert f"hookfleet {name}" in examples[-1]
    for example in examples:
        if command := example.partition("hookfleet ")[2].partition(" | ")[0]:
            name = max((name for name in names if command.startswith(name)), key=len)
            for word in shlex.split(command, comments=True):
                assert not word.startswith("--") or re.search(rf"^  {word}\s", helps[name], re.M), (
                    example
                )


def test_the_example_queries_of_the_history(make_fleet, endpoint):
    fleet = make_fleet()
    fleet.start("serve")
    account = fleet.account("acme")
    good = account.webhook(endpoint.route(503, 200).url)
    bad = account.webhook(endpoint.route(Reply(status=410, body=b"gone\xff")).url)
    fleet.event(account, "invoice.paid", id="evt_1042", data={"amount": 4200})
    account.wait_delivery(good, "DELIVERED")
    account.wait_delivery(bad, "FAILED")

    manual = (ROOT / "docs/history.md").read_text()
    trace, failing, answers, latency, payload = map(
        fleet.sql, re.findall("```sql\n(SELECT.*?)```", manual, re.S)
    )
    assert {(row["url"], row["status"], row["attempt_count"]) for row in trace} == {
        (good["url"], "DELIVERED", 2),
        (bad["url"], "FAILED", 1),
    }
    assert [(row["url"], row["reason"], row["failed"]) for row in failing] == [
        (bad["url"], "refused", 1)
    ]
    assert sorted(row["http_status"] for row in answers) == [200, 410, 503]
    assert "gone\\377" in [row["answer"] for row in answers]
    assert sum(row["attempts"] for row in latency) == 3
    assert payload == [{"amount": "4200"}]

    for view, columns in re.findall(r"^\| `(\w+_(?:history|list))` \|.*\| (.*) \|$", manual, re.M):
        (row,) = fleet.sql(f"SELECT * FROM hookfleet.{view} LIMIT 1")
        assert list(row) == re.findall(r"`(\w+)`", columns)
