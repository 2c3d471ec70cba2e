"""Filters and templates as docs/filters.md describes them, written for plainness alone."""

import json
import operator
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

MISSING = object()
ORDERS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


@dataclass(frozen=True)
class Number:
    """As it is written."""

    text: str


def loads(text: str) -> Any:
    return json.loads(text, parse_int=Number, parse_float=Number)


def dumps(value: Any) -> str:
    if isinstance(value, Number):
        return value.text
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(name)}:{dumps(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(dumps, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def select(selector: str, event: dict[str, Any]) -> Any:
    if not selector.startswith("/"):
        return event[{"account": "accountId"}.get(selector, selector)]
    value: Any = event
    for step in selector.split("/")[1:]:
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        name = step.replace("~1", "/").replace("~0", "~")
        value = value.get(name, MISSING) if isinstance(value, dict) else MISSING
    return value


def _comparable(value: Any) -> Any:
    return Decimal(value.text) if isinstance(value, Number) else value


def _holds(test: str, value: Any, operand: Any) -> bool:
    if test == "exists":
        return (value is not MISSING) == operand
    if value is MISSING:
        return False
    if test == "in":
        return any(_holds("eq", value, each) for each in operand)
    if test == "ne":
        return not _holds("eq", value, operand)
    if type(value) is not type(operand):
        return False
    if test == "prefix":
        return value.startswith(operand)
    return ORDERS.get(test, operator.eq)(_comparable(value), _comparable(operand))


def matches(rule: dict[str, Any], event: dict[str, Any]) -> bool:
    def member_holds(name: str, wanted: Any) -> bool:
        if name == "not":
            return not matches(wanted, event)
        if name in ("any", "all"):
            return {"any": any, "all": all}[name](matches(each, event) for each in wanted)
        tests = wanted if isinstance(wanted, dict) else {"eq": wanted}
        return all(_holds(test, select(name, event), each) for test, each in tests.items())

    return all(member_holds(name, wanted) for name, wanted in rule.items())


def render(template: Any, event: dict[str, Any]) -> Any:
    def as_text(found: re.Match[str]) -> str:
        value = select(found[1], event)
        return "" if value is MISSING else value if isinstance(value, str) else dumps(value)

    if isinstance(template, dict):
        return {name: render(each, event) for name, each in template.items()}
    if isinstance(template, list):
        return [render(each, event) for each in template]
    if not isinstance(template, str):
        return template
    if whole := re.fullmatch(r"\{\{([^{}]+)\}\}", template):
        value = select(whole[1], event)
        return None if value is MISSING else value
    return re.sub(r"\{\{([^{}]+)\}\}", as_text, template)
