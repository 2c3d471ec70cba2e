#!/usr/bin/env python3
"""An endpoint that verifies `standard` signatures. It needs only Python's standard library.

WEBHOOK_SECRET=whsec_... verify.py 127.0.0.1:PORT
"""

import base64
import hmac
import os
import re
import sys
import time
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOLERANCE_SECONDS = 300
MAX_BODY_BYTES = 2 << 20


def is_authentic(secret: str, headers: Message, body: bytes) -> bool:
    """`body` must be the bytes as they arrived, and not JSON that was parsed and written again."""
    timestamp = headers.get("webhook-timestamp", "")
    if not re.fullmatch("[0-9]{1,12}", timestamp):
        return False
    if abs(time.time() - int(timestamp)) > TOLERANCE_SECONDS:
        return False
    key = base64.b64decode(secret.removeprefix("whsec_"))
    content = f"{headers.get('webhook-id', '')}.{timestamp}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(key, content, "sha256"))
    # During a rotation there is a signature for each key.
    offered = headers.get("webhook-signature", "").encode().split()
    return any(hmac.compare_digest(signature, expected) for signature in offered)


class Endpoint(BaseHTTPRequestHandler):
    secret = ""

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not re.fullmatch("[0-9]{1,12}", length) or int(length) > MAX_BODY_BYTES:
            self.send_error(413)
        elif not is_authentic(self.secret, self.headers, self.rfile.read(int(length))):
            self.send_error(401)
        else:
            # Store the event here, unless its id is stored already, and only then answer.
            print("verified", self.headers["webhook-id"], flush=True)
            self.send_response(204)
            self.end_headers()


if __name__ == "__main__":
    Endpoint.secret = os.environ.get("WEBHOOK_SECRET", "")
    if len(sys.argv) != 2 or not Endpoint.secret:
        sys.exit(__doc__)
    host, port = sys.argv[1].split(":")
    with ThreadingHTTPServer((host, int(port)), Endpoint) as server:
        print("listening on", sys.argv[1], flush=True)
        server.serve_forever()
