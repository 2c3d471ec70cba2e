"""The chart's alert rules: each is tested with promtool, and has an entry in the manual."""

import re
import subprocess

import pytest

from support.prometheus import RULE_FILES
from tools.services import ROOT

pytestmark = pytest.mark.parametrize("rules", RULE_FILES, ids=lambda path: path.stem)


def test_every_alert_fires_when_it_should(rules):
    cases = ROOT / f"tests/alerts/{rules.stem}_test.yaml"
    subprocess.run(["promtool", "test", "rules", cases], check=True)
    seen_firing = re.findall(r"alertname: (\w+)\n +exp_alerts:\n", cases.read_text())
    assert set(seen_firing) == set(re.findall(r"- alert: (\w+)", rules.read_text()))


def test_alerts_and_their_entries_match(rules):
    alerts = re.findall(r"- alert: (\w+)", rules.read_text())
    links = re.findall(r"runbook_url: (\S+)#(\S+)", rules.read_text())
    assert [anchor for _, anchor in links] == [alert.lower() for alert in alerts]
    (page,) = {page for page, _ in links}
    assert re.findall(r"^#+ (Hookfleet\w+)$", (ROOT / page).read_text(), re.M) == alerts
