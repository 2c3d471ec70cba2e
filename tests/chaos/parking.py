"""Crashes while backlogs fill and drain."""

import time
from functools import partial

from support import wait_until

from .run import ROLES, Run


def parking(run: Run) -> None:
    """every role and PostgreSQL are killed while backlogs fill, and again while they drain"""
    count, rate, spell = run.size((6000, 15, 0.7), (500_000, 250, 10))
    run.open(ROLES + ("dispatcher", "recorder"))
    sink = run.sink()
    held = run.hooks(20, partial(sink.url, "flaky"), paused=True, ratePerSecond=rate)
    free = run.hooks(10, partial(sink.url, "flaky"))

    def parked() -> int:
        return run.fleet.sql("SELECT count(*) FROM hookfleet.backlog")[0]["count"]

    def kill_each() -> None:
        for victim in run.random.sample([*ROLES, "PostgreSQL"], len(ROLES) + 1):
            time.sleep(run.random.uniform(0, 2 * spell))
            if victim == "PostgreSQL":
                run.postgres.crash()
                time.sleep(spell)
                run.postgres.start()
            else:
                run.random.choice(run.running(victim)).kill()
                run.fleet.start(victim, wait=False)

    with run.emitter.stream(free, 50):
        run.emitter.burst(held, count // 2)
        wait_until(parked, "the first rows", 120)
        with run.emitter.stream(held, count / 2 / (8 * spell)):
            kill_each()
        wait_until(lambda: parked() > count // 2, "the backlogs to grow", 300)
        run.fleet.sql("UPDATE hookfleet.webhooks SET paused = false")
        wait_until(lambda: any(x.hook < len(held) for x in sink.seen()), "the drain", 120)
        full = parked()
        kill_each()
        run.require(parked() > 0, f"{parked():,} of {full:,} rows were left after the last kill")
    run.fleet.sql("UPDATE hookfleet.webhooks SET rate_per_second = NULL")
    run.check(crashed=True)
