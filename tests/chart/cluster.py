"""A real Kubernetes control plane on loopback, without nodes."""

import json
import secrets
import signal
import ssl
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import httpx
from helm import Object
from mounts import mounted_files, secret_variables, secrets_among

from support import Authority, free_port, wait_until
from tools.services import DEV_DIR
from tools.services.daemon import Daemon

_CONTROLLERS = "deployment,replicaset,job,serviceaccount,garbagecollector,disruption"
_OPERATOR_KINDS = {
    "ServiceMonitor": ("monitoring.coreos.com", "v1"),
    "PrometheusRule": ("monitoring.coreos.com", "v1"),
    "ScaledObject": ("keda.sh", "v1alpha1"),
}


class Cluster:
    """etcd, kube-apiserver and kube-controller-manager, in a `with`.

    A thread plays the kubelet: it reports a pod as ready, or as finished, once the API server has
    admitted it and the Secrets that it names exist. No container runs.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._cleanup = ExitStack()
        self._authority = Authority(directory)
        self._token = secrets.token_hex(16)
        self._port = free_port()
        self._stopping = threading.Event()
        self.kubeconfig = directory / "kubeconfig"
        self.api = httpx.Client(
            base_url=f"https://127.0.0.1:{self._port}",
            headers={"Authorization": f"Bearer {self._token}"},
            verify=ssl.create_default_context(cafile=self._authority.ca_file),
            trust_env=False,
            timeout=30,
        )

    def __enter__(self) -> Self:
        with self._cleanup:
            self._cleanup.callback(self.api.close)
            self._start_api_server(self._start_etcd())
            self._define_operator_kinds()
            self._start_controllers()
            kubelet = threading.Thread(target=self._play_kubelet)
            kubelet.start()
            self._cleanup.callback(kubelet.join)
            self._cleanup.callback(self._stopping.set)
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def create(self, path: str, thing: Object) -> None:
        answer = self.api.post(path, json=thing)
        assert answer.is_success, answer.text

    def items(self, path: str) -> list[Object]:
        listing = self.api.get(path).raise_for_status().json()
        return [{"kind": listing["kind"].removesuffix("List")} | each for each in listing["items"]]

    def restricted_namespace(self) -> str:
        name = f"test-{secrets.token_hex(4)}"
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.create("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        accounts = f"/api/v1/namespaces/{name}/serviceaccounts"
        wait_until(lambda: self.items(accounts), "the controllers to set the namespace up", 120)
        return name

    def _start(self, name: str, flags: dict[str, object], ready: Callable[[], bool]) -> None:
        daemon = Daemon(self._directory, name)
        options = [f"--{flag}={value}" for flag, value in flags.items()]
        daemon.start([DEV_DIR / "kubernetes/bin" / name, *options], env={}, cwd=self._directory)
        self._cleanup.callback(daemon.stop, signal.SIGKILL)
        daemon.wait_ready(ready)

    def _start_etcd(self) -> str:
        url, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        flags = {
            "listen-client-urls": url,
            "advertise-client-urls": url,
            "listen-peer-urls": peers,
            "initial-advertise-peer-urls": peers,
            "initial-cluster": f"default={peers}",
        }
        self._start("etcd", flags, lambda: True)  # the API server waits for it
        return url

    def _start_api_server(self, etcd: str) -> None:
        def ready() -> bool:
            with suppress(httpx.TransportError):
                return self.api.get("/readyz").is_success
            return False

        key_pair, tokens = self._authority.issue(), self._directory / "tokens.csv"
        tokens.write_text(f"{self._token},admin,admin,system:masters\n")
        flags = {
            "etcd-servers": etcd,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": self._port,
            "tls-cert-file": key_pair,
            "tls-private-key-file": key_pair,
            "token-auth-file": tokens,
            "authorization-mode": "RBAC",
            "service-account-issuer": self.api.base_url,
            "service-account-key-file": key_pair,
            "service-account-signing-key-file": key_pair,
            "service-cluster-ip-range": "10.96.0.0/16",
        }
        self._start("kube-apiserver", flags, ready)

    def _start_controllers(self) -> None:
        server = {"server": str(self.api.base_url)}
        server["certificate-authority"] = str(self._authority.ca_file)
        config = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": self._token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.touch(mode=0o600)
        self.kubeconfig.write_text(json.dumps(config))
        flags = {
            "kubeconfig": self.kubeconfig,
            "controllers": _CONTROLLERS,
            "leader-elect": "false",
            "secure-port": 0,
            "kube-api-qps": 200,
        }
        self._start("kube-controller-manager", flags, lambda: True)

    def _define_operator_kinds(self) -> None:
        """These take any spec: the operators' own schemas are not at hand."""
        anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        for kind, (group, name) in _OPERATOR_KINDS.items():
            plural = f"{kind.lower()}s"
            version = {"name": name, "served": True, "storage": True}
            spec = {
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [version | {"schema": {"openAPIV3Schema": anything}}],
            }
            self.create(
                "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
                {"metadata": {"name": f"{plural}.{group}"}, "spec": spec},
            )

    def _play_kubelet(self) -> None:
        while not self._stopping.wait(0.2):
            for pod in self.items("/api/v1/pods?fieldSelector=status.phase=Pending"):
                self._report_started(pod)

    def _report_started(self, pod: Object) -> None:
        namespace = f"/api/v1/namespaces/{pod['metadata']['namespace']}"
        known = secrets_among(self.items(f"{namespace}/secrets?fieldSelector=type=Opaque"))
        try:
            mounted_files(pod["spec"], known)
            secret_variables(pod["spec"], known)
        except KeyError:
            return
        status: Object = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        if pod["spec"]["restartPolicy"] == "Never":
            status = {"phase": "Succeeded"}
        self.api.patch(
            f"{namespace}/pods/{pod['metadata']['name']}/status",
            json={"status": status},
            headers={"Content-Type": "application/merge-patch+json"},
        )
