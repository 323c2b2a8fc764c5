"""`bayestom fit`"""

import sys
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from bayestom.cli import _task as options
from bayestom.cli._options import Json, Overwrite, Seed, print_json
from bayestom.core.errors import BayestomError
from bayestom.core.files import check_free


def _varying(vary: list[str] | None, hierarchical: bool | None, parameters: list[str]) -> list[str]:
    if vary and hierarchical is False:
        raise BayestomError("--pooled lets no parameter vary by subject, so it cannot go with --vary.")
    return vary or (parameters if hierarchical else [])


def fit(
    log: options.LogFile,
    out: Annotated[Path | None, typer.Option(help="The netCDF file to write.")] = None,
    task: options.TaskName = None,
    subject: options.SubjectColumn = None,
    episode: options.EpisodeColumn = None,
    step: options.StepColumn = None,
    column: options.VariableColumns = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="PARAM", help="A parameter that varies by subject; may be repeated."),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="PARAM=COLUMN", help="A parameter that differs by condition; may be repeated."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="PARAM=VALUE", help="A parameter that is held fixed; may be repeated."),
    ] = None,
    spread: Annotated[
        float | None, typer.Option(help="The scale of the half-normal prior on how far subjects differ.")
    ] = None,
    hierarchical: Annotated[
        bool | None,
        typer.Option(
            "--hierarchical/--pooled",
            help="Let every parameter vary; on the lane, the default if the log names several partners.",
        ),
    ] = None,
    suite: options.SuiteName = None,
    model: options.ModelFile = None,
    chains: Annotated[int, typer.Option(help="They run side by side, one on each core.")] = 2,
    warmup: Annotated[
        int | None, typer.Option(help="For each chain; 100 pooled and 300 hierarchical.")
    ] = None,
    draws: Annotated[int, typer.Option(help="For each chain.")] = 750,
    target_accept: Annotated[
        float | None, typer.Option(help="NUTS's target acceptance rate; raise it if draws diverge.")
    ] = None,
    predictive: Annotated[
        bool, typer.Option(help="Add the pointwise log-likelihood and predictive draws.")
    ] = True,
    lapse: options.Lapse = 0.0,
    misread: options.Misread = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Fit a model's parameters to a log by NUTS, as ArviZ data. The lane's default suite is dynamic."""
    from bayestom import rightofway
    from bayestom.inference.fitting import diagnostics
    from bayestom.report.fits import fit_table
    from bayestom.study import fitting

    check_free([out] if out else [], overwrite=overwrite, inputs=[log, task, suite, model])
    if options.on_lane(task):
        played = options.lane_suite(suite or "dynamic", misread)
        chosen: Any = rightofway.Lane(played, prior=played, model=model)
    else:
        chosen = options.other_task(task, suite=suite, model=model, misread=misread)
    checked = chosen.read_log(log, options.log_columns(subject, episode, step, column))
    how: dict[str, Any] = {"chains": chains, "warmup": warmup, "draws": draws, "target_accept": target_accept}
    how |= {"lapse": lapse, "predictive": predictive, "seed": seed}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", diagnostics.FitWarning)
        if options.on_lane(task) and not (vary or by or settings) and spread is None:
            data = rightofway.fit(checked, played, model=model, hierarchical=hierarchical, **how)
        else:
            params, columns = options.parse_settings(settings), options.parse_pairs("--by", by)
            varying = _varying(vary, hierarchical, [p for p in chosen.model.prior.shapes if p not in params])
            data = fitting.fit(chosen, checked, vary=varying, by=columns, params=params, spread=spread, **how)
    if out:
        diagnostics.save(data, out)
    problems = diagnostics.problems(data)
    if json:
        summary = {"parameters": diagnostics.summary(data), "divergences": diagnostics.divergences(data)}
        print_json(summary | {"warnings": problems, "out": out})
    else:
        fit_table(data).show()
    for problem in problems:
        print(f"warning: {problem}", file=sys.stderr)


def register(app: typer.Typer) -> None:
    app.command()(fit)
