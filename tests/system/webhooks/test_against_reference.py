"""Seeded random filters, templates and events, through the fleet, against a plain reference."""

import random

from support import wait_until
from support.reference import Number, dumps, loads, matches, render

SEED = 20260131
NAMES = ["a", "b", "0", "x/y", "~", "é"]
NUMBERS = "0 -0 1 1.0 10e-1 0.1 -1.5 1E2 100 9007199254740992 9007199254740993 1e400 -1e-400"
TEXTS = [
    "",
    "e",
    "eu",
    "eu-west",
    "1",
    "é",
    "😀",
    "\uffff",
    'say "hi"\\',
    "a\nb\t",
    "{{/a}}",
    "</b>",
]
PLAIN = [None, True, False, *map(Number, NUMBERS.split()), *TEXTS]
ORDERED = PLAIN[3:]


class Maker(random.Random):
    def value(self, depth=0):
        kind = self.random() * (0.4 if depth == 0 else 1) + depth / 8
        if kind < 0.4:
            return {name: self.value(depth + 1) for name in self.sample(NAMES, self.randint(3, 6))}
        if kind < 0.5:
            return [self.value(depth + 1) for _ in range(self.randint(0, 3))]
        return self.choice(PLAIN)

    def pointer(self):
        steps = self.choices(NAMES, k=self.choice([1, 1, 1, 2]))
        return "/data/" + "/".join(step.replace("~", "~0").replace("/", "~1") for step in steps)

    def tests(self):
        operands = {
            "eq": self.choice(PLAIN),
            "ne": self.choice(PLAIN),
            "in": self.sample(PLAIN, self.randint(1, 12)),
            "prefix": self.choice(TEXTS),
            "exists": self.random() < 0.5,
            **{test: self.choice(ORDERED) for test in ("gt", "gte", "lt", "lte")},
        }
        some = dict(self.sample(list(operands.items()), self.choice([1, 1, 1, 2])))
        return some if self.random() < 0.9 else self.choice(PLAIN)

    def filter(self, depth=0):
        joiner = self.choice(["any", "any", "all", "not", None, None] if depth < 3 else [None])
        if joiner == "not":
            return {joiner: self.filter(depth + 1)}
        if joiner:
            return {joiner: [self.filter(depth + 1) for _ in range(self.randint(1, 3))]}
        return {self.pointer(): self.tests() for _ in range(self.choice([1, 1, 1, 2]))}

    def gap(self):
        return "{{" + self.choice([self.pointer()] * 6 + ["id", "type", "account", "/data"]) + "}}"

    def template(self, depth=0):
        kind = self.randint(0, 1 if depth == 0 else 4) if depth < 3 else self.randint(2, 4)
        return [
            lambda: {name: self.template(depth + 1) for name in self.sample(NAMES, 3)},
            lambda: [self.template(depth + 1) for _ in range(3)],
            self.gap,
            lambda: f'{self.gap()} "{self.choice(TEXTS[:10])}" {self.gap()}',
            lambda: self.choice(PLAIN[:-2]),
        ][kind]()


def test_deliveries_are_those_of_the_reference(shared_fleet, endpoint):
    maker, account = Maker(SEED), shared_fleet.account()
    events = [
        {"id": f"evt_{number}", "type": "a.b", "accountId": account.id, "data": maker.value()}
        for number in range(40)
    ]
    expected = {}
    for number in range(120):
        rule, template = maker.filter(), maker.template() if number % 2 else None
        webhook = {"url": endpoint.url(f"/{number}"), "filter": rule, "template": template}
        assert account.post("/v1/webhooks", content=dumps(webhook)).status_code == 201
        for event in events:
            if matches(rule, event):
                expected[f"/{number}", event["id"]] = render(template, event) if template else event
    assert 0.2 < len(expected) / (120 * 40) < 0.8, "the filters decide too little"

    def count(name):
        return shared_fleet.processes[-1].metric(f"hookfleet_{name}_total")

    shared_fleet.kafka.produce("events", [dumps(event).encode() for event in events])
    wait_until(lambda: len(endpoint.requests) >= len(expected), "the deliveries")
    wait_until(lambda: shared_fleet.kafka.lag("producer", "events") == 0, "the producer")
    assert count("deliveries_routed") == len(expected)
    sent = {(r.path, r.headers["webhook-id"]): loads(r.body.decode()) for r in endpoint.requests}
    assert sent == expected
