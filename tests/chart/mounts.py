"""What a kubelet takes from Secrets for a container. A missing Secret or key is a KeyError."""

import base64
from collections.abc import Iterable

from helm import Object

Secrets = dict[str, dict[str, str]]


def secrets_among(objects: Iterable[Object]) -> Secrets:
    return {
        thing["metadata"]["name"]: {
            key: base64.b64decode(value).decode() for key, value in thing["data"].items()
        }
        for thing in objects
        if thing["kind"] == "Secret"
    }


def _volume_files(volume: Object, secrets: Secrets) -> dict[str, str]:
    if "secret" in volume:
        return secrets[volume["secret"]["secretName"]]
    return {
        item["path"]: secrets[source["secret"]["name"]][item["key"]]
        for source in volume["projected"]["sources"]
        if "secret" in source
        for item in source["secret"]["items"]
    }


def mounted_files(spec: Object, secrets: Secrets) -> dict[str, str]:
    """Contents by absolute path."""
    volumes = {volume["name"]: volume for volume in spec.get("volumes", [])}
    return {
        f"{mount['mountPath']}/{name}": content
        for mount in spec["containers"][0].get("volumeMounts", [])
        for name, content in _volume_files(volumes[mount["name"]], secrets).items()
    }


def secret_variables(spec: Object, secrets: Secrets) -> dict[str, str]:
    sources = spec["containers"][0].get("envFrom", [])
    return {k: v for source in sources for k, v in secrets[source["secretRef"]["name"]].items()}
