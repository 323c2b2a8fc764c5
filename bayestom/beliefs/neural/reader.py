"""The neural reader: a question picks the sentences that matter, and an entailment model reads them.

Each event that the model finds has a probability. The tracker answers the question under each likely
reading of the story, and the answers are averaged, so that doubt about the reading reaches the reply.
"""

from collections.abc import Sequence
from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.filtered_story import FilteredStory, Settings
from bayestom.beliefs.mind.presets import Preset
from bayestom.beliefs.neural.asked import FIRST, OF_ACCURACY, Asked, split_question, understand
from bayestom.beliefs.neural.entailment import DEFAULT_MODEL, Entailment, Judge
from bayestom.beliefs.neural.findings import Scorer, readings
from bayestom.beliefs.neural.gathering import gather, moment_of, until_asked
from bayestom.beliefs.neural.matching import as_choices, names_the_same
from bayestom.beliefs.neural.states import States, in_statements
from bayestom.beliefs.neural.text.passage import Passage
from bayestom.beliefs.neural.text.references import naming, passages_of
from bayestom.beliefs.neural.unread import passed_over
from bayestom.beliefs.queries.answers import answer
from bayestom.beliefs.queries.choices import among, check_choices
from bayestom.beliefs.queries.doubt import TRUSTED_IF_UNREAD, doubted
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.beliefs.reading.syntax.text import clean, sentences
from bayestom.beliefs.story.steps import UNKNOWN
from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.core.files import PathLike

MAX_SENTENCES, MAX_WORDS, MAX_QUESTION = 300, 150, 2_000
# The chance that a passage which names the thing or a believer, and gave no event, truly holds none.
_RIGHTLY_PASSED = 0.97
_TRUSTED_IGNORANCE = 0.65  # "unknown" is also what a missed event leaves behind
_IF_NO_CHOICE = 0.1
_DEFAULTS = Settings(Preset(), max_depth=4, num_particles=512, seed=0)


class NeuralReader:
    """Answers a question on a story in free text. Needs the extra `llm`.

    `Tracker(reader="neural")` uses one, and turns to the offline reader for other kinds of question.

    Args:
        model: An entailment model's name or folder, or a function like `Entailment.__call__`.
    """

    def __init__(self, model: PathLike | Judge = DEFAULT_MODEL) -> None:
        self.model = None if callable(model) else str(model)
        self._judge: Judge = model if callable(model) else Entailment(model)

    def read(self, story: str, agent: str, states: Sequence[str] | None = None) -> list[ev.Event]:
        """The events behind what `agent` believes about `states`; by default, whether all is as expected."""
        return States(self._judge).read(story, agent, states)

    def ask(self, story: str, question: str, choices: Sequence[str] | None = None) -> Reply:
        """The answer to a question, or the end of an unfinished sentence; with `choices`, one of them."""
        reply = self.try_to_answer(story, question, choices)
        if reply is None:
            raise BayestomError(
                "the neural reader takes a question such as 'Where will Sam look for the key?' or 'What does "
                "Sam think is in the bag?', or 'What will Sam do?' with two or more choices."
            )
        return reply

    def try_to_answer(
        self, story: str, question: str, choices: Sequence[str] | None = None, settings: Settings = _DEFAULTS
    ) -> Reply | None:
        """As `ask`, but `None` if the question is of another kind, or the story has nothing on it."""
        question = " ".join(clean(question, "the question", MAX_QUESTION).split())
        context, query, options = split_question(question)
        choices = check_choices(choices or options)
        told = _within_limits([*sentences(clean(story, "the story")), *context])
        *passages, asking = passages_of(told, query, self._judge)
        people = {name for passage in passages for name in passage.people}
        of_places = question.lower().startswith("where") or any(map(_quotes_a_label, passages))
        if in_statements(question, choices):
            asked = understand(asking, passages) if of_places else None
        else:
            asked = understand(asking, passages, choices)
        scorer = Scorer(self._judge, people)
        reply = _Inquiry(asked, passages, choices, scorer).reply(settings) if asked else None
        if reply is None and len(choices) > 1:
            return States(self._judge).ask(story, question, choices, settings)
        return reply if choices or reply is None else _as_written(reply, story)


def _quotes_a_label(passage: Passage) -> bool:
    return bool(passage.where({"label", "sticker", "tag"}) and passage.where({'"', "say"}))


def _within_limits(told: list[str]) -> list[str]:
    if len(told) > MAX_SENTENCES or any(len(sentence.split()) > MAX_WORDS for sentence in told):
        raise TooLargeError(
            f"the neural reader takes up to {MAX_SENTENCES} sentences, of up to {MAX_WORDS} words each."
        )
    return told


def _as_written(reply: Reply, story: str) -> Reply:
    """Names such as "blue_box" get their underscores back."""

    def spelled(value: str) -> str:
        return joined if (joined := value.replace(" ", "_")) in story else value

    probabilities = {spelled(value): p for value, p in reply.probabilities.items()}
    return replace(reply, answer=spelled(reply.answer), probabilities=probabilities)


class _Inquiry:
    """One question put to one story."""

    def __init__(self, asked: Asked, passages: list[Passage], choices: list[str], scorer: Scorer) -> None:
        time = asked.time
        if time and time[0].lower != "before" and moment_of(time, passages) is None:
            passages = [*passages, Passage(len(passages), f"(supposed) {time.text}", time.words[1:])]
        self._asked, self._choices, self._scorer = asked, choices, scorer
        self._passages, self._offered = passages, [] if asked.value or asked.kind in OF_ACCURACY else choices

    def reply(self, settings: Settings) -> Reply | None:
        asked, passages = self._asked, self._passages
        found = gather(asked, passages, self._offered, self._scorer)
        if not found:
            return None
        ways = readings(until_asked(asked, found, passages))
        replies = [(chance, self._under(FilteredStory(events, settings))) for chance, events in ways]
        reply = replace(Reply.mixed(self._given_the_choices(replies), "readings"), events=())
        if self._choices:
            reply = among(reply, self._choices)
        idle, unread = passed_over(asked, naming(asked.thing, passages), found)
        trusted = _RIGHTLY_PASSED**idle * (TRUSTED_IF_UNREAD if unread else 1.0)
        return doubted(
            reply, trusted * (_TRUSTED_IGNORANCE if idle and reply.answer == UNKNOWN else 1.0), unread
        )

    def _given_the_choices(self, replies: list[tuple[float, Reply]]) -> list[tuple[float, Reply]]:
        """A reading whose answer is a value that no choice names is less likely to be the right one."""
        if not self._offered:
            return replies
        weights = [
            chance
            * max(_IF_NO_CHOICE, sum(reply.probabilities.get(c, 0.0) for c in (*self._offered, UNKNOWN)))
            for chance, reply in replies
        ]
        return [(weight / sum(weights), reply) for weight, (_, reply) in zip(weights, replies, strict=True)]

    def _under(self, story: FilteredStory) -> Reply:
        """The reply, if the story is read so."""
        asked = self._asked
        reply = answer(story, Question(asked.kind, asked.thing, asked.holders, asked.attribute))
        first, moved_to = _first_and_later(story.events, asked)
        if asked.kind in OF_ACCURACY:
            yes = reply.probabilities["yes"]
        elif asked.value == FIRST:
            yes = 1 - sum(p for place, p in reply.probabilities.items() if place in moved_to)
        elif asked.value:
            yes = sum(p for value, p in reply.probabilities.items() if names_the_same(asked, value))
        else:
            return as_choices(reply, self._choices, first, self._scorer) if self._choices else reply
        yes = 1 - yes if asked.negated else yes
        return Reply.of({"no": 1 - yes, "yes": yes}, reply.explanation, exact=reply.exact)


def _first_and_later(events: Sequence[ev.Event], asked: Asked) -> tuple[str | None, set[str]]:
    """Where the thing lay at first, if that is told, and where it was moved to.

    For contents, the first are what the label says if the belief is nested, and otherwise the first held.
    """
    if asked.attribute == ev.CONTENTS:
        labels = [event.says for event in events if isinstance(event, ev.Label) and len(asked.holders) > 1]
        held = [event.thing for event in events if isinstance(event, ev.Place)]
        return next(iter([*labels, *held]), None), set()
    placings = [event for event in events if isinstance(event, ev.Place) and event.thing == asked.thing]
    only_a_move = len(placings) == 1 and placings[0].by
    first = None if only_a_move or not placings else placings[0].place
    moves = [event for event in placings if event.by] or placings
    return first, {event.place for event in moves if event.place != first}
