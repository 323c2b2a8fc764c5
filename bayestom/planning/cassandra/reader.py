"""A `.pomdp` file as a `Process` with one visible state."""

import numpy as np
from scipy.sparse import csr_array

from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.core.files import PathLike, read_text
from bayestom.planning.cassandra.preamble import is_rounding, needs_excuse, read_preamble
from bayestom.planning.cassandra.rules import MAX_ENTRIES, Rules
from bayestom.planning.cassandra.statements import EVERY, statements
from bayestom.planning.process import Process
from bayestom.planning.ragged import spread

MAX_BYTES = 100_000_000


def read_pomdp(path: PathLike) -> Process:
    """Read a problem in Cassandra's format.

    The labels are the file's names, or 0, 1, and so on where it gives only a count. Costs become negative
    rewards. A reward that depends on the next state becomes its expectation given the state, the action
    and the observation, which leaves every policy's value as it was. Rounded rows are scaled to sum to one.
    """
    name = str(path)
    found = list(statements(name, read_text(path, max_bytes=MAX_BYTES)))
    preamble = read_preamble(name, [statement for statement in found if len(statement.keyword) > 1])
    states, actions, observations = preamble.states, preamble.actions, preamble.observations
    tables = {
        "T": Rules("T", (actions, states, states), preamble.start),
        "O": Rules("O", (actions, states, observations), preamble.start),
        "R": Rules("R", (actions, states, states, observations), preamble.start),
    }
    for statement in found:
        if statement.keyword in tables:
            tables[statement.keyword].add(statement)

    dynamics = _dynamics(name, _distributions(name, tables["T"]), _distributions(name, tables["O"]))
    payoff, rewards = _rewards(name, tables["R"], dynamics)
    return Process(
        actions.labels,
        observations.labels,
        states.labels,
        situation=np.arange(actions.size)[None],
        dynamics=dynamics,
        next_visible=np.zeros((1, *payoff.shape), np.int32),
        payoff=payoff[None],
        rewards=preamble.sign * rewards + 0.0,  # adding 0 turns -0.0 into 0.0
        start=preamble.start,
        discount=preamble.discount,
    )


def _distributions(name: str, rules: Rules) -> csr_array:
    """T or O, with the row `action * states + state`, each row summing to one."""
    actions, states, columns = rules.shape
    (action, state, column), values = rules.nonzero()
    table = csr_array((values, (action * states + state, column)), shape=(actions * states, columns))
    totals = table.sum(axis=1)
    for row in np.flatnonzero(needs_excuse(totals)):
        if not is_rounding(table.data[table.indptr[row] : table.indptr[row + 1]]):
            raise _bad_row(name, rules, *divmod(int(row), states), totals[row])
    table.data /= np.repeat(totals, np.diff(table.indptr))
    return table


def _bad_row(name: str, rules: Rules, action: int, state: int, total: float) -> BayestomError:
    """The error for a row that is no distribution, at the last line that set any of it."""
    row = f"'{rules.keyword}: {rules.axes[0].labels[action]} : {rules.axes[1].labels[state]}'"
    touches = np.isin(rules.cells[:, 0], (action, EVERY)) & np.isin(rules.cells[:, 1], (state, EVERY))
    if not touches.any():
        return BayestomError(f"{name}: no line gives the probabilities of {row}.")
    statement = rules.statement(int(np.flatnonzero(touches)[-1]))
    row_in_matrix = None if ":" in statement.body else 1 + state * rules.shape[2]
    return statement.error(f"the probabilities of {row} sum to {total:.6g}, not to 1.", row_in_matrix)


def _dynamics(name: str, transitions: csr_array, emissions: csr_array) -> csr_array:
    """P(observation, next state | action, state), laid out as in `Process`."""
    states, moves = transitions.shape[1], transitions.tocoo()
    arrivals = moves.row // states * states + moves.col
    if np.diff(emissions.indptr)[arrivals].sum() > MAX_ENTRIES:
        raise TooLargeError(
            f"{name}: the possible combinations of state, action, next state and observation are past "
            f"the limit of {MAX_ENTRIES:,}."
        )
    move, emission = spread(emissions.indptr, arrivals)
    columns = emissions.indices[emission].astype(np.int64) * states + moves.col[move]
    return csr_array(
        (moves.data[move] * emissions.data[emission], (moves.row[move], columns)),
        shape=(transitions.shape[0], emissions.shape[1] * states),
    )


def _rewards(name: str, rules: Rules, dynamics: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """`payoff[action, observation]` and `rewards[payoff, state]`."""
    actions, states, _, observations = rules.shape
    if (rules.cells[:, 2:] == EVERY).all():
        action, state = np.divmod(np.arange(actions * states), states)
        anything = np.zeros_like(state)
        rewards = rules.at((action, state, anything, anything)).reshape(actions, states)
        return np.repeat(np.arange(actions)[:, None], observations, axis=1), rewards

    size = actions * observations * states
    if size > MAX_ENTRIES:
        raise TooLargeError(
            f"{name}: where rewards depend on the next state or the observation, states x actions x "
            f"observations must be at most {MAX_ENTRIES:,}."
        )
    steps = dynamics.tocoo()
    (action, state), (observation, following) = np.divmod(steps.row, states), np.divmod(steps.col, states)
    cell = (action * observations + observation) * states + state
    chance = np.bincount(cell, steps.data, size)
    paid = rules.at((action, state, following, observation))
    expected = np.bincount(cell, steps.data / chance[cell] * paid, size)
    return np.arange(actions * observations).reshape(actions, -1), expected.reshape(-1, states)
