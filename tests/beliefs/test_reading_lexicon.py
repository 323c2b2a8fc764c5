"""The reader's data files: each rewrite does what its example shows, and each list that is named exists."""

import re
from pathlib import Path

import pytest

from bayestom.beliefs import reading
from bayestom.beliefs.reading import lexicon
from bayestom.beliefs.reading.lexicon.lists import load
from bayestom.beliefs.reading.lexicon.rewrites import IN_QUESTIONS, IN_STORIES, expression
from bayestom.beliefs.reading.meaning.frames.table import FRAMES, frames_for
from bayestom.beliefs.reading.questions.parts import cues

SOURCE = "\n".join(path.read_text(encoding="utf-8") for path in Path(reading.__file__).parent.rglob("*.py"))
RULES = [
    pytest.param(rewrites, rule, id=name)
    for rewrites in (IN_STORIES, IN_QUESTIONS)
    for name, rule in rewrites.rules.items()
]


@pytest.mark.parametrize(("rewrites", "rule"), RULES)
def test_a_rewrite_does_what_its_example_shows(rewrites, rule):
    before, after = rule["example"]
    assert rewrites.apply(before) == after
    earlier = list(rewrites.rules.values())[: list(rewrites.rules.values()).index(rule)]
    flags = re.IGNORECASE * (rewrites is IN_QUESTIONS)
    if not expression(rule["change"][0], flags).search(before):  # then an earlier rule prepares it
        for other in earlier:
            before = expression(other["change"][0], flags).sub(other["change"][1], before)
        assert expression(rule["change"][0], flags).search(before)


def test_each_word_list_that_the_code_names_exists():
    named = set(re.findall(r"\b(verbs|nouns|adjectives|grammar|cues)\.([A-Z_]+)\b", SOURCE))
    assert len(named) > 100
    for kind, title in named:
        assert getattr(cues if kind == "cues" else getattr(lexicon, kind), title)


def test_each_frame_in_the_table_is_a_function_for_some_verb():
    reached = {
        f"{frame.__module__.rpartition('.')[2]}.{frame.__name__}"
        for verb in lexicon.verbs.every_word()
        for negated in (False, True)
        for frame in frames_for(verb, negated)
    }
    assert reached == {row["frame"] for row in FRAMES}


@pytest.mark.parametrize(
    ("one", "several"),
    [
        ("box", "boxes"),
        ("tomato", "tomatoes"),
        ("shoe", "shoes"),
        ("cookie", "cookies"),
        ("berry", "berries"),
    ],
)
def test_a_noun_and_its_plural_compare_equal(one, several):
    assert lexicon.singular(one) == lexicon.singular(several)


def test_each_verbal_idiom_starts_with_a_known_verb():
    for plain, idioms in load("idioms")["verbal"].items():
        assert {words.split()[0] for words in (plain, *idioms.split("|"))} <= lexicon.FORMS.keys()
