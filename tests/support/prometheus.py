"""A private Prometheus that scrapes hookfleet processes and loads the chart's rules."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import httpx

from tools.services import ROOT, free_port
from tools.services.daemon import Daemon

from .api import Client, Json
from .process import Process

RULE_FILES = sorted((ROOT / "charts/hookfleet/files/alerts").glob("*.yaml"))


class Prometheus:
    """Each key of `namespaces` becomes that label on its processes' series, as in Kubernetes."""

    def __init__(self, directory: Path, namespaces: Mapping[str, Iterable[Process]]) -> None:
        targets = [
            {"targets": [p.env["HOOKFLEET_OPS_LISTEN"] for p in ps], "labels": {"namespace": name}}
            for name, ps in namespaces.items()
        ]
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": list(map(str, RULE_FILES)),
            "scrape_configs": [{"job_name": "hookfleet", "static_configs": targets}],
        }
        (directory / "prometheus.yml").write_text(json.dumps(config))
        address = f"127.0.0.1:{free_port()}"
        self._client = Client(f"http://{address}")
        self._daemon = Daemon(directory, "prometheus")
        self._daemon.start(
            [
                "prometheus",
                f"--config.file={directory}/prometheus.yml",
                f"--storage.tsdb.path={directory}/data",
                f"--web.listen-address={address}",
            ]
        )
        self._daemon.wait_ready(self._is_ready)

    def query(self, expression: str) -> list[Json]:
        """The labels of each series in the result, with its `value` among them."""
        result = self._get("query", query=expression)["result"]
        return [series["metric"] | {"value": float(series["value"][1])} for series in result]

    def rules(self) -> list[Json]:
        return [rule for group in self._get("rules")["groups"] for rule in group["rules"]]

    def alerts(self, **labels: str) -> list[Json]:
        """The labels of the alerts whose condition holds, be they pending or firing."""
        found = (alert["labels"] for alert in self._get("alerts")["alerts"])
        return [alert for alert in found if labels.items() <= alert.items()]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()
        self._daemon.stop()

    def _get(self, path: str, **params: str) -> Json:
        return self._client.call("GET", f"/api/v1/{path}", params=params)["data"]

    def _is_ready(self) -> bool:
        with contextlib.suppress(httpx.TransportError):
            return self._client.get("/-/ready").is_success
        return False
