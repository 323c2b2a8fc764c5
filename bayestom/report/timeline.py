"""A timeline of who believed what."""

from textwrap import shorten

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bayestom.beliefs.queries.summaries import Timeline
from bayestom.beliefs.story.steps import UNKNOWN
from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike
from bayestom.report.canvas import COLOURS, canvas

_IGNORANCE = "#DDDDDD"
_PALETTE = tuple(colour for colour in COLOURS if colour != "#000000")
_HATCHES = ("", "//", "..", "xx")


def draw_timeline(timeline: Timeline, path: PathLike | None = None) -> Figure:
    """Time runs down. Each believer's column is split by the probability of each belief, beside the truth."""
    if not timeline.times:
        raise BayestomError(f"no event bears on the {timeline.attribute} of {timeline.thing!r}.")
    columns = {"truth": [{value: 1.0} for value in timeline.truth]}
    columns |= {"\nthinks ".join(chain): rows for chain, rows in timeline.beliefs.items()}
    values = [
        v for v in dict.fromkeys(v for rows in columns.values() for row in rows for v in row) if v != UNKNOWN
    ]
    styles = {
        v: {"facecolor": _PALETTE[i % len(_PALETTE)], "hatch": _HATCHES[i // len(_PALETTE) % 4]}
        for i, v in enumerate(values)
    }
    styles[UNKNOWN] = {"facecolor": _IGNORANCE, "hatch": ""}
    size = (5 + 1.1 * len(columns), 1.9 + 0.35 * len(timeline.times))
    with canvas(path, size=size) as (figure, axes):
        for x, rows in enumerate(columns.values()):
            left = [x - 0.45] * len(rows)
            for value, style in styles.items():
                widths = [0.9 * row.get(value, 0.0) for row in rows]
                axes.barh(range(len(rows)), widths, 0.85, left, **style)
                left = [start + width for start, width in zip(left, widths, strict=True)]
        labels = [
            f"{shorten(event, 60, placeholder=' ...')} [{time}]"
            for time, event in zip(timeline.times, timeline.events, strict=True)
        ]
        axes.set_yticks(range(len(labels)), labels)
        axes.set_xticks(range(len(columns)), list(columns))
        axes.set(
            ylim=(len(labels) - 0.5, -0.5),
            ylabel="after the event",
            xlabel="believer (width: probability of each belief)",
        )
        axes.set_title(f"The {timeline.attribute} of {timeline.thing}")
        handles = [Patch(label=value, **style) for value, style in styles.items()]  # type: ignore[arg-type]
        figure.legend(handles=handles, loc="outside lower center", ncols=min(6, len(handles)))
    return figure
