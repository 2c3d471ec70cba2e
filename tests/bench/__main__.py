"""Runs the benchmark, and prints the median of each figure beside its target."""

import argparse
import statistics
import sys
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from . import backlog, erasure, neighbours, options, ordering, release, replay, scenarios
from .chart import draw
from .rig import Rig
from .scenarios import ROLES, drain, spread

SCENARIOS = scenarios.SCENARIOS | release.SCENARIOS | replay.SCENARIOS | neighbours.SCENARIOS
SCENARIOS |= options.SCENARIOS | ordering.SCENARIOS | backlog.SCENARIOS | erasure.SCENARIOS
CPU = ", CPU µs"
AT_LEAST = backlog.AT_LEAST | {
    "whole path / baseline": 0.25,
    "10,000 webhooks on 5,000 hosts / whole path": 0.7,
    "HTTPS / whole path": 0.7,
    "10 times the backlog / whole path": 0.8,
    "10 times the history / whole path": 0.8,
    "retries due together / whole path": 1,
    "through the API, a second / the release's": 1.6,
    "bridge / whole path": 2,
    "beside an erasure / alone": 0.7,
    "tracing 1% / whole path": 0.95,
    **options.AT_LEAST,
    **ordering.AT_LEAST,
}
AT_MOST = backlog.AT_MOST | {
    "dispatcher CPU / baseline": 2,
    "new TLS connection / baseline": 1.5,
    "latency p50, ms": 10,
    "latency p99, ms": 50,
    "largest role with them, MB": 128,
    "from a backlog, CPU µs in all / the release's": 0.8,
    "from a backlog, PostgreSQL's bytes / the release's": 0.75,
    "POST to arrival, median ms / the release's": 0.7,
    "largest process in a replay, MB": 128,
    "a neighbour beside it, p50 ms": 10,
    "a neighbour beside it, p99 ms": 50,
    "recover, one event id / distinct ids": 1,
    "bridge, MB": 128,
    "idle, % of a core": 1,
    **{f"{role}, MB": 128 for role in ROLES},
    **{f"100,000 webhooks add to the {role}, MB": 100 for role in ROLES},
    **neighbours.AT_MOST,
    **ordering.AT_MOST,
}


def show(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def report(figures: dict[str, list[float]]) -> bool:
    """Returns whether every target was met."""
    missed = 0
    print(
        "Topics have one replica, and are not flushed for each write (FLUSH_ONE_REPLICA=false).\n"
    )
    print("| Measure | Median | Runs | Target |\n|---|--:|---|---|")
    for name, runs in figures.items():
        median = statistics.median(runs)
        target = f"at least {AT_LEAST[name]}" if name in AT_LEAST else ""
        target = f"at most {AT_MOST[name]}" if name in AT_MOST else target
        if not AT_LEAST.get(name, median) <= median <= AT_MOST.get(name, median):
            target += ": missed"
            missed += 1
        print(f"| {name} | {show(median)} | {', '.join(map(show, runs))} | {target} |")
    return missed == 0


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="\n".join(f"{name:12}{each.__doc__}" for name, each in SCENARIOS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="all, if none is named")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--count", type=int, default=100_000, help="deliveries in a run")
    parser.add_argument("--chart", type=Path, help="draw the CPU times of `path` in this SVG file")
    given = parser.parse_args()
    if unknown := set(given.scenarios) - set(SCENARIOS):
        parser.error(f"there is no scenario {unknown.pop()}")

    figures: dict[str, list[float]] = defaultdict(list)
    with ExitStack() as cleanup:
        rig = Rig(cleanup)
        drain(rig, spread(rig.nginx.url()), 3 * given.count)  # for Kafka's compiler
        for name in given.scenarios or SCENARIOS:
            for run in range(given.runs):
                print(f"{name}, run {run + 1} of {given.runs}", file=sys.stderr)
                for measure, figure in SCENARIOS[name](rig, given.count).items():
                    print(f"    {measure}: {show(figure)}", file=sys.stderr)
                    figures[measure].append(figure)
    if given.chart and "whole path, a second" in figures:
        used = {n: statistics.median(runs) for n, runs in figures.items() if n.endswith(CPU)}
        given.chart.write_text(draw({name.removesuffix(CPU): each for name, each in used.items()}))
    return 0 if report(figures) else 1


if __name__ == "__main__":
    sys.exit(main())
