"""Free loopback ports that stay free until their server binds them."""

import random
import socket

# Below Linux's range for outgoing connections, so that no client takes a port in the meantime.
_RANGE = range(15000, 32000)
_claims: dict[int, socket.socket] = {}


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def _claim(port: int) -> bool:
    """Keeps parallel test workers off the port. The kernel drops the claim when we exit."""
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0hookfleet-port-{port}")
    except OSError:
        claim.close()
        return False
    _claims[port] = claim
    if len(_claims) > 256:
        _claims.pop(next(iter(_claims))).close()
    return True


def free_port(preferred: int | None = None) -> int:
    if preferred and _is_free(preferred):
        return preferred
    chooser = random.SystemRandom()  # a test may have seeded the global generator
    while True:
        port = chooser.choice(_RANGE)
        if _claim(port) and _is_free(port):
            return port
