"""Every relative link, anchor and picture in the manual resolves, and the README leads to every page."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")])


def html_of(page):
    return MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))


def links_of(page):
    """The file and the anchor of each relative link."""
    links = map(urlsplit, re.findall(r'<(?:a|img) [^>]*?(?:href|src)="([^"]*)"', html_of(page)))
    return [
        ((page.parent / unquote(link.path)).resolve() if link.path else page, unquote(link.fragment))
        for link in links
        if not link.scheme
    ]


def anchors_of(page):
    """As GitHub makes them from headings: a second `Limits` is `limits-1`."""
    headings = re.findall(r"<h\d>(.*)</h\d>", html_of(page))
    names = Counter(re.sub(r"<.*?>|&\w+;|[^\w -]", "", one).lower().replace(" ", "-") for one in headings)
    return {*names, *(f"{name}-{n}" for name, count in names.items() for n in range(1, count))}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_links_of_a_page_resolve(page):
    broken = [
        f"{target.name}#{anchor}".rstrip("#")
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = {target for target, _ in links_of(ROOT / "README.md")}
    assert [page.name for page in ROOT.glob("docs/*.md") if page not in linked] == []
