"""What erasing a large account costs its neighbours."""

import time

from support.history import History

from .rig import Rig, wait_for
from .scenarios import Figures, spread

FAN_OUT = 10

# Each event has ten deliveries, and shares its pack with a neighbour's bytes. They are FAILED,
# since a run counts the DELIVERED rows.
FILL = """
WITH each AS (
    SELECT n, (left(hookfleet.id_floor(%(at)s::timestamptz + n * interval '1 ms')::text, 24)
        || right(gen_random_uuid()::text, 12))::uuid AS id
    FROM generate_series(0, %(events)s - 1) n
), packed AS (
    SELECT *, first_value(id) OVER (PARTITION BY n / 32 ORDER BY n) AS pack FROM each
), packs AS (
    INSERT INTO hookfleet.packs
    SELECT id, convert_to(repeat(md5(n::text), 2048), 'UTF8') FROM packed WHERE id = pack
), events AS (
    INSERT INTO hookfleet.events (id, sort_id, position, pack_id, pack_offset, size, matched,
        account_id, event_id, event_type)
    SELECT id, id, n, pack, n %% 32 * 2048, 1024, true, %(account)s, id, 'invoice.paid' FROM packed
)
INSERT INTO hookfleet.deliveries (id, webhook_id, body_id, status, attempt_count, event_id,
    event_type, attempt_started_at, attempt_duration_ms, attempt_http_status)
SELECT (left(id::text, 24) || right(gen_random_uuid()::text, 12))::uuid, webhook, id, 'FAILED',
    1, id, 'invoice.paid', now(), 5, 410
FROM each, unnest(%(webhooks)s::uuid[]) webhook
"""


def erasure(rig: Rig, count: int) -> Figures:
    """The whole path alone, and while an account with ten times `count` deliveries is erased."""
    with rig.fleet(spread(rig.nginx.url())) as subject:
        fleet = subject.fleet
        subject.start("api")
        account = fleet.account()
        webhooks = [History(fleet, account).id for _ in range(FAN_OUT)]
        at = fleet.sql("SELECT date_trunc('day', now(), 'UTC') AS at, hookfleet.open_day(now())")
        fleet.sql(
            FILL, {"at": at[0]["at"], "events": count, "account": account.id, "webhooks": webhooks}
        )
        subject.warm_up()
        alone = subject.drain(count // 2).rate

        admin, path = fleet.admin(), f"/v1/accounts/{account.id}"
        began = time.time()
        admin.call("DELETE", path, expect=202)
        beside = subject.drain(count // 2).rate
        assert admin.get(path).is_success, "the erasure ended before the neighbours' run did"
        wait_for(lambda: admin.get(path).status_code == 404, "the erasure")
        took = time.time() - began
    return {
        "neighbours alone, a second": alone,
        "beside an erasure, a second": beside,
        "beside an erasure / alone": beside / alone,
        "deliveries erased, a second": count * FAN_OUT / took,
    }


SCENARIOS = {"erasure": erasure}
