"""Where the servers keep their files, and what they remember between runs."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from .ports import free_port

ROOT = Path(__file__).resolve().parents[2]
DEV_DIR = Path(os.environ.get("HOOKFLEET_DEV_DIR") or ROOT / ".dev").resolve()


class ServiceError(Exception):
    """A server could not be set up, started or stopped."""


class State:
    """Values that are chosen once, such as ports and passwords, in a file for its owner alone."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self._path = directory / "state.json"
        self._values = json.loads(self._path.read_text()) if self._path.exists() else {}

    def get(self, name: str, choose: Callable[[], str]) -> str:
        if name not in self._values:
            self._set(name, choose())
        return self._values[name]

    def port(self, name: str) -> int:
        return int(self.get(name, lambda: str(free_port())))

    def renew_port(self, name: str) -> None:
        """Before a start: keeps the remembered port unless another program has taken it."""
        self._set(name, str(free_port(self.port(name))))

    def _set(self, name: str, value: str) -> None:
        self._values[name] = value
        self._path.touch(mode=0o600)
        self._path.write_text(json.dumps(self._values, indent=2))
