"""A fleet under test: its own topics and database on servers that it may share with others."""

import base64
import os
import secrets
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import psycopg
import psycopg.sql
from psycopg.rows import dict_row

from tools.services import free_port

from .api import Account, Client
from .kafka import Record, Topics, Value
from .process import BINARY, SANITIZER_OPTIONS, Process, sanitizer_report
from .relay import Relay
from .waiting import TIMEOUT


def _at_port(url: str, port: int) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=f"{parts.netloc.rpartition(':')[0]}:{port}").geturl()


class Fleet:
    """Settings are keywords in either case, without HOOKFLEET_; None leaves one unset.

    `postgres_url` names any database of the server to use. The fleet reaches that server through
    `pooler_port`, if given. `kafka_client` adds properties, such as TLS, for the test's clients.

    `binary=RELEASED_BINARY` runs the last release: for the fleet, or for one run() or start().

    With `apart`, each process has a session of its own, as each server has. Linux divides busy
    cores between sessions, so it then has a share to itself, as a pod has.
    """

    def __init__(
        self,
        directory: Path,
        brokers: str,
        postgres_url: str,
        *,
        pooler_port: int | None = None,
        kafka_client: Mapping[str, object] | None = None,
        apart: bool = False,
        binary: Path = BINARY,
        **settings: object,
    ) -> None:
        self.directory = directory
        self.prefix = f"test{secrets.token_hex(6)}"
        self.brokers = brokers
        self.database_url = urlsplit(postgres_url)._replace(path=f"/{self.prefix}").geturl()
        self.kafka = Topics(self.prefix, {"bootstrap.servers": brokers, **(kafka_client or {})})
        self.processes: list[Process] = []
        self.settings: dict[str, object] = {
            "KAFKA_BROKERS": brokers,
            "DATABASE_URL": _at_port(self.database_url, pooler_port or urlsplit(postgres_url).port),
            "TOPIC_PREFIX": self.prefix,
            "PARTITIONS": 2,
            "FLUSH_ONE_REPLICA": "false",
            "RETRY_DELAYS": "200ms,400ms,600ms,800ms,1s",
            "ALLOW_NETWORKS": "127.0.0.0/8",
            "ADMIN_TOKEN": secrets.token_hex(24),
            "SECRET_KEY": base64.b64encode(secrets.token_bytes(32)).decode(),
        } | {name.upper(): value for name, value in settings.items()}
        self._postgres_url = postgres_url
        self._apart = apart
        self.binary = binary
        self._cleanup = ExitStack()
        self._on_server("CREATE DATABASE {}")
        self._cleanup.callback(self._on_server, "DROP DATABASE {} WITH (FORCE)")
        self._cleanup.callback(self.kafka.drop)

    def env(self, **settings: object) -> dict[str, str]:
        """The environment of this fleet's processes, with free ports to listen on."""
        ports = {name: f"127.0.0.1:{free_port()}" for name in ("LISTEN", "OPS_LISTEN")}
        chosen = ports | self.settings | {name.upper(): v for name, v in settings.items()}
        ours = {f"HOOKFLEET_{name}": str(v) for name, v in chosen.items() if v is not None}
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("HOOKFLEET_")}
        return SANITIZER_OPTIONS | inherited | ours

    def run(
        self,
        *arguments: object,
        stdin: bytes | str = b"",
        check: bool = True,
        timeout: float = TIMEOUT,
        env: Mapping[str, str] | None = None,
        binary: Path | None = None,
        **settings: object,
    ) -> subprocess.CompletedProcess[str]:
        """Runs a command to its end. With `check`, it must succeed; it may never crash."""
        __tracebackhide__ = True
        done = subprocess.run(
            [binary or self.binary, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env=self.env(**settings) | dict(env or {}),
            capture_output=True,
            timeout=timeout,
        )
        out, err = (x.decode(errors="surrogateescape") for x in (done.stdout, done.stderr))
        if sanitizer_report(err) or done.returncode < 0 or (check and done.returncode != 0):
            raise AssertionError(f"hookfleet {arguments} exited with {done.returncode}:\n{err}")
        return subprocess.CompletedProcess(done.args, done.returncode, out, err)

    def start(
        self,
        role: str = "serve",
        *arguments: object,
        wait: bool = True,
        env: Mapping[str, str] | None = None,
        binary: Path | None = None,
        **settings: object,
    ) -> Process:
        """Starts a role, or any command that keeps running; with `wait`, until /readyz is 200."""
        process = Process(
            [role, *map(str, arguments)],
            self.env(**settings) | dict(env or {}),
            self.directory / f"{len(self.processes)}-{role}",
            self._apart,
            binary or self.binary,
        )
        self.processes.append(process)
        if wait:
            process.wait_ready()
        return process

    def relay_database(self) -> Relay:
        """Processes started from now on reach PostgreSQL through the relay; sql() does not."""
        url = str(self.settings["DATABASE_URL"])
        relay = self._cleanup.enter_context(Relay(urlsplit(url).port))
        self.settings["DATABASE_URL"] = _at_port(url, relay.port)
        return relay

    @property
    def api_url(self) -> str:
        """That of the oldest running `api` or `serve`."""
        urls = [p.url for p in self.processes if p.role in ("api", "serve") and p.running]
        assert urls, "neither api nor serve is running"
        return urls[0]

    def client(self, token: str | None = None, url: str | None = None, **options: Any) -> Client:
        client = Client(url or self.api_url, token, **options)
        self._cleanup.callback(client.close)
        return client

    def admin(self, account: str | None = None, url: str | None = None) -> Client:
        """A client with the admin token, acting for the account if one is given."""
        headers = {"Hookfleet-Account": account} if account else None
        return self.client(str(self.settings["ADMIN_TOKEN"]), url, headers=headers)

    def account(self, account_id: str | None = None, **fields: object) -> Account:
        """Creates an account, with a request limit high enough for polling."""
        account_id = account_id or f"acct_{secrets.token_hex(4)}"
        body = {"id": account_id, "requestsPerMinute": 100_000, **fields}
        created = self.admin().call("POST", "/v1/accounts", body, expect=201)
        account = Account(self.api_url, account_id, created["apiKey"])
        self._cleanup.callback(account.close)
        return account

    def emit(self, value: Value, **options: Any) -> Record:
        """Puts one record on the events topic. Takes key, headers and partition."""
        return self.kafka.produce("events", [value], **options)[0]

    def event(self, account: Account | str, type: str = "test.event", **members: object) -> str:
        """Emits a JSON event and returns its id."""
        return self.events(account, 1, type, **members)[0]

    def events(
        self, account: Account | str, count: int, type: str = "test.event", **members: object
    ) -> list[str]:
        shared = {"type": type, "accountId": getattr(account, "id", account), **members}
        events = [{"id": f"evt_{secrets.token_hex(8)}", **shared} for _ in range(count)]
        self.kafka.produce("events", events)
        return [event["id"] for event in events]

    def sql(
        self, query: str, params: Sequence[object] | Mapping[str, object] | None = None
    ) -> list[dict[str, Any]]:
        """Runs and commits one statement; returns its rows, if it has any."""
        with psycopg.connect(self.database_url, autocommit=True, row_factory=dict_row) as database:
            cursor = database.execute(query, params)
            return cursor.fetchall() if cursor.description else []

    def log_tails(self) -> Iterable[tuple[str, str]]:
        for process in self.processes:
            yield f"{self.prefix} {process.name}", "\n".join(process.stderr.splitlines()[-60:])

    def close(self) -> None:
        """Stops the processes, drops the topics and the database, and fails on any unclean exit."""
        __tracebackhide__ = True
        with self._cleanup:
            running = [process.running for process in self.processes]
            for process in self.processes:
                process.ask_to_finish()
            problems = list(filter(None, map(Process.finish, self.processes, running)))
        if problems:
            logs = [f"--- {name}\n{tail}" for name, tail in self.log_tails()]
            raise AssertionError("\n".join(problems + logs))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _on_server(self, statement: str) -> None:
        with psycopg.connect(self._postgres_url, autocommit=True) as server:
            server.execute(psycopg.sql.SQL(statement).format(psycopg.sql.Identifier(self.prefix)))
