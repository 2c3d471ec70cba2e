"""Runs the scenarios one after another, on a private Kafka and PostgreSQL."""

import argparse
import resource
import shutil
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

from support import Kafka, Postgres
from tools.services import DEV_DIR
from tools.services.kafka import SUSTAINED_JVM

from . import (
    bridging,
    crashes,
    extremes,
    failovers,
    isolation,
    order,
    outages,
    pacing,
    parking,
    planted,
    topics,
)
from .run import Form, Run

Scenario = Callable[[Run], None]

# The brokers share the cores with the fleet. Set like this, three take a fifth less of them.
JVM = (*SUSTAINED_JVM, "-XX:+UseTransparentHugePages", "-XX:+AlwaysPreTouch")
BROKER = {"num.network.threads": 1, "num.io.threads": 2}

SCENARIOS: dict[str, Scenario] = {
    scenario.__name__: scenario
    for scenario in (
        planted.planted,
        crashes.kills,
        crashes.hung,
        crashes.scaling,
        bridging.bridge,
        parking.parking,
        outages.postgres,
        topics.remade,
        failovers.standby,
        failovers.failover,
        isolation.backlog,
        isolation.crowd,
        isolation.dns,
        pacing.rate,
        pacing.comeback,
        order.order,
        order.head,
        extremes.responses,
        extremes.fanout,
        outages.brokers,
    )
}


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:10} {scenario.__doc__}" for name, scenario in SCENARIOS.items())
    parser = argparse.ArgumentParser(
        "./dev chaos",
        epilog=f"scenarios:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--full", action="store_true", help="three brokers and the full sizes")
    parser.add_argument("--brokers", type=int, choices=(1, 3), help="in place of the form's")
    parser.add_argument("--current", action="store_true", help="with the newest libraries")
    parser.add_argument("--seed", type=int, default=1, help="for victims, pauses and bodies")
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="by default, all")
    arguments = parser.parse_intermixed_args()
    for name in set(arguments.scenarios) - set(SCENARIOS):
        parser.error(f"there is no scenario '{name}'; choose from {', '.join(SCENARIOS)}")
    return arguments


def passes(scenario: Scenario, run: Run) -> bool:
    print(f"{scenario.__name__}: {scenario.__doc__}", flush=True)
    run.directory.mkdir()
    try:
        with run:
            scenario(run)
    except Exception:
        run.require(False, traceback.format_exc())
    if not run.failures:
        shutil.rmtree(run.directory)
    return not run.failures


def main() -> int:
    arguments = parse_arguments()
    form = Form(arguments.full, arguments.current, arguments.seed)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    brokers = arguments.brokers or (3 if form.full else 1)
    home = Path(tempfile.mkdtemp(prefix="chaos-", dir=DEV_DIR))
    with (
        Kafka(home / "servers/kafka", brokers, properties=BROKER, jvm=JVM) as kafka,
        Postgres(home / "servers/postgres") as postgres,
    ):
        failed = [
            name
            for name in dict.fromkeys(arguments.scenarios or SCENARIOS)
            if not passes(SCENARIOS[name], Run(form, kafka, postgres, home / name))
        ]
    if failed:
        print(f"FAILED with seed {form.seed}: {', '.join(failed)}. The logs are in {home}")
        return 1
    shutil.rmtree(home)
    print("Every scenario passed.")
    return 0


sys.exit(main())
