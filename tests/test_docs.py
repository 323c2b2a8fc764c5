"""The manual's examples run, its links lead somewhere, and its reference lists the public names."""

import importlib
import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import bayestom

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = """
try:
    __import__("bayestom.cli").cli.main({!r})
except SystemExit as stop:
    assert not stop.code
"""


def script(page):
    """A page's blocks as one program."""
    parts = []
    for language, mark, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if mark.startswith("file="):
            parts.append(f"__import__('pathlib').Path({mark[5:]!r}).write_text({text!r})")
        elif (language, mark) == ("python", ""):
            parts.append(text)
        elif (language, mark) == ("sh", "test"):
            parts += [COMMAND.format(shlex.split(line, comments=True)[1:]) for line in text.splitlines()]
    return "\n".join(parts)


RELEASED = sorted((ROOT / "tests" / "fixtures").glob("examples-*/*.md"))  # they must run unchanged for good


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [*filter(script, PAGES), *RELEASED], ids=lambda page: f"{page.parent.name}/{page.name}"
)
def test_the_examples_run(page, tmp_path):
    (tmp_path / "page.py").write_text(script(page), encoding="utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_reference_lists_every_public_name():
    sections = re.split(r"^## `(.*)`$", (ROOT / "docs" / "api.md").read_text(), flags=re.MULTILINE)
    listed = dict(zip(sections[1::2], sections[2::2], strict=True))
    packages = {f"bayestom.{found.name}" for found in pkgutil.iter_modules(bayestom.__path__) if found.ispkg}
    assert packages <= listed.keys()
    for package in map(importlib.import_module, listed):
        for name in package.__all__:
            is_listed = f"{package.__name__}.{name}" in listed or re.search(
                rf"`{name}\b", listed[package.__name__]
            )
            assert is_listed, f"{package.__name__}.{name}"


def test_the_page_on_the_papers_names_code_that_exists():
    packages = "|".join(found.name for found in pkgutil.iter_modules(bayestom.__path__))
    names = re.findall(
        rf"`((?:{packages})\.[\w.]+)`", (ROOT / "docs" / "papers.md").read_text(encoding="utf-8")
    )
    assert len(names) > 50
    for name in names:
        owner, _, member = f"bayestom.{name}".rpartition(".")
        found = pkgutil.resolve_name(owner)
        assert (
            member in getattr(found, "__annotations__", ())
            or pkgutil.resolve_name(f"bayestom.{name}") is not None
        )
