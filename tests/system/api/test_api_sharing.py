"""One account's requests beside another's."""

from concurrent.futures import ThreadPoolExecutor

import psycopg

from support import wait_until
from support.history import URL

BLOCKED = (
    "SELECT count(*) FROM pg_stat_activity"
    " WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


def test_an_account_with_slow_requests_under_many_tokens_leaves_workers_for_others(api_fleet):
    busy, other = api_fleet.account(), api_fleet.account()
    path = f"/v1/webhooks/{busy.webhook(URL)['id']}"
    keys = f"/v1/accounts/{busy.id}/keys"
    tokens = [api_fleet.admin().call("POST", keys, {}, expect=201)["apiKey"] for _ in range(12)]
    clients = [*map(api_fleet.client, tokens), api_fleet.admin(account=busy.id)]
    counted = "SELECT used FROM hookfleet.request_counts WHERE account_id = %s"
    before = api_fleet.sql(counted, [busy.id])[0]["used"]

    with ThreadPoolExecutor(len(clients)) as pool:
        with psycopg.connect(api_fleet.database_url) as holder:
            holder.execute("SELECT FROM hookfleet.webhooks FOR UPDATE")
            slow = [pool.submit(each.patch, path, json={"paused": True}) for each in clients]
            wait_until(
                lambda: api_fleet.sql(counted, [busy.id])[0]["used"] == before + len(tokens),
                "every request to be admitted",
            )
            wait_until(lambda: api_fleet.sql(BLOCKED)[0]["count"] == 4, "half of the workers")
            other.call("GET", "/v1/webhooks", expect=200)
            assert not any(each.done() for each in slow)
        assert 200 in {each.result().status_code for each in slow}
