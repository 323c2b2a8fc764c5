"""Any `Process` as a `.pomdp` file.

The format has one state, no end, and an observation that depends only on the action and the next state.
So the visible state is folded into the state, the end becomes a state that pays nothing and is never left,
and, where the observation also depends on the state before, the last observation is folded in too.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import TooLargeError
from bayestom.core.files import PathLike, write_text
from bayestom.planning.process import ENDED, Process
from bayestom.planning.ragged import spread
from bayestom.planning.steps import Steps, count_steps, steps_from

MAX_STEPS = 1_000_000  # possible combinations of state, action, observation and next state

_RESERVED = re.compile(
    "discount|values|states|actions|observations|start|include|exclude|reward|cost"
    "|uniform|identity|reset|[TOR]"
)


class _Flat(NamedTuple):
    """A process with one state in place of a visible and a hidden one."""

    labels: Sequence[Any]
    start: np.ndarray
    steps: Steps


def write_pomdp(process: Process, path: PathLike) -> None:
    """Write a process in Cassandra's format, so that every policy keeps its value.

    Labels are cut down to the letters, digits, `_` and `-` that other solvers accept.
    """
    flat = _flatten(process)
    if not _observation_follows_arrival(flat.steps):
        flat = _fold_observation(flat, process.observations)
    write_text(path, "\n".join(_lines(process, flat)) + "\n")


def _check_size(steps: int) -> None:
    if steps > MAX_STEPS:
        raise TooLargeError(
            "a .pomdp file of this process would hold more combinations of state, action, observation and "
            f"next state than the limit of {MAX_STEPS:,}."
        )


def _flatten(process: Process) -> _Flat:
    """Keeps each hidden state at the first visible state, and whatever can be reached from those."""
    size, actions = len(process.hidden), len(process.actions)
    states = fresh = np.arange(size)
    parts, listed = [], 0
    while len(fresh):
        listed += count_steps(process, fresh, np.arange(actions))
        _check_size(listed)
        parts.append(steps_from(process, fresh, np.arange(actions)))
        fresh = np.setdiff1d(parts[-1].following, np.append(states, ENDED))
        states = np.union1d(states, fresh)
    labels = list(process.hidden)
    if len(process.situation) > 1:
        labels = [f"v{state // size}-{process.hidden[state % size]}" for state in states]
    if any((part.following == ENDED).any() for part in parts):
        ended, zeros = np.full(actions, ENDED), np.zeros(actions, int)
        parts.append(Steps(ended, np.arange(actions), zeros, ended, np.ones(actions), zeros))
        labels.append("ended")

    def renumber(old: np.ndarray) -> np.ndarray:
        return np.where(old == ENDED, len(states), np.searchsorted(states, old))

    steps = Steps(*map(np.concatenate, zip(*parts, strict=True)))
    steps = steps._replace(state=renumber(steps.state), following=renumber(steps.following))
    return _Flat(labels, np.pad(process.start, (0, len(labels) - size)), steps)


def _groups(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each group of equal rows, in sorted order, and each row's group."""
    keys = np.ravel_multi_index(columns, [column.max() + 1 for column in columns])
    _, firsts, group = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, group


def _totals(steps: Steps, *columns: np.ndarray) -> np.ndarray:
    """For each step, the summed probability of the steps that agree with it in these columns."""
    group = _groups(*columns)[1]
    return np.bincount(group, steps.probability)[group]


def _transition(steps: Steps) -> np.ndarray:
    return _totals(steps, steps.action, steps.state, steps.following)


def _emission(steps: Steps) -> np.ndarray:
    arrival = steps.action, steps.following
    return _totals(steps, *arrival, steps.observation) / _totals(steps, *arrival)


def _observation_follows_arrival(steps: Steps) -> bool:
    joint = _totals(steps, steps.action, steps.state, steps.following, steps.observation)
    return np.allclose(_transition(steps) * _emission(steps), joint, rtol=1e-10, atol=0)


def _fold_observation(flat: _Flat, observations: Sequence[Any]) -> _Flat:
    """Split each state by the observation that came with it. The start counts as having the first."""
    steps, count, starts = flat.steps, len(observations), np.flatnonzero(flat.start)
    arrivals = steps.following * count + steps.observation
    pairs = np.union1d(arrivals, starts * count)
    first_pairs = np.searchsorted(pairs, np.arange(len(flat.labels) + 1) * count)
    _check_size(np.diff(first_pairs)[steps.state].sum())
    step, pair = spread(first_pairs, steps.state)
    steps = Steps(*(column[step] for column in steps))
    steps = steps._replace(state=pair, following=np.searchsorted(pairs, arrivals[step]))
    labels = [f"{flat.labels[pair // count]}-{observations[pair % count]}" for pair in pairs]
    return _Flat(labels, np.where(pairs % count == 0, flat.start[pairs // count], 0.0), steps)


def _names(labels: Sequence[Any], prefix: str) -> list[str]:
    """Distinct names that the format allows; or the numbers from 0, if those are the labels."""
    names = [str(label) for label in labels]
    if names == [str(number) for number in range(len(names))]:
        return names
    names = [re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_") for name in names]
    names = [
        name if name[:1].isalpha() and not _RESERVED.fullmatch(name) else prefix + name for name in names
    ]
    if len(set(names)) < len(names):
        return [f"{name}_{position}" for position, name in enumerate(names)]
    return names


def _decimal(number: float) -> str:
    """Exact, and with no exponent, which some solvers cannot read."""
    return np.format_float_positional(float(number), trim="0")


def _lines(process: Process, flat: _Flat) -> Iterator[str]:
    states, actions = _names(flat.labels, "s"), _names(process.actions, "a")
    observations, steps = _names(process.observations, "o"), flat.steps
    yield f"discount: {_decimal(process.discount)}"
    yield "values: reward"
    for keyword, names in (("states", states), ("actions", actions), ("observations", observations)):
        yield f"{keyword}: {len(names) if names[0] == '0' else ' '.join(names)}"
    yield "start: " + " ".join(map(_decimal, flat.start))
    action, state = np.array(actions, object)[steps.action], np.array(states, object)[steps.state]
    following = np.array(states, object)[steps.following]
    observation = np.array(observations, object)[steps.observation]

    yield ""
    transition = _transition(steps)
    for i in _groups(steps.action, steps.state, steps.following)[0]:
        yield f"T: {action[i]} : {state[i]} : {following[i]} {_decimal(transition[i])}"

    yield ""
    emission = _emission(steps)
    for i in _groups(steps.action, steps.following, steps.observation)[0]:
        yield f"O: {action[i]} : {following[i]} : {observation[i]} {_decimal(emission[i])}"
    arrives = np.zeros((len(actions), len(states)), bool)
    arrives[steps.action, steps.following] = True
    for taken, never_reached in np.argwhere(~arrives):
        yield f"O: {actions[taken]} : {states[never_reached]} : {observations[0]} 1.0"

    yield ""
    firsts, choice = _groups(steps.action, steps.state)
    varies = np.bincount(choice, steps.reward != steps.reward[firsts][choice]) > 0
    observation = np.where(varies[choice], observation, "*")
    for i in _groups(steps.action, steps.state, steps.observation * varies[choice])[0]:
        if steps.reward[i]:
            yield f"R: {action[i]} : {state[i]} : * : {observation[i]} {_decimal(steps.reward[i])}"
