"""The chart against a real API server that enforces the restricted Pod Security profile."""

import pytest
from cluster import Cluster
from helm import CHART, SCENARIOS, HelmError, component, helm, pods, render, scenario_file, secret

from support import wait_until

REFUSAL = 'violates PodSecurity "restricted'
# What the scenarios expect to find.
EXISTING = {
    "hookfleet-secrets": "database-url secret-key admin-token kafka-config proxy ca-file"
    " webhook-defaults admin-token-previous",
    "postgres-app": "uri",
    "postgres-tls": "ca.crt",
    "kafka-tls": "ca.crt",
    "inbox-config": "inbox.json",
    "inbox-secrets": "SHOP_SECRET",
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


class Release:
    def __init__(self, cluster):
        self.cluster = cluster
        self.namespace = cluster.restricted_namespace()
        self.core = f"/api/v1/namespaces/{self.namespace}"
        for name, keys in EXISTING.items():
            cluster.create(f"{self.core}/secrets", secret(name, dict.fromkeys(keys.split(), "x")))

    def helm(self, verb, *arguments, **values):
        where = f"--kubeconfig={self.cluster.kubeconfig}", f"--namespace={self.namespace}"
        return helm(verb, "hooks", *arguments, *where, values=values)

    def apply(self, verb, scenario, timeout="150s", **values):
        self.helm(verb, CHART, scenario_file(scenario), "--wait", f"--timeout={timeout}", **values)

    def pods(self):
        return self.cluster.items(f"{self.core}/pods?fieldSelector=status.phase=Running")

    def roles(self):
        return {component(pod) for pod in self.pods()}

    def events(self):
        return "\n".join(event["message"] for event in self.cluster.items(f"{self.core}/events"))


@pytest.fixture
def release(cluster):
    return Release(cluster)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_installs_upgrades_and_uninstalls(release, scenario):
    kinds = set(pods(render(scenario)))
    release.apply("install", scenario)
    assert release.roles() == kinds - {"migration", "test"}
    assert "Phase:          Succeeded" in release.helm("test")

    release.apply("upgrade", scenario, image={"tag": "next"})
    wait_until(
        lambda: {p["spec"]["containers"][0]["image"][-5:] for p in release.pods()} == {":next"},
        "every pod to be replaced",
    )
    assert release.events().count("Job completed") == (2 if "migration" in kinds else 0)
    assert REFUSAL not in release.events()

    release.helm("uninstall")
    wait_until(lambda: not release.pods(), "the pods to go")
    left = release.cluster.items(f"{release.core}/secrets")
    assert {each["metadata"]["name"] for each in left} == set(EXISTING)


def test_the_inbox_grows_into_everything_and_rolls_back(release):
    release.apply("install", "inbox-only")
    release.apply("upgrade", "production")
    assert len(release.roles()) == 7
    release.helm("rollback", "1")
    wait_until(lambda: release.roles() == {"inbox"}, "the fleet to go")


def test_a_planted_violation_is_refused(release):
    planted = {"dispatcher": {"securityContext": {"allowPrivilegeEscalation": True}}}
    release.helm("install", CHART, scenario_file("minimal"), **planted)
    wait_until(lambda: REFUSAL in release.events(), "the refusal")
    wait_until(lambda: len(release.roles()) == 4, "the other roles")
    with pytest.raises(HelmError, match="deadline exceeded"):
        release.apply("upgrade", "minimal", "10s", migration={"enabled": False}, **planted)
    assert "dispatcher" not in release.roles()


def test_no_role_starts_until_the_migration_has_run(release):
    secrets = {"databaseUrl": {"key": "absent"}}
    with pytest.raises(HelmError, match="pre-install"):
        release.apply("install", "minimal", "5s", secrets=secrets)
    [pod] = wait_until(lambda: release.cluster.items(f"{release.core}/pods"), "the migration")
    assert (component(pod), pod["status"]["phase"]) == ("migration", "Pending")
    assert not release.cluster.items(f"/apis/apps/v1/namespaces/{release.namespace}/deployments")
