"""`bayestom compare`: beliefs about the partner, side by side."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bayestom.cli import _task as options
from bayestom.cli._options import Json, Overwrite, Seed, print_json
from bayestom.core.errors import BayestomError

FILES = ("compare.json", "compare.png")


def _beliefs(checkpoint: Path | None, specs: list[str], task: Any) -> dict[str, Any]:
    from bayestom import learning
    from bayestom.core.usercode import load_attribute

    beliefs: dict[str, Any] = {}
    if checkpoint is not None:
        beliefs["recurrent"] = learning.load_policy(checkpoint).watcher(task)
    for spec in specs:
        if ":" not in spec:
            raise BayestomError(f"--belief takes file.py:function or module:function, not {spec!r}.")
        beliefs[spec] = load_attribute(spec)
    return beliefs


def compare(
    task: options.TaskName = None,
    suite: options.SuiteName = None,
    horizon: options.Horizon = None,
    settings: options.Settings = None,
    model: Annotated[
        str | None, typer.Option(help="A language model: a folder, a name on the hub, or NAME@ENDPOINT.")
    ] = None,
    checkpoint: Annotated[Path | None, typer.Option(help="A recurrent policy that `train` saved.")] = None,
    belief: Annotated[
        list[str] | None, typer.Option(help="A belief of yours, as file.py:function; may be repeated.")
    ] = None,
    episodes: Annotated[int | None, typer.Option(help="By default the task's own number, up to 200.")] = None,
    particles: Annotated[int, typer.Option(help="The size of the particle filter.")] = 100,
    memory: Annotated[
        int | None, typer.Option(min=0, help="How many earlier steps the language model reads.")
    ] = None,
    seconds: options.Seconds = None,
    seed: Seed = 0,
    out: Annotated[Path | None, typer.Option(help=f"Write {' and '.join(FILES)} to this folder.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Score beliefs about the partner against the exact posterior, and by what a planner earns with each."""
    from bayestom import study
    from bayestom.core.files import check_free, write_json
    from bayestom.report.comparison import comparison_table, draw_beliefs

    files = [out / name for name in FILES] if out else []
    check_free(files, overwrite=overwrite)
    chosen = options.chosen_task(task, suite, horizon, settings)
    effort: dict[str, Any] = {
        "episodes": episodes,
        "particles": particles,
        "memory": memory,
        "seconds": seconds,
    }
    found = study.compare(
        chosen, _beliefs(checkpoint, belief or [], chosen), model=model, seed=seed, **effort
    )
    hints = []
    if checkpoint is None:
        hints.append(
            "To add a recurrent policy, run `bayestom train --out DIR` on this task, and give --checkpoint."
        )
    if model is None:
        hints.append(
            "To add a language model, give --model, such as HuggingFaceTB/SmolLM2-360M-Instruct (extra llm)."
        )
    document = found.to_dict() | {"notes": hints}
    if files:
        write_json(files[0], document)
        draw_beliefs(found, files[1])
    if json:
        print_json(document)
    else:
        comparison_table(found, *hints).show()


def register(app: typer.Typer) -> None:
    app.command()(compare)
