"""An explanation as one HTML file that needs no other file and no network."""

import base64
import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import jinja2
from matplotlib.axes import Axes

import bayestom
from bayestom.core.files import PathLike, check_free, write_text
from bayestom.report import explanation as tables
from bayestom.report import explanation_figures as figures
from bayestom.report.canvas import canvas
from bayestom.report.lane import figures as lane_figures
from bayestom.report.lane import tables as lane_tables
from bayestom.report.tables import Table
from bayestom.rightofway.paper.episode_log import FAILURE_MODES
from bayestom.rightofway.results import LaneExplanation
from bayestom.study.explanation import Explanation

MAX_TRACES = 400  # episodes whose steps the page holds; every episode has its log
MAX_ROWS = 20  # off the lane, the episodes listed


class Picture(NamedTuple):
    png: str
    description: str


def _picture(description: str, draws: Sequence[Callable[[Axes], None]], size: tuple[float, float]) -> Picture:
    with canvas(None, 1, len(draws), size=size, squeeze=False) as (figure, panels):
        for draw, axes in zip(draws, panels[0], strict=True):
            draw(axes)
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png", dpi=130, metadata={"Software": None})
    return Picture(base64.b64encode(buffer.getvalue()).decode(), description)


def _pictures(found: Explanation) -> dict[str, Picture]:
    def of(*draws: Callable[..., None]) -> list[Callable[[Axes], None]]:
        return [partial(draw, found=found) for draw in draws]

    pictures = {
        "gap": _picture(
            "The parts of the gap, and the steps at which score is lost. Bars and bands are 95% intervals.",
            of(figures.draw_parts, figures.draw_losses_by_step),
            (10, 3.4),
        )
    }
    if "agent" in found.beliefs:
        pictures["belief"] = _picture(
            "The agent's belief beside the exact posterior, in the episodes still running at each step. The "
            "calibration intervals treat steps as independent, so they are too narrow.",
            of(figures.draw_belief_by_step, figures.draw_reliability),
            (10, 4),
        )
    if not isinstance(found, LaneExplanation):
        pictures["curve"] = _picture(
            "The mean reward at each step, in the episodes still running. Bands are 95% intervals.",
            of(figures.draw_learning_curve),
            (10, 3.4),
        )
    elif found.pocket:
        pictures["pocket"] = _picture(
            "The hard pocket by tags and by place in the episode. A dash means no step with a right belief.",
            [partial(lane_figures.draw_pocket, pockets=[found.pocket])],
            (10, 1.4 + 0.16 * len(found.pocket)),
        )
    return pictures


def _traces(found: LaneExplanation) -> dict[int, list[dict[str, Any]]]:
    """The steps of the episodes with the most regret."""
    shown = {log.episode for log in sorted(found.logs, key=lambda log: -log.regret)[:MAX_TRACES]}
    table, traces = tables.step_table(found), defaultdict(list)
    for row in table.rows:
        step: dict[str, Any] = dict(zip(table.header, row, strict=True))
        if step["episode"] in shown:
            traces[step["episode"]].append(step)
    return dict(traces)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{round(value, 3) + 0.0:.3f}"
    return "\N{EN DASH}" if value is None else value


def _lane_parts(found: LaneExplanation) -> dict[str, Any]:
    return {
        "pocket": lane_tables.pocket_table(found),
        "failures": lane_tables.failure_table(found, described=True),
        "actions": lane_tables.action_table(found),
        "traces": _traces(found),
        "modes": FAILURE_MODES,
        "context_name": lane_tables.context_name,
    }


def _costliest_episodes(found: Explanation) -> Table:
    table = tables.log_table(found)
    regret = table.header.index("regret")
    return replace(table, rows=sorted(table.rows, key=lambda row: -cast(float, row[regret]))[:MAX_ROWS])


def render(found: Explanation) -> str:
    """The page's HTML. Names from a user's files are escaped."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("bayestom.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"cell": _cell, "words": lane_tables.words}
    if isinstance(found, LaneExplanation):
        name, parts = "lane.html.j2", _lane_parts(found)
    else:
        name, parts = "explanation.html.j2", {"costliest": _costliest_episodes(found)}
    return templates.get_template(name).render(
        found=found,
        version=bayestom.__version__,
        gap=tables.gap_table(found),
        belief=tables.belief_table(found),
        pictures=_pictures(found),
        **parts,
    )


def write_report(found: Explanation, path: PathLike, *, overwrite: bool = False) -> None:
    """Write the page."""
    check_free([path], overwrite=overwrite)
    write_text(path, render(found))
