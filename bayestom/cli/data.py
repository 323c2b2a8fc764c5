"""`bayestom data`: list and download the public data sets."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bayestom.cli._options import Json, Overwrite, print_json
from bayestom.core.errors import check_choice

if TYPE_CHECKING:
    from bayestom.datasets import Dataset


def _described(dataset: "Dataset") -> dict[str, Any]:
    fields = ("name", "about", "licence", "cite", "repository", "commit", "files", "present")
    return {field: getattr(dataset, field) for field in fields}


def list_sets(json: Json = False) -> None:
    """Show each data set, its licence, and whether it is on this machine."""
    from bayestom.datasets import DATASETS, data_folder
    from bayestom.report.tables import Table

    if json:
        print_json({"folder": data_folder(), "datasets": list(map(_described, DATASETS.values()))})
        return
    rows = [
        [each.name, "yes" if each.present else "no", each.about, each.licence] for each in DATASETS.values()
    ]
    notes = ["Download one with: bayestom data fetch NAME. BAYESTOM_DATA names another folder."]
    Table(
        f"Public data sets, kept in {data_folder()}", ["name", "here", "what it is", "licence"], rows, notes
    ).show()


def fetch_sets(
    names: Annotated[
        list[str], typer.Argument(metavar="NAME...", help="From 'bayestom data list', or 'all'.")
    ],
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Download data sets from their pinned public addresses, and check their hashes."""
    from bayestom.datasets import DATASETS, data_folder, fetch

    wanted = [name.strip().lower() for name in names]
    for name in wanted:
        check_choice("data set", name, [*DATASETS, "all"])
    chosen = [dataset for name, dataset in DATASETS.items() if name in wanted or "all" in wanted]
    for dataset in chosen:
        folder = fetch(dataset.name, overwrite=overwrite)
        print(
            f"{dataset.name} is in {folder}\n  Licence: {dataset.licence}\n  Cite: {dataset.cite}",
            file=sys.stderr if json else sys.stdout,
        )
    if json:
        print_json({"folder": data_folder(), "datasets": list(map(_described, chosen))})


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        no_args_is_help=True, help="List and download public data sets.", rich_markup_mode=None
    )
    group.command("list")(list_sets)
    group.command("fetch")(fetch_sets)
    app.add_typer(group, name="data")
