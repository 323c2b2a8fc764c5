"""`bayestom bench`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from bayestom.cli._options import Json, Overwrite, print_json
from bayestom.cli._task import (
    AGENT_HELP,
    Misread,
    ModelFile,
    Settings,
    SuiteName,
    parse_settings,
    resolve_agent,
)
from bayestom.core.errors import BayestomError
from bayestom.core.files import check_free


def _planner_model(
    model: str | None, fit: Path | None, settings: dict[str, Any], seed: int
) -> tuple[str | None, Any]:
    """The model file and its parameters: those set, or a fit's posterior draws."""
    if model is not None and model.endswith(".nc"):
        fit, model = Path(model), None
    if fit is None:
        return model, settings
    from bayestom.rightofway import fit_draws, load_fit
    from bayestom.rightofway.partners.loading import BUILT_IN

    data = load_fit(fit)
    fitted = data["posterior"].attrs["model"]
    if model is None and fitted not in BUILT_IN:
        raise BayestomError(
            f"{fit} is a fit of the model file {fitted}. Name both: --model {fitted} --fit {fit}"
        )
    return model or fitted, [draw | settings for draw in fit_draws(data, seed=seed)]


def bench(
    suite: SuiteName = "published",
    agent: Annotated[
        list[str] | None, typer.Option(help=f"{AGENT_HELP} May be repeated; by default all six.")
    ] = None,
    also: Annotated[
        list[str] | None, typer.Option("--with", help="Like --agent, but added to the default six.")
    ] = None,
    prior: Annotated[
        str | None, typer.Option(help="The suite that the agents expect, if not the one played.")
    ] = None,
    model: ModelFile = None,
    fit: Annotated[
        Path | None, typer.Option(help="A fit, whose posterior draws become the agents' model.")
    ] = None,
    settings: Settings = None,
    objective: Annotated[
        str, typer.Option(help="What the agents maximise: score (ControlScore) or reward.")
    ] = "score",
    episodes: Annotated[
        int | None, typer.Option(help="For each seed; by default the suite's own number.")
    ] = None,
    simulations: Annotated[int | None, typer.Option(help="POMCP's budget for each decision.")] = None,
    particles: Annotated[
        int | None, typer.Option(help="Feed the POMCPs from a particle filter of this size.")
    ] = None,
    lapse: Annotated[
        float, typer.Option(help="The agents' probability that the partner acts at random.")
    ] = 1e-9,
    misread: Misread = None,
    seed: Annotated[
        list[int] | None, typer.Option(min=0, max=2**31 - 1, help="Repeat it for a mean over seeds.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for CSV, JSON and two figures.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Score agents on a right-of-way suite, beside the best that any agent can do."""
    from bayestom import rightofway
    from bayestom.report.benchmark import FILES, benchmark_table, write_benchmark

    check_free([out / name for name in FILES] if out else [], overwrite=overwrite)
    played, seeds = rightofway.load_suite(suite, misread=misread), seed or [0]
    chosen, added = ({spec: resolve_agent(spec) for spec in specs or []} for specs in (agent, also))
    model, params = _planner_model(model, fit, parse_settings(settings), seeds[0])
    result = rightofway.bench(
        chosen or None, played, also=added, episodes=episodes, seeds=seeds, prior=prior, model=model, params=params,
        objective=objective, lapse=lapse, simulations=simulations, particles=particles,
    )  # fmt: skip
    if json:
        print_json(result.to_dict())
    else:
        benchmark_table(result).show()
    if out:
        write_benchmark(result, out)


def register(app: typer.Typer) -> None:
    app.command()(bench)
