"""An explanation as one HTML file that needs no other file and no network."""

import base64
import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import jinja2
from matplotlib.axes import Axes

import bayestom
from bayestom.core.files import PathLike, check_free, write_text
from bayestom.report import explanation as tables
from bayestom.report import explanation_figures as figures
from bayestom.report.canvas import canvas
from bayestom.rightofway.explanation import Explanation
from bayestom.rightofway.paper.episode_log import FAILURE_MODES

MAX_TRACES = 400  # episodes whose steps the page holds; every episode has its log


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
            "The parts of the gap, and the steps at which the score is lost. Bars and bands are 95% intervals.",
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
    if found.pocket:
        pictures["pocket"] = _picture(
            "The hard pocket by tags and by place in the episode. A dash means no step with a right belief.",
            [partial(figures.draw_pocket, pockets=[found.pocket])],
            (10, 1.4 + 0.16 * len(found.pocket)),
        )
    return pictures


def _traces(found: Explanation) -> dict[int, list[dict[str, Any]]]:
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


def render(found: Explanation) -> str:
    """The page's HTML. Names from a user's files are escaped."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("bayestom.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"cell": _cell, "words": tables.words}
    return templates.get_template("explanation.html.j2").render(
        found=found,
        version=bayestom.__version__,
        gap=tables.gap_table(found),
        belief=tables.belief_table(found),
        pocket=tables.pocket_table(found),
        failures=tables.failure_table(found, described=True),
        actions=tables.action_table(found),
        pictures=_pictures(found),
        traces=_traces(found),
        modes=FAILURE_MODES,
        context_name=tables.context_name,
    )


def write_report(found: Explanation, path: PathLike, *, overwrite: bool = False) -> None:
    """Write the page."""
    check_free([path], overwrite=overwrite)
    write_text(path, render(found))
