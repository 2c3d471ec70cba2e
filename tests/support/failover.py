"""A private PostgreSQL with a streaming standby, behind one address that a failover moves."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

import psycopg

from tools.services import Postgres

from .relay import Relay
from .waiting import wait_until


def _ask(server: Postgres, query: str, *params: object) -> object:
    with psycopg.connect(server.url(), autocommit=True) as connection:
        return connection.execute(query, params).fetchone()[0]


class Failover:
    """A context manager. `primary` and `standby` always name the servers' present parts."""

    def __init__(self, directory: Path) -> None:
        with ExitStack() as cleanup:
            settings = {"wal_keep_size": "1GB"}
            self.primary = cleanup.enter_context(Postgres(directory / "first", settings))
            self.standby = cleanup.enter_context(
                Postgres(directory / "second", settings, standby_of=self.primary)
            )
            self.address = cleanup.enter_context(Relay(self.primary.port))
            self._cleanup = cleanup.pop_all()

    def url(self) -> str:
        return self.primary.url().replace(f":{self.primary.port}/", f":{self.address.port}/")

    def catch_up(self) -> None:
        """Waits until the standby shows all that has been committed so far."""
        end = _ask(self.primary, "SELECT pg_current_wal_flush_lsn()")
        query = "SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn"
        wait_until(lambda: _ask(self.standby, query, end), "the standby to catch up")

    def strand_standby(self) -> None:
        """The standby gets nothing that is committed from now on."""
        self.catch_up()
        self.standby.stop()

    def switch_over(self, delay: str) -> None:
        """The servers change parts, and the new standby trails by `delay`. The address stays."""
        self.catch_up()
        self.primary.stop()
        self._promote()
        self.standby.follow(self.primary, recovery_min_apply_delay=delay)

    def fail_over(self) -> None:
        """The primary is lost for good, with whatever the standby lacks. The address moves."""
        self.primary.crash()
        self.standby.start()
        self._promote()
        self.move_address()

    def move_address(self) -> None:
        """New connections reach the primary. Those that are open stay where they are."""
        self.address.target_port = self.primary.port

    def _promote(self) -> None:
        self.standby.promote()
        self.primary, self.standby = self.standby, self.primary

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
