"""The manual's relative links lead somewhere, and so do the paths that it names."""

import re

import pytest

from support.manual import FENCED, PAGES
from tools.services import ROOT


def prose(path):
    return FENCED.sub("", path.read_text())


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(ROOT / page))
    assert [link for link in links if not resolves(ROOT / page, link)] == []


@pytest.mark.parametrize("page", PAGES)
def test_the_source_files_that_a_page_names_exist(page):
    folders = "api|charts|cli|common|dispatcher|examples|inbox|proto|tests|tools"
    paths = re.findall(rf"`((?:{folders})/[\w./-]*)`", prose(ROOT / page))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in PAGES if page.startswith("docs/") and f"({page})" not in readme] == []
