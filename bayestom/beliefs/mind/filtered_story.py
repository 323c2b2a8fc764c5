"""One version of a story, ready for questions: its history, and a filter for each topic asked about."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, permutations

from bayestom.beliefs.events import Event
from bayestom.beliefs.mind.atoms import Atom, Belief, CommonKnowledge, nested, prune, repeats, shared
from bayestom.beliefs.mind.filtering import TopicFilter
from bayestom.beliefs.mind.moves import CHANGED, Sight
from bayestom.beliefs.mind.partners import Partner
from bayestom.beliefs.mind.presets import Preset
from bayestom.beliefs.story.history import History
from bayestom.beliefs.story.sights import Feeling
from bayestom.beliefs.story.steps import UNKNOWN, Kind, Step, Topic
from bayestom.core.errors import check_count

MAX_ORDER = 50
MAX_PARTICLES = 100_000
_NEGLIGIBLE = 1e-3  # older news is not weighed once this little probability is left
_BY_TRAIT = {"honest": 0.99, "liar": 0.05}


@dataclass(frozen=True)
class Settings:
    """Everything but the story that an answer depends on."""

    preset: Preset
    max_depth: int
    num_particles: int
    seed: int
    partners: Mapping[str, Partner] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_count("max_depth", self.max_depth, most=MAX_ORDER)
        check_count("the number of particles", self.num_particles, most=MAX_PARTICLES)
        check_count("seed", self.seed, least=0)


def without_repeats(holders: Sequence[str]) -> tuple[str, ...]:
    """People know their own minds: what Anne thinks that she thinks is what she thinks."""
    return tuple(holder for holder, _ in groupby(holders))


class FilteredStory:
    """The truth and everyone's view of it."""

    def __init__(self, events: Sequence[Event], settings: Settings) -> None:
        self.events, self.settings = events, settings
        self.history = History(events, settings.preset.open_containers)
        self.partners = dict(settings.partners)
        for agent, traits in self.history.traits.items():
            partner = self.partners.get(agent, Partner())
            for trait in sorted(traits & _BY_TRAIT.keys()):
                if partner.honesty is None:
                    self.partners[agent] = partner._replace(honesty=_BY_TRAIT[trait])
        self._filters: dict[Topic, TopicFilter] = {}
        self._realities: dict[tuple[Topic, int | None], dict[str, float]] = {}

    def filter(self, topic: Topic, before: int | None = None) -> TopicFilter:
        """The topic's filter, over the whole story or over the events before an index."""
        if before is None and topic in self._filters:
            return self._filters[topic]
        steps = [step for step in self.history.steps_of(topic) if before is None or step.time < before]
        settings = self.settings
        made = TopicFilter(
            topic, steps, settings.preset, self.partners, settings.num_particles, settings.seed
        )
        if before is None:
            self._filters[topic] = made
        return made

    def reality(self, topic: Topic, before: int | None = None) -> dict[str, float]:
        """P(the true value): the last one narrated, unless later news of a change was meant."""
        if (topic, before) in self._realities:
            return self._realities[topic, before]
        probs, left, last = defaultdict[str, float](float), 1.0, UNKNOWN
        steps = [step for step in self.history.steps_of(topic) if before is None or step.time < before]
        for position, step in reversed(list(enumerate(steps))):
            if step.changed or left < _NEGLIGIBLE:
                last = step.value if step.changed else UNKNOWN
                break
            if step.news:
                meant = self.filter(topic, before).sincere(position)
                probs[step.value] += left * meant
                left *= 1 - meant
        probs[last] += left
        return self._realities.setdefault((topic, before), dict(probs))

    def truth(self, topic: Topic, before: int | None = None) -> str:
        """The most probable true value."""
        probs = self.reality(topic, before)
        return max(probs, key=probs.__getitem__)

    def reduce(self, holders: Sequence[str]) -> tuple[tuple[str, ...], float]:
        """The chain to filter, and the share of confidence that is left; a repeating chain loses none."""
        chain, depth = without_repeats(holders), self.settings.max_depth
        if len(chain) > depth and repeats(chain) and depth > len(set(chain)):
            return chain[:depth], 1.0
        chain, kept = prune(chain, depth)
        return without_repeats(chain), kept

    def distribution(
        self, topic: Topic, holders: Sequence[str], before: int | None = None
    ) -> dict[str, float]:
        """P(the chain's belief). Confidence lost to pruning goes to "unknown"."""
        chain, kept = self.reduce(holders)
        probs = self.filter(topic, before).belief(chain).marginal()
        if kept < 1:
            probs = {value: kept * p + (1 - kept) * (value == UNKNOWN) for value, p in probs.items()}
        return probs

    def source(self, topic: Topic, chain: Sequence[str], value: str) -> Step | None:
        """The last step likely to have given the chain this belief, or else the likeliest."""
        found, best, topic_filter = None, 0.0, self.filter(topic)
        for step, move in zip(
            topic_filter.steps, topic_filter.mover.moves(topic_filter.steps, chain), strict=True
        ):
            if move is None or step.value != value or step.denied:
                continue
            if isinstance(move, Sight):
                chance = move.sees * (move.shares if len(chain) > 1 else 1.0)
            elif step.actor == chain[0] and len(chain) == 1:  # one's own words and deeds are weaker grounds
                chance = 0.25
            else:
                chance = max(move.shares) if len(chain) > 1 else float(move.kernel[-1, 0, CHANGED])
            if chance > min(best, 0.5):
                found, best = step, chance
        return found

    def belief(self, topic: Topic, holders: Sequence[str]) -> Belief:
        """The chain's most probable belief, with its confidence, source, time and charge."""
        probs, (chain, _) = self.distribution(topic, holders), self.reduce(holders)
        value = max(probs, key=probs.__getitem__)
        step = self.source(topic, chain, value)
        inferred = step is not None and step.kind is Kind.TELL and step.actor == chain[-1]
        source = "none" if step is None else Kind.SEARCH.value if inferred else step.kind.value
        feeling = self.history.feelings.get((chain[0], topic.thing), Feeling())
        content = nested(chain[1:], Atom(topic.thing, value, topic.attribute))
        return shared(Belief(chain[0], content, probs[value], source, step.time if step else None, *feeling))

    def common_knowledge(self, topic: Topic, group: Sequence[str]) -> CommonKnowledge | None:
        """What the group holds in common: every pair's chain A, B, A, ... agrees on it, to the depth kept."""
        depth = self.settings.max_depth
        chains: list[tuple[str, ...]] = [(agent,) for agent in group]
        chains += [(pair * depth)[:order] for pair in permutations(group, 2) for order in range(2, depth + 1)]
        first = self.distribution(topic, chains[0])
        value, confidence = max(first, key=first.__getitem__), 1.0
        for chain in chains:
            confidence = min(confidence, self.distribution(topic, chain)[value])
            if value == UNKNOWN or confidence <= 0.5:
                return None
        return shared(
            CommonKnowledge(frozenset(group), shared(Atom(topic.thing, value, topic.attribute)), confidence)
        )
