"""A private PgBouncer in transaction mode, in front of every database of one server."""

import shutil
import signal
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from .daemon import Daemon
from .state import State
from .unprivileged import (
    as_server_user,
    remove_server_directory,
    server_directory,
    write_server_file,
)

_CONFIG = """\
[databases]
* = host={server.hostname} port={server.port}

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {users}
pool_mode = transaction
; Hand out the connections in turn, so that reliance on session state shows at once.
server_round_robin = 1
min_pool_size = 2
max_client_conn = 500
server_login_retry = 1
"""


class PgBouncer:
    """A context manager. Clients keep the user and password of `server_url` and use `port`."""

    def __init__(self, directory: Path, server_url: str) -> None:
        self.port = State(directory).port("port")
        self.daemon = Daemon(directory, "pgbouncer")
        self._home = directory / "server"
        self._server = urlsplit(server_url)

    def __enter__(self) -> Self:
        home, server = server_directory(self._home), self._server
        users = write_server_file(home / "users.txt", f'"{server.username}" "{server.password}"\n')
        config = write_server_file(
            home / "pgbouncer.ini", _CONFIG.format(server=server, port=self.port, users=users)
        )
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        self.daemon.start([program, config], **as_server_user())
        self.daemon.wait_ready(lambda: "process up" in self.daemon.log())
        return self

    def __exit__(self, *_: object) -> None:
        self.daemon.stop(signal.SIGKILL)
        remove_server_directory(self._home)
