"""Clients of the REST API."""

import ssl
from collections.abc import Mapping
from typing import Any

import httpx

from .waiting import TIMEOUT, wait_until

Json = dict[str, Any]

# The API is plain HTTP; a ready context saves every client from loading the system's roots.
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Client(httpx.Client):
    """get(), post() and the rest return the response unchecked; call() checks it."""

    def __init__(
        self, base_url: str, token: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(
            base_url=base_url, headers=headers, timeout=TIMEOUT, verify=_TLS, trust_env=False
        )
        self.token = token
        if token:
            self.headers["Authorization"] = f"Bearer {token}"

    def call(
        self, method: str, path: str, body: Any = None, *, expect: int | None = None, **options: Any
    ) -> Any:
        """Returns the answer's JSON. Its status must be `expect`, or else any 2xx."""
        __tracebackhide__ = True
        response = self.request(method, path, json=body, **options)
        if not (response.status_code == expect if expect else response.is_success):
            raise AssertionError(f"{method} {path}: {response.status_code} {response.text}")
        return response.json() if response.content else None

    def all_pages(self, path: str, **filters: Any) -> list[Json]:
        items, params = [], {"limit": 100, **filters}
        while True:
            page = self.call("GET", path, params=params)
            items += page["data"]
            if not page.get("nextCursor"):
                return items
            params["cursor"] = page["nextCursor"]


class Account(Client):
    """A client with one account's key. A webhook or delivery is given as its JSON or its id."""

    def __init__(self, base_url: str, account_id: str, key: str) -> None:
        super().__init__(base_url, key)
        self.id = account_id

    def webhook(self, url: str, **fields: Any) -> Json:
        return self.call("POST", "/v1/webhooks", {"url": url, **fields}, expect=201)

    def deliveries(self, webhook: Json | str, **filters: Any) -> list[Json]:
        return self.all_pages(f"/v1/webhooks/{_id(webhook)}/deliveries", **filters)

    def delivery(self, webhook: Json | str, delivery: Json | str) -> Json:
        return self.call("GET", f"/v1/webhooks/{_id(webhook)}/deliveries/{_id(delivery)}")

    def wait_deliveries(
        self, webhook: Json | str, status: str, count: int, timeout: float = TIMEOUT, **filters: Any
    ) -> list[Json]:
        """Returns the deliveries with this status, newest first, once there are `count`."""
        __tracebackhide__ = True

        def reached() -> list[Json] | None:
            found = [d for d in self.deliveries(webhook, **filters) if d["status"] == status]
            return found if len(found) >= count else None

        def what() -> str:
            return f"{count} {status}; the newest are {self.deliveries(webhook, **filters)[:5]}"

        return wait_until(reached, what, timeout)

    def wait_delivery(
        self,
        webhook: Json | str,
        status: str = "DELIVERED",
        timeout: float = TIMEOUT,
        **filters: Any,
    ) -> Json:
        """Returns the newest delivery with this status, with its payload and attempts."""
        __tracebackhide__ = True
        newest = self.wait_deliveries(webhook, status, 1, timeout, **filters)[0]
        return self.wait_details(webhook, newest)

    def wait_details(self, webhook: Json | str, delivery: Json | str) -> Json:
        """The body and earlier attempts come by other partitions, so they can trail the status."""
        __tracebackhide__ = True

        def whole() -> Json | None:
            found = self.delivery(webhook, delivery)
            has_attempts = len({a["number"] for a in found["attempts"]}) >= found["attemptCount"]
            return found if found["contentType"] is not None and has_attempts else None

        return wait_until(whole, lambda: f"the rest of {self.delivery(webhook, delivery)}")


def _id(thing: Json | str) -> str:
    return thing if isinstance(thing, str) else thing["id"]
