"""Private Kafka, PostgreSQL and PgBouncer servers on loopback.

`./dev services`, the tests and the benchmarks all start theirs through these classes. Each server
keeps its state in the folder it is given, so another process can pick it up or stop it.
Only the standard library is used: this runs before any venv exists.
"""

from .kafka import Kafka
from .pgbouncer import PgBouncer
from .ports import free_port
from .postgres import Postgres
from .state import DEV_DIR, ROOT, ServiceError

__all__ = ["DEV_DIR", "ROOT", "Kafka", "PgBouncer", "Postgres", "ServiceError", "free_port"]
