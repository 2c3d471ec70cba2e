"""However an answer spells a secret again, history does not keep it."""

import base64
import gzip
import html
import json
import re
from urllib.parse import quote, quote_plus

from support import Reply
from support.inbox import Inbox, source

TOKEN = "Zk9/qW+7Lm<x>&Tp\"3v'R8 dY=5n\\J2h"
PATH_KEY, QUERY_KEY = "pK4vN8sQ2wE6rT1yU5iO", "qZ7x+C3v/B9n=M1k"


def escaped(pattern):
    return lambda text: re.sub(r"\W", lambda found: pattern % ord(found[0]), text)


def in_base64(before):
    return lambda text: base64.b64encode((before + text).encode()).decode()


SPELLINGS = {
    "as sent": str,
    "upper case": str.upper,
    "JSON": lambda text: json.dumps(text)[1:-1],
    "PHP's JSON": lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    "JSON in JSON": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "JSON with numbers": escaped("\\u%04x"),
    "a string literal": escaped("\\x%02x"),
    "a path": lambda text: quote(text, safe=""),
    "a form": quote_plus,
    "a URL in a URL": lambda text: quote(quote(text, safe="")),
    "HTML": html.escape,
    "HTML twice": lambda text: html.escape(html.escape(text)),
    "HTML with numbers": escaped("&#%d;"),
    "HTML in Go's JSON": lambda text: html.escape(text).replace("&", "\\u0026"),
    "base64": in_base64(""),
    "base64 after 1 byte": in_base64("\1"),
    "base64 after 2 bytes": in_base64("\1\1"),
    "base64 in a URL": lambda text: quote(in_base64("")(text), safe=""),
    "base64url": lambda text: base64.urlsafe_b64encode(text.encode()).decode(),
    "base64 of JSON": lambda text: in_base64("")(json.dumps(text)),
    "hex": lambda text: text.encode().hex(),
    "cut short": lambda text: text[:10],
    "without its start": lambda text: text[-10:],
}


def snippets(fleet, endpoint, replies, suffix="", **fields):
    account = fleet.account()
    webhooks = {}
    for number, (name, reply) in enumerate(replies.items()):
        path = f"/{number}{suffix}"
        endpoint.route(reply, path=path.partition("?")[0])
        webhooks[name] = account.webhook(endpoint.url(path), **fields)
    fleet.event(account)
    return {
        name: account.wait_delivery(webhook)["attempts"][0]["responseSnippet"]
        for name, webhook in webhooks.items()
    }


def test_every_spelling_of_a_token_is_masked_and_the_rest_stays(shared_fleet, endpoint):
    replies = {
        name: Reply(body=f"no such Bearer token: {spell(TOKEN)} (try again)")
        for name, spell in SPELLINGS.items()
    }
    kept = snippets(shared_fleet, endpoint, replies, headers={"Authorization": f"Bearer {TOKEN}"})
    # Base64's first and last digits hold other bytes.
    masked = re.compile(r"no such Bearer token: \w{0,2}\*{10,}\w{0,2}(=|%3D)* \(try again\)")
    assert {name: text for name, text in kept.items() if not masked.fullmatch(text)} == {}


def test_a_token_is_masked_wherever_the_snippet_ends(shared_fleet, endpoint):
    spelled = "".join(f"&#{ord(each)};" for each in TOKEN)
    replies = {room: Reply(body="." * (1024 - room) + spelled) for room in (1, 6, 30)}
    kept = snippets(shared_fleet, endpoint, replies, headers={"X-Key": TOKEN})
    assert {room: text.lstrip(".") for room, text in kept.items()} == {n: "*" * n for n in replies}


def test_keys_in_the_url_and_the_signing_secret_are_masked(shared_fleet, endpoint):
    secret = "whsec_" + base64.b64encode(TOKEN.encode()).decode()
    replies = {
        "target": lambda request: Reply(body=f"Cannot POST {request.target}"),
        "decoded": Reply(body=f"unknown key {QUERY_KEY}"),
        "secret": Reply(body=f"signed with {secret}"),
        "compressed": Reply(
            body=gzip.compress(secret.encode()), headers={"Content-Encoding": "gzip"}
        ),
    }
    suffix = f"/{PATH_KEY}?api_key={quote(QUERY_KEY, safe='')}&debug=true"
    kept = snippets(shared_fleet, endpoint, replies, suffix, secret=secret)
    assert {name: re.sub(r"\*+", "*", text or "") for name, text in kept.items()} == {
        "target": "Cannot POST /0/*?api_key=*&debug=true",
        "decoded": "unknown key *",
        "secret": "signed with *",
        "compressed": "",
    }


def test_the_inbox_masks_what_its_handler_says_back(fleet, endpoint):
    route = endpoint.route(
        lambda request: Reply(401, body=json.dumps([request.target, request.headers["x-key"]])),
        path="/in",
    )
    handler = {"url": f"{route.url}?key={PATH_KEY}", "headers": {"X-Key": TOKEN}}
    inbox = Inbox(fleet, {"shop": source(handler=handler, retryDelays=[])})
    inbox.send("shop", "e1")
    inbox.settle("shop")
    kept = re.sub(r"\*+", "*", inbox.events("shop")["e1"]["last_error"])
    assert kept == 'the handler answered 401: ["/in?key=*", "*"]'
    assert PATH_KEY not in inbox.process.stderr
