"""Debian's Chromium, driven by Playwright, with the console open in it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from playwright.sync_api import (
    APIResponse,
    Browser,
    ConsoleMessage,
    Locator,
    Page,
    Request,
    Route,
    expect,
    sync_playwright,
)

from .api import Account, Json
from .fleet import Fleet
from .waiting import TIMEOUT, wait_until

PHONE = {"width": 360, "height": 740}


@contextmanager
def chromium() -> Iterator[Browser]:
    path = shutil.which("chromium")
    assert path, "chromium is not on PATH; ./dev test installs it"
    expect.set_options(timeout=TIMEOUT * 1000)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=["--disable-gpu"]) as browser,
    ):
        yield browser


def link_token(fleet: Fleet, account: Account, **fields: object) -> str:
    return fleet.admin().call("POST", f"/v1/accounts/{account.id}/console-links", fields)["token"]


def expire_links(fleet: Fleet, account: Account) -> None:
    expire = "UPDATE hookfleet.console_links SET expires_at = now() WHERE account_id = %s"
    fleet.sql(expire, [account.id])


def path_of(delivery: Json) -> str:
    return f"/webhooks/{delivery['webhookId']}/deliveries/{delivery['id']}"


class Changes:
    """Stands between a tab and the API, for the requests that change something.

    The API gets each one. The first `lose` answers are dropped. With `hold`, the others wait for
    pass_on().
    """

    def __init__(self, page: Page, *, lose: int = 0, hold: bool = False) -> None:
        self.requests: list[Request] = []
        self.answers: list[APIResponse] = []
        self._page, self._lose, self._hold = page, lose, hold
        self._held: list[tuple[Route, APIResponse]] = []
        page.route("**/v1/**", self._meet)

    def wait(self, count: int = 1) -> None:
        # Playwright runs handlers only while it is being called.
        wait_until(lambda: self._page.evaluate("1") and len(self.answers) >= count, "a change")

    def pass_on(self) -> None:
        self._hold = False
        while self._held:
            route, answer = self._held.pop(0)
            route.fulfill(response=answer)

    def _meet(self, route: Route) -> None:
        if route.request.method == "GET" or route.request.url.endswith("/preview"):
            return route.fallback()
        self.requests.append(route.request)
        answer = route.fetch()
        self.answers.append(answer)
        if len(self.answers) <= self._lose:
            return route.abort()
        return self._held.append((route, answer)) if self._hold else route.fulfill(response=answer)


class Console:
    """One tab. `faults` gathers script errors, policy violations and requests to other origins."""

    def __init__(self, browser: Browser, origin: str, **options: Any) -> None:
        self.origin = origin
        self.faults: list[str] = []
        self.page: Page = browser.new_page(**options)
        self.page.set_default_timeout(TIMEOUT * 1000)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._note_message)
        self.page.on("request", lambda request: self._note_request(request.url))

    def open(self, path: str = "/", token: str | None = None) -> None:
        """With a token, signs in as a link does."""
        if token:
            self.page.goto(f"{self.origin}/console/#token={token}&to={quote(path, safe='')}")
        else:
            self.page.goto(f"{self.origin}/console/#{path}")

    def refresh(self) -> None:
        """As when the user comes back to the tab, which saves waiting for the next poll."""
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def stop_polling(self) -> None:
        """Call before open(). The tab then learns of a change only through its own actions."""
        self.page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")

    def button(self, name: str) -> Locator:
        """In the dialog, if one is open."""
        scope = self.dialog if self.dialog.count() else self.page
        return scope.get_by_role("button", name=name, exact=True)

    def link(self, name: str) -> Locator:
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label: str) -> Locator:
        return self.page.get_by_label(label, exact=True)

    def unfold(self, *groups: str) -> None:
        for group in groups:
            self.page.locator("summary").get_by_text(group, exact=True).click()

    def second_click(self, target: Locator) -> None:
        """The second half of a double click, on what the first half has brought up."""
        target.hover()
        self.page.mouse.down(click_count=2)
        self.page.mouse.up(click_count=2)

    def shows(self, text: str) -> None:
        __tracebackhide__ = True
        expect(self.page.locator("body")).to_contain_text(text, use_inner_text=True)

    @property
    def dialog(self) -> Locator:
        return self.page.get_by_role("dialog")

    @property
    def rows(self) -> Locator:
        return self.page.locator("tbody tr")

    def _note_message(self, message: ConsoleMessage) -> None:
        # Chromium logs each 4xx and 5xx, which the console is meant to meet.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def _note_request(self, url: str) -> None:
        if not url.removeprefix("blob:").startswith(f"{self.origin}/"):
            self.faults.append(f"a request to {url}")
