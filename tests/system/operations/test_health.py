"""What the ops port says while a server is away. The rule for a stuck loop is a unit test's."""

from support import Relay, wait_until

ROLES = ["producer", "dispatcher", "scheduler", "recorder", "api"]


def test_without_servers_every_loop_turns_and_every_role_says_what_it_lacks(make_fleet):
    fleet = make_fleet(migrate=False)
    with Relay(0) as nothing:
        nothing.cut()
        address = f"127.0.0.1:{nothing.port}"
        serve = fleet.start(
            "serve", wait=False, kafka_brokers=address, database_url=f"postgresql://{address}/x"
        )
        serve.wait_log("waiting for")
        reasons = [f"{role}: waiting for Kafka: " for role in ROLES]
        reasons += [f"{role}: waiting for PostgreSQL: " for role in ROLES if role != "scheduler"]
        wait_until(lambda: all(x in serve.ops.get("/readyz").text for x in reasons), str(reasons))
        assert serve.ops.get("/readyz").status_code == 503

        wait_until(lambda: serve.metric("hookfleet_lag_measurement_failures_total"), "a failure")
        metrics = serve.ops.get("/metrics").text
        assert "hookfleet_lag_measured_timestamp_seconds 0\n" in metrics
        assert "hookfleet_unread_records" not in metrics  # unknown is not zero
        assert serve.metric("hookfleet_role_up") == len(ROLES)
        assert serve.metric("hookfleet_role_ready") == 0

        # The outage is seconds old, so each of these turns came during it.
        for role in ROLES:
            wait_until(
                lambda role=role: serve.metric("hookfleet_role_silence_seconds", role=role) < 1,
                f"the {role}'s loop to turn",
            )
        assert serve.ops.get("/healthz").status_code == 200


def test_results_that_are_read_but_not_written_are_history_delay(fleet, endpoint):
    database = fleet.relay_database()
    serve = fleet.start("serve")
    account, route = fleet.account(), endpoint.route(200)
    webhook = account.webhook(route.url)
    fleet.event(account)
    account.wait_delivery(webhook)

    database.cut()
    fleet.event(account)
    cause = "recorder: waiting for PostgreSQL: "
    wait_until(lambda: cause in serve.ops.get("/readyz").text, cause)
    wait_until(
        lambda: (
            serve.metric("hookfleet_history_delay_seconds") > 1
            and serve.metric("hookfleet_unread_records", group=f"{fleet.prefix}.recorder") == 0
        ),
        "a delay with nothing unread",
    )
    assert serve.ops.get("/healthz").status_code == 200

    database.restore()
    serve.wait_ready()
    wait_until(lambda: serve.metric("hookfleet_history_delay_seconds") == 0, "history to catch up")
