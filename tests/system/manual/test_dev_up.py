"""`./dev up`, on servers of its own."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager

import pytest

from support import Client, Kafka, Postgres, wait_until
from support.process import BINARY, SANITIZER_OPTIONS, sanitizer_report
from tools.services import DEV_DIR, ROOT


@contextmanager
def dev_up(directory):
    """Gives a function that reads the output so far, and ends the run as Ctrl-C does."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("HOOKFLEET_")}
    env |= SANITIZER_OPTIONS | {"HOOKFLEET_DEV_DIR": str(directory), "HOOKFLEET_BIN": str(BINARY)}
    log = directory / "output"
    with open(log, "w") as output:
        child = subprocess.Popen(
            [ROOT / "dev", "up"],
            env=env,
            stdout=output,
            stderr=output,
            start_new_session=True,
            # A test run in the background has SIGINT ignored, and bash could not trap it.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        wait_until(
            lambda: "Ctrl-C" in log.read_text() or child.poll() is not None, log.read_text, 180
        )
        assert child.poll() is None, log.read_text()
        yield log.read_text
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGINT)
        code = child.wait(120)
    assert code == 0
    for name in "serve", "listen":
        text = (directory / f"up/{name}.log").read_text()
        assert not sanitizer_report(text)
        assert "work unfinished" not in text


@pytest.fixture
def dev_dir(tmp_path):
    """Its servers are running already, so that the two runs share one start of Kafka."""
    (tmp_path / "kafka-jars").symlink_to(DEV_DIR / "kafka-jars")
    with Postgres(tmp_path / "postgres"), Kafka(tmp_path / "kafka"):
        yield tmp_path


def test_it_shows_a_delivery_and_a_second_run_still_has_it(dev_dir):
    with dev_up(dev_dir) as output:
        assert "signature verified  answered 200" in output()
        (first,) = re.findall(r"^(\S+) .* DELIVERED .* invoice.paid", output(), re.M)
        url, token = re.search(r"The console: (\S+)/console/#token=(\S+)", output()).groups()
        with Client(url, token) as console:
            assert console.call("GET", "/v1/session")["accountId"] == "demo"

        suggestions = output().partition("try:\n\n")[2].partition("\n\n")[0]
        env = SANITIZER_OPTIONS | {"PATH": os.environ["PATH"]}
        subprocess.run(["bash", "-euc", suggestions], cwd=ROOT, env=env, check=True)
        wait_until(lambda: output().count("signature verified") == 2, output)

    with dev_up(dev_dir) as output:
        delivered = re.findall(r"^(\S+) .* DELIVERED .* invoice.paid", output(), re.M)
        assert delivered[1:] == [first]
