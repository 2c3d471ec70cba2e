"""What the chart renders, and what it refuses."""

import json
import os
import re
import subprocess

import pytest
import yaml
from helm import CHART, SCENARIOS, HelmError, helm, of_kind, pods, render, scenario_file

from support.process import BINARY
from tools.services import ROOT


def environment(pod):
    return {each["name"]: each["value"] for each in pod["spec"]["containers"][0]["env"]}


@pytest.fixture(scope="module")
def production():
    return render("production")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_lint(scenario):
    assert "0 chart(s) failed" in helm("lint", "--strict", CHART, scenario_file(scenario))


def test_no_secret_has_a_default():
    with pytest.raises(HelmError) as refusal:
        helm("template", CHART)
    for name in ("kafka.brokers", "databaseUrl", "secretKey", "adminToken"):
        assert f"{name} is required" in str(refusal.value)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"dispacher": {}}, "dispacher"),
        ({"dispatcher": {"replica": 3}}, "'replica'"),
        ({"producer": {"ingress": {}}}, "'ingress'"),
        ({"migration": {"replicas": 2}}, "'replicas'"),
        ({"api": {"autoscaling": {"enabled": True}}}, "'enabled'"),
        ({"kafka": {"brokers": "kafka:9092"}}, "/kafka/brokers"),
        ({"settings": {"retryDelays": ["10"]}}, "/settings/retryDelays"),
        ({"recorder": {"terminationGracePeriodSeconds": 30}}, "terminationGracePeriodSeconds"),
        ({"secrets": {"adminToken": {"value": "x"}}}, "both value and existingSecret"),
        ({"settings": {"proxyResolves": True}}, "needs secrets.proxy"),
        ({"kafka": {"kerberos": True}}, "needs kafka.filesSecret"),
        ({"fleet": {"enabled": False}}, "nothing to install"),
        ({"inbox": {"enabled": True}}, "exactly one of inbox.config"),
        ({"bridge": {"enabled": True}}, "exactly one of bridge.config"),
        ({"api": {"ingress": {"enabled": True}}}, "api.ingress.hosts"),
        ({"scheduler": {"autoscaling": {"mode": "lag"}}}, "cannot be lag"),
        ({"dispatcher": {"autoscaling": {"mode": "lag"}}}, "keda.prometheusUrl"),
        ({"api": {"autoscaling": {"mode": "cpu", "minReplicas": 20}}}, "above its maxReplicas"),
    ],
)
def test_a_mistake_is_named(values, message):
    with pytest.raises(HelmError, match=message):
        render("minimal", **values)


def test_each_pod_gets_exactly_the_settings_that_its_command_reads(production):
    for name, pod in pods(production).items():
        if name == "test":
            continue
        command = [BINARY, pod["spec"]["containers"][0]["args"][0], "--help"]
        described = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        read = set(re.findall(r"^  --.*, (HOOKFLEET_\w+)(\[_FILE\])?$", described, re.MULTILINE))
        wanted = {variable + ("_FILE" if is_secret else "") for variable, is_secret in read}
        assert {each for each in environment(pod) if "_OTEL_" not in each} == wanted, name


def test_the_production_example_exposes_only_the_public_listener(production):
    (ingress,) = of_kind(production, "Ingress").values()
    (path,) = ingress["spec"]["rules"][0]["http"]["paths"]
    services = {each["metadata"]["name"]: each for each in of_kind(production, "Service").values()}
    assert {service["spec"].get("type", "ClusterIP") for service in services.values()} == {
        "ClusterIP"
    }
    (port,) = services[path["backend"]["service"]["name"]]["spec"]["ports"]
    pod = pods(production)["api"]
    numbers = {
        each["name"]: each["containerPort"] for each in pod["spec"]["containers"][0]["ports"]
    }
    assert environment(pod)["HOOKFLEET_PUBLIC_LISTEN"].endswith(f":{numbers[port['targetPort']]}")

    rules = of_kind(production, "NetworkPolicy")["api"]["spec"]["ingress"]
    from_ingress = [rule for rule in rules if '"ingress"' in json.dumps(rule["from"])]
    assert [rule["ports"] for rule in from_ingress] == [[{"port": "public"}]]
    assert "HOOKFLEET_PUBLIC_LISTEN" not in environment(pods(render("minimal"))["api"])


def test_the_proxy_is_given_names_only_when_asked(production):
    assert environment(pods(production)["dispatcher"])["HOOKFLEET_PROXY_RESOLVES"] == "true"
    assert "HOOKFLEET_PROXY_RESOLVES" not in environment(pods(render("minimal"))["dispatcher"])


def test_a_pod_that_logs_in_with_a_keytab_can_write_its_tickets():
    for name, pod in pods(render("production", kafka={"kerberos": True})).items():
        env, mounts = environment(pod), pod["spec"]["containers"][0]["volumeMounts"]
        read_only = {mount["mountPath"]: mount["readOnly"] for mount in mounts}
        assert ("KRB5CCNAME" in env) == ("HOOKFLEET_KAFKA_BROKERS" in env), name
        if "KRB5CCNAME" in env:
            assert not read_only[os.path.dirname(env["KRB5CCNAME"].removeprefix("FILE:"))]
            assert read_only[os.path.dirname(env["KRB5_CONFIG"])]


def test_only_the_roles_that_make_spans_get_the_collector(production):
    variable = "HOOKFLEET_OTEL_TRACES_SAMPLER_ARG"
    ratios = {name: environment(pod).get(variable) for name, pod in pods(production).items()}
    assert {name: ratio for name, ratio in ratios.items() if ratio} == {
        "producer": "0.01",
        "dispatcher": "0.01",
    }
    never = render("production", tracing={"ratio": 0})
    assert environment(pods(never)["producer"])[variable] == "0"
    assert "OTEL" not in str(pods(render("minimal")))


def test_a_sidecar_reaches_every_pod():
    sidecars = [{"name": "token", "image": "signer", "restartPolicy": "Always"}]
    for pod in pods(render("minimal", defaults={"initContainers": sidecars})).values():
        assert pod["spec"]["initContainers"] == sidecars


def test_the_shortest_grace_period_outlasts_a_drain():
    header = (ROOT / "common/process/process.h").read_text()
    drain = int(re.search(r"PROCESS_DRAIN_MS\D+(\d+)", header)[1]) / 1000
    schema = json.loads((CHART / "values.schema.json").read_text())
    grace = schema["definitions"]["roleKeys"]["properties"]["terminationGracePeriodSeconds"]
    hook = pods(render("minimal"))["api"]["spec"]["containers"][0]["lifecycle"]["preStop"]
    assert grace["minimum"] > drain + int(hook["exec"]["command"][1]) > 60


def test_consumers_scale_no_further_than_the_partitions(production):
    by_lag = of_kind(production, "ScaledObject")
    assert {role: each["spec"]["maxReplicaCount"] for role, each in by_lag.items()} == {
        "producer": 6,
        "dispatcher": 24,
        "bridge": 30,  # its partitions are not the fleet's
    }
    query = by_lag["dispatcher"]["spec"]["triggers"][0]["metadata"]["query"]
    assert query == 'max(hookfleet_unread_records{group="webhooks.dispatcher"})'
    by_cpu = of_kind(production, "HorizontalPodAutoscaler")
    assert {role: each["spec"]["maxReplicas"] for role, each in by_cpu.items()} == {
        "recorder": 24,
        "api": 50,
    }
    deployments = of_kind(production, "Deployment")
    fixed = {role for role, each in deployments.items() if "replicas" in each["spec"]}
    assert fixed == {"scheduler", "inbox"}


def test_a_role_overrides_the_defaults_even_with_zero_or_false():
    objects = render(
        "minimal",
        defaults={"podLabels": {"a": "1"}, "podSecurityContext": {"runAsUser": None}},
        dispatcher={"replicas": 0, "podDisruptionBudget": {"enabled": False}},
        api={"podLabels": {"b": "2", "app.kubernetes.io/component": "mine"}},
    )
    deployments, templates = of_kind(objects, "Deployment"), pods(objects)
    assert [deployments[role]["spec"]["replicas"] for role in ("dispatcher", "api")] == [0, 2]
    assert set(deployments) - set(of_kind(objects, "PodDisruptionBudget")) == {"dispatcher"}
    expected = {"a": "1", "b": "2", "app.kubernetes.io/component": "api"}
    assert expected.items() <= templates["api"]["metadata"]["labels"].items()
    assert "b" not in templates["producer"]["metadata"]["labels"]
    assert "runAsUser" not in templates["api"]["spec"]["securityContext"]


def test_an_extra_variable_replaces_the_charts_own():
    louder = {"name": "HOOKFLEET_LOG_LEVEL", "value": "debug"}
    pod = pods(render("minimal", recorder={"extraEnv": [louder]}))["recorder"]
    assert [x for x in pod["spec"]["containers"][0]["env"] if x["name"] == louder["name"]] == [
        louder
    ]


def test_each_role_spreads_over_its_own_pods(production):
    for deployment in of_kind(production, "Deployment").values():
        constraints = deployment["spec"]["template"]["spec"]["topologySpreadConstraints"]
        assert [each["labelSelector"] for each in constraints] == [
            deployment["spec"]["selector"]
        ] * 2


def test_a_changed_secret_restarts_only_the_roles_that_use_it():
    before = pods(render("inline-secrets"))
    after = pods(render("inline-secrets", secrets={"adminToken": {"value": "another"}}))
    assert [role for role in before if before[role] != after[role]] == ["api"]


def test_values_arrive_as_they_were_typed():
    account = 'a: "b" $(HOOKFLEET_TOPIC_PREFIX) $$'
    objects = render("minimal", settings={"maxSockets": 1_000_000, "defaultAccount": account})
    assert environment(pods(objects)["dispatcher"])["HOOKFLEET_MAX_SOCKETS"] == "1000000"
    given = environment(pods(objects)["producer"])["HOOKFLEET_DEFAULT_ACCOUNT"]
    assert given == account.replace("$", "$$")


def test_the_longest_release_name_gives_valid_names():
    names = [each["metadata"]["name"] for each in render("production", "a." + "b" * 51)]
    assert all(re.fullmatch(r"[a-z][a-z0-9-]{,61}[a-z0-9]", name) for name in names), names


def test_the_guard_has_no_exemption_unless_the_test_receives():
    for test in ({"enabled": False}, {"url": "https://receiver.example.com/"}):
        dispatcher = pods(render("minimal", test=test))["dispatcher"]
        assert "HOOKFLEET_ALLOW_NETWORKS" not in environment(dispatcher)


def test_only_the_dispatcher_and_the_inbox_may_reach_the_internet(production):
    policies = of_kind(production, "NetworkPolicy")
    assert set(policies) == set(pods(production))
    assert all(rule for policy in policies.values() for rule in policy["spec"]["egress"])
    outbound = {name for name, policy in policies.items() if "0.0.0.0/0" in str(policy)}
    assert outbound == {"dispatcher", "inbox"}


def test_the_alerts_and_the_dashboard_ship_unchanged(production):
    def shipped(objects):
        return of_kind(objects, "PrometheusRule")[""]["spec"]["groups"]

    fleet, bridge, inbox = (
        yaml.safe_load((CHART / f"files/alerts/{part}.yaml").read_text())["groups"]
        for part in ("fleet", "bridge", "inbox")
    )
    assert shipped(production) == fleet + bridge + inbox
    assert shipped(render("inbox-only")) == inbox
    dashboard = of_kind(production, "ConfigMap")["dashboard"]["data"]["hookfleet.json"]
    assert json.loads(dashboard) == json.loads((CHART / "files/dashboard.json").read_text())


def test_every_alert_links_to_the_readers_copy_of_the_docs():
    rule = {"docsUrl": "https://example.com/docs/"}
    objects = render("production", monitoring={"prometheusRule": rule})
    groups = of_kind(objects, "PrometheusRule")[""]["spec"]["groups"]
    links = [each["annotations"]["runbook_url"] for group in groups for each in group["rules"]]
    assert links
    assert all(re.fullmatch(r"https://example.com/docs/\w+.md#\w+", link) for link in links)


def test_the_chart_has_the_version_of_the_binary():
    version = subprocess.run([BINARY, "--version"], capture_output=True, text=True).stdout.split()[
        1
    ]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version
