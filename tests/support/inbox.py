"""An inbox under test, and a sender for it."""

import base64
import hmac
import json
import secrets
import time
from collections.abc import Mapping
from typing import Any

import httpx

from .fleet import Fleet
from .process import Process
from .waiting import TIMEOUT, wait_until

KEY = b"the inbox tests' own signing key"
SECRET = "whsec_" + base64.b64encode(KEY).decode()

# A handler that notes each call, so that a repeated or missing effect shows.
RECORDING_HANDLER = """
CREATE TABLE effects (n bigserial, event jsonb, raw bytea);
CREATE FUNCTION record(event jsonb, raw bytea) RETURNS void LANGUAGE sql
AS 'INSERT INTO effects (event, raw) VALUES ($1, $2)';
"""


def source(**keys: object) -> dict[str, object]:
    """A source that takes SECRET, finds the subject at /subject and has RECORDING_HANDLER."""
    handler = {"function": "record"}
    return {"secrets": [SECRET], "subjectPointer": "/subject", "handler": handler} | keys


def signed(event_id: str, body: bytes) -> dict[str, str]:
    now = str(int(time.time()))
    signature = hmac.digest(KEY, f"{event_id}.{now}.".encode() + body, "sha256")
    return {
        "webhook-id": event_id,
        "webhook-timestamp": now,
        "webhook-signature": "v1," + base64.b64encode(signature).decode(),
    }


class Inbox:
    """One replica. It is given no setting of Kafka's or of the other roles'."""

    def __init__(
        self,
        fleet: Fleet,
        sources: Mapping[str, object],
        *,
        env: Mapping[str, str] | None = None,
        wait: bool = True,
        **settings: object,
    ) -> None:
        self.fleet = fleet
        self.config = path = fleet.directory / f"inbox-{secrets.token_hex(4)}.json"
        path.write_text(json.dumps({"sources": sources}))
        unset = {name.lower(): None for name in fleet.settings if name != "DATABASE_URL"}
        self.process: Process = fleet.start(
            "inbox", "--inbox-config", path, env=env, wait=wait, **unset | settings
        )
        self.url = self.process.url
        self._client = fleet.client(url=self.url)

    def post(self, name: str, body: bytes, headers: Mapping[str, str]) -> httpx.Response:
        return self._client.post(f"/in/{name}", content=body, headers=headers)

    def send(self, name: str, event_id: str, body: bytes | None = None, **members: object) -> None:
        """Signs and sends the body, or else the members as JSON. The answer must be 200."""
        __tracebackhide__ = True
        body = json.dumps(members).encode() if body is None else body
        answer = self.post(name, body, signed(event_id, body))
        assert (answer.status_code, answer.text) == (200, '{"received":true}')

    def events(self, name: str) -> dict[str, dict[str, Any]]:
        """The source's rows by id, in order of arrival."""
        query = "SELECT * FROM inbox.webhook_events WHERE source = %s ORDER BY arrival"
        return {row["event_id"]: row for row in self.fleet.sql(query, [name])}

    def effects(self, name: str) -> list[dict[str, Any]]:
        """What RECORDING_HANDLER was told, in order."""
        query = "SELECT event, raw FROM effects WHERE event->>'source' = %s ORDER BY n"
        return [row["event"] | {"raw": row["raw"]} for row in self.fleet.sql(query, [name])]

    def states(self, name: str) -> dict[str, str | None]:
        query = "SELECT subject_id, state FROM inbox.subjects WHERE source = %s"
        return {row["subject_id"]: row["state"] for row in self.fleet.sql(query, [name])}

    def pending(self, name: str) -> int:
        """Events and follow-ups that are neither processed nor dead."""
        where = "WHERE source = %(name)s AND processed_at IS NULL AND dead_at IS NULL"
        query = f"""SELECT (SELECT count(*) FROM inbox.webhook_events {where})
                         + (SELECT count(*) FROM inbox.follow_ups {where}) AS n"""
        return self.fleet.sql(query, {"name": name})[0]["n"]

    def settle(self, name: str, timeout: float = TIMEOUT) -> None:
        __tracebackhide__ = True
        wait_until(lambda: not self.pending(name), f"{name} to have nothing pending", timeout)

    def metric(self, name: str, **labels: str) -> float:
        """The one series of hookfleet_inbox_NAME that has these labels."""
        (line,) = (
            line
            for line in self.process.ops.get("/metrics").text.splitlines()
            if line.startswith(f"hookfleet_inbox_{name}{{")
            and all(f'{label}="{value}"' in line for label, value in labels.items())
        )
        return float(line.split()[-1])
