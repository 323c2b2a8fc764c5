"""Opening a task by its name or its file."""

import pkgutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from bayestom.core.errors import BayestomError, unknown
from bayestom.core.files import PathLike
from bayestom.core.usercode import run_file
from bayestom.inference.model import Model
from bayestom.planning.cassandra.reader import read_pomdp
from bayestom.task.environment import TaskEnv
from bayestom.task.logs.log import Log
from bayestom.task.logs.reading import Columns, LogLike
from bayestom.task.process_task import ProcessTask
from bayestom.task.task import Params, Task

LANE = "right-of-way"
# Like Gymnasium's entry points, these are names: the tasks stand on this package, not it on them.
BUILT_IN = {
    LANE: "bayestom.rightofway.lane_task:Lane",
    "rps-bots": "bayestom.games.rps_bots:task",
    "prisoners-dilemma": "bayestom.games.prisoners_dilemma:task",
}

TaskLike: TypeAlias = Task | Model | PathLike


def load_task(
    task: PathLike, *, horizon: int | None = None, params: Params | Sequence[Params] | None = None
) -> Task:
    """A built-in task by name, a `.pomdp` file, or a Python file that defines `TASK`, or only `MODEL`."""
    path = Path(task)
    if str(task) in BUILT_IN:
        loaded = pkgutil.resolve_name(BUILT_IN[str(task)])()
    elif path.suffix.lower() == ".pomdp":
        loaded = ProcessTask(read_pomdp(path), path.stem)
    elif path.suffix.lower() == ".py":
        loaded = _from_python(path)
    else:
        raise BayestomError(f"{unknown('task', task, BUILT_IN)} Or give a .py or a .pomdp file.")
    return loaded.changed(horizon=horizon, params=params)


def _from_python(path: Path) -> Task:
    names = vars(run_file(path))
    found = names.get("TASK", names.get("MODEL"))
    if not isinstance(found, Task | Model):
        lane = " A partner for the lane is given with --model." if "step" in names and found is None else ""
        raise BayestomError(f"{path} must define TASK, a bayestom.Task, or MODEL, a bayestom.Model.{lane}")
    task = as_task(found)
    if task.name == "task":
        task.name = path.stem
    return task


def as_task(task: TaskLike) -> Task:
    """A task as it is, a model as a task in which nothing is paid, or what `load_task` opens."""
    if isinstance(task, Task):
        return task
    if isinstance(task, Model):
        return Task(task)
    if isinstance(task, str) or hasattr(task, "__fspath__"):
        return load_task(task)
    raise BayestomError(f"give a Task, a Model, or a task's name or file, not a {type(task).__name__}.")


def read_log(
    source: LogLike,
    model: TaskLike,
    *,
    subject: str | None = None,
    episode: str | None = None,
    step: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Log:
    """Check a table with a row for each step, and put it in order.

    Args:
        source: CSV, TSV, `.xlsx`, JSON Lines or a DataFrame.
        model: The model or the task whose variables the table holds.
        subject, episode, step: The columns of those ids. Each is by default the column of its own name, if
            there is one. Without episodes, a subject's rows are one episode; without steps, rows are in order
            of play.
        columns: For a variable whose column has another name, that name.
    """
    return as_task(model).read_log(source, Columns(subject, episode, step, columns))


def make_environment(task: TaskLike, horizon: int | None = None, render_mode: Any = None) -> TaskEnv:
    """The entry point of `gymnasium.make("bayestom/Task-v0", task=...)`."""
    return as_task(task).changed(horizon=horizon).environment()
