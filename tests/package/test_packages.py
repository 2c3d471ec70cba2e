"""The installed .deb and the image's files. `./dev package` builds both from a clone, which it has
deleted by now."""

import json
import os
import pwd
import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from confluent_kafka import Producer
from standardwebhooks import Webhook

from support import Account, Client, Kafka, free_port, wait_until
from support.manual import FENCED
from support.waiting import TIMEOUT
from tools.services import DEV_DIR, ROOT
from tools.services.daemon import run

BUILT = Path(os.environ["HOOKFLEET_PACKAGES"])
IMAGE = BUILT / "image"
UNITS = Path("/usr/lib/systemd/system")


def as_user(user, group):
    """Only root can take another identity."""
    return {"user": user, "group": group, "extra_groups": []} if os.geteuid() == 0 else {}


def pairs(text):
    return dict(re.findall(r"^(\w+)=(.*)$", text, re.MULTILINE))


@pytest.fixture
def fleet(make_fleet, authority):
    readable = shutil.copy(authority.ca_file, BUILT)
    os.chmod(readable, 0o644)
    return make_fleet(migrate=False, ca_file=readable)


@contextmanager
def serving(migrate, serve, env, identity):
    def ready():
        with suppress(httpx.TransportError), Client(f"http://{env['HOOKFLEET_OPS_LISTEN']}") as ops:
            return ops.get("/readyz").is_success

    if migrate:
        run(migrate, env=env, cwd="/", **identity)
    with subprocess.Popen(serve, env=env, cwd="/", **identity) as process:
        try:
            wait_until(lambda: process.poll() is not None or ready(), "the fleet to be ready")
            yield f"http://{env['HOOKFLEET_LISTEN']}"
        finally:
            process.terminate()
    assert process.returncode == 0


def settings_of(fleet):
    return {name: value for name, value in fleet.env().items() if name.startswith("HOOKFLEET_")}


def assert_delivers(fleet, url, endpoint):
    created = fleet.admin(url=url).call("POST", "/v1/accounts", {"id": "acme"})
    with Account(url, "acme", created["apiKey"]) as account:
        route = endpoint.route(503, 200)
        webhook = account.webhook(route.url)
        event_id = fleet.event(account)
        assert account.wait_delivery(webhook)["attemptCount"] == 2
        assert "openapi:" in account.get("/openapi.yaml").text
    request = route.requests[1]
    assert Webhook(webhook["secret"]).verify(request.body, dict(request.headers))["id"] == event_id


def commands_of(unit):
    """What systemd runs before the main process, and that process."""
    return [
        [word.replace("$$", "$") for word in shlex.split(unit.get(key, "")) if word[0] != "$"]
        for key in ("ExecStartPre", "ExecStart")
    ]


def test_the_units_commands_migrate_and_deliver(fleet, tls_endpoint):
    unit = pairs((UNITS / "hookfleet.service").read_text())
    user = pwd.getpwnam(unit["User"])
    assert "/usr/bin/hookfleet serve" in unit["ExecStart"]
    identity = as_user(user.pw_uid, user.pw_gid)
    with serving(*commands_of(unit), settings_of(fleet), identity) as url:
        assert_delivers(fleet, url, tls_endpoint("valid"))


@pytest.mark.parametrize(
    "mistake",
    [
        {"HOOKFLEET_DATABASE_URL": ""},
        {"MIGRATE_OPTIONS": "--no-topics --no-such-option"},
        {"HOOKFLEET_CA_FILE": "/etc/passwd"},
    ],
)
def test_the_unit_is_not_restarted_for_a_bad_setting(fleet, mistake):
    unit = pairs((UNITS / "hookfleet.service").read_text())
    before, main = commands_of(unit)
    env = settings_of(fleet) | mistake
    if before:  # systemd restarts after any failure of this
        run(before, env=env)
    ended = subprocess.run(main, env=env, capture_output=True, timeout=TIMEOUT)
    assert str(ended.returncode) in unit["RestartPreventExitStatus"].split(), ended.stderr


def extracted():
    """The package's files, since a slim system's dpkg leaves docs and man pages out."""
    run(["dpkg-deb", "--extract", *BUILT.glob("deb/*.deb"), BUILT / "extracted"])
    return BUILT / "extracted"


def test_the_installed_manuals_links_lead_somewhere():
    docs = extracted() / "usr/share/doc/hookfleet"
    links = [
        (page, link)
        for page in docs.rglob("*.md")
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", FENCED.sub("", page.read_text()))
    ]
    assert (docs / "docs/receiving.md", "../examples/verify/verify.py") in links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_settings_file_asks_for_exactly_what_is_required():
    blanks = pairs(Path("/usr/share/hookfleet/hookfleet.env").read_text())
    described = run(["/usr/bin/hookfleet", "serve", "--help"])
    assert blanks == dict.fromkeys(re.findall(r"(HOOKFLEET_\w+).*\n.*\(required\)", described), "")
    assert Path("/etc/hookfleet").stat().st_mode & 0o007 == 0


def test_systemd_accepts_the_units():
    units = [UNITS / "hookfleet.service", UNITS / "hookfleet@dispatcher.service"]
    done = subprocess.run(["systemd-analyze", "verify", "--man=no", *units], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_the_man_page_has_every_command_and_setting():
    command = ["man", "--warnings", "-l", extracted() / "usr/share/man/man1/hookfleet.1.gz"]
    env = {"PATH": os.defpath, "MANWIDTH": "200"}
    page = subprocess.run(command, capture_output=True, text=True, env=env)
    assert (page.returncode, page.stderr) == (0, "")
    listing = run(["/usr/bin/hookfleet", "--help"]).split("\n\n")[1]
    commands = [line[2:26].strip() for line in listing.splitlines()[1:]]
    settings = re.findall(r"HOOKFLEET_\w+", run(["/usr/bin/hookfleet", "serve", "--help"]))
    assert {"serve", "dead list"} <= set(commands) and settings
    expected = [f"hookfleet {name} [OPTION" for name in commands] + settings
    assert [text for text in expected if text not in page.stdout] == []


def test_the_image_needs_only_libc_from_its_base():
    for program in ("hookfleet", "curl", "jq", "kinit"):
        loaded = re.findall(r"=> (\S+)", run(["ldd", IMAGE / "bin" / program], env={}))
        outside = {
            Path(path).name.split(".")[0] for path in loaded if IMAGE not in Path(path).parents
        }
        assert "libc" in outside
        assert outside <= {"libc", "libm", "libdl", "libpthread", "libresolv", "librt", "libutil"}
    version = re.search(r"librdkafka ([\d.]+)", run([IMAGE / "bin/hookfleet", "--version"]))[1]
    assert [int(part) for part in version.split(".")] >= [2, 10, 1]


def compose(variables):
    command = [DEV_DIR / "compose/bin/docker-compose", "-f", ROOT / "compose.yaml"]
    command += ["--env-file=/dev/null", "config", "--format=json"]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def test_compose_has_no_default_password():
    needed = {"POSTGRES_PASSWORD": "a", "HOOKFLEET_ADMIN_TOKEN": "b", "HOOKFLEET_SECRET_KEY": "c"}
    for name in needed:
        refusal = compose(needed | {name: ""})
        assert refusal.returncode != 0 and name in refusal.stderr


def test_composes_broker_takes_transactions(tmp_path):
    needed = {"POSTGRES_PASSWORD": "a", "HOOKFLEET_ADMIN_TOKEN": "b", "HOOKFLEET_SECRET_KEY": "c"}
    variables = json.loads(compose(needed).stdout)["services"]["kafka"]["environment"]
    apaches_defaults = {
        "offsets.topic.replication.factor": 3,
        "transaction.state.log.replication.factor": 3,
        "transaction.state.log.min.isr": 2,
    }
    properties = {
        name: variables.get("KAFKA_" + name.upper().replace(".", "_"), default)
        for name, default in apaches_defaults.items()
    }
    with Kafka(tmp_path, properties=properties) as kafka:
        emitter = Producer({"bootstrap.servers": kafka.bootstrap, "transactional.id": "emitter"})
        emitter.init_transactions(TIMEOUT)


def test_the_image_delivers_as_compose_runs_it_and_passes_helm_test(fleet, tls_endpoint, authority):
    # In place of CA_FILE: this shows that the image's own public roots are the ones in use.
    with open(IMAGE / "ssl/cacert.pem", "a") as roots:
        roots.write(authority.ca_file.read_text())
    ours = settings_of(fleet)
    services = json.loads(compose(ours | {"POSTGRES_PASSWORD": "unused"}).stdout)["services"]
    migrate, serve = (["hookfleet", *services[n]["command"]] for n in ("migrate", "hookfleet"))
    places = "KAFKA_BROKERS DATABASE_URL TOPIC_PREFIX RETRY_DELAYS LISTEN OPS_LISTEN"
    path = {"PATH": f"{IMAGE}/bin:{os.defpath}"}
    env = services["hookfleet"]["environment"] | path
    env |= {f"HOOKFLEET_{name}": ours[f"HOOKFLEET_{name}"] for name in places.split()}
    user = re.search(r"^USER (\d+):(\d+)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    assert int(user[1]) != 0

    with serving(migrate, serve, env, as_user(int(user[1]), int(user[2]))) as url:
        assert_delivers(fleet, url, tls_endpoint("valid"))
        _, *health = services["hookfleet"]["healthcheck"]["test"]
        run(
            [word.replace("127.0.0.1:9464", env["HOOKFLEET_OPS_LISTEN"]) for word in health],
            env=env,
        )

        token, port = fleet.directory / "token", free_port()
        token.write_text(ours["HOOKFLEET_ADMIN_TOKEN"])
        test = {"API_URL": url, "ACCOUNT": "helm-test", "TIMEOUT": "45", "RECEIVER_URL": ""}
        test |= {"RECEIVER_HOST": "127.0.0.1", "RECEIVER_PORT": str(port)}
        test |= {"HOOKFLEET_LISTEN": f"127.0.0.1:{port}", "HOOKFLEET_ADMIN_TOKEN_FILE": str(token)}
        assert "PASSED" in run(["bash", ROOT / "charts/hookfleet/files/test.sh"], env=test | path)
