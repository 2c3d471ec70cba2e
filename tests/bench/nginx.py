"""The endpoint: one nginx worker on loopback."""

import secrets
import shutil
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Self

from support import Authority, free_port
from tools.services.daemon import Daemon

DOMAIN = "bench.test"

CONFIG = """
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
daemon off;
master_process off;
pid nginx.own-pid;
error_log stderr;
worker_rlimit_nofile 16384;
events {{ worker_connections 16000; }}
http {{
    access_log off;
    log_format arrival "$msec $http_webhook_id";
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    keepalive_requests 100000000;
    ssl_protocols TLSv1.3;
    ssl_certificate {certificate};
    ssl_certificate_key {certificate};
    ssl_session_tickets off;
    server {{
        listen 127.0.0.1:{port} backlog=8192;
        listen 127.0.0.1:{tls_port} ssl backlog=8192;
        location / {{ return 200 ok; }}
        location /fail {{ return 500; }}
        location /close {{ keepalive_timeout 0; return 200 ok; }}
        location /slow {{ echo_read_request_body; echo_sleep 0.1; echo ok; }}
        location /sleepy {{ echo_read_request_body; echo_sleep 4; echo ok; }}
        location /logged {{ access_log arrivals.log arrival buffer=64k flush=1s; return 200 ok; }}
        location /status {{ stub_status; }}
        location /token {{ return 200 '{{"access_token": "{token}", "expires_in": 3600}}'; }}
    }}
    server {{
        listen 127.0.0.1:{mutual_port} ssl backlog=8192;
        ssl_client_certificate {authority};
        ssl_verify_client on;
        location / {{ return 200 ok; }}
    }}
}}
"""


class Nginx:
    def __init__(self, directory: Path) -> None:
        directory.mkdir()
        self.authority = Authority(directory)
        self.daemon = Daemon(directory, "nginx")
        self.arrivals = directory / "arrivals.log"
        self._directory = directory
        self._asked = 0
        self._ports = {"http": free_port(), "https": free_port(), "mutual": free_port()}
        self.mutual_url = f"https://127.0.0.1:{self._ports['mutual']}/"  # needs a certificate

    def url(self, path: str = "/", scheme: str = "http", host: str = "127.0.0.1") -> str:
        return f"{scheme}://{host}:{self._ports[scheme]}{path}"

    def requests(self) -> int:
        """How many it has served, apart from these."""
        with closing(HTTPConnection("127.0.0.1", self._ports["http"])) as connection:
            connection.request("GET", "/status")
            served = int(connection.getresponse().read().splitlines()[2].split()[2])
        self._asked += 1
        return served - self._asked

    def __enter__(self) -> Self:
        config = self._directory / "nginx.conf"
        certificate = self.authority.issue("127.0.0.1", f"*.{DOMAIN}")
        config.write_text(
            CONFIG.format(
                certificate=certificate,
                port=self._ports["http"],
                tls_port=self._ports["https"],
                mutual_port=self._ports["mutual"],
                authority=self.authority.ca_file,
                token=secrets.token_urlsafe(600),  # as long as a usual JWT
            )
        )
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        self.daemon.start([program, "-e", "stderr", "-p", self._directory, "-c", config])
        self.daemon.wait_ready((self._directory / "nginx.own-pid").exists)
        return self

    def __exit__(self, *_: object) -> None:
        self.daemon.stop()
