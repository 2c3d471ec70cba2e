"""History that the release stored, and the release's processes beside this one's."""

from support import RELEASED_BINARY, Reply, wait_until
from support.waiting import TIMEOUT

VIEWS = "delivery_history", "attempt_history", "payload_history"
FILES = """SELECT relname, relfilenode FROM pg_class
           WHERE relname ~ '^(bodies|deliveries|attempts)_[0-9]+$' ORDER BY 1"""


def test_each_release_reads_and_resends_what_the_other_records(make_fleet, endpoint):
    fleet = make_fleet(migrate=False)
    fleet.run("migrate", binary=RELEASED_BINARY)
    roles = "api", "producer", "dispatcher", "scheduler", "recorder"
    old = {role: fleet.start(role, wait=False, binary=RELEASED_BINARY) for role in roles}
    for process in old.values():
        process.wait_ready()
    account = fleet.account()
    good = account.webhook(endpoint.route(Reply(body=b"thanks")).url)
    bad = account.webhook(endpoint.route(503, 410).url)

    def deliver():
        event = fleet.event(account)
        return [
            account.wait_delivery(webhook, status, eventId=event)
            for webhook, status in ((good, "DELIVERED"), (bad, "FAILED"))
        ]

    def stored():
        views = [fleet.sql(f"SELECT * FROM hookfleet.{view} ORDER BY 1, 2") for view in VIEWS]
        return views, fleet.sql(FILES)

    rounds = [deliver()]
    before = stored()
    fleet.run("migrate")
    assert stored() == before

    rounds.append(deliver())
    old["producer"].stop()
    fleet.start("producer")
    rounds.append(deliver())
    old["recorder"].stop()
    new_recorder = fleet.start("recorder")
    rounds.append(deliver())
    assert rounds[-1][0]["attempts"][0]["responseSnippet"] == "thanks"

    new = fleet.client(account.token, fleet.start("api").url)
    assert [each["id"] for each in new.all_pages("/v1/events")] == [rounds[-1][0]["eventId"]]
    for delivery in (each for pair in rounds for each in pair):
        path = f"/v1/webhooks/{delivery['webhookId']}/deliveries/{delivery['id']}"
        assert delivery.items() <= new.call("GET", path).items()
    for client, (_, failed) in (new, rounds[0]), (account, rounds[-1]):
        resent = client.call("POST", f"/v1/webhooks/{bad['id']}/deliveries/{failed['id']}/resend")
        assert account.delivery(bad, resent)["payload"] == failed["payload"]
    account.wait_deliveries(bad, "FAILED", 6)

    # Going back: the release's recorder reads every result again, and drops a day whole.
    new_recorder.stop()
    before = stored()
    fleet.sql("SELECT hookfleet.open_day(now() - interval '40 days')")
    group = fleet.kafka.name("recorder")
    fleet.kafka.admin.delete_consumer_groups([group])[group].result(TIMEOUT)
    recorder = fleet.start("recorder", binary=RELEASED_BINARY)
    wait_until(lambda: recorder.metric("hookfleet_results_recorded_total") >= 19, "the results")
    recorder.wait_log("dropped the history")
    assert stored() == before
    assert len(fleet.sql("SELECT FROM pg_tables WHERE tablename ~ '^(events|packs)_'")) == 2 * len(
        fleet.sql("SELECT FROM hookfleet.days WHERE dropped_at IS NULL")
    )


def test_a_record_that_is_read_again_keeps_the_ids_that_the_release_gave_it(make_fleet, endpoint):
    """Erasure knows a body by its id."""
    fleet = make_fleet(migrate=False)
    fleet.run("migrate", binary=RELEASED_BINARY)
    old = [fleet.start(role, binary=RELEASED_BINARY) for role in ("api", "producer", "recorder")]
    account = fleet.account()
    webhook = account.webhook(endpoint.route(200).url)
    fleet.event(account)
    account.wait_delivery(webhook, "PENDING")
    for process in old:
        process.stop()
    deliveries = fleet.sql("SELECT id, body_id FROM hookfleet.deliveries")

    fleet.run("migrate")
    group = fleet.kafka.name("producer")
    fleet.kafka.admin.delete_consumer_groups([group])[group].result(TIMEOUT)
    fleet.start("producer")
    recorder = fleet.start("recorder")
    wait_until(lambda: recorder.metric("hookfleet_results_recorded_total") >= 1, "its result")
    logged = wait_until(lambda: fleet.sql("SELECT id FROM hookfleet.events"), "the log")
    assert logged == [{"id": deliveries[0]["body_id"]}]
    assert fleet.sql("SELECT id, body_id FROM hookfleet.deliveries") == deliveries
