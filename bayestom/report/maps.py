"""A map with a path on it, and the posterior over the goal along that path, as a picture or an animation."""

from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike, atomic
from bayestom.inverse.goals import GoalTrace
from bayestom.inverse.grid import GridMap
from bayestom.report.canvas import COLOURS, GREY, canvas
from bayestom.report.tables import Table

MAX_FRAMES = 60
PICTURES, ANIMATION = (".png", ".svg", ".pdf", ".jpg", ".jpeg"), ".gif"
_SIZE = (10, 4.2)
_TABLE_ROWS = 200
_LINE_STYLES = ("-", "--", "-.")


def goals_table(trace: GoalTrace) -> Table:
    """The posterior after each move. Of a long path, it shows evenly spaced moves."""
    moves, probs = len(trace.path) - 1, trace.probs
    shown = _spread(1, moves, _TABLE_ROWS)
    rows = [[move, *trace.path[move], *probs[move].tolist()] for move in shown]
    left_out = [f"These are {len(shown)} of {moves:,} moves; --json has all."] if len(shown) < moves else []
    header = ["move", "x", "y", *trace.grid.goals]
    return Table("The probability of each goal after each move", header, rows, [*trace.notes, *left_out])


def check_goals_file(path: PathLike) -> None:
    """Refuse a file name that `draw_goals` cannot write."""
    if Path(path).suffix.lower() not in (*PICTURES, ANIMATION):
        raise BayestomError(
            f"cannot draw {path}: end its name in {', '.join(PICTURES)}, or in {ANIMATION} for an animation."
        )


def draw_goals(trace: GoalTrace, path: PathLike | None = None) -> Figure:
    """Draw the map, the path and the posterior along it. A `.gif` file gets an animation."""
    if path is not None:
        check_goals_file(path)
    animated = path is not None and Path(path).suffix.lower() == ANIMATION
    with canvas(None if animated else path, 1, 2, size=_SIZE) as (figure, (left, right)):
        scene = _Scene(trace, left, right)
        scene.show(len(trace.path) - 1)
        if path is not None and animated:
            figure.draw_without_rendering()
            figure.set_layout_engine("none")  # the frames keep the layout of the whole picture
            writer = PillowWriter(fps=5)
            with atomic(path) as scratch, writer.saving(figure, scratch, dpi=80):
                for move in _spread(0, len(trace.path) - 1, MAX_FRAMES):
                    scene.show(move)
                    writer.grab_frame()
    return figure


def _spread(first: int, last: int, most: int) -> list[int]:
    """Up to `most` evenly spaced whole numbers, with both ends."""
    return np.unique(np.linspace(first, last, most).round().astype(int)).tolist()


class _Scene:
    """Both panels, which can be set to any moment of the path."""

    def __init__(self, trace: GoalTrace, left: Axes, right: Axes) -> None:
        self.cells, self.probs = np.array(trace.path), trace.probs
        _draw_map(left, trace.grid)
        (self.trail,) = left.plot([], [], color="black", linewidth=1.5)
        left.plot(*self.cells[0], "o", color="black", markerfacecolor="white")
        (self.walker,) = left.plot([], [], "o", color="black", markersize=5, zorder=4)
        self.curves = []
        for at, (name, colour) in enumerate(zip(trace.grid.goals, cycle(COLOURS))):
            style = _LINE_STYLES[at % len(_LINE_STYLES)]
            label = f"{name} (unreachable)" if name in trace.unreachable else name
            self.curves += right.plot([], [], style, color=colour, linewidth=2, label=label)
        right.set(xlim=(0, len(self.cells) - 1), ylim=(-0.02, 1.02), xlabel="move", ylabel="probability")
        right.set_title("The posterior over the goal")
        right.xaxis.set_major_locator(MaxNLocator(integer=True))
        right.legend(loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + len(self.curves) // 16)

    def show(self, move: int) -> None:
        self.trail.set_data(*self.cells[: move + 1].T)
        self.walker.set_data(*self.cells[move : move + 1].T)
        for curve, probs in zip(self.curves, self.probs.T, strict=True):
            curve.set_data(range(move + 1), probs[: move + 1])


def _draw_map(axes: Axes, grid: GridMap) -> None:
    axes.imshow(grid.floor, cmap=ListedColormap([GREY, "#F4F4F4"]), vmin=0, vmax=1)
    axes.set(xlabel="x", ylabel="y", title="The path, from the open circle")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for word, cells in (("key", grid.keys), ("door", grid.doors)):
        for x, y in cells:
            axes.text(x, y - 0.1, word, ha="center", va="bottom", fontsize=7)
    for (name, (x, y)), colour in zip(grid.goals.items(), cycle(COLOURS)):
        ring = {"boxstyle": "round", "facecolor": "white", "edgecolor": colour, "linewidth": 2.5}
        axes.text(x, y, name, ha="center", va="center", weight="bold", bbox=ring, zorder=5)
