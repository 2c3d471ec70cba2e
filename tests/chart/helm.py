"""Helm, the chart, and the scenarios in its ci/ folder."""

import base64
import json
import subprocess
from collections.abc import Iterable, Mapping
from typing import Any

import yaml

from tools.services import DEV_DIR, ROOT

Object = dict[str, Any]

CHART = ROOT / "charts/hookfleet"
SCENARIOS = sorted(path.name.removesuffix("-values.yaml") for path in CHART.glob("ci/*"))


class HelmError(AssertionError):
    pass


def helm(*arguments: object, values: Mapping[str, Any] | None = None) -> str:
    """`values` outrank any file among the arguments."""
    __tracebackhide__ = True
    home = str(DEV_DIR / "helm/home")  # and nothing of the caller's, least of all its cluster
    done = subprocess.run(
        [DEV_DIR / "helm/bin/helm", *map(str, arguments), *(["-f", "-"] if values else [])],
        input=json.dumps(values),
        env={"HOME": home},
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        raise HelmError(done.stdout + done.stderr)
    return done.stdout


def scenario_file(name: str) -> str:
    return f"--values={CHART}/ci/{name}-values.yaml"


def render(scenario: str, release: str = "hookfleet", **values: Any) -> list[Object]:
    text = helm("template", release, CHART, scenario_file(scenario), values=values)
    return [document for document in yaml.safe_load_all(text) if document]


def component(thing: Object) -> str:
    return thing["metadata"]["labels"].get("app.kubernetes.io/component", "")


def of_kind(objects: Iterable[Object], *kinds: str) -> dict[str, Object]:
    """Keyed by component."""
    return {component(thing): thing for thing in objects if thing["kind"] in kinds}


def pods(objects: Iterable[Object]) -> dict[str, Object]:
    """Every pod or pod template, keyed by component."""
    owners = of_kind(objects, "Deployment", "Job", "Pod")
    return {name: owner["spec"].get("template", owner) for name, owner in owners.items()}


def secret(name: str, content: Mapping[str, object]) -> Object:
    data = {key: base64.b64encode(str(value).encode()).decode() for key, value in content.items()}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": data}
