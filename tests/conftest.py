"""The fixtures of the system tests; README.md in this folder describes them."""

import os
import resource
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Browser

from support import Authority, Endpoint, Fleet, Kafka, NameServer, Postgres
from support.browser import Console, chromium
from tools.services import DEV_DIR, PgBouncer

FleetFactory = Callable[..., Fleet]

_open_fleets: list[Fleet] = []


def pytest_configure() -> None:
    # An endpoint may hold thousands of hanging connections.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed:
        for fleet in _open_fleets:
            report.sections.extend(fleet.log_tails())
    return report


@pytest.fixture(scope="session")
def servers(tmp_path_factory: pytest.TempPathFactory) -> Iterator[dict[str, Any]]:
    """The servers of `./dev services`, as arguments for Fleet. Tests never stop these."""
    kafka, postgres = Kafka(DEV_DIR / "kafka"), Postgres(DEV_DIR / "postgres")
    if not (kafka.running and postgres.running):
        pytest.fail("use ./dev test, or run ./dev services start first", pytrace=False)
    direct = {"brokers": kafka.bootstrap, "postgres_url": postgres.url()}
    if os.environ.get("HOOKFLEET_TEST_PGBOUNCER"):
        with PgBouncer(tmp_path_factory.mktemp("pgbouncer"), postgres.url()) as pooler:
            yield direct | {"pooler_port": pooler.port}
    else:
        yield direct


@contextmanager
def _fleets(servers: dict[str, Any], paths: pytest.TempPathFactory) -> Iterator[FleetFactory]:
    with ExitStack() as cleanup:

        def make(*, migrate: bool = True, **options: Any) -> Fleet:
            # The pooler stands in front of the shared server only.
            shared = servers | ({"pooler_port": None} if "postgres_url" in options else {})
            fleet = cleanup.enter_context(Fleet(paths.mktemp("fleet"), **shared | options))
            _open_fleets.append(fleet)
            cleanup.callback(_open_fleets.remove, fleet)
            if migrate:
                fleet.run("migrate")
            return fleet

        yield make


@pytest.fixture
def make_fleet(
    servers: dict[str, Any], tmp_path_factory: pytest.TempPathFactory
) -> Iterator[FleetFactory]:
    """Makes migrated fleets with nothing running. Takes Fleet's keywords and `migrate=False`."""
    with _fleets(servers, tmp_path_factory) as make:
        yield make


@pytest.fixture(scope="module")
def make_module_fleet(
    servers: dict[str, Any], tmp_path_factory: pytest.TempPathFactory
) -> Iterator[FleetFactory]:
    with _fleets(servers, tmp_path_factory) as make:
        yield make


@pytest.fixture
def fleet(make_fleet: FleetFactory) -> Fleet:
    return make_fleet()


@pytest.fixture(scope="module")
def shared_fleet(
    make_module_fleet: FleetFactory,
    authority: Authority,
    names: NameServer,
    request: pytest.FixtureRequest,
) -> Fleet:
    """Runs `serve`, trusts `authority`, asks `names`, and takes the module's FLEET_SETTINGS."""
    settings = {"ca_file": authority.ca_file, "dns_servers": names.address}
    fleet = make_module_fleet(**settings | getattr(request.module, "FLEET_SETTINGS", {}))
    fleet.start("serve")
    return fleet


@pytest.fixture(scope="module")
def api_fleet(make_module_fleet: FleetFactory) -> Fleet:
    """Has only `api` running, so nothing is delivered and history stays as a test writes it."""
    fleet = make_module_fleet()
    fleet.start("api")
    return fleet


@pytest.fixture(scope="session")
def authority(tmp_path_factory: pytest.TempPathFactory) -> Authority:
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def names() -> Iterator[NameServer]:
    with NameServer() as server:
        yield server


@pytest.fixture
def endpoint() -> Iterator[Endpoint]:
    with Endpoint() as server:
        yield server


@pytest.fixture
def tls_endpoint(authority: Authority, tmp_path: Path) -> Iterator[Callable[[str], Endpoint]]:
    """Makes HTTPS endpoints whose certificate is valid, expired, wrong-name or untrusted."""
    contexts = {
        "valid": authority.server_context,
        "expired": lambda: authority.server_context(expired=True),
        "wrong-name": lambda: authority.server_context("elsewhere.invalid"),
        "untrusted": lambda: Authority(tmp_path).server_context(),
    }
    with ExitStack() as cleanup:
        yield lambda kind="valid": cleanup.enter_context(Endpoint(contexts[kind]()))


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with chromium() as running:
        yield running


@pytest.fixture
def console(browser: Browser, shared_fleet: Fleet) -> Iterator[Console]:
    """A new tab, away from UTC. A script error or a policy violation in it fails the test."""
    tab = Console(browser, shared_fleet.api_url, timezone_id="Asia/Kolkata")
    yield tab
    tab.page.close()
    assert not tab.faults
