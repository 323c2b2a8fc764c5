"""What an utterance says about each item: its wording, and the claims that it makes.

An utterance is read three times, once about each item. That item becomes `X` and the others `Y`, so that
what is learned about asking for water also holds for food.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

_ITEM_WORDS = (
    re.compile(r"foo+ds?|foor|meals?|snacks?|rations"),
    re.compile(r"waters?|h2o|h20|hydration"),
    re.compile(r"fir+e?-?wo+r?d?s?|firefood|woods?|logs?|fires?"),
)
_NUMBERS = {
    **dict.fromkeys(("0", "zero", "none"), "0"),
    **dict.fromkeys(("1", "one", "single"), "1"),
    **dict.fromkeys(("2", "two", "couple", "both"), "2"),
    **dict.fromkeys(("3", "three", "all"), "3"),
}
_SPELLINGS = {
    "u": "you",
    "ur": "your",
    "im": "i",
    "ill": "i",
    "id": "i",
    "ive": "i",
    "we": "i",
    "us": "me",
    "our": "my",
    "myself": "me",
    "dont": "not",
    "cant": "not",
    "wont": "not",
    "cannot": "not",
    "needs": "need",
    "needing": "need",
    "needed": "need",
    "giving": "give",
    "taking": "take",
    "getting": "get",
    "priorities": "priority",
    "additional": "extra",
}
_FILLER = re.compile(r"the|of|an?|(pack|package|packet|unit|bundle|case|piece|bottle|portion)s?|box(es)?")
_BREAKS = frozenset(["but", "because", "since", "if", "so", "while", "though", "however", "as", "then"])
_GIVING = frozenset(
    ["give", "offer", "spare", "trade", "part", "sacrifice", "share", "provide", "leave", "send"]
)
_GETTING = frozenset(
    ["get", "take", "have", "keep", "need", "want", "like", "receive", "use", "prefer", "love"]
)
_CUES = {
    "top": r"\b(most|top|highest|main|biggest|first|primary|mostly|mainly|high|greatest|priority)\b",
    "second": r"\b(second|next|medium|secondary|followed|also|too|well)\b",
    "low": r"\b(least|lowest|low|last|less|plenty|enough|without|lots)\b",
    "negated": r"\b(not|no)\b",
    "need": r"\b(need|important|essential|want|use|prefer|interested|hoping|like)\b",
    "strong": r"\b(really|very|definitely|desperately|must|absolutely|lot)\b",
    "slight": r"\b(some|little|bit|could)\b",
    "asked": r"\?",
    "about_you": r"\b(you|your)\b",
}
_MAX_MENTIONS = 16

BEFORE, AFTER = 12, 8
FACTS = ("mentioned", "place", "kept", "counted", "wanted", "offered", *_CUES)


class Reading(NamedTuple):
    """An utterance, read about each item.

    Attributes:
        words: Its words other than the items' names.
        named: The items that it names, in order.
        kept: For each item, the speaker's share of the three packages in the deal that the words propose,
            less 1.5; 0 if they propose none.
        phrases: For each item, features of the wording, each opening with its kind.
        facts: `[item, fact]`, in the order of `FACTS`.
        windows: For each mention, its item and the `BEFORE + 1 + AFTER` words around it.
    """

    words: frozenset[str]
    named: tuple[int, ...]
    kept: list[float]
    phrases: tuple[frozenset[str], ...]
    facts: np.ndarray
    windows: list[tuple[int, list[str]]]


class _Mention(NamedTuple):
    item: int
    at: int
    holder: str
    amount: str


@lru_cache(maxsize=50_000)
def _item_of(word: str) -> int | None:
    return next((item for item, pattern in enumerate(_ITEM_WORDS) if pattern.fullmatch(word)), None)


def _sentences(text: str) -> list[list[str]]:
    text = re.sub(r"fire\s+wood", "firewood", text.lower().replace("\u2019", "'"))
    text = re.sub(r"'(?:ll|d|m|ve|re|s)\b", "", re.sub(r"\b(?:ca|wo)n't|n't", " not", text))
    sentences = []
    for sentence in re.findall(r"[^.!?\U0001f300-\U0001faff\u2639]+\??", text):
        words = re.findall(r"h2[o0]|[a-z]+|\d+|[,?]", sentence)
        sentences.append([_NUMBERS.get(w) or _SPELLINGS.get(w, w) for w in words if not _FILLER.fullmatch(w)])
    return sentences


def _holders(words: Sequence[str]) -> Iterator[str]:
    """For each word, who would get an item named there: `me`, `you`, or `?`."""
    subject, holder = "i", "?"
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else "", words[at + 1] if at + 1 < len(words) else ""
        if word in ("i", "you", "me") and before not in (*_GIVING, "for", "to", "about", "thank"):
            subject = "you" if word == "you" else "i"
            if after.isdigit():
                holder = "you" if word == "you" else "me"
        elif word in _GIVING:
            holder = after if after in ("me", "you") else "you" if subject == "i" else "me"
        elif word in _GETTING:
            holder = "me" if subject == "i" else "you"
        elif (
            word == "for"
            and holder != "?"
            and (before in ("exchange", "return") or _item_of(before) is not None)
        ):
            holder = holder if after in ("me", "you", "my", "your") else "me" if holder == "you" else "you"
        yield holder


def _mentions(words: Sequence[str]) -> list[_Mention]:
    holders, found = list(_holders(words)), []
    for at, word in enumerate(words):
        if (item := _item_of(word)) is None:
            continue
        count = ""
        for earlier in reversed(words[max(0, at - 3) : at]):
            if earlier in ("0", "1", "2", "3", "no"):
                count = earlier.replace("no", "0")
            if count or earlier in (",", "and") or _item_of(earlier) is not None:
                break
        found.append(_Mention(item, at, _named_after(words[at + 1 : at + 12]) or holders[at], count))
    return found


def _named_after(words: Sequence[str]) -> str | None:
    """The holder in "2 food and 1 water for me"."""
    for word, after in pairwise(words):
        if word in ("for", "to") and after in ("me", "you"):
            return after
        if not (word.isdigit() or word in (",", "and", "extra") or _item_of(word) is not None):
            break
    return None


def _clause(words: Sequence[str], at: int) -> slice:
    """The stretch around a word, up to a conjunction or a new subject."""
    starts = [
        index
        for index, word in enumerate(words)
        if word in _BREAKS or (word in ("i", "you") and index and words[index - 1] in ("and", ","))
    ]
    return slice(
        max((s for s in starts if s <= at), default=0), min((s for s in starts if s > at), default=None)
    )


def _masked(words: Sequence[str], item: int) -> list[str]:
    return [word if _item_of(word) is None else "X" if _item_of(word) == item else "Y" for word in words]


def _phrases(words: Sequence[str], mention: _Mention) -> Iterator[str]:
    masked, at = ["<", *_masked(words, mention.item), ">"], mention.at + 1
    clause = masked[1:-1][_clause(words, mention.at)]
    for left, right in ((1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (0, 3), (1, 1)):
        yield "around " + " ".join(masked[max(0, at - left) : at + right + 1])
    yield from (f"before {word}" for word in masked[max(0, at - 5) : at])
    yield from (f"after {word}" for word in masked[at + 1 : at + 6])
    yield from (f"clause {word}" for word in clause)
    yield from (f"clause {first} {second}" for first, second in pairwise(clause))
    yield from (f"sentence {word}" for word in masked)
    yield f"claim {mention.holder} {mention.amount}"


def _facts(words: Sequence[str], mention: _Mention) -> dict[str, float]:
    clause = " ".join(words[_clause(words, mention.at)])
    facts = {cue: 1.0 for cue, pattern in _CUES.items() if re.search(pattern, clause)}
    if mention.holder == "?":
        return facts
    if not mention.amount:
        return facts | {"wanted" if mention.holder == "me" else "offered": 1.0}
    count = int(mention.amount)
    return facts | {"kept": (count if mention.holder == "me" else 3 - count) - 1.5, "counted": 1.0}


def _windows(sentences: Sequence[Sequence[str]]) -> list[tuple[int, list[str]]]:
    words = [*["<"] * BEFORE, *(word for sentence in sentences for word in (*sentence, ".")), *[">"] * AFTER]
    places = [(item, at) for at, word in enumerate(words) if (item := _item_of(word)) is not None]
    return [(item, _masked(words[at - BEFORE : at + AFTER + 1], item)) for item, at in places[:_MAX_MENTIONS]]


@lru_cache(maxsize=20_000)
def read(text: str) -> Reading:
    """Read one utterance."""
    sentences = _sentences(text)
    words = frozenset(word for sentence in sentences for word in sentence if _item_of(word) is None)
    phrases = [{f"topic {item} {word}" for word in words} for item in range(3)]
    named: dict[int, dict[str, float]] = {}
    mentions = ((sentence, mention) for sentence in sentences for mention in _mentions(sentence))
    for sentence, mention in islice(mentions, _MAX_MENTIONS):
        phrases[mention.item].update(_phrases(sentence, mention))
        known = named.setdefault(mention.item, {"mentioned": 1.0, "place": len(named) + 1.0})
        known.update(_facts(sentence, mention))
    facts = np.array([[named.get(item, {}).get(fact, 0.0) for fact in FACTS] for item in range(3)])
    kept = facts[:, FACTS.index("kept")].tolist()
    for place, item in enumerate(named):
        others = sorted(kept[:item] + kept[item + 1 :])
        phrases[item].update([f"place {place} of {len(named)}", f"deal {kept[item]} against {others}"])
    return Reading(words, tuple(named), kept, tuple(map(frozenset, phrases)), facts, _windows(sentences))
