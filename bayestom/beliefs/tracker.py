"""The tracker: tell it a story, and ask who believes what."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from bayestom.beliefs import storage
from bayestom.beliefs.events import ABOUT, CONTENTS, LOCATION, ROOM, STATE, Event, checked
from bayestom.beliefs.mind.atoms import Belief, CommonKnowledge, repeats
from bayestom.beliefs.mind.filtered_story import FilteredStory, Settings
from bayestom.beliefs.mind.partners import ByLabel, partner_from
from bayestom.beliefs.mind.presets import Preset, preset_of
from bayestom.beliefs.queries import summaries
from bayestom.beliefs.queries.answers import answer
from bayestom.beliefs.queries.choices import among
from bayestom.beliefs.queries.doubt import with_unread
from bayestom.beliefs.queries.gaps import with_gaps
from bayestom.beliefs.queries.groups import Group
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.beliefs.queries.salience import Recalled, Salience, rank, use_key
from bayestom.beliefs.queries.supposing import course, supposed
from bayestom.beliefs.reading.chat import is_chat
from bayestom.beliefs.reading.meaning.cast import Cast
from bayestom.beliefs.reading.questions.asking import parse_question
from bayestom.beliefs.reading.reader import Reader, read_opening
from bayestom.beliefs.story.steps import UNKNOWN, Topic
from bayestom.core.errors import BayestomError, TooLargeError, check_choice, check_count, check_probability
from bayestom.core.files import PathLike, check_free
from bayestom.inference.posterior import Posterior

if TYPE_CHECKING:
    from bayestom.beliefs.neural.reader import NeuralReader

MAX_EVENTS = 100_000
MAX_PEOPLE = 1_000
_ATTRIBUTES = {LOCATION, CONTENTS, STATE, ROOM, ABOUT}
_SHORT = 10_000
Expected = str | Event


def _neural_reader(reader: "str | NeuralReader", *model: str) -> "NeuralReader | None":
    """The neural reader, if one is asked for. Importing it would double the start-up time of the others."""
    if reader == "offline":
        return None
    from bayestom.beliefs.neural.reader import NeuralReader

    if isinstance(reader, NeuralReader):
        return reader
    check_choice("reader", reader, ["offline", "neural"])
    return NeuralReader(*model)


class Tracker:
    """Keeps a story's events, and works out beliefs when asked. A call that fails changes nothing.

    Args:
        preset: "everyday", "tomi", "hitom", or a `Preset`.
        reader: "offline" reads by rules. "neural", or a `NeuralReader`, reads free text with an entailment
            model, anew for each question in English; it needs the extra `llm`.
        me: Who "I" is, in stories and questions.
        max_depth: Longer chains of belief are compressed.
        num_particles: Used past eight speakers on one topic.
        seed: Fixes those particles.
    """

    def __init__(
        self,
        preset: str | Preset = "everyday",
        *,
        reader: "str | NeuralReader" = "offline",
        me: str | None = None,
        max_depth: int = 4,
        num_particles: int = 512,
        seed: int = 0,
    ) -> None:
        if me is not None and not (isinstance(me, str) and me.strip()):
            raise BayestomError(f"`me` must be a name, not {me!r}.")
        self._settings, self._me = Settings(preset_of(preset), max_depth, num_particles, seed), me
        self._neural = _neural_reader(reader)
        self.reset()

    def reset(self, preset: str | Preset | None = None) -> None:
        """Forget the story and the partners' priors, and optionally take another preset."""
        if preset or self._settings.partners:
            self._settings = replace(
                self._settings, preset=preset_of(preset or self._settings.preset), partners={}
            )
        self._events: list[Event] = []
        self._unread: list[str] = []
        self._texts: tuple[str, ...] | None = () if self._neural else None  # kept for the neural reader alone
        self._uses = Counter[tuple[str, str, str]]()
        self._cast = Cast(self._me)
        self._cached: FilteredStory | None = None

    def __copy__(self) -> Self:
        """A tracker that goes on from the same story, independently."""
        twin = object.__new__(type(self))
        vars(twin).update(
            vars(self),
            _events=self._events.copy(),
            _unread=self._unread.copy(),
            _uses=self._uses.copy(),
            _cast=self._cast.copy(),
        )
        return twin

    @property
    def reader(self) -> str:
        """Which reader answers questions in English: "offline" or "neural"."""
        return "neural" if self._neural else "offline"

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(self._events)

    @property
    def unread(self) -> tuple[str, ...]:
        """The sentences that the reader could not use, wholly or in part."""
        return tuple(self._unread)

    @property
    def people(self) -> tuple[str, ...]:
        return tuple(self._story.history.people) if self._events else ()

    @property
    def _story(self) -> FilteredStory:
        if not self._events:
            hint = (
                f" None of its sentences could be read, such as {self._unread[0]!r:.100}."
                if self._unread
                else ""
            )
            raise BayestomError(f"the story has no events yet.{hint}")
        if self._cached is None:
            self._cached = FilteredStory(self.events, self._settings)
        return self._cached

    def read(self, text: str) -> list[Event]:
        """Take in more of the story, in English, and return its events. `unread` lists what gave none."""
        if isinstance(text, str) and len(text) < _SHORT and not (self._cast.people or self._cast.things):
            events, unread, cast = read_opening(text, self._me)
            cast = cast.copy()
        else:
            cast = self._cast.copy()
            events, unread = Reader(cast).read(text)
        self._extend(events, cast)
        self._unread += unread
        if self._texts is not None:
            self._texts += (text,)
        return list(events)

    def observe(self, *events: Event | Mapping[str, Any]) -> None:
        """Take in typed events, or their `to_dict` forms."""
        cast = self._cast.copy()
        self._extend([cast.learn(checked(event)) for event in events], cast)
        if events:
            self._texts = None  # the text is no longer the whole story

    def _extend(self, events: Sequence[Event], cast: Cast) -> None:
        if len(self._events) + len(events) > MAX_EVENTS or len(cast.people) > MAX_PEOPLE:
            raise TooLargeError(
                f"a story may have up to {MAX_EVENTS:,} events and {MAX_PEOPLE:,} people. Split it."
            )
        self._events += events
        self._cast, self._cached = cast, None

    def set_partner(
        self,
        name: str,
        posterior: Posterior | None = None,
        *,
        honesty: float | ByLabel | None = None,
        attention: float | ByLabel | None = None,
    ) -> None:
        """Set the prior on someone's honesty and attention, from a posterior over their kind.

        Args:
            name: The partner, who need not have appeared yet.
            posterior: A right-of-way "style" and "intention" are understood as they are.
            honesty, attention: A probability, or `{variable: {label: probability}}` for its labels.
        """
        partners = {**self._settings.partners}
        partner = partner_from(posterior, honesty, attention)
        partners[self._cast.person(name)] = partner
        self._settings, self._cached = replace(self._settings, partners=partners), None

    def ask(self, question: str | Question, choices: Sequence[str] | None = None) -> Reply:
        """Answer a question, in English or typed; with `choices`, the answer is one of them."""
        if self._neural and self._texts and isinstance(question, str) and not any(map(is_chat, self._texts)):
            reply = self._neural.try_to_answer("\n\n".join(self._texts), question, choices, self._settings)
            if reply is not None:
                return reply
        typed, options = self._understand(question)
        reply = self._answer(typed)
        if choices or options:
            reply = among(reply, choices or options)
        if typed.holders and typed.thing:
            self._uses[typed.holders[0], typed.thing, typed.attribute] += 1
        reply = self._with_unread(reply, typed)
        return with_gaps(reply, typed, self._story) if isinstance(question, str) else reply

    def _understand(self, question: str | Question) -> tuple[Question, list[str]]:
        story = self._story
        if not isinstance(question, Question):
            return parse_question(question, self._cast, story)
        cast = self._cast.copy()
        instead = {
            time: [cast.learn(checked(e)) for e in (other if isinstance(other, Sequence) else [other])]
            for time, other in question.instead.items()
        }
        then = [cast.learn(checked(event)) for event in question.then]
        thing = question.thing and self._topic(question.thing, question.attribute, cast).thing
        value = question.value and (cast.find_thing(question.value) or question.value)
        before = question.before if question.before is None else check_count("before", question.before, 0)
        holders = [cast.known_person(name) for name in question.holders]
        return replace(
            question, thing=thing, holders=holders, value=value, before=before, instead=instead, then=then
        ), []

    def _answer(self, question: Question) -> Reply:
        if not (question.without or question.instead or question.then):
            return answer(self._story, question)
        reply = answer(FilteredStory(supposed(self._events, question), self._settings), question)
        return replace(reply, explanation=f"In the story as supposed:\n{reply.explanation}")

    def _with_unread(self, reply: Reply, question: Question) -> Reply:
        return with_unread(reply, question, self._unread, advise_neural=self._neural is None)

    def forecast(
        self, question: str | Question, expected: Sequence[Expected | tuple[Expected, float]]
    ) -> list[Reply]:
        """The answer now and after each expected sentence or event, which may come with its probability."""
        (typed, _), cast, steps = self._understand(question), self._cast.copy(), []
        for item in [expected] if isinstance(expected, str | Event) else expected:
            what, chance = item if isinstance(item, tuple) else (item, 1.0)
            events, unread = (
                Reader(cast).read(what) if isinstance(what, str) else ([cast.learn(checked(what))], [])
            )
            if unread:
                raise BayestomError(
                    f"cannot read the expected event {unread[0]!r:.200}. Reword it, or give it typed."
                )
            steps.append((events, check_probability("an expected event's probability", chance)))
        return [self._with_unread(reply, typed) for reply in course(typed, steps, self._answer)]

    def _topic(self, thing: str, attribute: str, cast: Cast | None = None) -> Topic:
        """The topic under the story's own name, unless the story gives the thing only other attributes."""
        topics = self._story.history.steps
        check_choice("attribute", attribute, sorted({topic.attribute for topic in topics} | _ATTRIBUTES))
        topic = Topic((cast or self._cast).known_thing(thing), attribute)
        others = [other.attribute for other in topics if other.thing == topic.thing]
        if attribute == LOCATION and others and not {LOCATION, CONTENTS} & set(others):
            raise BayestomError(
                f"the story gives {topic.thing!r} no location. Ask with attribute={others[0]!r}."
            )
        return topic

    def _people(self, names: str | Sequence[str] | None) -> list[str]:
        if names is None:
            return self._story.history.people
        if not names:
            raise BayestomError("name at least one person.")
        return [self._cast.known_person(name) for name in ([names] if isinstance(names, str) else names)]

    def belief(
        self, holders: str | Sequence[str], thing: str, attribute: str = LOCATION
    ) -> Belief | CommonKnowledge:
        """A chain's most probable belief: pruned, or as common knowledge if it repeats and is that."""
        topic, chain = self._topic(thing, attribute), tuple(self._people(holders))
        common = self._story.common_knowledge(topic, list(dict.fromkeys(chain))) if repeats(chain) else None
        return common or self._story.belief(topic, chain)

    def false_beliefs(
        self, people: str | Sequence[str] | None = None, *, at_least: float = 0.5
    ) -> list[summaries.FalseBelief]:
        """The beliefs that are false with at least this probability, the surest first."""
        return summaries.false_beliefs(
            self._story, self._people(people), check_probability("at_least", at_least)
        )

    def recall(
        self,
        query: str,
        people: str | Sequence[str] | None = None,
        *,
        count: int = 5,
        weights: Salience | None = None,
    ) -> list[Recalled]:
        """The most salient beliefs. Recalling a belief, like asking about it, counts as a use."""
        story, agents = self._story, self._people(people)
        beliefs = (story.belief(topic, [agent]) for topic in summaries.main_topics(story) for agent in agents)
        held = (belief for belief in beliefs if belief.atom.value != UNKNOWN)
        count = check_count("count", count)
        recalled = rank(str(query), held, len(self._events) - 1, self._uses, weights or Salience())[:count]
        self._uses.update(use_key(item.belief) for item in recalled)
        return recalled

    def group(self, thing: str, people: Sequence[str] | None = None, attribute: str = LOCATION) -> Group:
        """The collective belief, conflicts, consensus and asymmetries among these people, or among all."""
        story, topic, members = (
            self._story,
            self._topic(thing, attribute),
            list(dict.fromkeys(self._people(people))),
        )
        if not members:
            raise BayestomError("the story has no people.")
        beliefs = {agent: story.distribution(topic, [agent]) for agent in members}
        return Group(beliefs, story.truth(topic), story.common_knowledge(topic, members))

    def timeline(
        self, thing: str, chains: Sequence[str | Sequence[str]] | None = None, attribute: str = LOCATION
    ) -> summaries.Timeline:
        """Who believed what after each event, for `report.draw_timeline`. By default, twelve people."""
        topic = self._topic(thing, attribute)
        return summaries.timeline(
            self._story, topic, [tuple(self._people(chain)) for chain in chains or self.people[:12]]
        )

    def typed(self, question: str) -> Question:
        """How a question in English is understood."""
        return self._understand(question)[0]

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the story and the settings as JSON."""
        check_free([path], overwrite=overwrite)
        model = self._neural and self._neural.model
        if self._neural and model is None:
            raise BayestomError("a neural reader whose model is a function cannot be saved; give it by name.")
        neural = storage.Neural(model, self._texts) if model else None
        names = self._cast.names()
        storage.save(
            path,
            storage.Stored(self._settings, self._me, self._events, self._unread, self._uses, names, neural),
        )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """A tracker as it was saved."""
        stored = storage.load(path)
        try:
            tracker = cls(me=stored.me)
            tracker._neural = _neural_reader("neural", stored.neural.model) if stored.neural else None
            tracker._cast.restore(stored.names)
            tracker.observe(*stored.events)
            tracker._cast.resume(stored.names)
        except BayestomError as error:
            raise BayestomError(f"{path} is damaged: {error}") from error
        tracker._settings, tracker._unread = stored.settings, stored.unread
        tracker._uses, tracker._texts = Counter(stored.uses), stored.neural.texts if stored.neural else None
        return tracker
