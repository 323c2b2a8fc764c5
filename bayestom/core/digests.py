"""Digests that follow the content of a user's code, so that no kept result outlives an edit."""

import ast
import dis
import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.core.files import read_bytes, read_text

MAX_SOURCE_BYTES = 10_000_000
_MAX_FILE_BYTES = 1_000_000_000
_LIBRARY_FOLDERS = (Path(__file__).resolve().parents[1], Path(sysconfig.get_path("stdlib")).resolve())
_BOOKKEEPING = {"__module__", "__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"}
_BOOKKEEPING |= {"__annotations__", "__dataclass_fields__", "__dataclass_params__"}


def content_digest(thing: object) -> str | None:
    """A digest that changes whenever `thing` does and is the same in every process; None if unknowable.

    A path stands for the file's content and, if it is Python, for that of the neighbours that it imports.
    A callable stands for its code, defaults and closure, the globals that it reads, and the state of the
    objects among them. Installed libraries count by name. Data files that the code opens are not followed.
    """
    try:
        return _file_digest(Path(thing)) if isinstance(thing, str | os.PathLike) else _Walk().digest(thing)
    except Exception:  # a user's object may fail in any way when it is asked for its state
        return None


def is_installed(file: str) -> bool:
    """Whether a source file is bayestom's, Python's own or an installed library's."""
    path = Path(file).resolve()
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_packages or any(map(path.is_relative_to, _LIBRARY_FOLDERS))


def neighbours(file: Path, folder: Path) -> dict[str, Path]:
    """The modules in `folder` that a Python file imports, directly or through each other, by name."""
    return local_modules(_imported_names(file, ""), folder)


def local_modules(names: Iterable[str], folder: Path) -> dict[str, Path]:
    """Those of the named modules that lie in `folder`, with their packages and all that they import there."""
    found: dict[str, Path] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if not name or name in found or _is_library(name.partition(".")[0]):
            continue
        parent, stem = name.rpartition(".")[0], folder.joinpath(*name.split("."))
        waiting.append(parent)
        for path, package in ((stem / "__init__.py", name), (stem.with_suffix(".py"), parent)):
            if path.is_file() and not is_installed(str(path)):
                found[name] = path
                waiting.extend(_imported_names(path, package))
                break
    return found


def _imported_names(file: Path, package: str) -> Iterator[str]:
    """Every dotted name that the file's import statements may mean as a module."""
    try:
        tree = ast.parse(read_text(file, max_bytes=MAX_SOURCE_BYTES))
    except (SyntaxError, BayestomError):  # running the file will report it
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            yield from (".".join(filter(None, (base, node.module, alias.name))) for alias in node.names)


def _is_library(module_name: str | None) -> bool:
    """Whether the module, if it has been imported, is Python's own or an installed one."""
    file = getattr(sys.modules.get(module_name or ""), "__file__", None)
    return is_installed(file) if file else module_name in sys.stdlib_module_names


def _hash(*parts: str | bytes) -> str:
    digests = (hashlib.sha256(part if isinstance(part, bytes) else ascii(part).encode()) for part in parts)
    return hashlib.sha256(b"".join(digest.digest() for digest in digests)).hexdigest()


def _file_digest(path: Path) -> str:
    imported = neighbours(path, path.resolve().parent) if path.suffix.lower() == ".py" else {}
    files = [path, *(imported[name] for name in sorted(imported))]
    return _hash(*(read_bytes(file, max_bytes=_MAX_FILE_BYTES) for file in files))


def _names_used(code: CodeType, *operations: str) -> set[str]:
    """The names that these bytecode operations take, in `code` and the functions defined inside it."""
    names = {step.argval for step in dis.get_instructions(code) if step.opname in operations}
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return names.union(*(_names_used(function, *operations) for function in inner))


def _function_parts(function: FunctionType) -> list[object]:
    code, known = function.__code__, function.__globals__
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    state = [cells, function.__defaults__, function.__kwdefaults__]
    if _is_library(known.get("__name__")):
        return [known["__name__"], code.co_qualname, state if "<locals>" in code.co_qualname else None]
    read = {
        name: known[name] for name in sorted(_names_used(code, "LOAD_GLOBAL", "LOAD_NAME") & known.keys())
    }
    imported = local_modules(
        sorted(_names_used(code, "IMPORT_NAME")), Path(code.co_filename).resolve().parent
    )
    return [code, state, read, vars(function), [_file_digest(path) for path in imported.values()]]


def _definition_parts(definition: type | ModuleType) -> list[object]:
    if isinstance(definition, ModuleType):
        if _is_library(definition.__name__):
            return [definition.__name__]
        return [{name: value for name, value in vars(definition).items() if not name.startswith("__")}]
    if _is_library(definition.__module__):
        return [definition.__module__, definition.__qualname__]
    members = {name: value for name, value in vars(definition).items() if name not in _BOOKKEEPING}
    return [definition.__qualname__, definition.__bases__, members]


def _instance_parts(thing: Any) -> list[object]:
    """What pickling would keep of an object."""
    if isinstance(thing, property):
        return [thing.fget]
    if isinstance(thing, cached_property):
        return [thing.func]
    if isinstance(thing, MethodType):
        return [thing.__func__, thing.__self__]
    if hasattr(thing, "__wrapped__") and _is_library(type(thing).__module__):  # jax.jit, staticmethod, caches
        return [thing.__wrapped__]
    if hasattr(thing, "detach") and hasattr(thing, "numpy"):  # a pickled PyTorch tensor holds its address
        return [thing.detach().cpu().numpy()]
    if isinstance(thing, np.ufunc):
        return [thing.__name__]
    reduced = thing.__reduce_ex__(4)
    if isinstance(reduced, str):
        return [getattr(thing, "__module__", None), reduced]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _parts(thing: Any) -> Iterable[object]:
    """The values that make up anything but a plain value or a set."""
    if type(thing) in (list, tuple):
        return thing
    if type(thing) in (dict, MappingProxyType):
        return thing.items()
    if type(thing) is np.ndarray:
        return [str(thing.dtype), thing.shape, thing.tolist() if thing.dtype.hasobject else thing.tobytes()]
    if isinstance(thing, CodeType):
        arguments = (thing.co_argcount, thing.co_kwonlyargcount, thing.co_varnames, thing.co_flags)
        return [thing.co_code, thing.co_exceptiontable, thing.co_consts, thing.co_names, arguments]
    if isinstance(thing, FunctionType):
        return _function_parts(thing)
    if isinstance(thing, type | ModuleType):
        return _definition_parts(thing)
    return _instance_parts(thing)


class _Walk:
    """Digests a value and all that it refers to, each object once."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[object, str]] = {}  # holds each object, so that no id is used twice
        self._depth = 0

    def digest(self, thing: Any) -> str:
        kind = type(thing).__name__
        if type(thing) in (str, bytes):
            return _hash(kind, thing)
        if thing is None or thing is ... or type(thing) in (bool, int, float, complex):
            return _hash(kind, repr(thing))
        if id(thing) not in self._seen:
            self._depth += 1
            self._seen[id(thing)] = thing, f"refers back to level {self._depth}"
            is_set = type(thing) in (set, frozenset)
            parts = sorted(map(self.digest, thing)) if is_set else map(self.digest, _parts(thing))
            self._seen[id(thing)] = thing, _hash(kind, *parts)
            self._depth -= 1
        return self._seen[id(thing)][1]
