"""The harness of the system tests; tests/README.md describes it."""

from tools.services import Kafka, Postgres, free_port

from .api import Account, Client
from .certificates import Authority
from .dns import NameServer
from .endpoint import Endpoint, Gate, Reply, Request, Route
from .fleet import Fleet
from .kafka import Record
from .process import BINARY, RELEASED_BINARY, Process
from .proxy import Proxy
from .relay import Relay
from .waiting import stays, wait_until

__all__ = [
    "BINARY",
    "RELEASED_BINARY",
    "Account",
    "Authority",
    "Client",
    "Endpoint",
    "Fleet",
    "Gate",
    "Kafka",
    "NameServer",
    "Postgres",
    "Process",
    "Proxy",
    "Record",
    "Relay",
    "Reply",
    "Request",
    "Route",
    "free_port",
    "stays",
    "wait_until",
]
