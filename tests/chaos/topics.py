"""Topics that are deleted and made anew under a fleet."""

import signal
from functools import partial

from support import wait_until

from .run import ROLES, Run


def _make_anew(run: Run, partitions: int) -> None:
    """Once all is finished, since what a deleted topic held is gone."""
    run.fleet.kafka.drop()
    wait_until(lambda: not run.fleet.kafka.names(), "the topics to go")
    run.fleet.run("migrate", partitions=partitions)
    run.emitter.reconnect()


def remade(run: Run) -> None:
    """the topics are made anew under roles that run, are frozen, or crash before they notice"""
    partitions, count = run.size((4, 300), (12, 5000))
    run.open(partitions=partitions)
    audiences = run.hooks(50, partial(run.sink().url, "flaky"))
    readers = ROLES[:-1]

    def flow(what: str, events: int) -> None:
        run.emitter.burst(audiences, events)
        run.settle()
        run.say(what)

    def signal_readers(number: int) -> None:
        for role in readers:
            for process in run.running(role):
                process.signal(number)

    flow("the first topics are finished", count)
    _make_anew(run, partitions)
    flow("made anew under running roles", count)

    signal_readers(signal.SIGSTOP)
    _make_anew(run, partitions)
    run.emitter.burst(audiences, 3 * count)
    signal_readers(signal.SIGCONT)
    flow("made anew, and grown past the positions of frozen roles", count)

    # The producer reads on by offset, and commits on the new topic, until its next check.
    signal_readers(signal.SIGSTOP)
    _make_anew(run, partitions)
    run.emitter.burst(audiences, 8 * count)
    signal_readers(signal.SIGCONT)
    wait_until(lambda: run.fleet.kafka.committed("producer", "events"), "a commit")
    for role in readers:
        run.running(role)[0].kill()
        run.fleet.start(role, wait=False)
    flow("the same, with every role killed at the first commit", count)

    _make_anew(run, partitions // 2)
    flow("made anew with half of the partitions", count)
    run.check(crashed=True)
