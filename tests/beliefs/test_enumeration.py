"""The filter against the full joint table of small stories, written out here from the model's description."""

import random
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from bayestom.beliefs import Preset, Question, Tracker
from bayestom.beliefs import events as ev
from bayestom.beliefs.mind import filtering

AGENTS, PLACES = ("Ann", "Bob", "Cy"), ("box", "bag", "tin")
# Noisy enough that every branch of the model carries weight.
P = Preset(see_present=0.8, see_absent=0.15, honesty=0.6, slip=0.1, search_lapse=0.2, accept_eyewitness=0.3)


def coin(p):
    return ((True, p), (False, 1 - p))


def random_story(rng, length=9):
    """Events in one room, where Host stays throughout."""
    events = [ev.Enter(agent, "room") for agent in ("Host", *AGENTS)] + [ev.Place("ball", "box", "Host")]
    inside = set(AGENTS)
    for _ in range(length):
        (agent, other), place, draw = rng.sample(AGENTS, 2), rng.choice(PLACES), rng.random()
        if draw < 0.3:
            events.append(ev.Leave(agent) if agent in inside else ev.Enter(agent, "room"))
            inside ^= {agent}
        elif draw < 0.55:
            sincere, negated = rng.choice([None, None, False]), rng.random() < 0.2
            events.append(
                ev.Tell(agent, "ball", place, (other,), private=True, sincere=sincere, negated=negated)
            )
        elif draw < 0.8 or agent not in inside:
            events.append(ev.Place("ball", place, agent if agent in inside else "Host"))
        else:
            events.append(ev.Search(agent, place, "ball"))
    return events


class Oracle:
    """Weights by world: (who is honest, each agent's belief, the chain's belief, who saw the last move)."""

    def __init__(self, events, chain, p=P, honesty=None, attention=None):
        self.chain, self.p = chain, p
        self.repute = {agent: (honesty or {}).get(agent, p.honesty) for agent in AGENTS}
        self.attention = attention or {}
        self.options = max(2, len({getattr(e, "place", getattr(e, "value", "box")) for e in events}))
        self.inside, self.exits, self.eyewitnesses, self.moves = set(), {}, set(), 0
        self.worlds = {}
        for flags in product((True, False), repeat=3):
            weight = np.prod(
                [self.repute[a] if h else 1 - self.repute[a] for a, h in zip(AGENTS, flags, strict=True)]
            )
            self.worlds[flags, ("unknown",) * 3, "unknown", ()] = weight
        for time, event in enumerate(events):
            self.take(time, event)

    def take(self, time, event):
        if isinstance(event, ev.Enter):
            self.inside.add(event.agent)
        elif isinstance(event, ev.Leave):
            self.inside.remove(event.agent)
            self.eyewitnesses.discard(event.agent)
            self.exits[event.agent] = time
        else:
            if isinstance(event, ev.Place):
                self.moves, self.eyewitnesses = self.moves + 1, set(self.inside)
            branches = {ev.Place: self.place, ev.Tell: self.tell, ev.Search: self.search}[type(event)]
            worlds = defaultdict(float)
            for (flags, beliefs, nested, saw), weight in self.worlds.items():
                honest, held = dict(zip(AGENTS, flags, strict=True)), dict(zip(AGENTS, beliefs, strict=True))
                for changes, end, seen, chance in branches(event, honest, held, nested):
                    worlds[flags, tuple((held | changes).values()), end, seen or saw] += weight * chance
            self.worlds = worlds

    def sees(self, agent, actor, absent):
        attends = self.attention.get(agent, 1.0)
        present = attends * self.p.see_present + (1 - attends) * self.p.see_distracted
        return 1.0 if agent == actor else present if agent in self.inside else absent

    def place(self, event, honest, held, nested):
        absent = self.p.see_absent * min(1, 3 / self.moves)
        coins = [coin(self.sees(agent, event.by, absent)) for agent in (*AGENTS, *self.chain[1:])]
        for draws in product(*coins):
            saw = tuple(flag for flag, _ in draws)
            changes = {agent: event.place for agent, flag in zip(AGENTS, saw, strict=False) if flag}
            shared = self.chain[0] in changes and all(saw[3:])
            yield changes, event.place if shared else nested, saw[:3], np.prod([p for _, p in draws])

    def search(self, event, honest, held, nested):
        p, belief = self.p, held[event.agent]
        likelihood = 1 - p.search_lapse if belief == event.place else p.search_lapse / (self.options - 1)
        likelihood = 1 / self.options if belief == "unknown" else likelihood
        shown = np.prod([self.sees(agent, event.agent, 0) for agent in self.chain]) * (
            self.chain[-1] == event.agent
        )
        for (revised, first), (inferred, second) in product(
            coin(p.search_revises), coin(shown * p.search_revises)
        ):
            yield (
                {event.agent: event.place} if revised else {},
                event.place if inferred else nested,
                None,
                likelihood * first * second,
            )

    def acceptance(self, listener, speaker):
        if listener in self.eyewitnesses:
            return self.p.accept_eyewitness
        later = not self.inside & {listener, speaker} and self.exits[listener] > self.exits[speaker]
        return self.p.accept_fresher if later else self.p.accept_staler

    def tell(self, event, honest, held, nested):
        p, speaker, (listener,), chain = self.p, event.speaker, event.listeners, self.chain

        def heard(belief):
            return ("unknown" if belief == event.value else belief) if event.negated else event.value

        accepts = self.acceptance(listener, speaker)
        suspected = 0 if honest[speaker] else 1 - self.repute[speaker]
        meant = p.sincere_if_honest if honest[speaker] else p.sincere_if_dishonest
        for (sincere, first), (believed, second) in product(
            coin(meant), coin(accepts * (1 - suspected + suspected * p.accept_suspected))
        ):
            matches, own = 1 - p.slip if sincere else p.slip, held[speaker]
            fits = (own == event.value) != event.negated
            likelihood = (matches if fits else 1 - matches) / (1 if own == event.value else self.options - 1)
            likelihood = 1 / self.options if own == "unknown" else likelihood
            changes = {listener: heard(held[listener])} if believed else {}
            if own == "unknown" and sincere and not event.negated:
                changes[speaker] = event.value
            passes = (
                float(believed)
                if chain == (listener, speaker)
                else accepts * (set(chain) == {speaker, listener})
            )
            for passed, third in coin(passes) if event.sincere in (None, sincere) else ():
                yield changes, heard(nested) if passed else nested, None, first * second * third * likelihood

    def marginal(self, read):
        totals = defaultdict(float)
        for world, weight in self.worlds.items():
            totals[read(*world)] += weight
        return {value: weight / sum(totals.values()) for value, weight in totals.items()}

    def belief(self):
        head = AGENTS.index(self.chain[0])
        return self.marginal(lambda _h, beliefs, nested, _s: nested if len(self.chain) > 1 else beliefs[head])


def assert_same(found, expected, tolerance=1e-9):
    for value in found.keys() | expected.keys():
        assert found.get(value, 0) == pytest.approx(expected.get(value, 0), abs=tolerance), value


def tracker_of(events, preset=P, **settings):
    tracker = Tracker(preset, **settings)
    tracker.observe(*events)
    return tracker


@pytest.mark.parametrize("seed", range(24))
def test_posteriors_equal_enumeration(seed):
    rng = random.Random(seed)
    events, chain = random_story(rng, (9, 8, 6, 5)[seed % 4]), [rng.choice(AGENTS)]
    while len(chain) <= seed % 4:
        chain.append(rng.choice([agent for agent in AGENTS if agent != chain[-1]]))
    oracle, tracker = Oracle(events, tuple(chain)), tracker_of(events)
    assert_same(tracker.ask(Question("belief", "ball", chain)).probabilities, oracle.belief())
    for index, agent in enumerate(AGENTS):
        honest = oracle.marginal(lambda flags, *_, i=index: flags[i])[True]
        saw = oracle.marginal(lambda *world, i=index: world[3][i]).get(True, 0)
        assert tracker.ask(Question("honest", "ball", agent)).probabilities["yes"] == pytest.approx(honest)
        assert tracker.ask(Question("saw", "ball", agent)).probabilities["yes"] == pytest.approx(saw)


def test_particles_agree_with_enumeration_past_eight_speakers(monkeypatch):
    rng, speakers = random.Random(0), [f"Speaker{i}" for i in range(10)]
    events = [ev.Enter(name, "room") for name in speakers] + [ev.Place("ball", "box", speakers[0])]
    events += [
        ev.Tell(name, "ball", rng.choice(PLACES), ("Ann", rng.choice(speakers)), private=True)
        for name in speakers * 2
    ]
    events.append(ev.Search("Ann", "bag", "ball"))
    questions = [
        Question("belief", "ball", "Ann"),
        Question("belief", "ball", ["Ann", "Speaker9"]),
        Question("honest", "ball", "Speaker8"),
    ]
    sampled = [tracker_of(events, num_particles=4000).ask(question) for question in questions]
    assert sampled[0] == tracker_of(events, num_particles=4000).ask(questions[0])
    monkeypatch.setattr(filtering, "MAX_ENUMERATED", 10)
    for question, reply in zip(questions, sampled, strict=True):
        exact = tracker_of(events).ask(question)
        assert exact.exact and not reply.exact
        assert_same(reply.probabilities, exact.probabilities, 4 * 0.5 / np.sqrt(2000))


@pytest.mark.slow
def test_a_right_of_way_posterior_moves_belief_in_a_partners_word():
    from bayestom.beliefs.mind.partners import ATTENTION, HONESTY
    from bayestom.rightofway import evaluate, policy

    agent, posteriors = policy("bayes", prior="published"), []

    def recording(observation, memory):
        reply = agent(observation, memory)
        posteriors.append(reply["posterior"])
        return reply

    evaluate(recording, "published", seed=0)
    ranked = sorted(
        posteriors,
        key=lambda posterior: (
            posterior.marginal("style")["deceptive_switching"] - posterior.marginal("style")["cooperative"]
        ),
    )
    events = [ev.Enter(name, "room") for name in ("Host", *AGENTS)]
    events += [
        ev.Place("ball", "box", "Ann"),
        ev.Leave("Ann"),
        ev.Place("ball", "bag", "Host"),
        ev.Tell("Bob", "ball", "bag", ("Ann",), private=True),
    ]
    believed = []
    for posterior in (ranked[0], ranked[-1]):
        honesty = sum(p * HONESTY["style"][style] for style, p in posterior.marginal("style").items())
        attention = sum(p * ATTENTION["intention"][aim] for aim, p in posterior.marginal("intention").items())
        tracker = tracker_of(events, "everyday")
        tracker.set_partner("Bob", posterior)
        reply = tracker.ask("Where does Ann think the ball is?")
        assert_same(
            reply.probabilities,
            Oracle(events, ("Ann",), Preset(), {"Bob": honesty}, {"Bob": attention}).belief(),
        )
        believed.append(reply.probabilities["bag"])
    assert believed[0] > 0.9 and believed[1] < believed[0] - 0.2
