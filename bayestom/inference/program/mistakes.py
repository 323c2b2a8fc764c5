"""Finding the mistakes in a model function that Python and JAX let pass, and that would give wrong numbers.

The function is run once more, with stand-ins for the indices that notice when they are compared with a label.
"""

import difflib
import warnings
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

import jax
import numpy as np
import numpyro.distributions as dist

from bayestom.core.errors import ModelError
from bayestom.inference.program.function import Named, Program, Values
from bayestom.inference.program.sites import SiteChooser
from bayestom.inference.program.usercode import user_code
from bayestom.inference.program.variables import Variables, discrete, is_flag

_ALIKE = 0.85  # the likeness past which a name is taken for a misspelling of another


class _MistakeError(ModelError):
    """Told apart from the errors that the stand-ins themselves may cause."""


class _Index(np.ndarray):
    """Stands in for a variable's index. What is computed from it has no labels, and is a plain array."""

    name = ""
    labels: tuple[Any, ...] = ()

    def _check(self, other: object) -> None:
        is_label = isinstance(other, str | int | float) and other in self.labels
        is_member = isinstance(other, Enum) and not isinstance(other, int)
        if self.labels and (is_label or is_member) and other not in range(len(self.labels)):
            index = f", which is {self.labels.index(other)}" if is_label else ""
            raise _MistakeError(
                f"{self.name} is an index into {self.labels}, so it never equals {other!r}. "
                f"Compare it with that label's index{index}."
            )

    def __eq__(self, other: object) -> Any:
        self._check(other)
        return np.asarray(self) == other

    def __ne__(self, other: object) -> Any:
        self._check(other)
        return np.asarray(self) != other


def stand_ins(values: Named, variables: Variables) -> dict[str, Any]:
    """The values, with a stand-in for each one that has labels."""
    replaced = dict(values)
    for name, labels in discrete(variables).items():
        if name in values:
            index = np.zeros((), bool if is_flag(labels) else int).view(_Index)
            index.name, index.labels = name, labels
            replaced[name] = index
    return replaced


def try_out(function: Callable[..., Any], run: Callable[..., None], *arguments: Any) -> None:
    """Trace `run(*arguments)`, which calls the user's `function` with stand-ins, and report any mistake."""
    with user_code(function), warnings.catch_warnings(action="ignore"):
        try:
            jax.eval_shape(run, *arguments)
        except _MistakeError:
            raise
        except Exception:  # a stand-in is no JAX array; real faults show when the function is run in earnest
            return


class _Watcher(SiteChooser):
    """Hands out stand-ins for what is sampled, and notes the names of the sites that are ignored."""

    def __init__(self, outputs: Variables) -> None:
        super().__init__(outputs, lambda _name, site: site.placeholder())
        self.ignored: list[str] = []

    def sampled(self, name: str, distribution: Any) -> Any:
        value = super().sampled(name, distribution)
        is_index = not isinstance(distribution, dist.DiscreteUniform)
        return stand_ins({name: value}, self.outputs)[name] if is_index else value

    def computed(self, name: str, value: Any) -> Any:
        if name not in self.outputs:
            self.ignored.append(name)
        return super().computed(name, value)


def check_mistakes(program: Program) -> None:
    """Refuse a comparison with a label and a state that is set without NumPyro. Warn of a misspelt site."""
    watcher, unset = (
        _Watcher(program.outputs),
        [name for name in program.outputs if name not in program.sites],
    )

    def run(given: list[Named], params: Named) -> None:
        groups = zip(program.groups.items(), given, strict=True)
        arguments = [Values(kind, stand_ins(values, group)) for (kind, group), values in groups]
        parameters = Values("parameter", program.derive(params))
        with watcher:
            returned = program.function(*arguments, parameters)
        for name in unset:
            if name in vars(arguments[0]) or (isinstance(returned, Mapping) and name in returned):
                raise _MistakeError(
                    f"to assign or to return {name} does not change it. "
                    f"Call numpyro.deterministic({name!r}, ...)."
                )

    try_out(program.function, run, *program.example)
    for ignored in watcher.ignored:
        for name in unset:
            likeness = difflib.SequenceMatcher(None, ignored.lower(), name.lower()).ratio()
            if likeness >= _ALIKE and abs(len(ignored) - len(name)) <= 1:
                message = f"the site {ignored!r} is no variable, and is ignored. Did you mean {name!r}?"
                warnings.warn(message, stacklevel=4)
