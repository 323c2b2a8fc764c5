"""Questions whose choices are whole statements or actions, such as "Ines believes that the clay is dry".

The choices are the states of one topic. The entailment model judges each sentence by what it says, and
never by where it stands: which state it reports, whether it is someone noticing or missing something,
and whether an action looks like carrying on or like putting something right.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from bayestom.beliefs import events as ev
from bayestom.beliefs.events import STATE
from bayestom.beliefs.mind.filtered_story import FilteredStory, Settings
from bayestom.beliefs.neural.entailment import Judge
from bayestom.beliefs.queries.answers import answer
from bayestom.beliefs.queries.choices import means_ignorance
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.beliefs.reading.lexicon import grammar, stem, verbs
from bayestom.beliefs.reading.syntax.text import clean, sentences
from bayestom.beliefs.story.steps import UNKNOWN
from bayestom.core.errors import BayestomError, TooLargeError

MAX_SENTENCES, MAX_STATES = 100, 10
THING = "the matter"
AS_EXPECTED, UPSET = "as expected", "upset"

# Set by eye on twenty BigToM stories; each is a log odds of entailment over contradiction, or a probability.
_UPSET_ABOVE, _MENDING_ABOVE, _MENDING_SCALE, _STATE_WEIGHT = 3.5, 4.5, 0.5, 0.15
_REPORTS_ABOVE, _SEEN_AT_FIRST, _SEEN_LATER = 0.35, 0.9, 0.4

_PERCEIVES = (verbs.SEE | verbs.HEAR | verbs.KNOW | {"read", "feel", "smell", "taste"}) - {
    "look",
    "find",
    "study",
    "catch",
}
_BELIEF = re.compile(
    r"(?i)^(?:(?:what|where|which|who|how) )?(?:does|do|did|will|would) "
    r"(.+?) (?:believe|think|expect)\b(?: that)?(.*?)\??$"
)
_ACTION = re.compile(r"(?i)^what (?:will|would|does|should|might) (.+?) (?:most likely |probably )?do\b")
_REPORTED = re.compile(r"(?i)^.*?\b(?:believes?|thinks?)\s+(?:that\s+)?")


@dataclass
class _Report:
    """A sentence that sets a state, and the chance that the agent took it in."""

    sentence: str
    state: int
    seen: float


def _terms(sentence: str) -> set[str]:
    return {
        stem(word) for word in re.findall(r"\w+", sentence.lower()) if word not in grammar.FUNCTION_WORDS
    } - {
        "be",
        "do",
        "not",
        "s",
    }


def _is_subject(agent: str, sentence: str) -> bool:
    """Does the main clause start with the agent, or with a pronoun?"""
    main = re.sub(
        r"(?i)^(?:while|when|as|after|before|however|yet|suddenly|one day|then|later)\b[^,]*, ", "", sentence
    )
    head = re.escape(agent.split()[-1])
    return bool(
        re.match(
            rf"(?i)(?:he|she|they|i|(?:(?:the|an?|\w+'s) (?:\w+ )?)?(?:{re.escape(agent)}|{head}))\b(?!')",
            main,
        )
    )


def _statement(choice: str, question: str, rest: str) -> str:
    """A choice as a sentence about the world."""
    if _REPORTED.match(choice) or not re.match(r"(?i)what|where|which|who|how", question):
        return _REPORTED.sub("", choice)
    return f"{choice} {rest}." if re.match(r"(is|are|was|were)\b", rest) else f"{rest} {choice}."


def in_statements(question: str, choices: Sequence[str]) -> bool:
    """Does the question ask what someone will do, or offer their beliefs as whole sentences?"""
    return bool(choices) and bool(_ACTION.match(question) or any(map(_REPORTED.match, choices)))


class States:
    """Reads a story for what one person believes about a few given states."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    def _odds(self, sentence: str, hypothesis: str) -> float:
        entails, contradicts = self._judge([(sentence, hypothesis)])[0]
        return float(entails - contradicts)

    def _upset(self, sentence: str) -> float:
        return float(
            expit(1.5 * (self._odds(sentence, "Something is damaged, spoiled or changed.") - _UPSET_ABOVE))
        )

    def _mending(self, agent: str, action: str) -> float:
        """The log odds that an action answers a setback, and does not carry on as before."""
        calm = self._odds(action, f"{agent} goes ahead as planned.") + self._odds(
            action, "Everything is fine."
        )
        return _MENDING_SCALE * (
            self._odds(action, f"{agent} is dealing with a problem.") - calm / 2 - _MENDING_ABOVE
        )

    def _noticing(self, agent: str, sentence: str) -> float | None:
        """The chance that the agent noticed, if that is what the sentence is about."""
        entails, contradicts = np.exp(self._judge([(sentence, f"{agent} notices something.")])[0])
        if contradicts > 0.8 or entails > 0.95 or _terms(sentence) & _PERCEIVES:
            return float(entails / (entails + contradicts))
        return None

    def _reported(self, sentence: str, states: Sequence[str]) -> int | None:
        """The state that a sentence entails, or that it alone leaves standing."""
        entails, contradicts = np.exp(self._judge([(sentence, state) for state in states])).T
        support = entails - 0.6 * contradicts
        best, second = np.argsort(-support)[:2]
        return int(best) if support[best] - support[second] > _REPORTS_ABOVE else None

    def read(self, story: str, agent: str, states: Sequence[str] | None = None) -> list[ev.Event]:
        """The events behind what `agent` believes about `states`; by default, whether all is as expected."""
        told = list(sentences(clean(story, "the story")))
        if len(told) > MAX_SENTENCES or len(states or ()) > MAX_STATES:
            raise TooLargeError(
                f"the neural reader takes up to {MAX_SENTENCES} sentences and {MAX_STATES} choices."
            )
        reports = [] if states else [_Report("(at the start)", 0, 1.0)]
        outside: list[str] = []
        acts: list[ev.Event] = []
        values = [state[: ev.MAX_NAME] for state in states] if states else [AS_EXPECTED, UPSET]
        for sentence in told:
            own = _is_subject(agent, sentence)
            noticed = self._noticing(agent, sentence) if own else None
            missed = [report for report in reports[1:] if report.seen < 1]
            if noticed is not None and (missed or noticed < 0.5) and outside:
                about = max(
                    reversed(outside), key=lambda other: len(_terms(other) & _terms(sentence) - _terms(agent))
                )
                for report in reports:
                    report.seen = noticed if report.sentence == about else report.seen
            elif own and missed:
                acts.append(self._act(agent, sentence, values, reports[-1].state, bool(states)))
            elif states:
                reports += self._state_reports(sentence, states, own, reports)
            elif not own and (chance := self._upset(sentence)) > 0.5:
                reports.append(_Report(sentence, 1, _SEEN_LATER * chance))
            outside += [] if own else [sentence]
        if not reports:
            support = [sum(self._odds(sentence, state) for sentence in told) for state in values]
            reports = [_Report("(the story as a whole)", int(np.argmax(support)), _SEEN_AT_FIRST)]
        events: list[ev.Event] = []
        for report in reports:
            events += [
                ev.Change(THING, values[report.state], text=report.sentence),
                ev.Witness(agent, report.seen, THING, text=report.sentence),
            ]
        return events + acts

    def _state_reports(
        self, sentence: str, states: Sequence[str], own: bool, earlier: Sequence[_Report]
    ) -> list[_Report]:
        state = self._reported(sentence, states)
        unchanged = bool(earlier) and state in (None, earlier[-1].state)
        if (
            unchanged
            and not own
            and len(states) == 2
            and len({r.state for r in earlier}) == 1
            and self._upset(sentence) > 0.7
        ):
            state = 1 - earlier[-1].state
        if state is None or (earlier and earlier[-1].state == state and not own and earlier[-1].seen == 1):
            return []
        if own or (earlier and earlier[-1].state == state):
            return [_Report(sentence, state, 1.0 if own else _SEEN_LATER)]
        if (
            not earlier and len(states) == 2 and self._upset(sentence) > 0.5
        ):  # a change implies the other state before it
            return [
                _Report("(before the change)", 1 - state, _SEEN_AT_FIRST),
                _Report(sentence, state, _SEEN_LATER),
            ]
        return [_Report(sentence, state, _SEEN_LATER if earlier else _SEEN_AT_FIRST)]

    def _act(self, agent: str, sentence: str, values: Sequence[str], latest: int, stated: bool) -> ev.Act:
        logs = [_STATE_WEIGHT * self._odds(sentence, value) if stated else 0.0 for value in values]
        logs[latest] += self._mending(agent, sentence)
        return ev.Act(
            agent, THING, {UNKNOWN: min(logs), **dict(zip(values, logs, strict=True))}, STATE, text=sentence
        )

    def ask(self, story: str, question: str, choices: Sequence[str], settings: Settings) -> Reply | None:
        """The probability of each choice, whatever their order; `None` for another kind of question."""
        choices = sorted(choices)
        action, belief = _ACTION.match(question), _BELIEF.match(question)
        guesses = [choice for choice in choices if action or not means_ignorance(choice)]
        if not (asked := action or belief) or len(guesses) < 2:
            return None
        agent = asked[1]
        if agent.split()[-1].lower() not in clean(story, "the story").lower():
            raise BayestomError(f"the story does not mention {agent!r:.80}.")
        states = None if action else [_statement(choice, question, asked[2].strip()) for choice in guesses]
        filtered = FilteredStory(self.read(story, agent, states), settings)
        reply = answer(filtered, Question("belief", THING, [agent], STATE))
        held = reply.probabilities
        if states:
            weights = dict.fromkeys(choices, held[UNKNOWN]) if guesses != choices else {}
            weights |= {
                choice: held.get(state[: ev.MAX_NAME], 0.0) + 1e-9
                for choice, state in zip(guesses, states, strict=True)
            }
        else:
            mending, upset = (
                np.array([self._mending(agent, choice) for choice in choices]),
                held.get(UPSET, 0.0),
            )
            weights = dict(
                zip(
                    choices,
                    (upset * softmax(mending) + (1 - upset) * softmax(-mending)).tolist(),
                    strict=True,
                )
            )
        total = sum(weights.values())
        return replace(
            Reply.of({choice: w / total for choice, w in weights.items()}, reply.explanation),
            events=reply.events,
        )
