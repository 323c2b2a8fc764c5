"""Lowering a reply's confidence, where the story may not have been read whole."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bayestom.beliefs.events import CONTENTS
from bayestom.beliefs.queries.choices import term
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.beliefs.reading.lexicon import key_of, nouns
from bayestom.beliefs.story.steps import UNKNOWN

OTHER = "something else"
TRUSTED_IF_UNREAD = 0.5  # how far a reply stands when a sentence that bears on it was not read
_PRONOUNS = frozenset(("he", "she", "they", "it", "him", "her", "them"))


def doubted(reply: Reply, trusted: float, unread: Sequence[str] = (), *, each_own: bool = False) -> Reply:
    """The reply stands with probability `trusted`; otherwise any answer is as likely as any other.

    With `each_own`, the probabilities are several people's own, and each is drawn towards one half.
    """
    probs = dict(reply.probabilities)
    if len(probs) == 1 and not each_own and trusted < 1:
        probs[OTHER if UNKNOWN in probs else UNKNOWN] = 0.0
    even = 0.5 if each_own else 1 / len(probs)
    probs = {value: trusted * p + (1 - trusted) * even for value, p in probs.items()}
    explanation = reply.explanation
    if unread:
        explanation += f"\nNot read, and so left out: {len(unread):,} sentence(s), such as {unread[0]!r:.200}"
    if trusted < 0.95:
        explanation += f"\nThe reading is trusted at {trusted:.2f}, which lowers the confidence."
    return replace(reply, probabilities=probs, explanation=explanation, unread=tuple(unread))


def _terms(text: str) -> list[str]:
    return [term(word) for word in re.findall(r"[^\W_]+", key_of(text))]


def with_unread(reply: Reply, question: Question, unread: Sequence[str], *, advise_neural: bool) -> Reply:
    """Flag what the offline reader left out, and doubt the reply if that may name something asked about."""
    if not unread:
        return reply
    names = [*question.holders, question.thing or "", reply.answer, *reply.probabilities]
    named = {word for name in names for word in _terms(name)} | set(map(term, _PRONOUNS))
    named |= set(map(term, nouns.LABELS)) if question.attribute == CONTENTS else set()
    to_everyone = question.kind.startswith("who_")
    bearing = any(to_everyone or named.intersection(_terms(sentence)) for sentence in unread)
    reply = doubted(reply, TRUSTED_IF_UNREAD if bearing else 1.0, unread, each_own=to_everyone)
    if not (bearing and advise_neural):
        return reply
    advice = (
        'Reword what was not read, or use the neural reader: Tracker(reader="neural") or --reader neural.'
    )
    return replace(reply, explanation=f"{reply.explanation}\n{advice}")
