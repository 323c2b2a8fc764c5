"""`bayestom story`: read a story, and say who believes what."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bayestom.cli._options import Json, Overwrite, Seed, print_json

if TYPE_CHECKING:
    from bayestom.beliefs import NeuralReader, Reply, Tracker

MAX_BYTES = 2_000_000


def _text(file: Path) -> str:
    from bayestom.core.errors import BayestomError
    from bayestom.core.files import read_text

    text = read_text("/dev/stdin" if str(file) == "-" else file, max_bytes=MAX_BYTES)
    if not text.strip():
        raise BayestomError(f"{file} is empty. Write a story in it.")
    if text.lstrip().startswith(("{\\rtf", "%PDF", "<!DOCTYPE", "<html")):
        raise BayestomError(f"{file} is not plain text. Save it as plain UTF-8 text.")
    return text


def _tracker(
    file: Path,
    resume: Path | None,
    preset: str | None,
    me: str | None,
    reader: "str | NeuralReader",
    seed: int,
) -> "Tracker":
    from bayestom.beliefs import Tracker
    from bayestom.core.errors import BayestomError

    saved = file if file.suffix.lower() == ".json" and resume is None else resume
    if saved and (preset or me):
        raise BayestomError("a saved tracker keeps its own preset and --me; leave them out.")
    tracker = Tracker.load(saved) if saved else Tracker(preset or "everyday", reader=reader, me=me, seed=seed)
    if reader != "offline" and tracker.reader == "offline":
        raise BayestomError(f"{saved} was read by the offline reader, and keeps no text for the neural one.")
    if saved is not file:
        tracker.read(_text(file))
    return tracker


def _draw(tracker: "Tracker", question: str, path: Path) -> None:
    from bayestom.report.timeline import draw_timeline

    asked = tracker.typed(question)
    chains = [*tracker.people[:12], *[asked.holders] * (len(asked.holders) > 1)]
    draw_timeline(tracker.timeline(str(asked.thing), chains, asked.attribute), path)


def _show(reply: "Reply") -> None:
    from bayestom.report.tables import Table

    Table(f"Answer: {reply.answer}", ["answer", "probability"], list(reply.probabilities.items())[:10]).show()
    print(f"\n{reply.explanation}")


def _summarise(tracker: "Tracker", as_json: bool) -> None:
    from bayestom.report.tables import Table

    wrong = tracker.false_beliefs()
    if as_json:
        events = [event.to_dict() for event in tracker.events]
        print_json(
            {"events": events, "false_beliefs": [item.to_dict() for item in wrong], "unread": tracker.unread}
        )
        return
    read = [
        [i, ", ".join(f"{k}={v}" for k, v in e.to_dict().items() if k != "text"), e.text]
        for i, e in enumerate(tracker.events)
    ]
    Table("Events", ["index", "event", "sentence"], read).show()
    rows = [[str(item.belief), item.truth, item.probability] for item in wrong]
    Table(
        "False beliefs", ["belief", "truth", "probability"], rows, [f"Not read: {s}" for s in tracker.unread]
    ).show()


def story(
    file: Annotated[
        Path,
        typer.Argument(help="A story in plain text (- reads standard input), or a saved tracker (.json)."),
    ],
    ask: Annotated[
        str | None, typer.Option(help="A question. Without one, lists the events and false beliefs.")
    ] = None,
    choice: Annotated[list[str] | None, typer.Option(help="A possible answer; repeat it.")] = None,
    preset: Annotated[str | None, typer.Option(help="everyday (the default), tomi or hitom.")] = None,
    me: Annotated[str | None, typer.Option(help='Who "I" is.')] = None,
    reader: Annotated[
        str, typer.Option(help="offline, or neural for free text (needs the llm extra).")
    ] = "offline",
    model: Annotated[
        str | None, typer.Option(help="The neural reader's entailment model: a name or a folder.")
    ] = None,
    resume: Annotated[Path | None, typer.Option(help="A saved tracker whose story FILE continues.")] = None,
    save: Annotated[Path | None, typer.Option(help="Write the tracker to this JSON file.")] = None,
    timeline: Annotated[
        Path | None,
        typer.Option(help="Draw who believed what about the question's thing (.png, .svg or .pdf)."),
    ] = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Read a story, and answer a question about who believes what."""
    from bayestom.beliefs import NeuralReader
    from bayestom.core.errors import BayestomError, check_choice
    from bayestom.core.files import check_free

    check_choice("reader", reader, ["offline", "neural"])
    check_free(filter(None, [save, timeline]), overwrite=overwrite)
    if ask is None and (choice or timeline or (reader == "neural" and not save)):
        raise BayestomError("--choice, --timeline and --reader neural need a question; give it with --ask.")
    if timeline:
        check_choice("figure type", timeline.suffix.lower(), [".png", ".svg", ".pdf"])
    if model and reader != "neural":
        raise BayestomError("--model needs --reader neural.")
    tracker = _tracker(file, resume, preset, me, NeuralReader(model) if model else reader, seed)
    if timeline and tracker.reader == "neural":
        raise BayestomError("--timeline works only with the offline reader.")
    reply = None if ask is None else tracker.ask(ask, choice)
    if timeline:
        _draw(tracker, str(ask), timeline)
    if ask is None:
        _summarise(tracker, as_json)
    if save:
        tracker.save(save, overwrite=overwrite)
    if reply is not None:
        print_json(reply.to_dict()) if as_json else _show(reply)


def register(app: typer.Typer) -> None:
    app.command()(story)
