"""PostgreSQL and PgBouncer refuse to run as root, so root runs them as the postgres user."""

import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any


def as_server_user() -> dict[str, Any]:
    """Options for subprocess. The caller's PG* variables must not steer a private server."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    options: dict[str, Any] = {"cwd": "/", "env": environment}
    if os.geteuid() == 0:
        user = pwd.getpwnam("postgres")
        options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
    return options


def _hand_over(path: Path) -> None:
    if os.geteuid() == 0:
        shutil.chown(path, "postgres", "postgres")


def server_directory(path: Path) -> Path:
    """Makes a private folder for the server's user, and returns its real path.

    Where that user cannot reach `path`, as under root's home, `path` becomes a link into /var/tmp.
    """
    if not path.exists():
        path.unlink(missing_ok=True)
        if subprocess.run(["test", "-x", path.parent], **as_server_user()).returncode == 0:
            path.mkdir(mode=0o700)
        else:
            path.symlink_to(tempfile.mkdtemp(prefix="hookfleet-", dir="/var/tmp"))
        _hand_over(path)
    return path.resolve()


def write_server_file(path: Path, text: str) -> Path:
    path.write_text(text)
    _hand_over(path)
    return path


def remove_server_directory(path: Path) -> None:
    if path.exists():
        shutil.rmtree(path.resolve())
    path.unlink(missing_ok=True)
