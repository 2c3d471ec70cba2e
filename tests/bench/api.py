"""The API's peak memory beside clients that do not read their answers or finish their uploads."""

import socket
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

from support import Fleet, Kafka, Postgres
from support.history import URL, History
from tools.services import DEV_DIR

from .usage import peak_megabytes

MIB = 1 << 20
MOST_MEGABYTES = 400
ROUNDS = 3  # the workers turn away what has waited 2 s, so one wave would not fill the memory

Case = Callable[[Fleet], bytes]


def request(line: str, token: object, length: int = 0) -> bytes:
    head = f"{line} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n"
    return f"{head}Content-Length: {length}\r\n\r\n".encode() + b" " * max(length - 1, 0)


def payloads(byte: bytes) -> Case:
    def prepare(fleet: Fleet) -> bytes:
        history = History(fleet)
        history.add_all("FAILED", list("abcdefghij"), body=byte * MIB)
        return request(f"GET {history.path}/deliveries?include=payload", history.account.token)

    return prepare


def webhooks(fleet: Fleet) -> bytes:
    account = fleet.account()
    for _ in range(100):
        account.webhook(URL, events=[f"{number:0240}" for number in range(250)])
    return request("GET /v1/webhooks?limit=100", account.token)


def uploads(fleet: Fleet) -> bytes:
    return request("POST /v1/events", fleet.settings["ADMIN_TOKEN"], MIB)


CASES: dict[str, Case] = {
    "pages of 1 MiB payloads": payloads(b"x"),
    "the same, of bytes that JSON spells with six": payloads(b"\x01"),
    "pages of the largest webhooks": webhooks,
    "uploads of 1 MiB that stall": uploads,
}


def status_of(client: socket.socket) -> str:
    with suppress(OSError):
        return client.recv(12, socket.MSG_PEEK)[9:].decode()
    return "none"


def measure(fleet: Fleet, case: Case, count: int) -> tuple[float, Counter[str]]:
    api = fleet.start("api")
    sent, clients = case(fleet), []
    with ExitStack() as cleanup:
        for _ in range(ROUNDS):
            for _ in range(count):
                clients.append(client := cleanup.enter_context(socket.socket()))
                client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                client.connect(("127.0.0.1", urlsplit(api.url).port))
                client.sendall(sent)
                client.setblocking(False)
            time.sleep(3)
        figures = peak_megabytes(api.pid), Counter(map(status_of, clients))
    api.stop()
    return figures


def main() -> int:
    print("| 3 waves of 150 clients | Peak, MB | Statuses |\n|---|--:|---|")
    peaks = []
    servers = Kafka(DEV_DIR / "kafka").bootstrap, Postgres(DEV_DIR / "postgres").url()
    with tempfile.TemporaryDirectory() as logs, Fleet(Path(logs), *servers) as fleet:
        fleet.run("migrate")
        for name, case in CASES.items():
            peak, statuses = measure(fleet, case, 150)
            peaks.append(peak)
            print(f"| {name} | {peak:.0f} | {dict(statuses)} |", flush=True)
    return int(max(peaks) > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
