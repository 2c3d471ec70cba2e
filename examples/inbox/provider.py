#!/usr/bin/env python3
"""A stand-in for the e-signature provider, on loopback. It needs only Python's standard library.

provider.py serve [PORT]        answers the API; every transaction is COMPLETED
provider.py send URL TYPE ID    sends one webhook, signed with $SIGNDOCS_SECRET
"""

import argparse
import hmac
import json
import math
import os
import re
import threading
import time
import urllib.error
import urllib.request
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ROUTE = re.compile(r"/v1/transactions/([^/]+)(?:/(download|evidence))?")


class Provider(ThreadingHTTPServer):
    """Allows `limit` calls in each window of `window` seconds."""

    def __init__(self, port: int, token: str, limit: int = 5, window: int = 2) -> None:
        super().__init__(("127.0.0.1", port), Call)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.token, self.limit, self.window = token, limit, window
        self.statuses: dict[str, str] = {}
        self.calls: list[tuple[str, int]] = []
        self._lock = threading.Lock()
        self._window_ends, self._used = 0.0, 0

    def spend(self) -> tuple[int, int]:
        """Counts a call. Returns how many are left, and the seconds until there are more."""
        with self._lock:
            now = time.monotonic()
            if now >= self._window_ends:
                self._window_ends, self._used = now + self.window, 0
            self._used += 1
            return self.limit - self._used, math.ceil(self._window_ends - now)

    def document(self, transaction: str, part: str | None) -> tuple[str, bytes]:
        if part == "download":
            return "application/pdf", b"%PDF-1.7\n\x00\xff signed " + transaction.encode()
        if part == "evidence":
            return "application/json", json.dumps({"evidenceOf": transaction}).encode()
        status = self.statuses.get(transaction, "COMPLETED")
        answer = {
            "id": transaction,
            "status": status,
            "metadata": {"reference": f"C-{transaction}"},
        }
        return "application/json", json.dumps(answer).encode()


class Call(BaseHTTPRequestHandler):
    server: Provider

    def do_GET(self) -> None:
        left, reset = self.server.spend()
        headers: dict[str, object] = {
            "RateLimit-Limit": self.server.limit,
            "RateLimit-Remaining": max(left, 0),
            "RateLimit-Reset": reset,
        }
        route = ROUTE.fullmatch(self.path)
        if left < 0:
            self.answer(429, headers | {"Retry-After": reset})
        elif self.headers["Authorization"] != f"Bearer {self.server.token}":
            self.answer(401, headers)
        elif not route:
            self.answer(404, headers)
        else:
            content_type, body = self.server.document(route[1], route[2])
            self.answer(200, headers | {"Content-Type": content_type}, body)

    def answer(self, status: int, headers: dict[str, object], body: bytes = b"") -> None:
        self.server.calls.append((self.path, status))
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


def send(url: str, secret: str, event_type: str, transaction: str) -> int:
    """Returns the status of the answer."""
    event = {"id": str(uuid.uuid4()), "eventType": event_type}
    body = json.dumps(event | {"data": {"transactionId": transaction}}).encode()
    timestamp = str(int(time.time()))
    signature = hmac.new(secret.encode(), timestamp.encode() + b"." + body, "sha256").hexdigest()
    headers = {"X-SignDocs-Signature": signature, "X-SignDocs-Timestamp": timestamp}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(urllib.request.Request(url, body, headers), timeout=15) as answer:
            return answer.status
    except urllib.error.HTTPError as refusal:
        return refusal.code


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("serve").add_argument("port", type=int, nargs="?", default=9090)
    sending = commands.add_parser("send")
    for name in ("url", "type", "id"):
        sending.add_argument(name)
    given = parser.parse_args()
    if given.command == "serve":
        Provider(given.port, os.environ["SIGNDOCS_TOKEN"]).serve_forever()
    else:
        print(send(given.url, os.environ["SIGNDOCS_SECRET"], given.type, given.id))


if __name__ == "__main__":
    main()
