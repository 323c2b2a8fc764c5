"""Beliefs from any source, replayed on an episode or handed to a planner.

A *watcher* is a function `(observation, state) -> (probabilities, memory)`. It gives a probability to each of
the task's hypotheses, and does not choose the action. `state` is None at an episode's start, and then the
pair of its last memory and the action that was taken.
"""

import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.core.usercode import describe
from bayestom.planning.process import EpisodeOverError
from bayestom.study.agents import Planner
from bayestom.task.episodes import Episodes
from bayestom.task.protocol import Policy, read_belief
from bayestom.task.viewpoint import Viewpoint

Watcher = Callable[[np.ndarray, Any], tuple[Any, Any]]


def filtering(viewpoint: Viewpoint, *, particles: int | None = None, seed: int = 0) -> Watcher:
    """The exact filter, or a particle filter."""

    def watch(observation: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        percept, ((before, draws), action) = viewpoint.read(observation), state or ((None, seed), 0)
        draws = zlib.crc32(np.append(observation, action).tobytes(), draws)
        if before is None:
            belief = viewpoint.first(percept, particles=particles, seed=draws)
        elif particles is None:
            belief = viewpoint.after(before, action, percept)
        else:
            belief = viewpoint.after_with_particles(before, action, percept, particles, draws)
        return viewpoint.hypotheses(belief), (belief, draws)

    return watch


def checked(watcher: Watcher, name: str, size: int) -> Watcher:
    """The watcher, with its failures and its bad replies reported by name."""

    def watch(observation: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        try:
            reply = watcher(observation, state)
            if not (isinstance(reply, tuple) and len(reply) == 2):
                raise BayestomError(
                    f"it returned {reply!r:.80}, not the pair of its probabilities and its memory."
                )
            return read_belief(reply[0], size), reply[1]
        except BayestomError as error:
            raise type(error)(f"belief {name}: {error}") from error
        except Exception as error:
            raise BayestomError(f"belief {name}: it raised {describe(error)}") from error

    return watch


def replay(watcher: Watcher, played: Episodes, observations: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """The watcher's beliefs `[episode, step, hypothesis]`, and its last memory of each episode."""
    beliefs, memories = np.full_like(played.beliefs, np.nan), []
    for episode, length in enumerate(played.lengths):
        state = None
        for t in range(length):
            beliefs[episode, t], memory = watcher(observations[episode, t], state)
            state = memory, int(played.actions[episode, t])
        memories.append(memory)
    return beliefs, memories


def planning_with(watcher: Watcher, agent: Planner) -> Policy:
    """A policy that plans on the watcher's belief about the hypotheses, and the exact one about the rest."""

    def act(observation: np.ndarray, state: Any) -> dict[str, Any]:
        known, memory = state or (None, None)
        try:
            exact = agent.update(observation, known)
        except EpisodeOverError:
            return {"action": agent.viewpoint.last_resort, "state": state}
        probs, memory = watcher(observation, known and (memory, known.action))
        reply = agent.reply(agent.viewpoint.with_hypotheses(exact, probs), observation, known)
        return {
            "action": reply["action"],
            "state": (reply["state"]._replace(belief=exact), memory),
            "belief": probs,
        }

    return act
