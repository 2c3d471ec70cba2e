"""A name server on loopback, for the DNS_SERVERS setting. It forwards nothing."""

import ipaddress
import socketserver
import struct
import threading
from typing import Self

A, CNAME, AAAA = 1, 5, 28

_HEADER = struct.Struct("!6H")
_RECORD_TYPES = {4: A, 6: AAAA}
_ANSWER, _TRUNCATED, _FAILURE, _NO_SUCH_NAME = 0x8580, 0x8780, 0x8582, 0x8583
_NAME_IN_QUESTION = (0xC000 | _HEADER.size).to_bytes(2)
_PLAIN_UDP_BYTES = 512


def _encoded(name: str) -> bytes:
    return b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + b"\0"


def _record(owner: bytes, kind: int, ttl: int, value: bytes) -> bytes:
    return owner + struct.pack("!2HIH", kind, 1, ttl, len(value)) + value


class NameServer:
    """Knows the names given to set() and alias(), and denies all others. It has no TCP."""

    def __init__(self, ttl: int = 0) -> None:
        self._ttl = ttl
        self.questions: list[str] = []
        self._names: dict[str, list[ipaddress.IPv4Address | ipaddress.IPv6Address]] = {}
        self._aliases: dict[str, tuple[str, int]] = {}
        self._ignored: dict[str, int | None] = {}
        self._failing: dict[str, int | None] = {}
        self._delays: dict[str, float] = {}
        self._timers: list[threading.Timer] = []
        self._server = socketserver.UDPServer(("127.0.0.1", 0), self._handle)
        self.address = f"127.0.0.1:{self._server.server_address[1]}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True)
        self._thread.start()

    def set(self, name: str, *addresses: str, delay: float = 0) -> None:
        parsed = [ipaddress.ip_address(address) for address in addresses]
        for address in parsed:
            assert (getattr(address, "ipv4_mapped", None) or address).is_loopback, address
        self._names[name] = parsed
        self._delays[name] = delay
        self._ignored.pop(name, None)

    def alias(self, name: str, target: str, ttl: int) -> None:
        self._aliases[name] = target, ttl

    def ignore(self, name: str, only: int | None = None) -> None:
        """Questions about this name, or any below it, get no answer. `only` is A or AAAA."""
        self._ignored[name] = only

    def fail(self, name: str, only: int | None = None) -> None:
        """The same, but they get SERVFAIL."""
        self._failing[name] = only

    def close(self) -> None:
        self._server.shutdown()
        self._thread.join()
        for timer in self._timers:
            timer.cancel()
            timer.join()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _records(self, name: str, kind: int) -> list[bytes]:
        owner, records = _NAME_IN_QUESTION, []
        if name in self._aliases:
            name, ttl = self._aliases[name]
            records.append(_record(owner, CNAME, ttl, _encoded(name)))
            owner = _encoded(name)
        found = [each for each in self._names.get(name, []) if _RECORD_TYPES[each.version] == kind]
        return records + [_record(owner, kind, self._ttl, each.packed) for each in found]

    def _handle(self, request: tuple, client: tuple[str, int], _server: object) -> None:
        query, sock = request
        labels, at = [], _HEADER.size
        while size := query[at]:
            labels.append(query[at + 1 : at + 1 + size].decode().lower())
            at += 1 + size
        name, kind = ".".join(labels), int.from_bytes(query[at + 1 : at + 3])
        self.questions.append(name)

        def is_under(zones: dict[str, int | None]) -> bool:
            above = (".".join(labels[i:]) for i in range(len(labels)))
            return any(zones.get(zone, 0) in (None, kind) for zone in above)

        if is_under(self._ignored):
            return
        records = self._records(name, kind)
        flags = _ANSWER if name in self._names or name in self._aliases else _NO_SUCH_NAME
        has_edns = len(query) > at + 5
        if is_under(self._failing):
            flags, records = _FAILURE, []
        elif not has_edns and len(query) + sum(map(len, records)) > _PLAIN_UDP_BYTES:
            flags, records = _TRUNCATED, []
        header = _HEADER.pack(int.from_bytes(query[:2]), flags, 1, len(records), 0, 0)
        answer = header + query[_HEADER.size : at + 5] + b"".join(records)
        if delay := self._delays.get(name):
            self._timers.append(threading.Timer(delay, sock.sendto, [answer, client]))
            self._timers[-1].start()
        else:
            sock.sendto(answer, client)
