"""The built-in tasks stated again in plain Python, with brute force that uses no filter or planner."""

import itertools
from collections import defaultdict

import jax
import numpy as np

from bayestom.rightofway import Simulator, load_suite


class Game:
    """`chances(hypothesis, history)` is the partner's next move, after a history of (our move, its move)."""

    def posterior(self, history):
        weights = np.array(self.prior, float)
        for t, (_, theirs) in enumerate(history):
            weights *= [self.chances(h, history[:t])[theirs] for h in range(len(weights))]
        return weights / weights.sum()

    def posterior_of(self, rows):
        history = [
            (self.moves.index(a), self.moves.index(b))
            for a, b in zip(rows.action, rows.partner_action, strict=True)
        ]
        return self.posterior(history)

    def optimum(self, horizon, history=()):
        if len(history) == horizon:
            return 0.0
        belief, moves = self.posterior(history), range(len(self.moves))
        coming = belief @ [self.chances(h, history) for h in range(len(belief))]
        return max(
            sum(coming[b] * (self.payoffs[a][b] + self.optimum(horizon, (*history, (a, b)))) for b in moves)
            for a in moves
        )


class Bots(Game):
    moves, prior = ["rock", "paper", "scissors"], [1] * 7
    payoffs = [[{0: 0, 1: 1, 2: -1}[(ours - theirs) % 3] for theirs in range(3)] for ours in range(3)]

    def chances(self, bot, history):
        if len(history) < 1 + (bot == 6):
            return np.full(3, 1 / 3)
        (h, b), shift = history[-1], history[-1][1] - history[-2:][0][1]
        won, lost = b == (h + 1) % 3, h == (b + 1) % 3
        rules = [
            b + 1,
            b - 1,
            h,
            h + 1,
            b if won else b + 1 if lost else b - 1,
            b + won - lost,
            b + shift + b - h,
        ]
        return np.where(np.arange(3) == rules[bot] % 3, 0.9, 0.05)


class Dilemma(Game):
    moves, payoffs = ["cooperate", "defect"], [[40, 12], [50, 25]]
    prior = [0.504, 0.083, 0.064, 0.326, 0.011, 0.012]

    def chances(self, strategy, history):
        punishing = 0
        for moves in history:
            punishing = punishing - 1 if punishing else 2 * any(moves)
        ours, theirs = history[-1] if history else (0, 0)
        defects = [True, False, any(map(any, history)), ours == 1, ours != theirs, punishing > 0][strategy]
        return np.array([0.084, 0.916] if defects else [0.916, 0.084])


class Lane:
    """The published partners are deterministic, so brute force replays every scenario in the simulator."""

    def posterior_of(self, rows):
        simulator = Simulator("published")
        state, scenarios = simulator.reset(np.arange(20)), simulator.suite.scenarios
        first = rows.iloc[0]
        fits = np.array(
            [(s.urgency, s.norm, s.margin) == (first.urgency, first.norm, first.margin) for s in scenarios]
        )
        for row in rows.itertuples():
            state, step = simulator.step(
                state, np.full(20, simulator.actions.index(row.action)), np.zeros((20, 2))
            )
            fits &= (step.reply == simulator.actions.index(row.partner_action)) & (
                state.clock.released == row.released
            )
        return np.bincount(simulator.style[fits], minlength=5) / fits.sum()

    def optimum(self, horizon):
        simulator = Simulator(load_suite("published", horizon=horizon))

        def total(state):
            groups = defaultdict(list)
            for at in np.flatnonzero(state.outcome == 0):
                groups[simulator.observe(state)[at].tobytes()].append(at)
            return sum(
                best(jax.tree.map(lambda field, alike=alike: field[alike], state))
                for alike in groups.values()
            )

        def best(state):
            count = len(state.x)
            steps = (
                simulator.step(state, np.full(count, action), np.zeros((count, 2))) for action in range(5)
            )
            return max(step.utility.sum() + total(after) for after, step in steps)

        return total(simulator.reset(np.arange(20))) / 20


def expectimax(belief, transitions, rewards, horizon, discount):
    """`transitions[action, state, observation, next]` may lack mass, where the episode ends."""
    if horizon == 0 or belief.sum() == 0:
        return 0.0
    return max(
        belief @ rewards[action]
        + discount
        * sum(
            expectimax(after, transitions, rewards, horizon - 1, discount)
            for after in np.einsum("s,son->on", belief, moves)
        )
        for action, moves in enumerate(transitions)
    )


def cells(*sizes):
    return itertools.product(*map(range, sizes))
