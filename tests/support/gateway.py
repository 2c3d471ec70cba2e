"""nginx in front of an endpoint, and in front of the API."""

import shutil
from pathlib import Path
from typing import Self

from tools.services import free_port
from tools.services.daemon import Daemon

from .certificates import Authority
from .waiting import wait_until

CONFIG = """
daemon off;
master_process off;
pid nginx.own-pid;
error_log stderr;
events {{ }}
http {{
    log_format seen "$uri|$ssl_client_s_dn|$ssl_protocol|$connection|$ssl_session_reused";
    access_log seen.log seen;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    ssl_certificate {certificate};
    ssl_certificate_key {certificate};
    ssl_session_cache shared:sessions:1m;
    server {{
        listen 127.0.0.1:{port} ssl;
        {server}
    }}
}}
"""

GATEWAY = """
        ssl_protocols {protocol};
        ssl_client_certificate {clients};
        ssl_verify_client {verify};
        location / {{ return 200 ok; }}
        location /close {{ keepalive_timeout 0; return 200 ok; }}
"""

PREFIX_PROXY = """
        gzip on;
        gzip_types application/json;
        location {prefix}/ {{ proxy_pass {upstream}/; }}
"""


class Nginx:
    """One HTTPS server, for a `with`."""

    def __init__(self, directory: Path, own: Authority, server: str) -> None:
        self.port = free_port()
        self._directory = directory / f"nginx-{self.port}"
        self._directory.mkdir()
        self._daemon = Daemon(self._directory, "nginx")
        self._config = self._directory / "nginx.conf"
        text = CONFIG.format(certificate=own.issue(), port=self.port, server=server)
        self._config.write_text(text)

    def url(self, path: str = "/") -> str:
        return f"https://127.0.0.1:{self.port}{path}"

    def __enter__(self) -> Self:
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        self._daemon.start([program, "-e", "stderr", "-p", self._directory, "-c", self._config])
        self._daemon.wait_ready((self._directory / "nginx.own-pid").exists)
        return self

    def __exit__(self, *_: object) -> None:
        self._daemon.stop()


class PrefixProxy(Nginx):
    """Serves `upstream` under a path. It compresses JSON, and so marks ETags as weak."""

    def __init__(self, directory: Path, own: Authority, prefix: str, upstream: str) -> None:
        super().__init__(directory, own, PREFIX_PROXY.format(prefix=prefix, upstream=upstream))


class Gateway(Nginx):
    """Asks for client certificates: `verify` is `on` or `optional`. /close keeps no connection."""

    def __init__(
        self, directory: Path, own: Authority, clients: Authority, protocol: str, verify: str = "on"
    ) -> None:
        server = GATEWAY.format(protocol=protocol, clients=clients.ca_file, verify=verify)
        super().__init__(directory, own, server)

    def seen(self) -> list[dict[str, str]]:
        """Each request so far."""
        names = ("path", "client", "protocol", "connection", "resumed")
        lines = (self._directory / "seen.log").read_text().splitlines()
        return [dict(zip(names, line.split("|"), strict=True)) for line in lines]

    def wait(self, count: int) -> list[dict[str, str]]:
        wait_until(lambda: len(self.seen()) >= count, f"{count} requests at the gateway")
        return self.seen()
