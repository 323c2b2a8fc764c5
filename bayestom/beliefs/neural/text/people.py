"""Who the people of a story are, by name or by role."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.passage import Passage, Word, text_of, words_of
from bayestom.beliefs.reading.lexicon import key_of

_ACTS = cues.MOVING | cues.SAYING | cues.PERCEIVING | cues.OPENING | cues.THINKING | {"be", "find"}
_COMMON_ENDINGS = ("ment", "ity", "ness", "ion", "ance", "ence", "ing", "ed", "s", "ful", "ly")


def _name_key(name: str) -> str:
    return key_of(name).replace(" ", "").replace("-", "")


def _capitalised(words: Sequence[Word], common: set[str]) -> Iterator[tuple[int, int]]:
    """Runs of capitalised words. A sentence's first word is left out if it is also used without a capital."""

    def in_name(at: int) -> bool:
        word = words[at]
        if word.text == "." and 0 < at < len(words) - 1:
            return words[at - 1].lower in cues.TITLES
        if at == 0 and word.lower not in cues.FIRST_NAMES:
            return word.text[0].isupper() and word.is_content and word.lower not in common
        return word.text[0].isupper() and (word.is_content or (at > 0 and word.lower in ("will", "may")))

    for named, run in groupby(range(len(words)), in_name):
        if named:
            positions = list(run)
            yield positions[0], positions[-1] + 1


def find_people(sentences: Sequence[str], question: str) -> list[str]:
    """The names and the roles ("mother") that do something in the story, or that the question also names."""
    rows = [words_of(sentence) for sentence in sentences]
    common = {word.text for row in rows for word in row if word.text.islower()}
    in_question, evidence = words_of(question), Counter[str]()
    asked = {
        _name_key(text_of(in_question[at : at + n])) for at in range(len(in_question)) for n in (1, 2, 3)
    }
    for row in rows:
        passage = Passage(0, "", tuple(row))
        roles = [(at, at + 1) for at, word in enumerate(row) if word.text in cues.ROLES]
        for start, end in sorted([*_capitalised(row, common), *roles]):
            name = text_of(row[start:end])
            is_asked = _name_key(name) in asked
            evidence[name] += _sign_of_person(passage, start, end, is_asked)
    people = [name for name, weight in evidence.items() if weight >= 2]
    unnamed = {word.text for row in rows for word in row} - {part for name in people for part in name.split()}
    return [*people, *dict.fromkeys(name for name in _believers(in_question) if name in unnamed)]


def _believers(question: Sequence[Word]) -> Iterator[str]:
    """Whoever the question has think or search is a person, even a squirrel."""
    asking = Passage(0, "", tuple(question))
    for at in asking.where(cues.THINKING - {"suppose"} | {"know", "look", "search"}):
        at -= 1 + (asking[at - 1].lower in cues.MODALS)
        is_name = asking[at].text.istitle() and (at > 0 or asking[at].is_content)
        if is_name or (asking[at].is_content and asking[at - 1].lower == "the"):
            yield asking[at].text


def _sign_of_person(passage: Passage, start: int, end: int, is_asked: bool) -> int:
    """2 if this use shows a person, 1 if two such uses would, and otherwise 0."""
    first, before = passage[start], passage[start - 1]
    after = next(passage[at] for at in range(end, len(passage.words) + 1) if not passage[at].is_adverb)
    described = passage[end].text == "," and passage[end + 1].lower in (
        "who",
        "whom",
        "a",
        "an",
        "his",
        "her",
    )
    acts = after.among(_ACTS) or after.lower in ("who", "cannot") or described
    if first.text in cues.ROLES:
        named = passage[end].text[:1].isupper() or passage[end + 1].text[:1].isupper() > acts
        inflected = after.is_verb and after.lower != after.base and not after.lower.endswith("ing")
        return 2 * (not named and (acts or inflected or is_asked))
    if (
        first.quoted
        or (first.text.isupper() and len(first.text) > 3)
        or before.lower in cues.DETERMINERS - {"both", "that"}
    ):
        return 0
    if before.lower in ("in", "at", "on", "says"):
        return 0
    listed = after.lower in ("and", ",") and passage[end + 1].text[:1].isupper()
    introduced = passage.where(cues.ROLES | {"named"}, start - 2, start) or (described and not first.is_verb)
    addressed = before.base != "speak" and passage.where(cues.SAYING | cues.TALKING, start - 3, start)
    if (
        first.lower in cues.FIRST_NAMES
        or addressed
        or introduced
        or (is_asked and (start or not first.is_verb))
    ):
        return 2
    if after.base == "do" and passage[end + 1].lower not in ("not", "n't"):  # "Little did she know"
        return 0
    if start == 0 and (first.is_verb or first.lower.endswith(_COMMON_ENDINGS)):
        return int(after.is_verb or listed or after.text == "'s")
    return 2 if after.is_verb or listed else int(start > 0 or after.text == "'s")


def with_people(words: Sequence[Word], people: Sequence[str]) -> list[Word]:
    """Each person as one word. A role takes in its determiner and its owner: "Julia's neighbor"."""
    by_key = {_name_key(name): name for name in people}
    parts = Counter(part for person in people for part in person.split())
    for person in people:
        for part in (part for part in person.split() if parts[part] == 1 and not part.endswith(".")):
            by_key.setdefault(_name_key(part), person)
    result, at = list[Word](), 0
    while at < len(words):
        spans = ((end, by_key.get(_name_key(text_of(words[at:end])))) for end in range(at + 4, at, -1))
        end, name = next(((e, n) for e, n in spans if n and _whole(words, at, e, n)), (at + 1, None))
        if name and name.islower():
            _drop_determiner(result)
        result.append(Word(name, words[at].quoted, person=True) if name else words[at])
        at = end
    return result


def _whole(words: Sequence[Word], start: int, end: int, name: str) -> bool:
    """Is the span just the name, and not a common word that is spelled like it, as "mark" is?"""
    if end > len(words) or "," in (words[start].text, words[end - 1].text):
        return False
    common = words[start].text.islower() and (words[start].is_verb or not words[start].is_content)
    return name.islower() or not common


def _drop_determiner(words: list[Word]) -> None:
    for back in range(1, min(3, len(words)) + 1):
        if words[-back].lower in cues.DETERMINERS or words[-back].text == "'s":
            del words[-back - (words[-back].text == "'s") :]
            return
        if not words[-back].is_content:
            return
