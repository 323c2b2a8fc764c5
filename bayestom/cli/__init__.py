"""The command line. Each public module here adds one command through its `register(app)`.

A command imports the library inside its function, so that `--help` is instant.
"""

import io
import os
import pkgutil
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

import bayestom
from bayestom.core.errors import BayestomError
from bayestom.core.files import cache_folder
from bayestom.core.progress import show_progress

__all__ = ["main"]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"bayestom {bayestom.__version__}")
        raise typer.Exit


def _root(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """The Bayesian reference for theory of mind."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_root)
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            import_module(f"{__name__}.{module.name}").register(app)
    return app


def _cache_jax_programs() -> None:
    """Keep JAX's compiled programs between commands, if the cache folder can be written."""
    folder = cache_folder() / "jax"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if os.access(folder, os.W_OK):
        os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")


def _flush_output() -> None:
    """If the reader has gone, as after `| head`, drop what is left, so that Python exits quietly."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _plain_warning(message: Warning | str, *_where: object, **_more: object) -> str:
    return f"warning: {message}\n"


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits with 2 and a message, without a traceback."""
    _cache_jax_programs()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    show_progress()
    usual_format, warnings.formatwarning = warnings.formatwarning, _plain_warning
    try:
        build_app()(args=arguments, prog_name="bayestom")
    except BayestomError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        show_progress(False)
        warnings.formatwarning = usual_format
        _flush_output()
