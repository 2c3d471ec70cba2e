"""Ten thousand events, shuffled and repeated, at two replicas that are killed at random."""

import http.client
import json
import random
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import free_port, wait_until
from support.inbox import RECORDING_HANDLER, Inbox, signed, source

SEED, EVENTS, SUBJECTS, SENDERS, KILLS = 7, 10_000, 1_500, 16, 12
LONG = 180
RANKS = ["s0", "s1", "s2", "s3", "s4"]
STATES = [{"name": name, "events": [name]} for name in RANKS]
STATES[3]["followUps"] = STATES[4]["followUps"] = ["file"]
SOURCES = {"storm": source(states=STATES, followUps={"file": {"handler": {"function": "record"}}})}

WATCH_STATES = """
CREATE TABLE moves (subject text, was text, became text);
CREATE FUNCTION note_move() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN INSERT INTO moves VALUES (NEW.subject_id, OLD.state, NEW.state); RETURN NULL; END $$;
CREATE TRIGGER note_move AFTER INSERT OR UPDATE ON inbox.subjects
FOR EACH ROW EXECUTE FUNCTION note_move();
"""


def send_all(work, ports):
    """Takes (replica, id, body) from `work`. What is not answered 200 goes to the other replica."""
    connections = [http.client.HTTPConnection("127.0.0.1", port, timeout=30) for port in ports]
    answered = set()
    while True:
        try:
            replica, event_id, body = work.popleft()
        except IndexError:
            return answered
        try:
            connections[replica].request("POST", "/in/storm", body, signed(event_id, body))
            answer = connections[replica].getresponse()
            answer.read()
            assert answer.status in (200, 503)
            if answer.status == 200:
                answered.add(event_id)
                continue
        except (OSError, http.client.HTTPException):
            connections[replica].close()
        work.appendleft((1 - replica, event_id, body))


@pytest.mark.timeout(600)  # it is bound by the processors, which other tests share
def test_nothing_is_lost_repeated_or_moved_back(make_fleet):
    chance = random.Random(SEED)
    events = {
        f"e{n}": {
            "type": chance.choice([*RANKS, "note"]),
            "subject": f"o{chance.randrange(SUBJECTS)}",
        }
        for n in range(EVENTS)
    }
    copies = [
        (chance.randrange(2), event_id, json.dumps(event).encode())
        for event_id, event in events.items()
        for _ in range(chance.randint(1, 3))
    ]
    chance.shuffle(copies)
    work = deque(copies)

    fleet = make_fleet(migrate=False)
    fleet.sql(RECORDING_HANDLER)
    ports = [free_port(), free_port()]

    def start(replica, wait=True):
        return Inbox(fleet, SOURCES, wait=wait, listen=f"127.0.0.1:{ports[replica]}")

    def kill_one():
        replica = chance.randrange(2)
        replicas[replica].process.kill()
        replicas[replica] = start(replica)

    replicas = [start(0, wait=False), start(1, wait=False)]  # both make the schema at once
    for each in replicas:
        each.process.wait_ready()
    fleet.sql(WATCH_STATES)

    with ThreadPoolExecutor(SENDERS) as pool:
        senders = [pool.submit(send_all, work, ports) for _ in range(SENDERS)]
        try:
            for left in sorted(chance.sample(range(len(copies)), KILLS), reverse=True):
                wait_until(lambda left=left: len(work) <= left, "the senders to get on", LONG)
                kill_one()
            wait_until(lambda: not work, "the senders to finish", LONG)
        except BaseException:
            while not all(sender.done() for sender in senders):
                work.clear()
            raise
        answered = set().union(*(sender.result() for sender in senders))
    for share in (0.8, 0.6, 0.4, 0.2):
        wait_until(lambda s=share: replicas[0].pending("storm") <= EVENTS * s, "the workers", LONG)
        kill_one()
    inbox = replicas[0]
    inbox.settle("storm", LONG)

    stored = inbox.events("storm")
    assert answered == set(stored) == set(events)
    assert all(row["processed_at"] and not row["failures"] for row in stored.values())
    effects = inbox.effects("storm")
    assert Counter(x["eventId"] for x in effects if not x["followUp"]) == Counter(list(events))

    highest = {event["subject"]: None for event in events.values()}
    for event in events.values():
        if event["type"] in RANKS:
            highest[event["subject"]] = max(event["type"], highest[event["subject"]] or "")
    assert inbox.states("storm") == highest
    moves = fleet.sql("SELECT * FROM moves WHERE became IS NOT NULL OR was IS NOT NULL")
    assert all((move["was"] or "") < (move["became"] or "") for move in moves)
    assert len(moves) == sum(effect["advanced"] for effect in effects)

    due = [subject for subject, state in highest.items() if state in ("s3", "s4")]
    assert Counter(x["subjectId"] for x in effects if x["followUp"]) == Counter(due)
