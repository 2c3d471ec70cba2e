"""A team's own topics for the bridge to read, and a Schema Registry to go with them."""

import json
import re
import secrets
import threading
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from .fleet import Fleet


def bridge_file(fleet: Fleet, **sources: Mapping[str, Any]) -> Path:
    """Writes a file of these sources. Their topics are named without the fleet's prefix, and a
    source with none reads the topic of its own name."""
    named = {
        name: {**keys, "topics": [fleet.kafka.name(x) for x in keys.get("topics", [name])]}
        for name, keys in sources.items()
    }
    path = fleet.directory / f"bridge-{secrets.token_hex(4)}.json"
    path.write_text(json.dumps({"sources": named}))
    return path


class Registry:
    """As much of Schema Registry as serializers and the bridge use. While `failure` is a status,
    every request gets that. With `authorization`, a GET must have that header."""

    def __init__(self) -> None:
        self.schemas: list[dict[str, Any]] = []
        self.subjects: dict[str, list[int]] = {}
        self.fetches: list[str] = []
        self.failure: int | None = None
        self.authorization: str | None = None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.registry = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def register(self, subject: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        kept = {k: v for k, v in schema.items() if v and (k, v) != ("schemaType", "AVRO")}
        if kept not in self.schemas:
            self.schemas.append(kept)
        versions, number = self.subjects.setdefault(subject, []), self.schemas.index(kept) + 1
        if number not in versions:
            versions.append(number)
        return {"id": number, "subject": subject, "version": versions.index(number) + 1, **kept}

    def look_up(self, path: str) -> tuple[int, dict[str, Any]]:
        if found := re.fullmatch(r"/schemas/ids/(\d+)", path):
            if 0 < int(found[1]) <= len(self.schemas):
                return 200, self.schemas[int(found[1]) - 1]
            return 404, {"error_code": 40403, "message": "Schema not found"}
        if found := re.fullmatch(r"/subjects/([^/]+)/versions/(\d+)", path):
            subject = unquote(found[1])
            number = self.subjects[subject][int(found[2]) - 1]
            return 200, self.register(subject, self.schemas[number - 1])
        return 404, {"error_code": 404, "message": "HTTP 404 Not Found"}

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        registry: Registry = self.server.registry
        path = urlsplit(self.path).path
        registry.fetches.append(path)
        if registry.failure:
            self._answer(registry.failure, {"error_code": registry.failure})
        elif registry.authorization and self.headers["Authorization"] != registry.authorization:
            self._answer(401, {"error_code": 401})
        else:
            self._answer(*registry.look_up(path))

    def do_POST(self) -> None:
        subject = unquote(urlsplit(self.path).path.split("/")[2])
        schema = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._answer(200, self.server.registry.register(subject, schema))

    def _answer(self, status: int, document: Mapping[str, Any]) -> None:
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
