"""`filter_data` on random models of every kind, against a filter that lists every state in plain Python."""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from scipy.special import softmax

from bayestom.inference import Data, Model, filter_data
from bayestom.inference.scan.checks import exact_lanes
from bayestom.inference.scan.passes import log_predictive

HIDDEN = {"type": ("x", "y"), "setting": (-1, 1), "mood": ("low", "high"), "last": ("a", "b")}


@dataclass(frozen=True)
class Player:
    """Static `type` and `setting`, a sampled `mood`, the `last` choice, and perhaps a carry and a time.

    The carry `value` is computed from the choice, the action, the type and, if `remembers`, the last choice.
    """

    seed: int
    per_subject: tuple = ()
    learns: bool = False
    remembers: bool = False
    timed: bool = False
    when_missing: str = "sum"
    lapse: float = 0.0

    @cached_property
    def numbers(self):
        rng = np.random.default_rng(self.seed)
        shapes = {"type": (), "setting": (2,), "first": (2,), "move": (2, 2, 2), "report": (2, 2, 2)}
        tables = {name: rng.dirichlet(np.ones(2), shape) for name, shape in shapes.items()}
        tables["move"][0, 0, 0] = tables["first"][1] = [1, 0]
        return tables | {"liking": rng.normal(size=(2, 2, 2, 2))}

    def learn(self, value, kind, last, choice, action, rate):
        return value + rate * (1 + kind) * (choice - 0.4 * action + self.remembers * 0.3 * last - value)

    @cached_property
    def model(self):
        tables = {name: table.tolist() for name, table in self.numbers.items()}

        def draw(name, table, *at):
            return numpyro.sample(name, dist.Categorical(jnp.array(tables[table])[at]))

        def start(hidden, params):
            kind = draw("type", "type")
            draw("setting", "setting", kind)
            draw("mood", "first", kind)
            if self.learns:
                numpyro.deterministic("value", params.rate + kind)

        def step(hidden, inputs, params):
            mood = draw("mood", "move", inputs.action, hidden.type, hidden.mood)
            value = hidden.value if self.learns else params.rate
            liking = jnp.array(tables["liking"])[hidden.setting, mood, hidden.last]
            choice = numpyro.sample("choice", dist.Categorical(logits=liking + value * jnp.arange(2)))
            draw("report", "report", hidden.type, mood, choice)
            numpyro.deterministic("last", choice)
            if self.timed:
                numpyro.sample("time", dist.Normal(inputs.load * mood + choice, 0.7))
            if self.learns:
                last = hidden.last if self.remembers else 0
                numpyro.deterministic(
                    "value", self.learn(value, hidden.type, last, choice, inputs.action, params.rate)
                )

        return Model(
            hidden=HIDDEN,
            observed={"choice": ("a", "b"), "report": (1, 2)} | ({"time": float} if self.timed else {}),
            inputs={"action": np.arange(2), "load": float},
            carry={"value": 0} if self.learns else {},
            per_subject=self.per_subject,
            when_missing=self.when_missing,
            parameters=lambda: numpyro.sample("rate", dist.Uniform(0, 1)),
            start=start,
            step=step,
        )

    @cached_property
    def data(self):
        rng, lengths = np.random.default_rng(self.seed), [3, 2, 0, 4, 1, 1, 2, 1]
        rows = sum(lengths)
        choice, report, action = np.where(rng.random((3, rows)) < 0.2, -1, rng.integers(2, size=(3, rows)))
        choice[1], action[3] = -1, -1
        time = np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows))
        return Data(
            {"choice": choice, "report": report, "time": time},
            {"action": action, "load": rng.normal(size=rows)},
            np.append(0, np.cumsum(lengths)),
            np.array([0, 0, 0, 0, 1, 2, 2, 3]),
        )

    def begin(self, belief, rate):
        """A state is (type, setting, mood, last, value)."""
        tables, result = self.numbers, defaultdict(float)
        for (old, weight), new in itertools.product(belief.items(), np.ndindex(2, 2, 2, 2)):
            kept = [old is not None and name in self.per_subject for name in [*HIDDEN, "value"]]
            kind, setting, mood, _ = new
            probs = tables["type"][kind], tables["setting"][kind, setting], tables["first"][kind, mood], 0.5
            factors = [old[at] == new[at] if kept[at] else probs[at] for at in range(4)]
            value = old[4] if kept[4] else rate + kind * self.learns
            result[*new, value] += weight * math.prod(factors)
        return result

    def likelihood(self, row, choice, report, action, mood):
        seen, inputs = self.data.observed, self.data.inputs
        recorded = [(seen["choice"][row], choice), (seen["report"][row], report)]
        matches = [was == true for was, true in recorded if was >= 0]
        p = (1 - self.lapse) * all(matches) + self.lapse * 0.5 ** len(matches)
        p *= 0.5 if inputs["action"][row] < 0 else inputs["action"][row] == action
        if self.timed and not np.isnan(seen["time"][row]):
            error = (seen["time"][row] - inputs["load"][row] * mood - choice) / 0.7
            p *= math.exp(-(error**2) / 2) / (0.7 * math.sqrt(2 * math.pi))
        return p

    def advance(self, belief, row, rate):
        tables, result = self.numbers, defaultdict(float)
        holds = (
            self.when_missing == "hold"
            and min(self.data.observed["choice"][row], self.data.inputs["action"][row]) < 0
        )
        for (kind, setting, before, last, value), weight in belief.items():
            choosing = softmax(tables["liking"][setting, :, last] + np.array([0, value]), axis=1)
            for action, mood, choice, report in np.ndindex(2, 2, 2, 2):
                p = weight * self.likelihood(row, choice, report, action, mood) * choosing[mood, choice]
                p *= tables["move"][action, kind, before, mood] * tables["report"][kind, mood, choice, report]
                learnt = (
                    self.learn(value, kind, last, choice, action, rate)
                    if self.learns and not holds
                    else value
                )
                if p > 0:
                    result[kind, setting, mood, choice, learnt] += p
        return result

    def brute_force(self, rates):
        """For each row: the log predictive, each hidden variable's mean, and the carry's."""
        data, rows, belief = self.data, [], {}
        for episode, rate in enumerate(np.broadcast_to(rates, len(data.subject))):
            goes_on = self.per_subject and episode and data.subject[episode - 1] == data.subject[episode]
            belief = self.begin(belief if goes_on else {None: 1.0}, rate)
            for row in range(*data.episode_starts[episode : episode + 2]):
                joint = self.advance(belief, row, rate)
                total = sum(joint.values())
                belief = {state: p / total for state, p in joint.items()}
                rows.append([math.log(total), *np.array(list(belief.values())) @ np.array(list(belief))])
        return np.array(rows)


def check(player, tolerance, **options):
    expected = player.brute_force(0.3)
    got = filter_data(player.model, player.data, {"rate": 0.3}, lapse=player.lapse, **options)
    columns = [got.log_predictive, *(got.marginals[name][:, 1] for name in HIDDEN), *got.means.values()]
    np.testing.assert_allclose(np.column_stack(columns), expected[:, : len(columns)], atol=tolerance)
    return got


EXACT = {
    "tables": Player(0, lapse=0.1),
    "tables with a lasting type": Player(1, ("type",)),
    "a lasting mood, a time and lapses": Player(2, ("type", "mood"), timed=True, lapse=0.2),
    "a carry that starts afresh": Player(3, ("type",), learns=True),
    "a carry that is held": Player(4, learns=True, when_missing="hold"),
    "a lasting carry that reads the last choice": Player(
        5, ("type", "last", "value"), learns=True, remembers=True
    ),
}


@pytest.mark.parametrize("kind", EXACT)
def test_the_exact_filters_equal_brute_force(kind):
    assert np.isnan(check(EXACT[kind], 1e-10).ess).all()


@pytest.mark.slow
def test_particles_come_near_brute_force():
    check(EXACT["a lasting carry that reads the last choice"], 0.08, particles=20_000)


@pytest.mark.slow
def test_the_gradient_with_parameters_for_each_episode_equals_finite_differences():
    player = Player(6, ("type",), learns=True, timed=True, when_missing="hold")
    rates, direction = np.random.default_rng(0).uniform(0.1, 0.5, size=(2, 8))
    lanes = exact_lanes(player.model, player.data)
    with jax.enable_x64(True):
        total = jax.jit(jax.value_and_grad(lambda r: log_predictive(player.model, lanes, {"rate": r}).sum()))
        value, gradient = map(np.asarray, total(rates))
    above, below = (player.brute_force(rates + step * direction)[:, 0].sum() for step in (1e-5, -1e-5))
    assert value == pytest.approx((above + below) / 2)
    assert gradient @ direction == pytest.approx((above - below) / 2e-5, rel=1e-6)
