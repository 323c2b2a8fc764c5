"""From sentences to passages: whom or what each pronoun stands for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bayestom.beliefs.neural.entailment import Judge
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.passage import Passage, Phrase, Word, head_of, words_of
from bayestom.beliefs.neural.text.people import find_people, with_people
from bayestom.beliefs.reading.meaning.cast import Cast

_GENDERS = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she"}
_OPENERS = frozenset(("he", "she", "they", "there", "the", "it"))
_THING_LASTS = 4  # "it" reaches back this many passages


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
            if word.lower == "who" and so_far[at - 2].person:
                subjects.append(so_far[at - 2].text)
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
        if word.lower == "they" and not (after.base == "be" and subject):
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
        if likely and likely[0] in cues.ROLES:  # "The teacher asks Ben what he thinks"
            likely.sort(key=lambda name: not (self._genders.get(name) or self._guessed[name]))
        name = next(iter(likely or seen), None)
        if name and (likely or len(self._guessed) == 1):
            self._genders[name] = gender
        return name


def _guess_genders(people: Sequence[str], sentences: Sequence[str], judge: Judge) -> dict[str, str]:
    """Each person as "he", "she" or "": from the lexicon, or, if a pronoun needs it, from the model."""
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
        for clause in _clauses(with_people(words_of(sentence), people)):
            passage = Passage(len(passages), sentence, pronouns.resolve(clause))
            earlier = passages[-_THING_LASTS:]
            passages.append(_with_a_place_for_there(_with_nouns_for_one(passage, earlier), earlier))
    return [
        *passages,
        Passage(len(passages), question, pronouns.resolve(with_people(words_of(question), people))),
    ]


def _with_nouns_for_one(passage: Passage, earlier: Sequence[Passage]) -> Passage:
    """ "The blue one" is of the kind that was last named with a word before it, as "the green box" is."""
    words = list(passage.words)
    for at in passage.where({"one"}):
        if passage[at - 2].lower == "the" and passage[at - 1].is_content:
            named = [thing for other in earlier for thing in other.things]
            named += [thing for thing in passage.things if thing.end < at - 1]
            words[at] = next((Word(thing.head) for thing in reversed(named) if " " in thing.name), words[at])
    return replace(passage, words=tuple(words))


def _with_a_place_for_there(passage: Passage, earlier: Sequence[Passage]) -> Passage:
    """In "puts it there", the place is the container that was last named."""
    for at in passage.where({"there"}):
        named = [thing for other in earlier for thing in other.things]
        named += [thing for thing in passage.things if thing.end < at]
        places = [thing.name for thing in named if thing.head in cues.CONTAINERS]
        if places and passage[at - 1].lower in ("it", "them") and passage[at - 2].among(cues.HANDLING):
            place = words_of(f"in the {places[-1]}")
            return replace(passage, words=(*passage.words[:at], *place, *passage.words[at + 1 :]))
    return passage


def naming(thing: str, passages: Sequence[Passage]) -> list[Passage]:
    """The passages with the thing's full name for a shorter one, and for "it" while it is the one in hand."""
    result, last_named, name = [], -_THING_LASTS - 1, words_of(thing)
    for passage in passages:
        words, mentions = list[Word](), passage.mentions(thing)
        for at, word in enumerate(passage.words):
            in_hand = passage.number - last_named <= _THING_LASTS
            is_head = any(phrase.end == at + 1 for phrase in passage.phrases)
            alone = passage[at - 1].lower == "the" and Phrase(at, at + 1, word.text) in passage.phrases
            is_short = at in mentions or (word == name[0] and head_of(thing) not in cues.CONTAINERS)
            if in_hand and _is_thing_pronoun(passage, at, thing):
                said = [Word("the"), *name]
            elif (alone and is_short) or (in_hand and word.among(cues.STAND_INS) and is_head):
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
    if word.lower == "they":
        return thing.endswith("s") and passage[at + 2].lower in cues.PLACING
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
