"""An API replica is ready for as long as it can take events."""

from support import wait_until

EVENT = {"type": "a", "accountId": "x"}


def without_postgresql(process, path="/readyz"):
    def says_so():
        answer = process.ops.get(path)
        is_judged = "api: waiting for PostgreSQL" in answer.text and "starting" not in answer.text
        return answer if is_judged else None

    return wait_until(says_so, "/readyz to name PostgreSQL").status_code


def test_an_outage_of_postgresql_takes_no_replica_out_of_service(fleet):
    relay = fleet.relay_database()
    running, serve = fleet.start("api"), fleet.start("serve")
    relay.cut()
    assert without_postgresql(running) == 200
    restarted = fleet.start("api")
    assert without_postgresql(restarted) == 200
    assert without_postgresql(serve, "/readyz/api") == 200
    assert running.ops.get("/readyz/recorder").status_code == 404
    for api in running, restarted:
        fleet.admin(url=api.url).call("POST", "/v1/events", EVENT, expect=202)
        assert api.metric("hookfleet_role_ready") == 0, "the alert must still fire"

    relay.restore()
    wait_until(lambda: restarted.metric("hookfleet_role_ready") == 1, "it to lack nothing")
    fleet.admin(url=restarted.url).call("GET", "/v1/accounts", expect=200)


def test_a_replica_that_cannot_use_a_running_postgresql_is_not_ready(make_fleet):
    fleet = make_fleet(migrate=False)
    for url in fleet.database_url, f"{fleet.database_url}_mistyped":
        api = fleet.start("api", wait=False, database_url=url)
        api.wait_log("started")
        assert without_postgresql(api) == 503
