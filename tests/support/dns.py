"""A name server on loopback, for the DNS_SERVERS setting. It forwards nothing."""

import ipaddress
import socketserver
import struct
import threading
from typing import Self

_HEADER = struct.Struct("!6H")
_RECORD_TYPES = {4: 1, 6: 28}  # A and AAAA
_ANSWER, _NO_SUCH_NAME = 0x8580, 0x8583
_NAME_IN_QUESTION = 0xC000 | _HEADER.size


class NameServer:
    """Knows the names given to set(), and denies all others."""

    def __init__(self, ttl: int = 0) -> None:
        self._ttl = ttl
        self.questions: list[str] = []
        self._names: dict[str, list[ipaddress.IPv4Address | ipaddress.IPv6Address]] = {}
        self._ignored: set[str] = set()
        self._server = socketserver.UDPServer(("127.0.0.1", 0), self._handle)
        self.address = f"127.0.0.1:{self._server.server_address[1]}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True)
        self._thread.start()

    def set(self, name: str, *addresses: str) -> None:
        parsed = [ipaddress.ip_address(address) for address in addresses]
        for address in parsed:
            assert (getattr(address, "ipv4_mapped", None) or address).is_loopback, address
        self._names[name] = parsed
        self._ignored.discard(name)

    def ignore(self, name: str) -> None:
        """Questions about this name, or any below it, get no answer at all."""
        self._ignored.add(name)

    def close(self) -> None:
        self._server.shutdown()
        self._thread.join()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _handle(self, request: tuple, client: tuple[str, int], _server: object) -> None:
        query, sock = request
        labels, at = [], _HEADER.size
        while size := query[at]:
            labels.append(query[at + 1 : at + 1 + size].decode().lower())
            at += 1 + size
        name = ".".join(labels)
        self.questions.append(name)
        if any(".".join(labels[i:]) in self._ignored for i in range(len(labels))):
            return
        kind = int.from_bytes(query[at + 1 : at + 3])
        records = [
            struct.pack("!3HIH", _NAME_IN_QUESTION, kind, 1, self._ttl, len(found.packed))
            + found.packed
            for found in self._names.get(name, [])
            if _RECORD_TYPES[found.version] == kind
        ]
        flags = _ANSWER if name in self._names else _NO_SUCH_NAME
        header = _HEADER.pack(int.from_bytes(query[:2]), flags, 1, len(records), 0, 0)
        sock.sendto(header + query[_HEADER.size : at + 5] + b"".join(records), client)
