"""The OpenAPI spec and the console's form say what the table of fields says."""

import json
import re

import pytest
import yaml

from tools.services import ROOT

SCHEMAS = yaml.safe_load((ROOT / "proto/openapi.yaml").read_text())["components"]["schemas"]
CONSOLE = ROOT / "api/console"

JSON_TYPES = {"text": "string", "time": "string", "list": "array"}
MOST = {"text": "maxLength", "list": "maxItems", "object": "maxProperties"}

# What an answer has beyond the table.
DERIVED = {
    "account": set(),
    "webhook": {"publicKey", "health", "backlog", "retries", "historyAsOf"},
}
# Their defaults and limits apply to one scheme only, so the signature's own rules hold them.
HMAC_OPTIONS = {"signedContent", "signatureFormat", "signatureHeader", "timestampHeader"}
# What the console's form does not offer, and why.
NOT_IN_THE_FORM = {
    "uid": "it is for programs",
    "metadata": "it is for programs",
    "enabled": "it has a button",
    "paused": "it has a button",
}
UNTYPED_MEMBERS = {"type", "subject", "expiresAt", "caExpiresAt"}


@pytest.fixture(scope="module")
def table(make_module_fleet):
    return json.loads(make_module_fleet(migrate=False).run("fields", "--json").stdout)


def fields_of(table, noun, settable=False):
    return {f["name"]: f for f in table if f["of"] == noun and (f["settable"] or not settable)}


def resolved(schema):
    return resolved(SCHEMAS[schema["$ref"].rpartition("/")[2]]) if "$ref" in schema else schema


def properties(schema):
    schema = resolved(schema)
    found = {}
    for part in schema.get("allOf", []):
        found |= properties(part)
    return found | {name: resolved(each) for name, each in schema.get("properties", {}).items()}


def as_the_spec_has_it(schema):
    """The forms under `anyOf` as one. Where one item may stand for a list, the list counts."""
    forms = [resolved(form) for form in schema.get("anyOf", [])]
    if forms:
        schema = forms[-2] | schema | {"type": [form.get("type") for form in forms[-2:]]}
    default = re.search(r"By default `(.*?)`", schema.get("description", ""))
    choices = [choice for choice in schema.get("enum", []) if choice]
    return schema | {"default": default and yaml.safe_load(default[1]), "enum": choices or None}


def as_the_table_has_it(field):
    kind = JSON_TYPES.get(field["type"], field["type"])
    return {
        "type": None if kind == "json" else kind if field["required"] else [kind, "null"],
        "format": "date-time" if field["type"] == "time" else None,
        "enum": field["choices"],
        "default": field["default"] if field["default"] != {} else None,
        "minimum": field["least"],
        MOST.get(field["type"], "maximum"): field["most"],
    }


@pytest.mark.parametrize("noun", ["account", "webhook"])
def test_the_spec_has_each_field_with_its_type_default_and_limits(table, noun):
    name = noun.capitalize()
    settable = fields_of(table, noun, settable=True)
    changes = properties(SCHEMAS[f"{name}Changes"])
    assert changes.keys() == settable.keys()
    assert properties(SCHEMAS[f"New{name}"]).keys() - {"id"} == settable.keys()
    assert properties(SCHEMAS[name]).keys() == fields_of(table, noun).keys() | DERIVED[noun]
    for field in settable.keys() - HMAC_OPTIONS:
        expected = as_the_table_has_it(settable[field])
        found = as_the_spec_has_it(changes[field])
        assert {key: found.get(key) for key in expected} == expected, field


def test_the_consoles_form_has_each_field_with_its_choices_and_default(table):
    fields = fields_of(table, "webhook", settable=True)
    form = "".join(path.read_text() for path in CONSOLE.glob("parts/*_fields.js"))
    a_control = r'(?:form\.(?:input|select|lines|checkbox)\(|pemField\(form,)\s*"(\w+)",'
    _, *parts = re.split(a_control, form)
    controls = dict(zip(parts[::2], parts[1::2], strict=True))
    # These have a control for each member, and `auth` has a switch for its one type.
    for schema in ("Auth", "Tls"):
        members = properties(SCHEMAS[schema]).keys() - UNTYPED_MEMBERS
        assert all(controls.pop(member, None) for member in members), schema
    assert controls.pop("auth")
    assert controls.keys() == fields.keys() - NOT_IN_THE_FORM.keys() - {"auth", "tls"}

    draft = (CONSOLE / "rules/draft.js").read_text()
    codecs = dict(re.findall(r"^  (\w+): ([A-Z_]+),$", draft, re.M))
    assert codecs.keys() == controls.keys()

    plain_codecs = {"integer": "NUMBER", "number": "NUMBER", "boolean": "FLAG", "time": "TIME"}
    for name, control in controls.items():
        field = fields[name]
        assert codecs[name] == plain_codecs.get(field["type"], codecs[name]), name
        if field["choices"]:
            assert re.findall(r'\["(?!none)(\w+)", "', control) == field["choices"]
        if field["type"] == "integer" and field["default"]:
            assert f'usual(subject, "{field["default"]}")' in control
