"""`bayestom gate`: keep or reject a candidate by the paper's promotion gate."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bayestom.cli._options import Json, Overwrite, print_json
from bayestom.cli._sweeps import Episodes, Out, Scheduler, Workers
from bayestom.cli._task import SuiteName, resolve_agent
from bayestom.core.errors import BayestomError, unknown

if TYPE_CHECKING:
    from bayestom.learning import SeedResults

Side = Annotated[
    str,
    typer.Argument(
        help="A variant to train, the --out folder or --json output of `bayestom train`, or an agent."
    ),
]


def _side(spec: str) -> "str | SeedResults":
    from bayestom.learning import VARIANTS, load_results
    from bayestom.study.agents import AGENTS

    path = Path(spec)
    if spec in (*VARIANTS, *AGENTS):
        return spec
    if path.suffix.lower() == ".json" or (path.exists() and path.suffix.lower() != ".npz"):
        return load_results(path)
    if not path.exists() and ":" not in spec:
        names = unknown("variant or agent", spec, [*VARIANTS, *AGENTS])
        raise BayestomError(f"{names} Or give results or a checkpoint that exist, or module:attribute.")
    return spec


def gate(
    baseline: Side,
    candidate: Side,
    episodes: Episodes = None,
    suite: SuiteName = "published",
    catastrophe: Annotated[
        float, typer.Option(min=0, help="A seed is catastrophic if its score falls by more than this.")
    ] = 0.10,
    stop_early: Annotated[
        bool, typer.Option("--ladder/--no-ladder", help="Reject at 1 or 3 seeds, or judge on all five alone.")
    ] = True,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 if the candidate is rejected.")] = False,
    out: Out = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Keep or reject a candidate, on seeds 7, 11, 17, 23 and 29 and by the paper's five criteria."""
    from bayestom import learning
    from bayestom.report.learning import gate_table

    verdict = learning.gate(
        _side(baseline),
        _side(candidate),
        episodes or 800,
        suite=suite or "published",
        catastrophe=catastrophe,
        stop_early=stop_early,
        out=out,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        resolve=resolve_agent,
    )
    if as_json:
        print_json(verdict.to_dict())
    else:
        gate_table(verdict).show()
    if check and not verdict.keep:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(gate)
