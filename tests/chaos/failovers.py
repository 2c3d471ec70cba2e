"""PostgreSQL's standby taking over. Each scenario has a pair of servers of its own."""

import time
from functools import partial

from support import wait_until
from support.failover import Failover

from .run import Run


def _open(run: Run) -> Failover:
    pair = run.cleanup.enter_context(Failover(run.directory / "servers"))
    run.open(postgres_url=pair.url())
    return pair


def standby(run: Run) -> None:
    """the servers change parts, and for a while the address leads to a standby that trails"""
    pair = _open(run)
    url = partial(run.sink().url, "flaky")
    admin = run.fleet.admin()

    with run.emitter.stream(run.hooks(100, url), run.size(300, 1000)):
        time.sleep(run.size(1, 10))
        pair.switch_over(delay="1s")
        time.sleep(3)
        pair.move_address()
        wait_until(
            lambda: admin.post("/v1/accounts", json={"id": "probe"}).is_success, "the API to write"
        )
        for _ in range(10):
            (newcomer,) = run.hooks(1, url)
            run.emitter.emit(newcomer)
        time.sleep(run.size(1, 10))
    run.check(timeout=run.size(60, 900))


def failover(run: Run) -> None:
    """the primary is lost, and a standby that lacks the last of history takes over"""
    pair = _open(run)
    audiences = run.hooks(100, partial(run.sink().url, "flaky"))

    with run.emitter.stream(audiences, run.size(300, 1000)):
        time.sleep(run.size(1, 10))
        pair.strand_standby()
        before = _count_deliveries(run)
        time.sleep(run.size(3, 60))
        taken = _count_deliveries(run) - before
        run.require(taken > 0, f"the standby lacks about {taken:,} deliveries")
        pair.fail_over()
        returned_at = time.time()
        run.wait_history(returned_at)
        run.say(f"history caught up in {time.time() - returned_at:.0f} s")
    # The standby brings back the rows of parked deliveries that were made since.
    was_parked = any(run.fleet.kafka.ends("parked").values())
    run.check(crashed=was_parked, timeout=run.size(60, 900))


def _count_deliveries(run: Run) -> int:
    return run.fleet.sql("SELECT count(*) FROM hookfleet.deliveries")[0]["count"]
