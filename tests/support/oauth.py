"""An OAuth2 authorization server, built on oauthlib, to put on an Endpoint's routes."""

import base64
from types import SimpleNamespace
from typing import Any
from urllib.parse import unquote_plus

from oauthlib.oauth2 import BackendApplicationServer, RequestValidator

from .endpoint import Reply, Request, Route

CLIENT_ID = "hook fleet:1"
CLIENT_SECRET = "s3cr3t +/=&%é-0123456789"


class TokenServer(RequestValidator):
    """Takes the client's secret in one way only, `header` or `form`. `tokens` are in force."""

    def __init__(self, route: Route, login: str = "header", expires_in: int = 3600) -> None:
        self.route = route
        self.tokens: list[str] = []
        self.scopes: list[str] = []
        self._login = login
        self._server = BackendApplicationServer(self, token_expires_in=expires_in)
        route.script(self.issue)

    def auth(self, **members: object) -> dict[str, object]:
        """A webhook's `auth`."""
        client = {"clientId": CLIENT_ID, "clientSecret": CLIENT_SECRET}
        return {"type": "oauth2", "tokenUrl": self.route.url, **client, **members}

    def issue(self, request: Request) -> Reply:
        headers, body, status = self._server.create_token_response(
            self.route.url, request.method, request.body.decode(), dict(request.header_lines)
        )
        return Reply(status, headers, body)

    def guard(self, request: Request) -> int:
        """A step for the protected route."""
        headers = dict(request.header_lines)
        is_valid, _ = self._server.verify_request(self.route.url, "POST", None, headers)
        return 200 if is_valid else 401

    def authenticate_client(self, request: Any) -> bool:
        given = [request.client_id, request.client_secret]
        if self._login == "header":
            basic = request.headers.get("Authorization", "").removeprefix("Basic ")
            given = [unquote_plus(part) for part in base64.b64decode(basic).decode().split(":")]
        request.client = SimpleNamespace(client_id=CLIENT_ID)
        return given == [CLIENT_ID, CLIENT_SECRET]

    def validate_grant_type(self, _id: str, grant_type: str, *_: Any) -> bool:
        return grant_type == "client_credentials"

    def get_default_scopes(self, *_: Any) -> list[str]:
        return []

    def validate_scopes(self, _id: str, scopes: list[str], *_: Any) -> bool:
        self.scopes = scopes
        return True

    def save_bearer_token(self, token: dict[str, Any], *_: Any) -> None:
        self.tokens.append(token["access_token"])

    def validate_bearer_token(self, token: str, *_: Any) -> bool:
        return token in self.tokens
