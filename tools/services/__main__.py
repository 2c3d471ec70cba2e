"""The development servers in $HOOKFLEET_DEV_DIR."""

import argparse
import fcntl
import shlex
import sys

from . import DEV_DIR, Kafka, Postgres, ServiceError, free_port


def manage(action: str) -> int:
    kafka, postgres = Kafka(DEV_DIR / "kafka"), Postgres(DEV_DIR / "postgres")
    if action == "stop":
        kafka.stop()
        postgres.stop()
        return 0
    if action == "status":
        for name, server in (("Kafka", kafka), ("PostgreSQL", postgres)):
            print(f"{name} is {'running' if server.running else 'stopped'}")
        return 0 if kafka.running and postgres.running else 1
    if not (kafka.running and postgres.running):
        print(f"dev: starting Kafka and PostgreSQL in {DEV_DIR}", file=sys.stderr)
    postgres.start()
    kafka.start()
    print(f"export HOOKFLEET_KAFKA_BROKERS={shlex.quote(kafka.bootstrap)}")
    print(f"export HOOKFLEET_DATABASE_URL={shlex.quote(postgres.url())}")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev services", description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("start", help="start what is not running, and print the settings")
    actions.add_parser("stop", help="stop both servers; the data stays")
    actions.add_parser("status", help="succeed if both servers run")
    port = actions.add_parser("port", help="print the port if it is free, else one that is")
    port.add_argument("preferred", type=int)
    arguments = parser.parse_args()
    if arguments.action == "port":
        print(free_port(arguments.preferred))
        return 0
    DEV_DIR.mkdir(parents=True, exist_ok=True)
    with open(DEV_DIR / "services.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            return manage(arguments.action)
        except ServiceError as error:
            print(f"dev: {error}", file=sys.stderr)
            return 1


sys.exit(main())
