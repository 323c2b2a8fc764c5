"""No files of the package import each other in a circle, not even inside a function."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent / "bayestom"


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


def imported(path):
    """Each module that a file imports, with the name that it takes from it."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = ".".join(filter(None, [name_of(path) * node.level, node.module]))
            yield from ((module, alias.name) for alias in node.names)


def test_no_files_import_each_other_in_a_circle():
    files = {name_of(path): path for path in PACKAGE.rglob("*.py")}
    homes = {
        (name_of(stub), name): module for stub in PACKAGE.rglob("*.pyi") for module, name in imported(stub)
    }

    def source(module, name):
        return f"{module}.{name}" if f"{module}.{name}" in files else homes.get((module, name), module)

    graph = {
        name: {source(*pair) for pair in imported(path)} & files.keys() - {name}
        for name, path in files.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(files)
