"""`bayestom dialogue`: track a partner's intention in a transcript, or in CaSiNo's negotiations."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bayestom.cli._options import Json, Overwrite, Seed, print_json
from bayestom.core.errors import BayestomError, check_choice

if TYPE_CHECKING:
    import numpy as np

    from bayestom.dialogue.casino import Speaker

Model = Annotated[
    str | None,
    typer.Option(help="A folder, a name on the Hugging Face hub, or a server as NAME@http://HOST:PORT/v1."),
]
Cache = Annotated[bool, typer.Option(help="Keep the model's replies on disk, so that a run resumes.")]


def track(
    transcript: Annotated[Path, typer.Argument(help="'Name: text' lines, WebVTT, SRT or chat-message JSON.")],
    model: Model = None,
    partner: Annotated[
        str | None, typer.Option(help="Whose intention. By default 'user', or the second of two speakers.")
    ] = None,
    intention: Annotated[
        list[str] | None,
        typer.Option(help="TEXT or TEXT=WEIGHT; repeat it. Without any, the model proposes some."),
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(help="What both know. By default the transcript's own.")
    ] = None,
    goal: Annotated[str, typer.Option(help="Our own goal, for proposing intentions.")] = "",
    likelihood: Annotated[
        str, typer.Option(help="tokens (log-probabilities) or stated (a judgement).")
    ] = "tokens",
    temperature: Annotated[float, typer.Option(help="Log-likelihoods are divided by it.")] = 1.0,
    drift: Annotated[
        float, typer.Option(help="The probability of a fresh intention at each utterance.")
    ] = 0.0,
    memory: Annotated[
        int | None, typer.Option(min=0, help="Earlier turns that the model reads; default all.")
    ] = None,
    low: Annotated[float, typer.Option(help="Confidence below this is low.")] = 0.4,
    high: Annotated[float, typer.Option(help="Confidence above this is high.")] = 0.7,
    skip_unusable: Annotated[
        bool,
        typer.Option(
            "--skip-unusable", help="Count and skip a reply that cannot be used, instead of stopping."
        ),
    ] = False,
    plot: Annotated[Path | None, typer.Option(help="Also draw the belief, as .png, .svg or .pdf.")] = None,
    overwrite: Overwrite = False,
    cache: Cache = True,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Track a partner's intention through a transcript."""
    from bayestom import dialogue, llm
    from bayestom.core.files import check_free
    from bayestom.core.progress import progress
    from bayestom.dialogue.intentions import parse_intentions
    from bayestom.dialogue.likelihood import FORMS
    from bayestom.dialogue.tracker import BATCH, check_settings
    from bayestom.report import dialogue as report

    check_choice("likelihood", likelihood, FORMS)
    check_settings(temperature, drift)
    regimes, read = dialogue.Regimes(low, high), dialogue.read_transcript(transcript)
    name, setting = read.partner(partner), read.scenario if scenario is None else scenario
    prior = parse_intentions(intention) if intention else None
    if prior is None and not setting.strip():
        raise BayestomError(
            "give two or more --intention, or a --scenario from which the model can propose some."
        )
    if plot is not None:
        check_choice("kind of figure", plot.suffix.lower(), (".png", ".svg", ".pdf"))
        check_free([plot], overwrite=overwrite, inputs=[transcript])

    backend = llm.load(model, cache=cache)
    tracker = dialogue.IntentionTracker(
        prior or dialogue.propose_intentions(backend, setting, goal, partner=name, seed=seed),
        FORMS[likelihood](backend, setting, memory),
        name,
        temperature=temperature,
        drift=drift,
        regimes=regimes,
        skip_unusable=skip_unusable,
    )
    with progress("turns", len(read.turns)) as advance:
        for first in range(0, len(read.turns), BATCH):
            tracker.read(read.turns[first : first + BATCH])
            advance(len(tracker.history) - first)
    if plot is not None:
        report.draw_belief(tracker, plot)
    if json:
        settings = {
            "model": backend.name,
            "likelihood": likelihood,
            "temperature": temperature,
            "drift": drift,
        }
        print_json(tracker.to_dict() | settings | {"theory_of_mind": tracker.theory_of_mind()})
    else:
        report.belief_table(tracker).show()


def casino(
    train: Annotated[Path | None, typer.Option(help="Labelled CaSiNo dialogues to fit on.")] = None,
    test: Annotated[Path | None, typer.Option(help="The dialogues to infer; labels are optional.")] = None,
    likelihood: Annotated[
        str, typer.Option(help="fitted (needs no language model), tokens or stated.")
    ] = "fitted",
    model: Model = None,
    temperature: Annotated[
        float | None,
        typer.Option(help="Divides the log-likelihoods. A language model's is fitted on --train."),
    ] = None,
    fit_on: Annotated[int, typer.Option(min=2, help="Training speakers to fit that temperature on.")] = 30,
    limit: Annotated[int | None, typer.Option(min=1, help="Infer only the first N speakers.")] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="Cross-validate on --train instead of testing.")
    ] = None,
    cache: Cache = True,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Infer CaSiNo speakers' priorities, utterance by utterance."""
    from bayestom import llm
    from bayestom.dialogue import casino as corpus
    from bayestom.dialogue.likelihood import FORMS
    from bayestom.dialogue.temperature import tempered_beliefs
    from bayestom.dialogue.tracker import check_settings

    check_choice("likelihood", likelihood, ["fitted", *FORMS])
    check_settings(1.0 if temperature is None else temperature, 0.0)
    if (test is None) == (folds is None):
        raise BayestomError("give either --test FILE, or --folds N to cross-validate on --train.")
    if likelihood == "fitted" and model is not None:
        raise BayestomError("the fitted likelihood uses no --model. For a model, add --likelihood tokens.")
    if likelihood == "fitted" and train is None:
        raise BayestomError("the fitted likelihood needs --train FILE, of labelled dialogues.")
    if folds and (likelihood != "fitted" or temperature or limit):
        raise BayestomError("--folds is for the fitted likelihood, without --temperature or --limit.")
    training = corpus.read_speakers(train, labelled=True) if train else []
    details: dict[str, Any] = {"likelihood": likelihood}
    if folds is not None:
        _show(training, corpus.cross_validate(training, folds=folds, seed=seed), details, json)
        return

    assert test is not None
    speakers = corpus.read_speakers(test)[:limit]
    if likelihood == "fitted":
        evidence = corpus.FittedLikelihood(training, seed=seed).log_likelihoods(speakers)
    else:
        backend = llm.load(model, cache=cache)
        worded = corpus.InWords(FORMS[likelihood](backend, corpus.SCENARIO))
        evidence, skipped = corpus.weigh(speakers, worded)
        details |= {"model": backend.name, "skipped": skipped}
        if temperature is None and training:
            fit = corpus.fit_on(training[::2][:fit_on], worded, seed=seed)
            temperature, details["temperature_fit"] = fit.temperature, fit.to_dict()
    details["temperature"] = temperature or 1.0
    _show(speakers, [tempered_beliefs(rows, details["temperature"]) for rows in evidence], details, json)


def _show(
    speakers: "Sequence[Speaker]", posteriors: "Sequence[np.ndarray]", details: dict[str, Any], json: bool
) -> None:
    from bayestom.dialogue.casino import ORDERS, accuracy
    from bayestom.report import dialogue as report

    unlabelled = [speaker for speaker in speakers if speaker.order is None]
    scores = accuracy(speakers, posteriors) if len(unlabelled) < len(speakers) else None
    if scores is not None and unlabelled:
        print(
            f"warning: the accuracy leaves out {len(unlabelled)} of {len(speakers)} speakers, "
            "whose value2issue is "
            "missing or no order of the three items. "
            f"The first is in dialogue {unlabelled[0].dialogue_id!r:.80}.",
            file=sys.stderr,
        )
    if not json:
        report.casino_summary(speakers, posteriors, scores, details).show()
        return
    listed = [
        {
            "dialogue_id": speaker.dialogue_id,
            "speaker": speaker.name,
            "posteriors": [dict(zip(ORDERS, row, strict=True)) for row in rows.tolist()],
        }
        for speaker, rows in zip(speakers, posteriors, strict=True)
    ]
    print_json({"speakers": listed, **details, "accuracy": scores and scores.to_dict()})


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Infer intentions from dialogue.", rich_markup_mode=None)
    group.command()(track)
    group.command()(casino)
    app.add_typer(group, name="dialogue")
