"""`bayestom solve`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bayestom.cli._options import Json, Overwrite, print_json
from bayestom.cli._task import (
    Horizon,
    Settings,
    SuiteName,
    TaskName,
    lane_suite,
    on_lane,
    other_task,
    parse_settings,
)
from bayestom.core.errors import BayestomError
from bayestom.core.files import check_free

if TYPE_CHECKING:
    from bayestom.planning.solver import Solution
    from bayestom.task.task import Task

_WHY = {
    "gap": "the bounds were close enough",
    "time": "the time was up; --seconds allows more",
    "effort": "the effort was spent",
    "memory": "the bounds reached their limit on memory",
    "interrupt": "it was interrupted",
}


def _open(task: str | None, suite: str | None, horizon: int | None, settings: list[str] | None) -> "Task":
    params = parse_settings(settings) or None
    if task is None and suite is None:
        raise BayestomError("name what to solve: a .pomdp file, --task T or --suite S.")
    if not on_lane(task):
        return other_task(task, horizon, params, suite=suite)
    from bayestom.rightofway.lane_task import Lane

    return Lane(lane_suite(suite or "published", horizon=horizon)).changed(params=params)


def _describe(solution: "Solution", what: str) -> str:
    return (
        f"The best possible {what} is between {solution.lower:.6g} and {solution.upper:.6g} "
        f"(gap {solution.gap:.2g}).\n"
        f"The policy that was found earns at least the first of these.\n"
        f"The search took {solution.seconds:.2f} s, and stopped because {_WHY[solution.stopped]}."
    )


def solve(
    file: Annotated[str | None, typer.Argument(help="A .pomdp file; the same as --task FILE.")] = None,
    task: TaskName = None,
    suite: SuiteName = None,
    seconds: Annotated[float | None, typer.Option(min=0, help="How long to search; by default 60.")] = None,
    gap: Annotated[
        float | None,
        typer.Option(min=0, help="Stop once the bounds are this close; by default about 0.001."),
    ] = None,
    effort: Annotated[
        float | None,
        typer.Option(
            min=0, help="Like --seconds, but in counted work, so that every run gives the same result."
        ),
    ] = None,
    horizon: Horizon = None,
    settings: Settings = None,
    threads: Annotated[int | None, typer.Option(min=1, help="By default one for each core.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="POLICY", help="Save the policy to this file.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Find the best possible return of a task, between a policy's value and a true upper bound."""
    if file is not None and task is not None:
        raise BayestomError(f"give either the file {file} or --task {task}, not both.")
    check_free([out] if out else [], overwrite=overwrite, inputs=[file, task, suite])
    from bayestom.study import solving

    chosen = _open(file or task, suite, horizon, settings)
    solution = solving.solve(chosen, seconds=seconds, gap=gap, effort=effort, threads=threads)
    if out:
        solution.save(out)
    if json:
        print_json(solution.to_dict())
    else:
        print(_describe(solution, "ControlScore" if on_lane(file or task) else "expected return"))


def register(app: typer.Typer) -> None:
    app.command()(solve)
