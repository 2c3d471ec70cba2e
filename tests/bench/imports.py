"""How the time of `hookfleet import` grows with its file: imports.py [SMALLER SIZE]."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import BINARY, Fleet, Kafka, Postgres
from tools.services import DEV_DIR

MOST_RATIO = 12


def account_of(number: int) -> str:
    """Half of the webhooks are one account's, and the rest go ten to an account."""
    return "large" if number % 2 else f"small{number // 20}"


def measure(count: int) -> float:
    """The seconds that a new fleet takes to import this many webhooks."""
    servers = Kafka(DEV_DIR / "kafka").bootstrap, Postgres(DEV_DIR / "postgres").url()
    with tempfile.TemporaryDirectory() as folder, Fleet(Path(folder), *servers) as fleet:
        fleet.run("migrate")
        fleet.start("api")
        rows = (
            f'{account_of(n)},w{n},http://127.0.0.1:9/{n},"invoice.*,user.created"\n'
            for n in range(count)
        )
        path = Path(folder, "webhooks.csv")
        path.write_text("account,uid,url,events\n" + "".join(rows))
        command = [BINARY, "import", path, "--json", "--api-url", fleet.api_url]
        started = time.monotonic()
        done = subprocess.run(command, env=fleet.env(), stdout=subprocess.PIPE, check=True)
        seconds = time.monotonic() - started
        assert json.loads(done.stdout)["webhooks"]["created"] == count
        assert fleet.sql("SELECT count(*) FROM hookfleet.webhooks")[0]["count"] == count
        return seconds


def main() -> int:
    smaller = int(sys.argv[1]) if sys.argv[1:] else 10_000
    print("| Webhooks | Seconds |\n|--:|--:|")
    seconds = []
    for count in (smaller, 10 * smaller):
        seconds.append(measure(count))
        print(f"| {count:,} | {seconds[-1]:.1f} |", flush=True)
    ratio = seconds[1] / seconds[0]
    print(f"\nTen times the webhooks took {ratio:.1f} times as long; the target is {MOST_RATIO}.")
    return int(ratio > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
