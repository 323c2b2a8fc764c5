"""Which of a question's choices a value from the story stands for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bayestom.beliefs.events import STATE
from bayestom.beliefs.neural.asked import Asked
from bayestom.beliefs.neural.findings import Scorer
from bayestom.beliefs.neural.text.passage import terms
from bayestom.beliefs.queries.choices import means_ignorance
from bayestom.beliefs.queries.questions import Reply
from bayestom.beliefs.story.steps import NOTHING, UNKNOWN

# Made to choose, someone who has no idea is taken to go by where the thing was first, this often.
_GUESSES_THE_FIRST = 0.4


def names_the_same(asked: Asked, value: str) -> bool:
    """Is this the value that a yes-or-no question asks about?"""
    wanted, found = terms(str(asked.value)), terms(value)
    if asked.attribute == STATE:
        return value == asked.value
    return bool(wanted and found) and (wanted <= found or found <= wanted)


def _choice_for(value: str, choices: Sequence[str], scorer: Scorer) -> str | None:
    """The choice that shares most of its words with the value; failing that, one that the model equates."""
    own = terms(value)
    shares = {choice: len(own & terms(choice)) / len(own | terms(choice) or {""}) for choice in choices}
    best = [choice for choice, share in shares.items() if share == max(shares.values())]
    if shares[best[0]] and len(best) == 1:
        return best[0]
    verdicts = scorer.verdicts([(f"It is the {value}.", f"It is {choice.lower()}.") for choice in best])
    entailed, choice = max((verdict.entailed, choice) for verdict, choice in zip(verdicts, best, strict=True))
    return choice if entailed > 0.5 else None


def as_choices(reply: Reply, choices: Sequence[str], first: str | None, scorer: Scorer) -> Reply:
    """The reply with each value under the name of its choice, where it has one."""
    named = [choice for choice in choices if not means_ignorance(choice)]
    values = [
        v for v, p in reply.probabilities.items() if v not in (UNKNOWN, NOTHING) and (p > 0.01 or v == first)
    ]
    meant = {value: _choice_for(value, named, scorer) for value in values if named}
    probs = defaultdict[str, float](float)
    for value, p in reply.probabilities.items():
        probs[meant.get(value) or value] += p
    untold = [choice for choice in named if choice not in meant.values()]
    guess = meant.get(first) if first else untold[0] if len(untold) == 1 and values else None
    if guess and len(named) == len(choices):
        guessed = _GUESSES_THE_FIRST * probs[UNKNOWN]
        probs[guess] += guessed
        probs[UNKNOWN] -= guessed
    return replace(reply, probabilities=dict(probs))
