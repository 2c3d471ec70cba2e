"""Records for the results topic, as a producer or a dispatcher writes them."""

import time
import uuid

from .history import id_at

PENDING, FAILED, DELIVERED = 0, 2, 3
EXHAUSTED = 3


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(fields: dict[int, bytes | int]) -> bytes:
    return b"".join(
        _varint(tag << 3) + _varint(value)
        if isinstance(value, int)
        else _varint(tag << 3 | 2) + _varint(len(value)) + value
        for tag, value in fields.items()
    )


def failure(event_id: str, at: float | None = None) -> bytes:
    """A body and its failed delivery. Several of these, joined, make one record too."""
    one_id = uuid.UUID(id_at(at or time.time())).bytes
    body = {1: one_id, 2: b"application/json", 3: b"{}"}
    result = {1: one_id, 2: one_id, 3: event_id.encode(), 4: b"test.event", 5: one_id}
    return _message({1: _message(body), 2: _message(result | {7: FAILED, 8: EXHAUSTED})})


def news(
    delivery_id: str, status: int, reason: int = 0, answer: int = 0, attempt: int = 1, at: int = 1
) -> bytes:
    """A delivery's status and, with an `answer`, its attempt. These can be joined too."""
    one_id = uuid.UUID(delivery_id).bytes
    result = {1: one_id, 2: one_id, 3: b"evt", 4: b"test.event", 5: one_id, 7: status, 8: reason}
    if answer:
        result |= {9: attempt, 11: _message({1: at, 3: answer, 6: b"said"})}
    return _message({2: _message(result)})


def logged(
    account: str,
    event_id: str,
    at: float | None = None,
    type: str = "test.event",
    body: bytes = b"{}",
) -> bytes:
    """An event that matched no webhook. These can be joined too."""
    entry = {1: uuid.UUID(id_at(at or time.time())).bytes, 2: b"application/json", 3: body}
    names = {5: account.encode(), 6: event_id.encode(), 7: type.encode()}
    return _message({1: _message(entry | names)})
