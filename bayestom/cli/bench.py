"""`bayestom bench`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from bayestom.cli import _task as options
from bayestom.cli._options import Json, Overwrite, print_json
from bayestom.core.errors import BayestomError
from bayestom.core.files import check_free


def _fitted_params(fit: Path, model: Any, name: str, settings: dict[str, Any], seed: int) -> list[Any]:
    """A fit's posterior draws for a model, with the parameters that are set laid over them."""
    from bayestom.study.fitting import fit_draws, load_fit, warn_if_other_model

    data = load_fit(fit)
    warn_if_other_model(data, model, name)
    return [draw | settings for draw in fit_draws(data, seed=seed)]


def _planner_model(
    model: str | None, fit: Path | None, settings: dict[str, Any], suite: Any, seed: int
) -> tuple[str | None, Any]:
    """The lane's model file and its parameters: those set, or a fit's posterior draws."""
    if model is not None and model.endswith(".nc"):
        fit, model = Path(model), None
    if fit is None:
        return model, settings
    from bayestom.rightofway.partners.loading import load_model
    from bayestom.rightofway.partners.modules import BUILT_IN
    from bayestom.study.fitting import load_fit

    if model is None:
        attrs = load_fit(fit)["posterior"].attrs
        model = attrs["model"].removesuffix(".py")
        if model not in BUILT_IN:
            raise BayestomError(
                f"{fit} is a fit of the model file {attrs['model']}. Name both: --model {attrs['model']} "
                f"--fit {fit}. For another task than the lane, use --task in place of --model."
            )
    return model, _fitted_params(fit, load_model(model, suite), model, settings, seed)


def bench(
    task: options.TaskName = None,
    suite: options.SuiteName = None,
    horizon: options.Horizon = None,
    agent: Annotated[list[str] | None, typer.Option(help=f"{options.AGENT_HELP} May be repeated.")] = None,
    also: Annotated[
        list[str] | None, typer.Option("--with", help="Like --agent, but added to the default table.")
    ] = None,
    prior: Annotated[
        str | None, typer.Option(help="The suite that the agents expect, if not the one played.")
    ] = None,
    model: options.ModelFile = None,
    fit: Annotated[
        Path | None, typer.Option(help="A fit, whose posterior draws become the agents' model.")
    ] = None,
    settings: options.Settings = None,
    objective: Annotated[
        str | None, typer.Option(help="What the lane's agents maximise: score (the default) or reward.")
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(help="For each seed; by default the task's own number.")
    ] = None,
    simulations: Annotated[int | None, typer.Option(help="POMCP's budget for each decision.")] = None,
    particles: Annotated[
        int | None, typer.Option(help="Feed the POMCPs from a particle filter of this size.")
    ] = None,
    lapse: Annotated[
        float | None,
        typer.Option(help="On the lane, the agents' probability that the partner acts at random."),
    ] = None,
    seconds: options.Seconds = None,
    llm: options.LanguageModelName = None,
    misread: options.Misread = None,
    seed: Annotated[
        list[int] | None, typer.Option(min=0, max=2**31 - 1, help="Repeat it for a mean over seeds.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for CSV, JSON and figures.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Score agents on a task, beside the best that any can do. The lane's default suite is published."""
    from bayestom import rightofway, study
    from bayestom.report.benchmark import FILES, benchmark_table, write_benchmark

    check_free([out / name for name in FILES] if out else [], overwrite=overwrite)
    seeds, params = seed or [0], options.parse_settings(settings)
    chosen, added = ({spec: options.resolve_agent(spec) for spec in specs or []} for specs in (agent, also))
    run: dict[str, Any] = {"also": added, "episodes": episodes, "seeds": seeds}
    run |= {"simulations": simulations, "particles": particles, "seconds": seconds, "llm": llm}
    assumed: dict[str, Any] = {"prior": prior, "objective": objective, "lapse": lapse}
    result: study.Benchmark
    if options.on_lane(task):
        played = options.lane_suite(suite or "published", misread, horizon)
        model, params = _planner_model(model, fit, params, prior or played.prior or played, seeds[0])
        assumed = {name: value for name, value in assumed.items() if value is not None}
        result = rightofway.bench(chosen or None, played, model=model, params=params, **assumed, **run)
    else:
        other = options.other_task(
            task, horizon, params, suite=suite, model=model, misread=misread, **assumed
        )
        if fit:
            other = other.changed(params=_fitted_params(fit, other.model, str(task), params, seeds[0]))
        result = study.bench(other, chosen or None, **run)
    if out:
        write_benchmark(result, out)
    if json:
        print_json(result.to_dict())
    else:
        benchmark_table(result).show()


def register(app: typer.Typer) -> None:
    app.command()(bench)
