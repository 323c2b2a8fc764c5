"""The lane as an agent assumes it to be: a prior, a partner and an objective, as planning problems."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bayestom import planning
from bayestom.core.errors import BayestomError, check_choice, check_probability
from bayestom.inference.data import MISSING
from bayestom.inference.filters import Edges
from bayestom.inference.posterior import Posterior, log
from bayestom.inference.tables import Tables
from bayestom.planning.action_values import by_outcome
from bayestom.planning.belief import Belief
from bayestom.planning.problem import ENDED, Problem
from bayestom.rightofway.partners.loading import SCENARIO_VARIABLES
from bayestom.rightofway.rules import lane, places
from bayestom.rightofway.rules.clock import Clock, Move, Stakes, advance
from bayestom.rightofway.rules.lane import Context, Rules
from bayestom.rightofway.rules.names import ACTIONS, STYLES, TAGS, Action, Outcome
from bayestom.rightofway.suites.suite import Scenario, Suite
from bayestom.task.logs.log import Log
from bayestom.task.simulators.base import State
from bayestom.task.viewpoint import Viewpoint

OBJECTIVES = ("score", "reward")
# Too small to move a posterior that the model explains, and enough to recover from one that it does not.
DEFAULT_LAPSE = 1e-9
FAST_SIMULATIONS, FAST_SIMULATIONS_IF_RANDOM, SLOW_SIMULATIONS = 20_000, 4_000, 600
EXPLORATION = {"score": 0.25, "reward": 1.0}

_NO_CONTEXT = -1  # no scenario has it, so its prior is the whole suite's
_HALF_A_SUCCESS = {"score": 0.3, "reward": 0.45}
_HOLD_BACK, _PRESS = 0b00011, 0b11000  # sets of actions, one bit each


def _with_posterior(belief: Belief, posterior: Posterior) -> Belief:
    """The same visible states, with another posterior over the hidden one."""
    held = belief.with_posterior(posterior)
    if len(belief.places) == 1:
        return held
    # After misreadings it is uncertain where the partner is, so spread each hidden state over those branches.
    joint, branches = belief.filter.joint, np.arange(len(belief.places))
    joint = np.where(joint.any(axis=0), joint, joint.sum(axis=(1, 2), keepdims=True))
    matrices = (joint / joint.sum(axis=0))[..., None] * np.eye(joint.shape[-1])
    held.filter.advance(Edges(np.zeros_like(branches), branches, matrices), "the position")
    return replace(belief, filter=held.filter)


def cell_of_static(tables: Tables, suite: Suite) -> np.ndarray:
    """For each static state of the tables, its scenario cell."""
    return np.ravel_multi_index([tables.hidden_index(name)[:, 0] for name in SCENARIO_VARIABLES], suite.shape)


class Percept(NamedTuple):
    """What an agent takes from the ten numbers: the partner's last action, the tags' code and the release.

    The noise on a position is three times the positions' spacing, so positions are worked out from the moves
    instead.
    """

    reading: int
    context: int
    released: bool


class LaneViewpoint(Viewpoint):
    """One planning problem for each context, built when first needed.

    Args:
        prior: The scenarios that the agent expects, with their preferred actions and ambiguous families.
        tables: Its model of the partner, over the prior's scenario variables.
        rules: The lane that it drives on.
        objective: `score` for ControlScore, or `reward` for the published reward.
        lapse: The probability that it gives to the partner acting at random, and to an unforeseen scenario.
    """

    def __init__(
        self,
        prior: Suite,
        tables: Tables,
        rules: Rules,
        objective: str = "score",
        lapse: float = DEFAULT_LAPSE,
    ) -> None:
        check_choice("objective", objective, OBJECTIVES)
        self.suite, self.tables, self.rules, self.objective = prior, tables, rules, objective
        self.name, self.solved = prior.name, {}
        self.deterministic = tables.deterministic and not rules.misread
        self.lapse = check_probability("lapse", lapse)
        self._cells = cell_of_static(tables, prior)
        self._problems: dict[int, Problem] = {}
        self._lock = threading.Lock()
        # Sets of actions taken since release are alike if they meet the same preferred sets.
        masks = sorted({_HOLD_BACK, _PRESS} | {scenario.preferred_mask for scenario in prior.scenarios})
        met = np.arange(1 << len(ACTIONS))[:, None] & masks > 0
        _, self._taken_example, self._taken_class = np.unique(
            met, axis=0, return_index=True, return_inverse=True
        )
        self._shape = (rules.horizon, lane.STALL_LIMIT, 1 + len(self._taken_example), 2)

    def _ledger(self, clock: Clock) -> np.ndarray:
        progress = clock.cautious * (1 + self._taken_class.ravel()[clock.taken])
        return np.ravel_multi_index(
            (clock.t, clock.stall, progress, 1 * clock.released), self._shape, mode="clip"
        )

    def prior(self, context: int) -> Posterior:
        """The belief about the partner on seeing only the tags."""
        joint = self.tables.initial * self.suite.cell_prior(context, self.lapse)[self._cells, None]
        return self.tables.posterior(log(joint / joint.sum()))

    def start(self, context: int, *, particles: int | None = None, seed: int = 0) -> Belief:
        return Belief.start(self.problem(context), self.prior(context), particles=particles, seed=seed)

    def belief_at(self, context: int, x: int, y: int, clock: Clock, posterior: Posterior) -> Belief:
        """A belief with a known visible state."""
        belief = Belief.start(self.problem(context), posterior)
        return Belief(
            belief.problem, belief.filter, np.array([x * places.SIDE + y]), np.array([self._ledger(clock)])
        )

    def starts(self) -> list[tuple[Belief, float]]:
        contexts, counts = np.unique(self.suite.contexts, return_counts=True)
        return [
            (self.start(code), count / counts.sum()) for code, count in zip(contexts, counts, strict=True)
        ]

    def read(self, observation: np.ndarray) -> Percept:
        numbers = np.asarray(observation, dtype=float).ravel()
        if len(numbers) not in (10, 11) or not np.isfinite(numbers).all():
            raise BayestomError(f"an observation is ten finite numbers, not {observation!r}.")
        reading, context, released = lane.read_observation(numbers)
        return Percept(reading, context.code, released)

    def logged(self, log: Log, row: int) -> list[Percept]:
        reply, released = log.observed["partner_action"][row], log.observed["released"][row]
        context = int(Context(*(log.inputs[tag][row] for tag in TAGS)).code)
        return [
            Percept(reading, context, bool(flag))
            for reading in (range(len(ACTIONS)) if reply == MISSING else [int(reply)])
            for flag in ((False, True) if released == MISSING else [released])
        ]

    def first(self, percept: Percept, *, particles: int | None = None, seed: int = 0) -> Belief:
        return self.start(percept.context, particles=particles, seed=seed)

    def after(self, belief: Belief, action: int, percept: Percept, *, learn: bool = True) -> Belief:
        return belief.after(action, percept.reading, int(percept.released), learn=learn)

    def told(self, belief: Belief | None, action: int, percept: Percept, truth: State) -> Belief:
        known = np.zeros(self.tables.initial.shape)
        known[truth.static, truth.changing] = 1
        return self.belief_at(
            percept.context, truth.x, truth.y, truth.clock, self.tables.posterior(log(known))
        )

    def reward(self, belief: Belief, action: int, percept: Percept) -> tuple[float, float]:
        chances, paid = (
            belief.problem.sensor[:, percept.reading] @ part for part in by_outcome(belief, action)
        )
        return chances, paid / (chances or 1.0)

    def visible(self, belief: Belief) -> bytes:
        return belief.places.tobytes() + belief.ledgers.tobytes()

    def mixed(self, beliefs: list[Belief], weights: np.ndarray) -> Belief:
        probs = np.tensordot(weights, [belief.posterior.probs for belief in beliefs], 1)
        return _with_posterior(beliefs[0], self.tables.posterior(log(probs)))

    @property
    def scores_beliefs(self) -> bool:
        return self.suite.styles == STYLES

    def hypotheses(self, belief: Belief) -> np.ndarray:
        return np.array(list(belief.posterior.marginal("style").values()))

    def with_hypotheses(self, belief: Belief, probs: np.ndarray) -> Belief:
        """For a style that is ruled out, the rest follows the prior in this context, or else in the suite."""
        context = next(code for code, problem in list(self._problems.items()) if problem is belief.problem)
        alike, fallback = np.ones(len(probs)), self.tables.prior
        for code in (_NO_CONTEXT, context):
            fallback = self.prior(code).with_marginal("style", alike, fallback)
        return _with_posterior(belief, belief.posterior.with_marginal("style", probs, fallback))

    def surprise(self, belief: Belief) -> float:
        return belief.filter.surprise

    def best_sequence(self, seed: int) -> list[int]:
        beliefs, weights = zip(*self.starts(), strict=True)
        settled = self.deterministic and len(self.tables.kind) == np.prod(self.suite.shape)
        effort = {"episodes": 0, "rounds": 1500} if settled else {"episodes": 600, "rounds": 500}
        return planning.search_sequence(beliefs, weights, seed=seed, **effort)

    def details(self, belief: Belief) -> dict[str, Any]:
        return {"posterior": belief.posterior}

    def search_settings(self, compiled: bool) -> dict[str, Any]:
        fast = FAST_SIMULATIONS if self.deterministic else FAST_SIMULATIONS_IF_RANDOM
        return {
            "simulations": fast if compiled else SLOW_SIMULATIONS,
            "exploration": EXPLORATION[self.objective] if self.deterministic else None,
            "effort": 0,  # the solver's first policy is guide enough
        }

    @property
    def last_resort(self) -> int:
        """Another harness, or a misreading, has the episode go on: drive on."""
        return Action.ASSERT.value

    def problem(self, context: int) -> Problem:
        with self._lock:
            if context not in self._problems:
                self._problems[context] = self._build(int(context))
            return self._problems[context]

    def _stakes(self, context: int) -> Sequence[tuple[int, float, int]]:
        """Each scenario cell's stakes. A cell that the suite lacks here gets the published rule's."""
        suite = self.suite
        declared = {
            cell: s
            for cell, code, s in zip(suite.cells, suite.contexts, suite.scenarios, strict=True)
            if code == context
        }
        tags = {tag: labels[on] for (tag, labels), on in zip(TAGS.items(), Context.of(context), strict=True)}
        scenarios = [
            declared.get(cell)
            or Scenario(suite.styles[s], suite.families[f], evidence_step=suite.evidence_steps[e], **tags)  # type: ignore[arg-type]
            for cell, (s, f, e) in enumerate(np.ndindex(suite.shape))
        ]
        return [
            (s.preferred_mask, suite.ambiguous_weight * (s.family in suite.ambiguous), s.evidence_step)
            for s in scenarios
        ]

    def _ledger_rollout(self, clock: Clock) -> np.ndarray:
        """Rollouts earn the strategy switch with any partner: one probe before release, one wait after."""
        owed = [
            ~clock.cautious & ~clock.released,
            clock.cautious & clock.released & (clock.taken & _HOLD_BACK == 0),
        ]
        actions = np.select(owed, [Action.PROBE, Action.WAIT], -1).ravel()
        return actions if self.objective == "score" else np.full_like(actions, -1)

    def _build(self, code: int) -> Problem:
        context, tables = Context.of(np.int64(code)), self.tables
        next_place, event = places.moves(self.rules.collision, bool(context.narrow))
        rollout, rollout_of = places.rollouts(tables, self.rules, context)
        roles, role_of_cell = np.unique(self._stakes(code), axis=0, return_inverse=True)
        stakes = Stakes(roles[:, 0].astype(int), roles[:, 1], roles[:, 2].astype(int))

        # Axes: ledger, action, event, role or cue.
        t, stall, progress, released = (axis.reshape(-1, 1, 1, 1) for axis in np.indices(self._shape))
        clock = Clock(t, stall, released > 0, progress > 0, self._taken_example[np.maximum(progress - 1, 0)])
        action, result = np.arange(len(ACTIONS))[:, None, None], places.EVENTS[:, None] // 2
        move = Move(
            places.EVENTS[:, None] % 2 > 0,
            result == places.COLLIDED,
            result == places.ARRIVED,
            result == places.STILL,
        )
        after, outcome, reward, utility = advance(self.rules, context, clock, action, move, stakes)
        following = self._ledger(after._replace(released=np.array([False, True])))
        visible = lane.clock_situation(self.rules, context, t.ravel(), released.ravel())
        shape = (len(t), len(ACTIONS), len(places.EVENTS), len(roles))
        return Problem(
            tables,
            ACTIONS,
            place_situation=tables.situation(lane.place_situation(places.X, places.Y, context.narrow))
            + np.zeros_like(places.X),
            ledger_situation=tables.situation(visible) + np.zeros_like(t.ravel()),
            action_situation=tables.situation({"action": action.ravel()}) + np.zeros_like(action.ravel()),
            next_place=next_place,
            event=event,
            role=np.broadcast_to(role_of_cell.ravel()[self._cells, None], tables.initial.shape),
            cue=after.released[:, 0, 2 * places.MOVED],
            next_ledger=np.where(outcome == Outcome.RUNNING, following, ENDED),
            reward=np.broadcast_to(utility if self.objective == "score" else reward, shape),
            goal=places.EVENTS // 2 == places.ARRIVED,
            rollout=rollout,
            doubted=(event // 2 == places.COLLIDED).any(axis=2),
            doubted_value=_HALF_A_SUCCESS[self.objective],
            rollout_of=rollout_of,
            ledger_rollout=self._ledger_rollout(clock),
            horizon=self.rules.horizon,
            start_place=lane.LENGTH,
            misread=self.rules.misread,
            lapse=self.lapse,
        )
