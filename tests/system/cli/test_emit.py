"""`emit`."""

import json
import subprocess

import pytest

from support import Kafka, free_port
from support.process import BINARY
from support.terminal import run_on_terminal

ONE = b'{"type":"a.b","accountId":"acme","n":1.10,"text":"}{ \\" \\\\"}'
TWO = '{ "accountId": "acme", "type": "ü", "list": [{"x": "\\ud83d"}, 1e400] }'.encode()
PRETTY = b'{\r\n\t"type": "a.b",\r\n\t"data":\r\n{\r\n},\r\n\t"accountId": "acme"\r\n}'
BOM = b"\xef\xbb\xbf"


def sized(size):
    start = b'{"type":"big","accountId":"acme","id":"1","pad":"'
    return start + b"x" * (size - len(start) - 2) + b'"}'


@pytest.fixture(scope="module")
def fleet(make_module_fleet):
    return make_module_fleet(partitions=1, retry_delays="1s")


def count(fleet):
    return fleet.kafka.ends("events")[0]


def test_each_layout_sends_the_objects_own_bytes(fleet, tmp_path):
    layouts = [
        (ONE, [ONE]),
        (BOM + ONE + b"\r\n\r\n" + TWO + b"  \r\n" + BOM + ONE + b"\n", [ONE, TWO, ONE]),
        (PRETTY + b"\r\n" + PRETTY + TWO, [PRETTY, PRETTY, TWO]),
        (b"[\n" + ONE + b",\n" + PRETTY + b"\n]\n[]", [ONE, PRETTY]),
        (sized(1 << 20) + b"\n", [sized(1 << 20)]),
    ]
    before = count(fleet)
    for number, (content, events) in enumerate(layouts):
        path = tmp_path / "events.json"
        path.write_bytes(content)
        source = {"stdin": content} if number % 2 else {}
        done = fleet.run("emit", "--json", "-" if source else path, **source)
        assert json.loads(done.stdout) == {"emitted": len(events)}
        assert done.stderr == ""
    sent = [record.value for record in fleet.kafka.read("events")[before:]]
    assert sent == [event for _, events in layouts for event in events]


@pytest.fixture
def new_kafka(tmp_path):
    with Kafka(tmp_path / "kafka") as kafka:
        yield kafka


def test_a_brokers_first_producer_has_nothing_to_warn_of(new_kafka, make_fleet):
    done = make_fleet(brokers=new_kafka.bootstrap).run("emit", "--json", stdin=ONE)
    assert (json.loads(done.stdout), done.stderr) == ({"emitted": 1}, "")


BAD_FILES = {
    "cut short": (
        ONE + b"\n" + ONE[:-1] + b"\n" + ONE,
        "line 2: the object that starts here is not",
    ),
    "open string": (ONE + b'\r\n\r\n{"type": "a\r\n', "line 3: a string is not closed"),
    "no type": (ONE + b'\n{"accountId": "acme"}', "line 2: the event has no type"),
    "no account": (b'{"type": "a"}', "line 1: the event names no account"),
    "bad JSON": (ONE + b'\n{\n"type": "a",\n}', "lines 2 to 4: the body is not valid JSON"),
    "not an object": (ONE + b"\r12", "line 2: expected an event"),
    "commas": (ONE + b",\n" + ONE, "line 1: a comma stands between events only inside"),
    "no comma": (b"[" + ONE + b"\n" + ONE + b"]", "line 2: a comma or ] must follow"),
    "open array": (b"[" + ONE + b",", "line 1: the array of events is not closed"),
    "UTF-16": (ONE.decode().encode("utf-16"), "line 1: this is not UTF-8 text"),
    "Latin-1": (TWO.decode().encode("latin-1"), "line 1: the body is not UTF-8"),
    "too large": (b"\n" + sized((1 << 20) + 1), "line 2: the event that starts here is larger"),
    "empty": (BOM + b"\n", "holds no event"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_file_with_a_fault_sends_nothing_and_names_the_line(fleet, tmp_path, case):
    content, message = BAD_FILES[case]
    path = tmp_path / "events.jsonl"
    path.write_bytes(content)
    before = count(fleet)
    done = fleet.run("emit", path, check=False)
    assert done.returncode == 1
    assert message in done.stderr
    assert "events.jsonl" in done.stderr
    assert count(fleet) == before


def test_a_pipe_is_sent_as_it_comes_and_a_fault_says_how_far_it_got(fleet):
    before = count(fleet)
    with subprocess.Popen(
        [BINARY, "emit"], env=fleet.env(), stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdin.write(ONE + b"\n" + TWO + b"\n")
        child.stdin.flush()
        fleet.kafka.wait("events", before + 2)
        _, message = child.communicate(b"oops\n" + ONE)
    assert child.returncode == 1
    assert b"standard input, line 3" in message
    assert b"the 2 before it were emitted" in message
    assert count(fleet) == before + 2


def test_more_than_the_queue_holds_with_progress_on_a_terminal(fleet, tmp_path):
    path = tmp_path / "many.jsonl"
    path.write_bytes(b'{"type":"a"}\n' * 120_000)
    before = count(fleet)
    shown = run_on_terminal(fleet, "emit", path, default_account="acme")
    assert " of 120000 events sent" in shown
    assert shown.endswith(f"\r\x1b[KEmitted 120000 events to {fleet.prefix}.events.\r\n")
    assert count(fleet) == before + 120_000


def test_what_stands_in_the_way_is_named(fleet, tmp_path):
    def failure(*arguments, **settings):
        done = fleet.run("emit", *arguments, stdin=ONE, check=False, **settings)
        assert done.returncode == 1
        return done.stderr

    assert "No such file" in failure(tmp_path / "missing.json")
    assert "Is a directory" in failure(tmp_path)
    assert "run `hookfleet migrate`" in failure(topic_prefix=f"{fleet.prefix}.other")
    assert "other.events" not in fleet.kafka.names()
    assert "no broker answers" in failure("--wait", "1ms", kafka_brokers=f"127.0.0.1:{free_port()}")
    checked = fleet.run("emit", "--check", stdin=ONE, kafka_brokers=None)
    assert checked.stdout == "Checked 1 event and emitted nothing.\n"
