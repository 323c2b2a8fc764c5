"""A task that comes as tables, as a `.pomdp` file does, and so has no NumPyro model."""

from contextlib import suppress
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from bayestom.core.errors import BayestomError, ImpossibleObservationError
from bayestom.inference.data import MISSING
from bayestom.inference.filtering import Filtered
from bayestom.inference.posterior import log_sum, update
from bayestom.planning.process import BeliefPoint, Process
from bayestom.task.logs.log import Log
from bayestom.task.logs.order import check_no_rows_lost
from bayestom.task.logs.reading import Columns, LogLike, read_variables
from bayestom.task.simulators.base import Simulator
from bayestom.task.simulators.of_process import ProcessSimulator
from bayestom.task.simulators.timing import Timing
from bayestom.task.task import Task
from bayestom.task.viewpoint import ProcessViewpoint, Viewpoint


class ProcessTask(Task):
    """Its logs have the columns `action` and `observation`, and its hidden variable is `state`."""

    def __init__(self, process: Process, name: str = "task") -> None:
        self._process, self.name, self.actions = process, name, process.actions
        self.timing, self.scored, self.params = Timing(None, process.discount), "state", [{}]
        self.setting, self.descriptions, self.simultaneous = "", {}, False

    def _content(self) -> list[Any]:
        process = self._process
        moves = [process.dynamics.data, process.dynamics.indices, process.dynamics.indptr, process.situation]
        return [moves, process.next_visible, process.payoff, process.rewards, process.start]

    @property
    def model(self) -> NoReturn:
        raise BayestomError(
            f"the task {self.name!r} is fixed tables, with no parameters to set or to fit. "
            "Write it as a Model for that."
        )

    @property
    def hypotheses(self) -> tuple[Any, ...]:
        return self._process.hidden

    @property
    def hidden(self) -> dict[str, Any]:
        return {"state": self.hypotheses}

    @property
    def per_subject(self) -> tuple[str, ...]:
        return ()

    @property
    def finite(self) -> bool:
        return True

    def check_playable(self) -> None:
        """A process always has actions and rewards."""

    @cached_property
    def simulator(self) -> Simulator:
        return ProcessSimulator(self._process, self.timing)

    def process(self) -> Process:
        return self._process if self.horizon is None else self._process.within(self.horizon)

    @cached_property
    def viewpoint(self) -> Viewpoint:
        states, observations = np.arange(len(self.hypotheses)), len(self._process.observations)
        return ProcessViewpoint(
            self.name,
            self.process(),
            hypothesis=states,
            num_inputs=self.simulator.num_inputs,
            read_observation=lambda numbers: int(numbers[:observations].argmax()),
            read_hidden=lambda truth: states == truth.hidden,
        )

    def read_log(self, source: LogLike, columns: Columns) -> Log:
        observed, inputs = {"observation": self._process.observations}, {"action": self.actions}
        if not isinstance(source, Log):
            source = read_variables(source, observed, inputs, [*observed, *inputs], columns)
        check_no_rows_lost(source)
        return source

    def filter(self, log: Log, *, particles: int | None, lapse: float, seed: int) -> Filtered:
        if particles is not None or lapse:
            raise BayestomError(
                f"the task {self.name!r} is filtered exactly, with no particles and no lapse rate."
            )
        rows = int(log.starts[-1])
        probs, log_predictive = np.zeros((rows, len(self.hypotheses))), np.full(rows, -np.inf)
        for first, last in zip(log.starts[:-1], log.starts[1:], strict=True):
            belief = BeliefPoint.start(self._process)
            for row in range(first, last):
                belief, log_predictive[row] = _step(
                    belief, log.inputs["action"][row], log.observed["observation"][row]
                )
                if log_predictive[row] == -np.inf:
                    break
                probs[row] = belief.probs
        log.check_possible(log_predictive, f"in the task {self.name!r}, given the rows before it.")
        return Filtered({"state": probs}, {}, {}, log_predictive, np.full(rows, np.nan))


def _step(belief: BeliefPoint, action: int, observation: int) -> tuple[BeliefPoint, float]:
    """The belief after a row, and the row's log probability. A missing action is any one, each alike."""
    process = belief.process
    actions = range(len(process.actions)) if action == MISSING else [action]
    observations = range(len(process.observations)) if observation == MISSING else [observation]
    branches = [np.full(len(process.hidden), -np.inf)]
    for taken in actions:
        for seen in observations:
            with suppress(ImpossibleObservationError):
                after = belief.even_if_ended(taken, seen)
                branches.append(after.log_probs - after.surprise)
    log_probs, log_evidence = update(log_sum(np.array(branches), axis=0), -np.log(len(actions)))
    return BeliefPoint(process, belief.visible, log_probs), float(log_evidence)
