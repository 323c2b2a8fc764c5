"""Options of the commands that train and sweep."""

from pathlib import Path
from typing import Annotated

import typer

VARIANT_HELP = "plain, belief, context, fused or best."

Episodes = Annotated[
    int | None,
    typer.Option(
        min=1, help="How many each seed trains on: by default 800 on the lane, else 1.8 million steps."
    ),
]
Seeds = Annotated[
    list[int] | None,
    typer.Option("--seed", min=0, max=2**31 - 1, help="May be repeated. By default 7, 11, 17, 23 and 29."),
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Keep checkpoints and results here. A stopped run goes on from them."),
]
Workers = Annotated[int | None, typer.Option(min=1, help="Local processes. By default one for each core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler, not on local processes.")
]
