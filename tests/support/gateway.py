"""nginx as a gateway that asks for client certificates."""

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
    ssl_protocols {protocol};
    ssl_certificate {certificate};
    ssl_certificate_key {certificate};
    ssl_client_certificate {clients};
    ssl_session_cache shared:sessions:1m;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_verify_client {verify};
        location / {{ return 200 ok; }}
        location /close {{ keepalive_timeout 0; return 200 ok; }}
    }}
}}
"""


class Gateway:
    """For a `with`. `verify` is `on` or `optional`. Under /close it keeps no connection."""

    def __init__(
        self, directory: Path, own: Authority, clients: Authority, protocol: str, verify: str = "on"
    ) -> None:
        self.port = free_port()
        self._directory = directory / f"nginx-{self.port}"
        self._directory.mkdir()
        self._daemon = Daemon(self._directory, "nginx")
        self._config = self._directory / "nginx.conf"
        files = {"certificate": own.issue(), "clients": clients.ca_file}
        self._config.write_text(
            CONFIG.format(**files, protocol=protocol, verify=verify, port=self.port)
        )

    def url(self, path: str = "/") -> str:
        return f"https://127.0.0.1:{self.port}{path}"

    def seen(self) -> list[dict[str, str]]:
        """Each request so far."""
        names = ("path", "client", "protocol", "connection", "resumed")
        lines = (self._directory / "seen.log").read_text().splitlines()
        return [dict(zip(names, line.split("|"), strict=True)) for line in lines]

    def wait(self, count: int) -> list[dict[str, str]]:
        wait_until(lambda: len(self.seen()) >= count, f"{count} requests at the gateway")
        return self.seen()

    def __enter__(self) -> Self:
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        self._daemon.start([program, "-e", "stderr", "-p", self._directory, "-c", self._config])
        self._daemon.wait_ready((self._directory / "nginx.own-pid").exists)
        return self

    def __exit__(self, *_: object) -> None:
        self._daemon.stop()
