"""Senders without a preset: their signatures, encodings, batches, identities and refusals."""

import gzip
import hmac
import json
import re
import time
import zlib
from datetime import UTC, datetime
from pathlib import Path

import pytest

from support import wait_until
from support.inbox import RECORDING_HANDLER, Inbox, signed, source

TEXT = "a secret taken verbatim"
GZIP = {"Content-Encoding": "gzip"}
HMAC = {"signature": "hmac", "secrets": [TEXT], "signatureHeader": "X-Sig"}
SOURCES = {
    "timed": source(**HMAC, algorithm="sha512", signatureFormat="t={timestamp},v1={hex}"),
    "own-id": source(
        **HMAC, signedContent="{id}.{timestamp}.{body}", idHeader="X-Id", timestampHeader="X-At"
    ),
    "renamed": source(idHeader="X-Id", timestampHeader="X-At", signatureHeader="X-Sig"),
    "prefixed": source(headerPrefix="svix"),
    "zipped": source(maxBodyBytes=1000),
    "roomy": source(maxBodyBytes=32 * 2**20),
    "batch": source(itemsPointer=""),
    "nested": source(itemsPointer="/data/events", idPointer="/key"),
    "cloud": source(),
    "token": source(signature="token", signatureHeader="X-Token", secrets=[TEXT]),
    "labelled": source(typeHeader="X-Type"),
    "selected": source(idPointer="{/a/id}", subjectPointer="{header:X-Order}"),
    "strict": source(maxBodyBytes=10),
}


@pytest.fixture(scope="module")
def inbox(make_module_fleet):
    fleet = make_module_fleet(migrate=False)
    fleet.sql(RECORDING_HANDLER)
    return Inbox(fleet, SOURCES)


def handled(inbox, name):
    """Each id with its body."""
    inbox.settle(name)
    return sorted((each["eventId"], each["raw"]) for each in inbox.effects(name))


def digest(text, algorithm="sha256"):
    return hmac.digest(TEXT.encode(), text.encode(), algorithm).hex()


def test_sha512_with_a_time_in_any_unit_among_other_signatures(inbox):
    def status(when, layout):
        header = layout.format(t=when, good=digest(f"{when}.{{}}", "sha512"), old="0" * 128)
        return inbox.post("timed", b"{}", {"X-Sig": header}).status_code

    now = time.time()
    for when in int(now), int(now * 1000), datetime.now(UTC).isoformat():
        for layout in "t={t}, v1={good}", "v1={old};v1={good};t={t}", "t={t} v1={good} v1={old}":
            assert status(when, layout) == 200
    assert status(int(now - 400) * 1000, "t={t},v1={good}") == 401
    assert status(int(now), "t={t},v1={old}") == 401


def test_a_signed_id_and_time_are_read_from_the_headers_that_the_source_names(inbox):
    now = str(int(time.time()))
    standard = signed("e1", b"{}")
    requests = {
        "own-id": {"X-Id": "e1", "X-At": now, "X-Sig": digest(f"e1.{now}.{{}}")},
        "renamed": dict(zip(["X-Id", "X-At", "X-Sig"], standard.values(), strict=True)),
        "prefixed": {key.replace("webhook", "svix"): value for key, value in standard.items()},
    }
    for name, headers in requests.items():
        assert inbox.post(name, b"{}", headers).status_code == 200
        assert inbox.post(name, b"{}", headers | {next(iter(headers)): "e2"}).status_code == 401
        assert handled(inbox, name) == [("e1", b"{}")]


def test_gzip_is_read_whichever_bytes_were_signed_up_to_the_inflated_limit(inbox):
    def status(event_id, plain, signs_plain):
        packed = gzip.compress(plain)
        headers = signed(event_id, plain if signs_plain else packed) | GZIP
        return inbox.post("zipped", packed, headers).status_code

    body = b"{}".ljust(1000)
    assert (status("plain", body, True), status("sent", body, False)) == (200, 200)
    assert (status("x", body + b" ", True), status("x", body + b" ", False)) == (413, 413)
    assert inbox.post("zipped", gzip.compress(body), signed("x", b"{}") | GZIP).status_code == 401
    cut = gzip.compress(body)[:-5]
    assert inbox.post("zipped", cut, signed("cut", cut) | GZIP).status_code == 200
    assert handled(inbox, "zipped") == [("plain", body), ("sent", body)]
    assert "not whole gzip" in inbox.events("zipped")["cut"]["last_error"]


def test_a_gigabyte_of_gzip_is_refused_for_little_time_and_memory(fleet):
    inbox = Inbox(fleet, {"roomy": SOURCES["roomy"]})
    process = Path(f"/proc/{inbox.process.pid}")

    def spent():
        peak = int(re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]) * 1024
        ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
        return peak, sum(map(int, ticks)) / 100

    packer = zlib.compressobj(wbits=31)
    first, further = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    packed = first + further * 1023
    memory, seconds = spent()
    answer = inbox.post("roomy", packed, signed("large", packed) | GZIP)
    assert (answer.status_code, "inflates" in answer.text) == (413, True)
    assert spent()[0] - memory < 200 * 2**20  # the sanitizer keeps what a growing buffer frees
    assert spent()[1] - seconds < 1


def test_each_item_of_a_batch_is_an_event_once(inbox):
    for n, body in enumerate([b'[{"id":1},{"id":2}]', b'[{"id":1}, {"id":3},{"id":3}]', b"[]"]):
        inbox.send("batch", f"request{n}", body)
    assert handled(inbox, "batch") == [(n, b'{"id":%s}' % n.encode()) for n in "123"]

    items = [{"key": f"k{n}", "subject": "one"} for n in range(100, 0, -1)]
    inbox.send("nested", "r1", data={"events": items})
    inbox.send("nested", "r2", data={})
    inbox.settle("nested")
    assert [json.loads(each["raw"]) for each in inbox.effects("nested")] == items
    (dead,) = (row for row in inbox.events("nested").values() if row["dead_at"])
    assert "does not lead to a list" in dead["last_error"]


def test_a_cloudevents_source_is_part_of_its_identity(inbox):
    for origin in ["/eu", "/us", "%2Fus", "/eu", "/" + "x" * 300] * 2:
        attributes = {"ce-specversion": "1.0", "ce-source": origin, "ce-type": "paid"}
        assert inbox.post("cloud", b"{}", signed("b", b"{}") | attributes).status_code == 200
    for origin, kind in [("/eu", "a"), ("/us", "a"), ("/us", "b")] * 2:
        inbox.send("cloud", "s", specversion="1.0", source=origin, type=kind)
    for origin in "/eu", "/us":
        inbox.send("cloud", "plain", source=origin)
    ids = [event_id[:9] for event_id, _ in handled(inbox, "cloud")]
    assert ids == ["b", "b@/us", "b@sha256:", "plain", "s", "s@/us", "s@/us#b"]
    assert inbox.events("cloud")["b"]["event_type"] == "paid"

    for event_id in "121":
        inbox.post("token", b"{}", {"X-Token": TEXT, "ce-id": event_id, "ce-source": "/eu"})
    assert handled(inbox, "token") == [("1", b"{}"), ("2", b"{}")]


def test_a_type_in_a_header_tells_events_apart_only_with_another_body(inbox):
    for kind, body in [("created", b"1"), ("relabelled", b"1"), ("paid", b"2"), ("paid", b"2")]:
        inbox.post("labelled", body, signed("o1", body) | {"X-Type": kind})
    assert handled(inbox, "labelled") == [("o1", b"1"), ("o1#paid", b"2")]


def test_selectors_name_a_part_of_the_body_or_a_header(inbox):
    body = b'{"a": {"id": 7}}'
    inbox.post("selected", body, signed("unused", body) | {"x-order": "o1"})
    assert inbox.events("selected")["7"]["subject_id"] == "o1"


def test_each_refusal_is_counted_by_source_and_cause_and_logged_sparingly(inbox):
    requests = {
        "too_large": (b"x" * 11, {}),
        "headers_too_large": (b"{}", {"X-Pad": "x" * 40_000}),
        "unsigned": (b"{}", {}),
        "wrong_key": (b"{}", signed("e", b"[]")),
    }
    for reason, request in requests.items():
        for _ in range(3):
            inbox.post("strict", *request)
        assert inbox.metric("refusals_total", source="strict", reason=reason) == 3
    wait_until(lambda: len(inbox.process.logs("strict: answering")) >= 4, "a line for each")
    assert len(inbox.process.logs("strict: answering 413")) == 1
    inbox.post("nobody", b"{}", {})
    assert inbox.metric("refusals_total", source="", reason="no_source") == 1
