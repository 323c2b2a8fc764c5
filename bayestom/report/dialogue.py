"""Tables and figures of beliefs about intentions."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bayestom.core.files import PathLike
from bayestom.core.stats import Calibration, Estimate
from bayestom.dialogue.casino.corpus import ORDERS, Speaker
from bayestom.report.canvas import GREY, MARKERS, canvas, draw_calibration, draw_estimates, error_bars
from bayestom.report.tables import Table

if TYPE_CHECKING:
    from bayestom.dialogue import IntentionTracker
    from bayestom.dialogue.casino.scoring import Accuracy

_BAR = 10


def _cut(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 3] + "..."


def belief_table(tracker: "IntentionTracker") -> Table:
    """The belief after each of the partner's utterances, with the intentions numbered below."""
    intentions = list(tracker.prior.marginal())
    steps = [("prior", "", tracker.prior)] + [
        (str(u.turn), _cut(f"(skipped) {u.text}" if u.skipped else u.text, 40), u.belief)
        for u in tracker.updates
    ]
    rows = []
    for turn, text, belief in steps:
        bar = ("#" * round(_BAR * belief.confidence())).ljust(_BAR, ".")
        rows.append(
            [
                turn,
                text,
                *belief.probs.tolist(),
                f"{bar} {belief.confidence():.2f}",
                tracker.regimes.of(belief),
            ]
        )
    notes = [f"{number}: {intention}" for number, intention in enumerate(intentions, start=1)]
    notes += [f"Skipped turn {update.turn}: {update.skipped}" for update in tracker.updates if update.skipped]
    if tracker.flat:
        notes.append(
            f"{tracker.flat} of {len(tracker.updates)} utterances were weighed the same "
            "under every intention."
        )
    header = ["turn", "said", *(str(number + 1) for number in range(len(intentions))), "confidence", "regime"]
    return Table(f"What does {tracker.partner} intend?", header, rows, notes)


def draw_belief(tracker: "IntentionTracker", path: PathLike) -> None:
    """Each intention's probability by turn, over the confidence and its thresholds."""
    beliefs = [tracker.prior, *(update.belief for update in tracker.updates)]
    turns, probs = (
        [0, *(update.turn for update in tracker.updates)],
        np.array([belief.probs for belief in beliefs]),
    )
    shown = sorted(np.argsort(-probs.max(axis=0))[: len(MARKERS)])
    labels = [
        textwrap.fill(f"{n + 1}: {_cut(text, 90)}", 32) for n, text in enumerate(tracker.prior.marginal())
    ]
    with canvas(path, 2, size=(9, 5.5), sharex=True, height_ratios=[2, 1]) as (figure, (top, bottom)):
        for marker, index in zip(MARKERS, shown, strict=False):
            top.plot(turns, probs[:, index], marker=marker, label=labels[index])
        top.set(
            ylabel="probability", ylim=(-0.03, 1.03), title=f"What does {_cut(tracker.partner, 40)} intend?"
        )
        figure.legend(*top.get_legend_handles_labels(), loc="outside right upper")
        bottom.plot(turns, [belief.confidence() for belief in beliefs], "o-", color="black")
        for name, level in (("low below", tracker.regimes.low), ("high above", tracker.regimes.high)):
            bottom.axhline(level, color=GREY, linestyle="--", linewidth=1)
            bottom.annotate(f"{name} {level:g}", (0, level), (0, 2), textcoords="offset points", color=GREY)
        bottom.set(xlabel="turn (0 is the prior)", ylabel="confidence", ylim=(-0.05, 1.05))
        bottom.xaxis.get_major_locator().set_params(integer=True)


def accuracy_table(results: Mapping[str, "Accuracy"], notes: Sequence[str] = ()) -> Table:
    """One row for each likelihood on CaSiNo."""
    header = [
        "likelihood",
        "dialogues",
        "order, 1st utterance",
        "order, 5th",
        "order, weighted 1-5",
        "top item, 5th",
    ]
    rows = [
        [
            name,
            a.weighted.n,
            a.by_utterance[0],
            a.by_utterance[-1],
            a.weighted,
            a.top_priority,
            a.calibration_error,
        ]
        for name, a in results.items()
    ]
    title = "CaSiNo: share of speakers whose priorities are inferred rightly, with 95% intervals"
    return Table(
        title,
        [*header, "calibration error"],
        rows,
        ["Chance is 0.167 for the order and 0.333 for the top item.", *notes],
    )


def casino_summary(
    speakers: Sequence[Speaker],
    posteriors: Sequence[np.ndarray],
    scores: "Accuracy | None",
    details: Mapping[str, Any],
) -> Table:
    """The accuracy if there are labels, and otherwise each speaker's most likely order."""
    notes = [f"Temperature: {details['temperature']:.2f}."] if details.get("temperature", 1) != 1 else []
    notes += details.get("temperature_fit", {}).get("warnings", [])
    if details.get("skipped"):
        notes.append(
            f"{details['skipped']} utterances were skipped, because the model's reply could not be used."
        )
    notes.append("--json gives every posterior.")
    if scores is not None:
        return accuracy_table({details["likelihood"]: scores}, notes)
    rows = [
        [str(speaker.dialogue_id), speaker.name, ORDERS[rows[-1].argmax()], float(rows[-1].max())]
        for speaker, rows in zip(speakers, posteriors, strict=True)
    ]
    return Table(
        "After each speaker's last utterance", ["dialogue", "speaker", "order", "probability"], rows, notes
    )


def draw_casino(results: Mapping[str, "Accuracy"], path: PathLike) -> None:
    """Accuracy by utterance against chance, beside the reliability curves."""
    with canvas(path, 1, 2, size=(11, 4.6)) as (_, (left, right)):
        for offset, (marker, (name, result)) in enumerate(zip(MARKERS, results.items(), strict=False)):
            left.errorbar(
                np.arange(1, 6) + 0.05 * offset,
                [estimate.mean for estimate in result.by_utterance],
                error_bars(result.by_utterance),
                marker=marker,
                capsize=2,
                label=f"{name} ({result.weighted.n} dialogues)",
            )
        left.axhline(1 / 6, color=GREY, linestyle="--", linewidth=1, label="chance")
        left.set(
            xlabel="the speaker's utterance", ylabel="share with the whole order right", xticks=range(1, 6)
        )
        left.set(ylim=(0, 1), title="Accuracy, with 95% intervals")
        left.legend(loc="upper left")
        draw_calibration(right, {name: result.curve for name, result in results.items()})
        right.set(title="Calibration", ylim=(0, 1.25), yticks=np.linspace(0, 1, 6))


def draw_panels(
    panels: Mapping[str, Mapping[str, Estimate]],
    reference: str,
    path: PathLike,
    curves: dict[str, Calibration] | None = None,
) -> None:
    """A panel for each measure and a row for each method, with a line at the `reference` method's value."""
    labels, count = list(next(iter(panels.values()))), len(panels) + bool(curves)
    rows, columns = (1, count) if count < 4 else (2, -(-count // 2))
    with canvas(
        path, rows, columns, size=(2.5 + 3.8 * columns, rows * (1.2 + 0.33 * len(labels))), squeeze=False
    ) as (_, grid):
        for index, (axes, (measure, estimates)) in enumerate(zip(grid.flat, panels.items(), strict=False)):
            draw_estimates(axes, labels, [estimates[label] for label in labels])
            axes.axvline(estimates[reference].mean, color=GREY, linestyle="--", linewidth=1)
            axes.tick_params(labelleft=index % columns == 0)
            axes.set(xlabel=measure)
        grid.flat[0].set(title=f"95% intervals; dashed: {reference}")
        if curves:
            draw_calibration(grid.flat[len(panels)], curves)
            grid.flat[len(panels)].set(ylim=(-0.05, 1.6), yticks=np.linspace(0, 1, 6))  # room for the legend
        for axes in grid.flat[count:]:
            axes.remove()
