"""Clients that two generators make from the spec, with no flags, work against the API."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from support.history import History
from tools.services import DEV_DIR, ROOT

SPEC = ROOT / "proto/openapi.yaml"
PROGRAMS = Path(__file__).with_name("clients")
TOOLS = DEV_DIR / "clients"
PATH = f"{TOOLS}/venv/bin:{TOOLS}/node_modules/.bin:{os.environ['PATH']}"


def run(*command, cwd, **env):
    done = subprocess.run(
        command, cwd=cwd, env={"PATH": PATH, "NO_COLOR": "1", **env}, capture_output=True, text=True
    )
    said = done.stdout + done.stderr
    assert (done.returncode, done.stderr) == (0, ""), said
    assert "warn" not in said.lower(), said
    assert "⚠" not in said, said
    return done.stdout


def use_python(folder, *arguments):
    run("openapi-python-client", "generate", "--path", SPEC, cwd=folder)
    return run("python", PROGRAMS / "use.py", *arguments, cwd=folder, PYTHONPATH="hookfleet-client")


def use_typescript(folder, *arguments):
    (folder / "node_modules").symlink_to(TOOLS / "node_modules")
    (folder / "api.d.ts").write_text(run("openapi-typescript", SPEC, cwd=folder))
    shutil.copy(PROGRAMS / "use.mts", folder)
    run("tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "use.mts", cwd=folder)
    return run("node", "use.mjs", *arguments, cwd=folder)


@pytest.mark.parametrize("use", [use_python, use_typescript])
def test_a_client_manages_a_webhook_and_reads_history(api_fleet, tmp_path, use):
    history = History(api_fleet)
    history.add("FAILED", "evt_1", durations=[5])
    assert json.loads(use(tmp_path, api_fleet.api_url, history.account.token, history.id)) == {
        "secret": "whsec_",
        "changed": ["changed", 3, "brief"],
        "uid": "mine",
        "listed": 3,
        "history": ["evt_1", "FAILED", 5],
        "deleted": 204,
    }
    assert len(history.account.all_pages("/v1/webhooks")) == 2


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for inner in value if isinstance(value, list) else []:
        yield from objects_in(inner)


def test_no_schema_has_a_form_that_a_generator_silently_gets_wrong():
    for name, schema in yaml.safe_load(SPEC.read_text())["components"]["schemas"].items():
        for each in objects_in(schema):
            assert "default" not in each, f"{name}: give a default in words"
            assert not {"allOf", "properties"} <= each.keys(), f"{name}: put members inside allOf"
