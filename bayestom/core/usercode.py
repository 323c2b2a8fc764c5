"""Running Python that the user names, with its failures reported in their terms."""

import importlib
import importlib.util
import sys
import traceback
import uuid
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from bayestom.core.digests import MAX_SOURCE_BYTES, is_installed, local_modules, neighbours
from bayestom.core.digests import content_digest as content_digest
from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike, read_text

_added_folders: set[str] = set()
_digest_when_imported: dict[str, tuple[Path, str | None]] = {}


def describe(error: BaseException) -> str:
    """The exception, and the innermost line that is not an installed library's."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [f for f in frames if not f.filename.startswith("<") and not is_installed(f.filename)]
    where = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{where}"


def run_file(path: PathLike) -> ModuleType:
    """Run a Python file as a module. It may import its neighbours; edited ones are imported afresh."""
    source = read_text(path, max_bytes=MAX_SOURCE_BYTES)
    module = ModuleType(f"bayestom_user_{uuid.uuid4().hex}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    folder = Path(path).resolve().parent
    _search_also(folder)
    _forget_edited(neighbours(Path(path), folder))
    try:
        exec(compile(source, str(path), "exec"), module.__dict__)
    except (Exception, SystemExit) as error:
        raise BayestomError(f"{path} failed to load: {describe(error)}") from error
    return module


def _search_also(folder: Path) -> None:
    """Search `folder` after the installed libraries, and before the folders of files run earlier."""
    if str(folder) in _added_folders:
        sys.path[:] = [entry for entry in sys.path if entry != str(folder)]
    if str(folder) not in sys.path:
        first_added = next(
            (at for at, entry in enumerate(sys.path) if entry in _added_folders), len(sys.path)
        )
        sys.path.insert(first_added, str(folder))
        _added_folders.add(str(folder))
    importlib.invalidate_caches()


def _forget_edited(modules: dict[str, Path]) -> None:
    """If one of these modules is not known to be as it was when imported, have all of them imported again."""
    now = {name: (path, content_digest(path)) for name, path in modules.items()}
    if now.items() <= _digest_when_imported.items():
        return
    for name, path in modules.items():
        sys.modules.pop(name, None)
        # Python trusts its bytecode after an edit that keeps the file's size and falls in the same second.
        with suppress(OSError):
            Path(importlib.util.cache_from_source(str(path))).unlink()
    _digest_when_imported.update(now)


def load_attribute(spec: str) -> object:
    """What `module:attribute` or `file.py:attribute` names. Modules are also sought in the working folder."""
    name, _, attribute = spec.rpartition(":")
    if name.endswith(".py"):
        found: object = run_file(name)
    else:
        _search_also(Path.cwd())
        _forget_edited(local_modules([name], Path.cwd()))
        try:
            found = importlib.import_module(name)
        except (Exception, SystemExit) as error:
            raise BayestomError(f"cannot import {name!r} for {spec}: {describe(error)}") from error
    for part in attribute.split("."):
        if not hasattr(found, part):
            raise BayestomError(f"{name} has no attribute {attribute!r}.")
        found = getattr(found, part)
    return found
