"""Sending again in bulk."""

import itertools
import json
import statistics
import time

from support.history import History

from . import load
from .rig import LONGEST_RUN, Rig, wait_for
from .scenarios import Figures, spread
from .usage import peak_megabytes


def replay(rig: Rig, count: int) -> Figures:
    """Ten times `count` logged events go to a new webhook, beside other accounts' 100 a second."""
    count *= 10
    with rig.fleet(spread(rig.nginx.url("/logged"), 100)) as subject:
        fleet = subject.fleet
        subject.warm_up()
        subject.start("producer", "api")
        account = fleet.account()
        load.emit(fleet, [load.Webhook(account.id, "")], count)
        last = fleet.event(account, "last")
        wait_for(lambda: bool(account.all_pages("/v1/events", eventId=last)), "the log")
        logged = "SELECT count(*) FROM hookfleet.events WHERE account_id = %s"
        wait_for(lambda: fleet.sql(logged, [account.id])[0]["count"] > count, "the whole log")
        alone = statistics.quantiles(subject.trickle(range(500)), n=100)

        webhook = account.webhook(rig.nginx.url(), events=["invoice.paid"])["id"]
        reach = {"api_url": fleet.api_url, "account": account.id}
        arrived, began = rig.nginx.requests(), time.time()
        command = fleet.start("replay", webhook, "--since=1d", "--json", wait=False, **reach)
        delays = subject.trickle(itertools.takewhile(lambda _: command.running, itertools.count()))
        assert command.wait() == 0 and json.loads(command.stdout)["queued"] == count
        wait_for(lambda: rig.nginx.requests() - arrived >= count + len(delays), "the replay")
        rate = count / (time.time() - began)
        memory = {each.role: peak_megabytes(each.pid) for each in subject.running()}
    beside = statistics.quantiles(delays, n=100)
    return {
        "a replay, a second": rate,
        "the API in a replay, MB": memory["api"],
        "largest process in a replay, MB": max(memory.values()),
        "a neighbour alone, p50 ms": alone[49],
        "a neighbour alone, p99 ms": alone[98],
        "a neighbour beside it, p50 ms": beside[49],
        "a neighbour beside it, p99 ms": beside[98],
    }


def recover(rig: Rig, count: int) -> Figures:
    """`count` failed deliveries that share one event id, beside as many that do not."""
    seconds = []
    for ids in ["one"] * count, [f"evt_{number}" for number in range(count)]:
        with rig.fleet([]) as subject:
            fleet = subject.fleet
            subject.start("api")
            history = History(fleet)
            history.add_all("FAILED", ids)
            fleet.sql("VACUUM ANALYZE")
            reach = {"api_url": fleet.api_url, "account": history.account.id}
            began = time.perf_counter()
            done = fleet.run(
                "recover", history.id, "--since=1d", "--json", timeout=LONGEST_RUN, **reach
            )
            seconds.append(time.perf_counter() - began)
            assert json.loads(done.stdout)["queued"] == len(set(ids))
    return {
        "recover, one event id, s": seconds[0],
        "recover, distinct ids, s": seconds[1],
        "recover, one event id / distinct ids": seconds[0] / seconds[1],
    }


SCENARIOS = {each.__name__: each for each in (replay, recover)}
