"""`bayestom goals`"""

import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from bayestom.cli._options import Json, Overwrite, print_json
from bayestom.cli._task import parse_settings
from bayestom.core.errors import BayestomError, check_choice
from bayestom.core.files import check_free

PARAMETERS = ("rationality", "switch_rate", "lapse", "lookahead")
_GOAL = re.compile(r"\s*([^=]*[^=\s])\s*=\s*\(?\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*\)?\s*")


def goals(
    map_file: Annotated[Path, typer.Argument(metavar="MAP", help="A text map, or a Moving AI map.")],
    path: Annotated[Path, typer.Argument(help="A table with the columns x and y, and a row for each cell.")],
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="PARAM=VALUE",
            help="rationality (1), switch_rate (0), lapse (0) or lookahead (unlimited); may be repeated.",
        ),
    ] = None,
    goal: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=X,Y", help="Add a goal, as a Moving AI map needs; may be repeated."),
    ] = None,
    waiting: Annotated[bool, typer.Option("--waiting", help="The partner can also wait.")] = False,
    soft: Annotated[bool, typer.Option("--soft", help="The partner plans for its own noise.")] = False,
    plot: Annotated[
        Path | None,
        typer.Option(help="Draw the map, path and posterior: .png, .svg, .pdf, or an animated .gif."),
    ] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Which goal someone is heading for, after each move of their path on a map."""
    from bayestom.inverse import infer_goals, read_map
    from bayestom.report.maps import check_goals_file, draw_goals, goals_table

    if plot:
        check_goals_file(plot)
        check_free([plot], overwrite=overwrite)
    grid = read_map(map_file).with_goals(_parse_goals(goal or []))
    trace = infer_goals(grid, path, waiting=waiting, soft=soft, **_parameters(settings))
    if plot:
        draw_goals(trace, plot)
    if not json:
        goals_table(trace).show()
        return
    for note in trace.notes:
        print(note, file=sys.stderr)
    print_json(trace.to_dict())


def _parameters(settings: list[str] | None) -> dict[str, Any]:
    values = parse_settings(settings)
    for name in values:
        check_choice("parameter", name, PARAMETERS)
    depth = values.get("lookahead")
    if isinstance(depth, list):
        raise BayestomError(f"lookahead must be one whole number, not {depth}.")
    if depth is not None and depth.is_integer():
        values["lookahead"] = int(depth)
    return values


def _parse_goals(options: list[str]) -> dict[str, tuple[int, int]]:
    cells = {}
    for option in options:
        if not (found := _GOAL.fullmatch(option)):
            raise BayestomError(f"--goal takes NAME=X,Y, such as A=12,40, not {option!r}.")
        if found[1] in cells:
            raise BayestomError(f"the goal {found[1]} is given twice.")
        cells[found[1]] = int(found[2]), int(found[3])
    return cells


def register(app: typer.Typer) -> None:
    app.command()(goals)
