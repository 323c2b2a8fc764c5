"""From sentences to passages: who the people are, and whom or what each pronoun stands for."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from bayestom.beliefs.neural import cues
from bayestom.beliefs.neural.findings import Judge
from bayestom.beliefs.neural.passage import Passage, Phrase, Word, text_of, words_of
from bayestom.beliefs.reading.lexicon import key_of
from bayestom.beliefs.reading.meaning.cast import Cast

_GENDERS = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she"}
_ACTS = cues.MOVING | cues.SAYING | cues.PERCEIVING | cues.OPENING | cues.THINKING | {"be", "find"}
_OPENERS = frozenset(("he", "she", "they", "there", "the", "it"))
_COMMON_ENDINGS = ("ment", "ity", "ness", "ion", "ance", "ence", "ing", "ed", "s", "ful", "ly")
_THING_LASTS = 4  # "it" reaches back this many passages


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
    return [name for name, weight in evidence.items() if weight >= 2]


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
        return 2 * (not named and (acts or is_asked))
    if first.quoted or before.lower in cues.DETERMINERS - {"both", "that"}:
        return 0
    if before.lower in ("in", "at", "on", "says"):
        return 0
    listed = after.lower in ("and", ",") and passage[end + 1].text[:1].isupper()
    introduced = passage.where(cues.ROLES | {"named"}, start - 2, start) or (described and not first.is_verb)
    if first.lower in cues.FIRST_NAMES or introduced or (is_asked and (start or not first.is_verb)):
        return 2
    if after.base == "do" and passage[end + 1].lower not in ("not", "n't"):  # "Little did she know"
        return 0
    if start == 0 and (first.is_verb or first.lower.endswith(_COMMON_ENDINGS)):
        return int(after.is_verb or listed or after.text == "'s")
    return 2 if after.is_verb or listed else int(start > 0 or after.text == "'s")


def _with_people(words: Sequence[Word], people: Sequence[str]) -> list[Word]:
    """Each person as one word. A role takes in its determiner and its owner: "Julia's neighbor"."""
    by_key = {_name_key(name): name for name in people}
    for name in people:
        first_names = [other.split()[0] for other in people]
        if " " in name and first_names.count(name.split()[0]) == 1:
            by_key.setdefault(_name_key(name.split()[0]), name)
    result, at = list[Word](), 0
    while at < len(words):
        spans = ((end, by_key.get(_name_key(text_of(words[at:end])))) for end in range(at + 4, at, -1))
        end, name = next(((e, n) for e, n in spans if n and _whole(words, at, e, n)), (at + 1, None))
        if name in cues.ROLES:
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


def _clauses(words: list[Word]) -> Iterator[list[Word]]:
    """Part whole clauses that only a comma joins: "Ann leaves, Bob moves the ball"."""
    start = 0
    for at, word in enumerate(words):
        if word.text != "," or word.quoted:
            continue
        left, right = words[start:at], words[at + 1 :]
        right = right[1:] if right and right[0].lower in ("and", "but", "then") else right
        ahead = [word.text for word in right].index(",") if Word(",") in right else len(right)
        if _is_clause(left) and _is_clause(right[:ahead]) and not left[-1].among(cues.SAYING):
            yield left
            start = len(words) - len(right)
    yield words[start:]


def _is_clause(words: Sequence[Word]) -> bool:
    if not words or not (words[0].person or words[0].lower in _OPENERS):
        return False
    return any(word.is_verb and not word.lower.endswith("ing") for word in words[1:])


class _Pronouns:
    """Resolves "he" and "she" to the latest main subject who fits, and "they" to the latest group."""

    def __init__(self, guessed_genders: Mapping[str, str]) -> None:
        self._guessed = guessed_genders
        self._recent: list[str] = []
        self._group: list[str] = []
        self._genders: dict[str, str] = {}
        self._gone: set[str] = set()

    def resolve(self, words: Sequence[Word]) -> tuple[Word, ...]:
        result, subjects = list[Word](), list[str]()
        ahead = [word.text for word in words if word.person]
        if any(word.among(cues.HANDLING) for word in words):  # whoever has gone out handles nothing here
            self._recent.sort(key=self._gone.__contains__)
        for word, after in zip(words, [*words[1:], Word("")], strict=True):
            result += [word] if word.quoted else self._stand_for(word, after, subjects[-1:], ahead)
            so_far, at = Passage(0, "", (*result, after)), len(result) - 1
            if not so_far[at].person:
                continue
            is_subject = so_far.is_subject(at)
            subordinate = (
                so_far[at - 1].lower in cues.SUBORDINATORS | {"that", "whom"} or so_far[at - 1].is_verb
            )
            leads = not subjects and (is_subject or after.text == "'s") and so_far[at - 1].lower != "of"
            if word.lower != "they":
                self._bring_up(so_far[at].text, first=leads or (is_subject and not subordinate))
            if is_subject and so_far[at - 1].lower != "whom":
                subjects.append(so_far[at].text)
                self._group = group if len(group := so_far.group_at(at)) > 1 else self._group
        self._note_who_is_gone(Passage(0, "", tuple(result)))
        return tuple(result)

    def _note_who_is_gone(self, passage: Passage) -> None:
        for at in passage.verbs(cues.LEAVING):
            left = passage.thing_after(at)
            if not passage[at + 1].person and (left is None or left.head in cues.ROOMS):
                self._gone.update(passage.actors(at))
        for at in passage.where(cues.ENTERING | {"back"}):
            self._gone.difference_update(passage.actors(at))

    def _bring_up(self, name: str, first: bool) -> None:
        self._recent = list(dict.fromkeys([*self._recent[: 0 if first else 1], name, *self._recent]))

    def _stand_for(self, word: Word, after: Word, subject: list[str], ahead: list[str]) -> list[Word]:
        if word.lower == "they":
            group = self._group or self._recent[:2]
            joined = [part for name in group for part in (Word("and"), Word(name, person=True))]
            return joined[1:] or [word]
        if word.lower not in _GENDERS:
            return [word]
        owns = word.lower == "his" or (word.lower == "her" and (after.is_content or after.person))
        is_object = word.lower in ("him", "her") and not owns
        everyone = [*self._recent, *ahead, *self._guessed]
        names = [name for name in everyone if not (is_object and name in subject)]
        name = self._fitting(names, _GENDERS[word.lower])
        return [Word(name, person=True), *[Word("'s")] * owns] if name else [word]

    def _fitting(self, names: Sequence[str], gender: str) -> str | None:
        known = [name for name in names if self._genders.get(name, gender) == gender]
        seen = [name for name in known if name in self._recent] or known
        likely = [name for name in seen if (self._genders.get(name) or self._guessed[name]) in ("", gender)]
        name = next(iter(likely or seen), None)
        if name and (likely or len(self._guessed) == 1):
            self._genders[name] = gender
        return name


def _guess_genders(people: Sequence[str], sentences: Sequence[str], judge: Judge) -> dict[str, str]:
    """ "he", "she" or "" for each person: from the lexicon, or else, if a pronoun needs it, from the model."""
    genders = {name: Cast().gender(name) for name in people}
    unsure = [name for name in people if not genders[name] and name not in cues.ROLES]
    if unsure and len(people) > 1 and any(word.lower in _GENDERS for s in sentences for word in words_of(s)):
        verdicts = np.exp(judge([(f"{name} is here.", "She is here.") for name in unsure]))
        for name, (entailed, contradicted) in zip(unsure, verdicts, strict=True):
            genders[name] = "she" if entailed > 0.9 else "he" if contradicted > 0.8 else ""
    return genders


def passages_of(sentences: Sequence[str], question: str, judge: Judge) -> list[Passage]:
    """The story's passages and lastly the question, with people named in place of pronouns."""
    people = find_people(sentences, question)
    pronouns, passages = _Pronouns(_guess_genders(people, [*sentences, question], judge)), list[Passage]()
    for sentence in sentences:
        for clause in _clauses(_with_people(words_of(sentence), people)):
            passages.append(Passage(len(passages), sentence, pronouns.resolve(clause)))
    return [
        *passages,
        Passage(len(passages), question, pronouns.resolve(_with_people(words_of(question), people))),
    ]


def naming(thing: str, passages: Sequence[Passage]) -> list[Passage]:
    """The passages with the thing's full name for a shorter one, and for "it" while it is the one in hand."""
    result, last_named, name = [], -_THING_LASTS - 1, words_of(thing)
    for passage in passages:
        words, mentions = list[Word](), passage.mentions(thing)
        for at, word in enumerate(passage.words):
            in_hand = passage.number - last_named <= _THING_LASTS
            is_head = any(phrase.end == at + 1 for phrase in passage.phrases)
            alone = passage[at - 1].lower == "the" and Phrase(at, at + 1, word.text) in passage.phrases
            if in_hand and _is_thing_pronoun(passage, at, thing):
                said = [Word("the"), *name]
            elif (alone and at in mentions) or (in_hand and word.among(cues.STAND_INS) and is_head):
                said = name
            else:
                said = [word]
            words += [part._replace(quoted=word.quoted) for part in said]
            if at in mentions or said[-1] == name[-1]:
                last_named = passage.number
            elif _handles_another(passage, at, mentions):
                last_named = -_THING_LASTS - 1
        result.append(replace(passage, words=tuple(words)))
    return result


def _is_thing_pronoun(passage: Passage, at: int, thing: str) -> bool:
    word, before, after = passage[at], passage[at - 1], passage[at + 1]
    if word.lower == "them":
        return before.among(cues.MOVING) or (thing.endswith("s") and before.is_verb)
    if word.lower != "it" or before.among(cues.PERCEIVING - {"see", "spot"} | {"read", "do"}):
        return False
    if not after.is_verb or before.among(cues.MOVING):
        return True
    if any(at < mention <= at + 5 for mention in passage.mentions(thing)):  # "it held a hat"
        return False
    if passage.where({"that", "when", "then"}, at, at + 9) and after.base == "be":  # "it was late when"
        return False
    placed = passage.where(cues.PLACING - {"to"} | cues.SEE_THROUGH | cues.LABELS | {"full", "fill"}, at)
    return after.among(cues.HOLDING | cues.MOVING) or (after.base == "be" and bool(placed))


def _handles_another(passage: Passage, at: int, mentions: Sequence[int]) -> bool:
    """Is something else picked up or put down here, so that a later "it" is that?"""
    if not passage[at].among(cues.HANDLING) or passage[at].lower.endswith("ing"):
        return False
    handled = passage.thing_after(at + (passage[at + 1].lower in ("up", "out")))
    if handled is None or passage[handled.end - 1].among(cues.ROOMS | cues.THE_SCENE):
        return False
    if passage[handled.end - 1].among(cues.STAND_INS):
        return False
    return not any(handled.start <= mention <= handled.end + 2 for mention in mentions)
