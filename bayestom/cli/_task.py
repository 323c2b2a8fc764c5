"""Options of the commands that work on a task, and turning what they name into objects."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bayestom.core.errors import BayestomError, unknown

if TYPE_CHECKING:
    from bayestom.task.logs.reading import Columns
    from bayestom.task.protocol import Policy
    from bayestom.task.task import Task

LANE = "right-of-way"
AGENT_HELP = (
    "blind, prior-only, reactive, pomcp, pomcp-fast, bayes, oracle, lookahead, llm, llm-tom, llm-exact, "
    "a checkpoint's path, or your module:attribute."
)

TaskName = Annotated[
    str | None,
    typer.Option("--task", help=f"rps-bots, prisoners-dilemma, a .py or a .pomdp file; by default {LANE}."),
]
SuiteName = Annotated[
    str | None,
    typer.Option(
        "--suite",
        help="The lane's: published, grid, dynamic, held-out-partners, held-out-compositions or a TOML file.",
    ),
]
Horizon = Annotated[
    int | None, typer.Option(min=1, help="The steps in an episode, in place of the task's own.")
]
ModelFile = Annotated[
    str | None, typer.Option("--model", help="The lane's partner model file, in place of the suite's.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PARAM=VALUE", help="A parameter of the model; may be repeated."),
]
Lapse = Annotated[float, typer.Option(help="The probability that the partner acts at random.")]
Misread = Annotated[
    float | None,
    typer.Option(min=0, max=1, help="On the lane, the probability of misreading the partner's action."),
]
Seconds = Annotated[
    float | None,
    typer.Option(min=0, help="How long the solver may search; by default it does a fixed amount."),
]
LanguageModelName = Annotated[
    str | None,
    typer.Option(
        "--llm", help="The language model of the llm agents: a folder, a hub name or NAME@ENDPOINT."
    ),
]

LogFile = Annotated[Path, typer.Argument(help="A log: CSV, TSV, .xlsx or JSON Lines.")]
SubjectColumn = Annotated[str | None, typer.Option("--subject", help="The log's column of subjects.")]
EpisodeColumn = Annotated[str | None, typer.Option("--episode", help="The log's column of episodes.")]
StepColumn = Annotated[str | None, typer.Option("--step", help="The log's column of steps.")]
VariableColumns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="NAME=COLUMN", help="The log's column for a variable; may be repeated."),
]


def parse_pairs(option: str, pairs: list[str] | None) -> dict[str, str]:
    """`NAME=VALUE` options as a dict."""
    parsed: dict[str, str] = {}
    for pair in pairs or []:
        name, _, value = (part.strip() for part in pair.partition("="))
        if not name or not value:
            raise BayestomError(f"{option} takes a name, = and a value, not {pair!r}.")
        if parsed.setdefault(name, value) != value:
            raise BayestomError(f"{option} gives {name} twice.")
    return parsed


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    """`name=1.5`, or `name=1,2,3` for a vector."""
    values: dict[str, Any] = {}
    for setting in settings or []:
        name, _, text = setting.partition("=")
        try:
            numbers = [float(part) for part in text.split(",")]
        except ValueError:
            raise BayestomError(
                f"--set takes PARAM=VALUE with a number, such as rationality=3, not {setting!r}."
            ) from None
        values[name.strip()] = numbers if len(numbers) > 1 else numbers[0]
    return values


def log_columns(
    subject: str | None, episode: str | None, step: str | None, pairs: list[str] | None
) -> "Columns":
    from bayestom.task.logs.reading import Columns

    return Columns(subject, episode, step, parse_pairs("--column", pairs))


def on_lane(task: str | None) -> bool:
    return task in (None, LANE)


def other_task(task: str | None, horizon: int | None = None, params: Any = None, **lane_only: Any) -> "Task":
    """The task that `--task` names, other than the lane. No option in `lane_only` may have been given."""
    from bayestom.task.loading import load_task

    for name, value in lane_only.items():
        if value is not None and value is not False:
            option = name.replace("_", "-")
            raise BayestomError(f"--{option} is for the task {LANE}, and has no meaning with --task {task}.")
    return load_task(str(task), horizon=horizon, params=params)


def lane_suite(suite: str, misread: float | None = None, horizon: int | None = None) -> Any:
    from bayestom.rightofway.suites.files import load_suite

    return load_suite(suite, misread=misread, horizon=horizon)


def chosen_task(
    task: str | None, suite: str | None, horizon: int | None, settings: list[str] | None
) -> "Task":
    """Any task, with `--set` changing its partner. The lane's suite is `published` by default."""
    from bayestom.rightofway.lane_task import Lane

    if on_lane(task):
        return Lane(suite or "published").changed(horizon=horizon, params=parse_settings(settings))
    return other_task(task, horizon, parse_settings(settings), suite=suite)


def resolve_agent(spec: str) -> "Policy | str":
    """A built-in agent's name as it is, or else the policy of a checkpoint or of `module:attribute`."""
    from bayestom.core.usercode import describe, load_attribute
    from bayestom.study.agents import AGENTS

    if spec in AGENTS:
        return spec
    if Path(spec).exists() and not spec.endswith(".py"):
        from bayestom.learning import load_policy

        return load_policy(spec)
    if ":" not in spec:
        raise BayestomError(
            f"{unknown('agent', spec, AGENTS)} Or give a checkpoint that exists, or module:attribute."
        )
    found = load_attribute(spec)
    if isinstance(found, type):
        try:
            found = found()
        except Exception as error:
            raise BayestomError(f"cannot make {spec} without arguments: {describe(error)}") from error
    if not callable(found):
        raise BayestomError(f"{spec} is a {type(found).__name__}, not a function policy(observation, state).")
    return found
