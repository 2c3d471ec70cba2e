"""Runs rendered pods as local processes.

Only places change: mounts move under a temporary folder, and container ports and Services to
loopback. The commands, variables and files are otherwise the chart's, and nothing is inherited.
"""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Mapping

from helm import Object, component, of_kind, pods
from mounts import mounted_files, secret_variables, secrets_among

from support import Client, Fleet, Process, free_port
from support.process import BINARY, SANITIZER_OPTIONS

# Not that of the tests' endpoints, so that exempting it from the outbound guard exempts no more.
POD_HOST = "127.0.0.2"


def expand(text: str, variables: Mapping[str, str]) -> str:
    """Kubernetes' rule: $(NAME) is replaced if NAME is known, and $$ stands for $."""
    return re.sub(
        r"\$\$|\$\(([^)]*)\)",
        lambda found: "$" if found[0] == "$$" else variables.get(found[1], found[0]),
        text,
    )


class LocalRelease:
    def __init__(self, fleet: Fleet, objects: list[Object]) -> None:
        self._fleet = fleet
        self._secrets = secrets_among(objects)
        objects = [thing for thing in objects if "labels" in thing["metadata"]]
        self._pods = pods(objects)
        self._deployed = list(of_kind(objects, "Deployment"))
        self._services = [
            service
            for service in of_kind(objects, "Service").values()
            if service["spec"].get("clusterIP") != "None"
        ]
        self._ports: dict[tuple[str, int], int] = defaultdict(free_port)
        self.processes: dict[str, Process] = {}

    def run(self, name: str, **variables: str) -> subprocess.CompletedProcess[str]:
        """Runs a hook to its end."""
        command, env = self._prepare(name)
        env |= variables
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=150)

    def start(self) -> None:
        """Starts one process for each Deployment, and waits until its probes pass."""
        for name in self._deployed:
            command, env = self._prepare(name)
            assert command[0] == "hookfleet"
            self.processes[name] = Process(command[1:], env, self._fleet.directory / name)
            self._fleet.processes.append(self.processes[name])
        for name, process in self.processes.items():
            process.wait_ready()
            for kind in ("startupProbe", "livenessProbe", "readinessProbe"):
                probe = self._container(name)[kind]["httpGet"]
                with Client(f"http://{POD_HOST}:{self._named_port(name, probe['port'])}") as pod:
                    assert pod.get(probe["path"]).status_code == 200, f"{name}: {kind}"

    def url(self, name: str) -> str:
        """That of a component's Service."""
        [service] = [each for each in self._services if component(each) == name]
        return f"http://{POD_HOST}:{self._service_port(service)}"

    def _container(self, name: str) -> Object:
        return self._pods[name]["spec"]["containers"][0]

    def _named_port(self, name: str, port_name: str) -> int:
        [port] = [each for each in self._container(name)["ports"] if each["name"] == port_name]
        return self._ports[name, port["containerPort"]]

    def _service_port(self, service: Object) -> int:
        selector = service["spec"]["selector"].items()
        [name] = [
            n for n, pod in self._pods.items() if selector <= pod["metadata"]["labels"].items()
        ]
        return self._named_port(name, service["spec"]["ports"][0]["targetPort"])

    def _service_links(self) -> dict[str, str]:
        links = {}
        for service in self._services:
            prefix = service["metadata"]["name"].upper().replace("-", "_")
            port = self._service_port(service)
            links[f"{prefix}_SERVICE_HOST"] = POD_HOST
            links[f"{prefix}_SERVICE_PORT"] = str(port)
            links[f"{prefix}_PORT"] = f"tcp://{POD_HOST}:{port}"
        return links

    def _relocate(self, name: str, text: str) -> str:
        for service in self._services:
            inside = f"http://{service['metadata']['name']}:{service['spec']['ports'][0]['port']}"
            text = text.replace(inside, self.url(component(service)))
        if listens := re.fullmatch(r"0\.0\.0\.0:(\d+)", text):
            return f"{POD_HOST}:{self._ports[name, int(listens[1])]}"
        return text.replace("/etc/hookfleet/", f"{self._fleet.directory}/{name}/etc/hookfleet/")

    def _prepare(self, name: str) -> tuple[list[str], dict[str, str]]:
        spec, container = self._pods[name]["spec"], self._container(name)
        for path, content in mounted_files(spec, self._secrets).items():
            local = self._fleet.directory / f"{name}{path}"
            local.parent.mkdir(parents=True, exist_ok=True)
            local.write_text(content)
        env = self._service_links() if spec["enableServiceLinks"] else {}
        env |= secret_variables(spec, self._secrets)
        for variable in container["env"]:
            env[variable["name"]] = self._relocate(name, expand(variable["value"], env))
        words = container.get("command", ["hookfleet"]) + container.get("args", [])
        command = [self._relocate(name, expand(word, env)) for word in words]
        return command, env | SANITIZER_OPTIONS | {"PATH": f"{BINARY.parent}:{os.defpath}"}
