"""A task: a partner's model in a world. All else is derived from those, and a subclass may override it."""

import copy
import inspect
import uuid
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import jax.numpy as jnp
import numpy as np

from bayestom.core.digests import content_digest
from bayestom.core.errors import BayestomError, ModelError, check_choice
from bayestom.inference.data import MISSING
from bayestom.inference.filtering import Filtered, filter_data
from bayestom.inference.fitting.evidence import Evidence, ModelEvidence
from bayestom.inference.model import Model
from bayestom.inference.program.mistakes import stand_ins, try_out
from bayestom.inference.program.variables import Variables, discrete, domains, flatten
from bayestom.inference.tables import Tables
from bayestom.planning.process import Process
from bayestom.task.environment import TaskEnv
from bayestom.task.episodes import Episodes
from bayestom.task.logs.log import Log
from bayestom.task.logs.order import as_played, check_episodes_join, check_no_rows_lost
from bayestom.task.logs.reading import Columns, LogLike, read_variables
from bayestom.task.logs.replay import with_world_inputs, world_inputs
from bayestom.task.narration import Narrator, in_words
from bayestom.task.simulators.base import Simulator
from bayestom.task.simulators.of_model import ModelSimulator
from bayestom.task.simulators.timing import Timing
from bayestom.task.unfolding import Unfolded, unfold
from bayestom.task.viewpoint import ProcessViewpoint, Viewpoint
from bayestom.task.world import NO_WORLD, World

DEFAULT_HORIZON = 30

Params = Mapping[str, Any]


class Task:
    """What the verbs work on: `simulate`, `infer`, `fit`, `solve`, `bench`, `explain`, `compare` and `train`.

    Args:
        model: The partner.
        world: What both sides see and what it pays. Without one we only watch, and nothing is paid.
        actions: Our actions' labels; by default those of the model's input `action`, or else none.
        horizon: The most steps in an episode; 30 if nothing else bounds the return.
        discount: What a reward is multiplied by for each step of delay.
        go_on: The chance that an episode goes on after each step.
        scored: The hidden variable that an agent's belief is about; by default the first static one.
        params: The partner's parameter values; the others take their prior medians. A list of such dicts, as
            `fit_draws` gives, makes each of them equally likely.
        setting, descriptions: For a language model: the task in a few sentences, and one for each hypothesis.
        simultaneous: Tells a language model that the partner moves without seeing our move in the same step.
    """

    def __init__(
        self,
        model: Model,
        world: World | None = None,
        *,
        actions: Any = None,
        horizon: int | None = None,
        discount: float = 1.0,
        go_on: float = 1.0,
        scored: str | None = None,
        params: Params | Sequence[Params] | None = None,
        name: str = "task",
        setting: str = "",
        descriptions: Mapping[Any, str] | None = None,
        simultaneous: bool = False,
    ) -> None:
        if not isinstance(model, Model) or not isinstance(world, World | None):
            raise ModelError("a Task takes a bayestom.Model, and then a bayestom.World or None.")
        self._model, self.world, self.name = model, world or NO_WORLD, name
        self.actions = _actions(model, actions)
        self.timing = Timing(
            DEFAULT_HORIZON if horizon is None and discount == go_on == 1 else horizon, discount, go_on
        )
        self.scored = _scored(model, scored)
        self.params = _as_draws(params)
        self.setting, self.descriptions = setting, dict(descriptions or {})
        self.simultaneous = simultaneous
        for label in self.descriptions:
            check_choice("hypothesis", label, self.hypotheses)
        for given in world_inputs(model, self.world):
            check_choice("input of the model", given, model.all_inputs)
        if world is not None:
            _check_comparisons(model, world, self.actions)
        for draw in filter(None, self.params):
            model.settings(draw)

    def __repr__(self) -> str:
        return f"Task({self.name!r})"

    def __getstate__(self) -> dict[str, Any]:
        """A copy, or a pickle, derives its own simulator, tables and plans."""
        derived = (
            name for name, member in inspect.getmembers(type(self)) if isinstance(member, cached_property)
        )
        return {name: vars(self)[name] for name in vars(self).keys() - set(derived)}

    def _content(self) -> list[Any]:
        """All that decides the task's episodes."""
        model, process = self.model, self.model.process
        functions = [model.parameters, process.start.function, process.step.function]
        variables = [model.hidden, model.observed, model.all_inputs, model.carry, self.actions, self.scored]
        return [functions, variables, self.world, self.params]

    @cached_property
    def digest(self) -> str:
        """Equal for tasks of equal content, whatever their names. Unreadable content equals no other."""
        return content_digest([self._content(), self.timing]) or uuid.uuid4().hex

    @property
    def model(self) -> Model:
        return self._model

    @property
    def horizon(self) -> int | None:
        return self.timing.horizon

    @property
    def hidden(self) -> dict[str, Any]:
        """Each hidden variable's labels, or `float`."""
        return dict(self.model.hidden)

    @property
    def per_subject(self) -> tuple[str, ...]:
        """The variables that last across a subject's episodes."""
        return tuple(self.model.per_subject)

    @property
    def hypotheses(self) -> tuple[Any, ...]:
        """The labels of the scored variable."""
        return () if self.scored is None else self.model.hidden[self.scored]

    def changed(self, *, horizon: int | None = None, params: Params | Sequence[Params] | None = None) -> Self:
        """The same task with a horizon in place of its own or of `go_on`, or with other parameter values."""
        if horizon is None and not params:
            return self
        twin = copy.copy(self)
        if horizon is not None:
            twin.timing = Timing(horizon, self.timing.discount)
        if params:
            new = _as_draws(params)
            twin.params = [
                old | draw for draw in new for old in (self.params if len(new) == 1 else self.params[:1])
            ]
            self.model.settings(twin.params[0])
        return twin

    @cached_property
    def simulator(self) -> Simulator:
        draws = [self.model.settings(draw) for draw in self.params]
        return ModelSimulator(self.model, self.world, self.actions, self.timing, self.scored, draws)

    @cached_property
    def narrator(self) -> Narrator:
        """The task in words, for a language model."""
        told = {label: self.descriptions.get(label, in_words(label)) for label in self.hypotheses}
        return Narrator(
            self.setting, told, self.actions, self.simulator.replies, simultaneous=self.simultaneous
        )

    def environment(self) -> TaskEnv:
        """The task as a Gymnasium environment."""
        return TaskEnv(self.simulator)

    def check_playable(self) -> None:
        """Refuse a task in which we have nothing to decide."""
        if not self.actions or self.world is NO_WORLD:
            lacking = "pays nothing" if self.actions else "gives us no actions"
            raise BayestomError(
                f"the task {self.name!r} {lacking}, so there is nothing to plan or to learn; "
                "simulate, infer and fit "
                "work on it. Make a Task with a World, or use bayestom.games.repeated_game."
            )

    @cached_property
    def tables(self) -> Tables:
        """The partner's tables. Several draws of the parameters become a first static variable, `draw`."""
        parts = [self.model.tabulate(draw) for draw in self.params]
        return parts[0] if len(parts) == 1 else Tables.mixture(parts)

    @property
    def finite(self) -> bool:
        """Whether tables can hold the task, as the solver and POMCP need."""
        return self.model.finite

    @cached_property
    def _unfolded(self) -> Unfolded:
        self.check_playable()
        if not self.finite:
            raise ModelError(
                f"the solver and POMCP need a finite model, and {self.model.why_not_finite}. "
                "The agent `lookahead` "
                "plans against any model; simulate, infer, train and the Gymnasium environment work too."
            )
        return unfold(self.model, self.tables, self.world, self.actions, self.timing, self.scored)

    def process(self) -> Process:
        """The task in the sparse form that planners read."""
        return self._unfolded.process

    @cached_property
    def viewpoint(self) -> Viewpoint:
        """The task as the built-in agents see it."""
        (process, hidden), simulator, model = self._unfolded, self.simulator, self.model
        assert isinstance(simulator, ModelSimulator)

        def read_observation(numbers: np.ndarray) -> int:
            return int(flatten(model.observed, simulator.last_observed(numbers)))

        def read_hidden(state: Any) -> np.ndarray:
            true = {"draw": state.scenario} | state.hidden
            matches = [indices == true[name] for name, indices in hidden.items()]
            return np.all([np.ones(len(process.hidden), bool), *matches], axis=0)

        hypothesis = None if self.scored is None else hidden[self.scored]
        return ProcessViewpoint(
            self.name,
            process,
            hypothesis,
            simulator.num_inputs,
            read_observation,
            read_hidden,
            self.scored in model.static,
        )

    @property
    def true_viewpoint(self) -> Viewpoint:
        """The viewpoint of one who is right about the task, as the oracle and every reference are."""
        return self.viewpoint

    @property
    def agents_are_right(self) -> bool:
        """Whether the built-in agents assume the task as it is played."""
        return True

    def for_scoring(self) -> "Task":
        """The task with its score as the agents' objective."""
        return self

    @property
    def usual_agents(self) -> tuple[str, ...]:
        """Those of `bench`'s table."""
        return (
            ("blind", "prior-only", "reactive", "pomcp-fast", "bayes", "oracle")
            if self.finite
            else ("lookahead",)
        )

    def read_log(self, source: LogLike, columns: Columns) -> Log:
        if isinstance(source, Log):
            return self._checked_for_model(source)
        model, derived = self.model, world_inputs(self.model, self.world)
        inputs = dict(model.all_inputs) | ({"action": self.actions} if self.actions else {})
        needed = [*model.observed, *(name for name in model.inputs if name not in derived)]
        log = read_variables(source, model.observed, inputs, needed, columns)
        return self._checked_for_model(with_world_inputs(log, model, self.world, self.actions))

    def _checked_for_model(self, log: Log) -> Log:
        """A log that was read for one model serves another if their variables have the same labels."""
        model = self.model
        for name, labels in (dict(model.observed) | dict(model.inputs)).items():
            if name not in log.observed | log.inputs or log.variables[name] != labels:
                raise BayestomError(
                    f"{log.source} was read for a model with another {name}. Read it for this one."
                )
        if model.per_subject and log.subjects is None and len(log) > 1:
            raise BayestomError(
                f"{', '.join(model.per_subject)} lasts across a subject's episodes, "
                f"and {log.source} has no column "
                "subject. Say which column names the subject."
            )
        return self._in_sequence(log)

    def _in_sequence(self, log: Log) -> Log:
        """The log as it was played. It may lack rows only if a step changes no state, hidden or visible."""
        model = self.model
        changed = model.process.step.sites.keys() & model.process.variables.keys()
        change_lasts = not changed.isdisjoint(model.per_subject)
        if model.per_subject:
            log = as_played(log, order_matters=change_lasts)
        if changed or self.world is not NO_WORLD:
            check_no_rows_lost(log)
        if change_lasts:
            check_episodes_join(log)
        return log

    def logged_replies(self, log: Log) -> np.ndarray:
        """The index of what the partner did in each row of a log, or `MISSING`."""
        known = np.all([column != MISSING for column in log.observed.values()], axis=0)
        return np.where(
            known, flatten({name: log.variables[name] for name in log.observed}, log.observed), MISSING
        )

    def true_hypotheses(self, played: Episodes) -> np.ndarray:
        """The index into `hypotheses` of the true one, when each action was chosen."""
        return played.truth

    def evidence(self, log: Log, group: np.ndarray, lapse: float) -> Evidence:
        """The log, laid out for a fit. `group` says for each episode whose parameter values apply."""
        with log.naming_rows():
            return ModelEvidence(self.model, log.data, group, lapse)

    def filter(self, log: Log, *, particles: int | None, lapse: float, seed: int) -> Filtered:
        """The posterior after each row."""
        if len(self.params) > 1:
            raise BayestomError("infer takes one value for each parameter, not a list of draws.")
        with log.naming_rows():
            filtered = filter_data(
                self.model, log.data, self.params[0], particles=particles, lapse=lapse, seed=seed
            )
        more = "" if np.isnan(filtered.ess).all() else "Use more particles. "
        advice = f"under the model, given the rows before it. {more}Allow for slips with a lapse rate."
        log.check_possible(filtered.log_predictive, advice)
        return filtered


def _actions(model: Model, actions: Any) -> tuple[Any, ...]:
    read = discrete(model.all_inputs).get("action", ())
    labels = read if actions is None else domains({"action": actions})["action"]
    if read and labels != read:
        raise ModelError(f"the task's actions {labels} must be those of the model's input `action`, {read}.")
    return labels


def _check_comparisons(model: Model, world: World, actions: tuple[Any, ...]) -> None:
    """Refuse a world that compares an index with a label."""
    action = stand_ins({"action": 0}, {"action": actions})["action"]
    shapes = model.process.continuous_shapes

    def example(variables: Variables) -> dict[str, Any]:
        return stand_ins({name: jnp.zeros(shapes.get(name, ())) for name in variables}, variables)

    def give_inputs() -> None:
        world.given_inputs(world.first_state(), action)

    def move() -> None:
        world.move(world.first_state(), action, example(model.observed), example(model.process.variables))

    try_out(world.inputs or world.step, give_inputs)
    try_out(world.step, move)


def _scored(model: Model, name: str | None) -> str | None:
    labelled = discrete(model.hidden)
    if name is not None:
        check_choice("discrete hidden variable", name, labelled)
        return name
    return next(iter([*(name for name in labelled if name in model.static), *labelled]), None)


def _as_draws(params: Params | Sequence[Params] | None) -> list[dict[str, Any]]:
    if params is None or isinstance(params, Mapping):
        return [dict(params or {})]
    return [dict(draw) for draw in params] or [{}]
