"""A private PostgreSQL cluster, with the default durability settings."""

import secrets
import shutil
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from .daemon import Daemon, run
from .state import ServiceError, State
from .unprivileged import (
    as_server_user,
    remove_server_directory,
    server_directory,
    write_server_file,
)

USER = "hookfleet"


def program(name: str) -> Path:
    """Finds initdb, pgbench and the like: Debian keeps them off PATH, in a folder per version."""
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = max(debian, key=lambda path: float(path.parts[-3]), default=shutil.which("initdb"))
    if not initdb:
        raise ServiceError("PostgreSQL's server is not installed: initdb was not found")
    return Path(initdb).resolve().with_name(name)


class Postgres:
    """As a context manager, a cluster that is started, then stopped and deleted.

    With `standby_of`, it starts as a copy of that running cluster, and streams its changes.
    """

    def __init__(
        self,
        directory: Path,
        settings: Mapping[str, object] | None = None,
        standby_of: "Postgres | None" = None,
    ) -> None:
        self._state = State(directory)
        self._home = directory / "server"
        self._settings = settings or {}
        self._primary = standby_of
        self.daemon = Daemon(directory, "postgres")
        if standby_of:
            self._state.get("password", lambda: standby_of.password)

    @property
    def port(self) -> int:
        return self._state.port("port")

    @property
    def password(self) -> str:
        return self._state.get("password", lambda: secrets.token_hex(12))

    @property
    def running(self) -> bool:
        return self.daemon.pid is not None

    def url(self, database: str = "hookfleet") -> str:
        return f"postgresql://{USER}:{self.password}@127.0.0.1:{self.port}/{database}"

    def start(self) -> None:
        if not self.running:
            data = server_directory(self._home) / "data"
            if not data.exists():
                self._create(data)
            self._state.renew_port("port")
            settings = {
                "listen_addresses": "127.0.0.1",
                "port": self.port,
                "unix_socket_directories": "",
                "max_connections": 300,
                **self._settings,
            }
            if self._primary:
                settings["primary_conninfo"] = self._primary.url()
                write_server_file(data / "standby.signal", "")
            flags = [f"--{name}={value}" for name, value in settings.items()]
            self.daemon.start([program("postgres"), "-D", data, *flags], **as_server_user())
        probe = [program("pg_isready"), "-q", "-d", self.url()]
        self.daemon.wait_ready(lambda: subprocess.run(probe).returncode == 0)

    def stop(self) -> None:
        self.daemon.stop(signal.SIGINT)

    def crash(self) -> None:
        """Ends every server process without a checkpoint; the next start replays the log."""
        self.daemon.stop(signal.SIGQUIT)

    def promote(self) -> None:
        """Makes a standby the primary, with all that it has received."""
        data = server_directory(self._home) / "data"
        run([program("pg_ctl"), "promote", "--wait", "-D", data], **as_server_user())
        self._primary = None

    def follow(self, primary: "Postgres", **settings: object) -> None:
        """Starts a cluster that was stopped cleanly again, as a standby of its successor."""
        self._primary = primary
        self._settings = {**self._settings, **settings}
        self.start()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        remove_server_directory(self._home)

    def _create(self, data: Path) -> None:
        """Works in a draft, so that an interrupted first start leaves no half-made cluster."""
        draft = data.with_name("draft")
        shutil.rmtree(draft, ignore_errors=True)
        if self._primary:
            flags = ["--checkpoint=fast", "--no-sync", "--dbname", self._primary.url()]
            run([program("pg_basebackup"), "-D", draft, *flags], **as_server_user())
        else:
            self._initialise(draft)
        draft.rename(data)

    def _initialise(self, draft: Path) -> None:
        password = write_server_file(draft.with_name("password"), self.password)
        flags = [f"--username={USER}", f"--pwfile={password}", "--auth=scram-sha-256"]
        flags += ["--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        run([program("initdb"), "-D", draft, *flags], **as_server_user())
        run(
            [program("postgres"), "--single", "-D", draft, "postgres"],
            input="CREATE DATABASE hookfleet\n",
            **as_server_user(),
        )
