"""A small account beside one that is heavy on the producer or the API. Each scenario is as in
scenarios.py, and uses one partition, so that the two share everything."""

import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from support.history import History

from . import load
from .load import Webhook
from .rig import Rig, Subject, wait_for

AT_MOST = {
    "behind 10 events to 5,000 webhooks, the part that went first": 1 / 3,
    "beside 256,000 globs, s": 2,
    "beside 64 connections that list payloads, slowest s": 2,
    "beside 64 connections that list payloads, refused": 0,
}


def arrivals(rig: Rig, mark: str) -> dict[str, list[float]]:
    """The times at which the events of one run arrived, by the rest of their ids."""
    times: dict[str, list[float]] = {"big": [], "small": []}
    for at, name in re.findall(rf"(\S+) {mark}_(big|small)\n", rig.nginx.arrivals.read_text()):
        times[name].append(float(at))
    return times


def follow(subject: Subject, burst: int, expected: int) -> tuple[float, list[float]]:
    """Emits a burst for the first webhook's account, and then an event for the last one's. Gives
    the seconds from then until that event's arrival, and until each of the burst's."""
    subject.start("recorder", "dispatcher", "producer")
    big, small, mark = subject.webhooks[0], subject.webhooks[-1], str(time.time_ns())
    emitter, topic = load.emitter(subject.fleet, 0), subject.fleet.kafka.name("events")
    emitter.produce(topic, load.event(small, "warm"))
    emitter.flush()
    wait_for(lambda: subject.delivered() == 1, "the fleet to deliver")
    for _ in range(burst):
        emitter.produce(topic, load.event(big, f"{mark}_big"))
    emitter.produce(topic, load.event(small, f"{mark}_small"))
    began = time.time()
    emitter.flush()
    rig = subject.rig
    wait_for(lambda: sum(map(len, arrivals(rig, mark).values())) > expected, "the arrivals")
    times = arrivals(rig, mark)
    return times["small"][0] - began, [at - began for at in times["big"]]


def fanout(rig: Rig, _count: int) -> dict[str, float]:
    """A small account's event behind 10 events to 5,000 webhooks."""
    url = rig.nginx.url("/logged")
    with rig.fleet([Webhook("big", url)] * 5000 + [Webhook("small", url)], partitions=1) as subject:
        waited, others = follow(subject, 10, 50_000)
    return {
        "behind 10 events to 5,000 webhooks, s": waited,
        "behind 10 events to 5,000 webhooks, the part that went first": (
            sum(each <= waited for each in others) / len(others)
        ),
    }


def globs(rig: Rig, _count: int) -> dict[str, float]:
    """A small account's event behind 500 for 1,000 webhooks of 256 globs, which match none."""
    url = rig.nginx.url("/logged")
    with rig.fleet([Webhook("big", url)] * 1000 + [Webhook("small", url)], partitions=1) as subject:
        subject.fleet.sql(
            "UPDATE hookfleet.webhooks SET events = ARRAY(SELECT (ARRAY["
            " 'x' || tag || '.*', '*.x' || tag, '*x' || tag || '*', 'invoice*x' || tag || '*d'"
            "])[n %% 4 + 1] FROM generate_series(1, 256) n, concat(version, '_', n) tag)"
            " WHERE account_id = %s",
            ["big"],
        )
        waited, _ = follow(subject, 500, 0)
    return {"beside 256,000 globs, s": waited}


def ask(connection: HTTPConnection, path: str, token: str) -> int:
    connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
    answer = connection.getresponse()
    while answer.read(1 << 20):
        pass
    return answer.status


def listing(rig: Rig, _count: int) -> dict[str, float]:
    """A small account's requests for 10 s, beside 64 connections that list payloads of 1 MiB."""
    with rig.fleet([Webhook("acme", rig.nginx.url())]) as subject:
        address = urlsplit(subject.fleet.start("api").url).netloc
        history, small = History(subject.fleet), subject.fleet.account()
        history.add_all("FAILED", list("abcdefghij"), body=b"x" * (1 << 20))
        subject.fleet.sql("UPDATE hookfleet.accounts SET requests_per_minute = 1000000")
        done = threading.Event()

        def list_payloads() -> Counter[int]:
            path, statuses = f"{history.path}/deliveries?include=payload", Counter[int]()
            with closing(HTTPConnection(address)) as connection:
                while not done.is_set():
                    statuses[ask(connection, path, history.account.token)] += 1
            return statuses

        took, refused, end = [], 0, time.monotonic() + 10
        with ThreadPoolExecutor(64) as pool, closing(HTTPConnection(address)) as connection:
            listers = [pool.submit(list_payloads) for _ in range(64)]
            try:
                while (began := time.monotonic()) < end:
                    refused += ask(connection, "/v1/webhooks", small.token) != 200
                    took.append(time.monotonic() - began)
                    time.sleep(0.1)
            finally:
                done.set()
        assert sum(each.result()[200] for each in listers) >= 64, "too few pages were listed"
    return {
        "beside 64 connections that list payloads, slowest s": max(took),
        "beside 64 connections that list payloads, refused": refused,
    }


SCENARIOS = {each.__name__: each for each in (fanout, globs, listing)}
