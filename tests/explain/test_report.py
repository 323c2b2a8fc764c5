import csv
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

from bayestom import BayestomError
from bayestom.core.files import check_format
from bayestom.report import explanation_page
from bayestom.report.explanation_page import render, write_report
from bayestom.rightofway import explain, load_suite
from bayestom.study.explanation import FORMAT, VERSION
from tests.explain.policies import hasty, scripted

POLICIES = Path(__file__).with_name("policies.py")
SAMPLE = Path(__file__).parents[1] / "fixtures" / "explanation.json"
MARKUP = '<img src=x onerror="alert(1)">$x$'


@pytest.fixture(scope="module")
def found():
    return explain(hasty, episodes=20, name=MARKUP)


@pytest.fixture(scope="module")
def page(found):
    return render(found)


def tags(html):
    seen, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: seen.append((tag, dict(attributes)))
    parser.feed(html)
    return seen


def test_the_page_is_self_contained_and_keeps_names_as_text(found, page):
    links = [value for _, held in tags(page) for key, value in held.items() if key in ("src", "href")]
    assert all(link.startswith(("data:", "#")) for link in links)
    assert [tag for tag, _ in tags(page)].count("img") == 3
    assert MARKUP not in page and "&lt;img src=x" in page
    assert all(log.interpretation in page for log in found.logs)
    assert f"{found.parts['control'].mean:.4f}" in page


def test_a_page_without_a_belief_holds_the_steps_of_the_worst_episodes(monkeypatch):
    monkeypatch.setattr(explanation_page, "MAX_TRACES", 2)
    published = load_suite("published")
    suite = replace(published, name=MARKUP)
    page = render(explain(scripted(3), suite, episodes=3))
    assert page.count("<details>") == 2 and page.count("data-regret") == 3
    assert "This needs a <code>belief</code>" in page and MARKUP not in page


def test_a_report_is_not_replaced_unasked(found, tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(BayestomError, match="exists"):
        write_report(found, tmp_path / "mine.html")
    assert (tmp_path / "mine.html").read_text() == "mine"


def test_the_filters_work_in_a_browser(found, page, tmp_path):
    browser = shutil.which("chromium") or pytest.skip("needs chromium")
    use = """<script>
        mode.value = "right_read_wrong_action"; mode.onchange(); worst.click();
        const drawn = [...document.images].filter((image) => image.naturalWidth).length;
        const first = log.tBodies[0].rows[0].cells[0].textContent;
        document.title = `${shown.value}; first ${first}; ${drawn} drawn`;
    </script>""".replace("<script>", "<script>onload = () => {").replace("</script>", "}</script>")
    (tmp_path / "page.html").write_text(page + use, encoding="utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.run(
        [*command, (tmp_path / "page.html").as_uri()], capture_output=True, text=True, timeout=120, check=True
    ).stdout
    count, worst = found.failure_modes["right_read_wrong_action"], max(found.logs, key=lambda log: log.regret)
    assert 0 < count < 20
    assert re.search("<title>(.*)</title>", dom)[1] == f"{count} of 20; first {worst.episode}; 3 drawn"


def test_the_command_explains_a_user_s_policy_and_writes_its_files(cli, tmp_path):
    arguments = "explain", "--agent", f"{POLICIES}:hasty", "--episodes", 20, "--out", tmp_path
    result = cli(*arguments, "--json").json
    assert result["unknowable"] + result["inference"] + result["control"] == pytest.approx(result["gap"])
    assert json.loads((tmp_path / "explanation.json").read_text()) == result
    steps, episodes = (
        list(csv.DictReader((tmp_path / name).read_text().splitlines()))
        for name in ("steps.csv", "episodes.csv")
    )
    assert sum(float(step["control"]) for step in steps) / 20 == pytest.approx(result["control"])
    assert [row["interpretation"] for row in episodes] == [
        log["interpretation"] for log in result["episodes"]
    ]
    assert (tmp_path / "report.html").read_text(encoding="utf-8").startswith("<!DOCTYPE html>")

    again = cli(*arguments)
    assert again.code == 2 and "--overwrite" in again.err and not again.out


def test_the_document_keeps_the_stored_sample_s_keys(found):
    sample, document = json.loads(SAMPLE.read_text()), found.to_dict()
    assert check_format(sample, FORMAT, VERSION, SAMPLE) == 1
    assert sample.keys() <= document.keys()
    for rows in ("episodes", "hard_pocket"):
        assert sample[rows][0].keys() <= document[rows][0].keys()


def test_the_command_prints_tables(cli):
    result = cli("explain", "--agent", "bayes", "--episodes", 20)
    assert re.search(r"unknowable +0\.0050", result.out) and re.search(r"inference +0\.0000", result.out)
    assert "remainder" not in result.out and "The hard pocket" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--agent", "nobody"], "unknown agent"),
        (["--agent", f"{POLICIES}:broken"], "episode 0, step 0: it returned action 7"),
        (["--agent", f"{POLICIES}:hasty", "--objective", "reward"], "built-in agent"),
        (["--agent", "bayes", "--suite", "publishd"], "Did you mean 'published'"),
        (["--agent", "bayes", "--html", "."], "it is a folder"),
    ],
)
def test_bad_input_exits_with_a_message(cli, arguments, message):
    result = cli("explain", *arguments)
    assert result.code == 2 and message in result.err
