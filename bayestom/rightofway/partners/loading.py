"""A partner's model file, joined to a suite's scenarios as an `inference.Model`."""

from collections.abc import Callable
from functools import lru_cache, wraps
from types import ModuleType
from typing import Any

import jax.numpy as jnp

from bayestom.core.errors import ModelError
from bayestom.inference.model import Model
from bayestom.rightofway.partners.modules import PartnerLike, partner_module, styles_of
from bayestom.rightofway.rules.lane import SITUATION
from bayestom.rightofway.rules.names import FAMILIES, Action
from bayestom.rightofway.suites.files import SuiteLike, load_suite

SCENARIO_VARIABLES = ("style", "family", "evidence_step")


class _Hidden:
    """Shows `family` as a `Family` value and `evidence_step` as a step, whichever the suite has."""

    def __init__(self, hidden: Any, values: dict[str, list[int]]) -> None:
        self._hidden, self._values = hidden, values

    def __getattr__(self, name: str) -> Any:
        index = getattr(self._hidden, name)
        return jnp.array(self._values[name])[index] if name in self._values else index

    __getitem__ = __getattr__


@lru_cache(maxsize=16)
def _model(
    module: ModuleType, styles: tuple[str, ...], families: tuple[str, ...], steps: tuple[int, ...]
) -> Model:
    source, own = getattr(module, "__file__", module.__name__), getattr(module, "HIDDEN", {})
    if not callable(getattr(module, "step", None)):
        raise ModelError(f"{source} must define step(hidden, situation, params).")
    if not isinstance(own, dict) or own.keys() & set(SCENARIO_VARIABLES):
        raise ModelError(
            f"{source}: HIDDEN must be a dict of the model's own variables; "
            f"the suite gives {SCENARIO_VARIABLES}."
        )
    numbered = list(dict.fromkeys(FAMILIES + families))
    values = {"family": [numbered.index(family) for family in families], "evidence_step": list(steps)}

    def shown(function: Callable[..., Any]) -> Callable[..., Any]:
        return wraps(function)(lambda hidden, *others: function(_Hidden(hidden, values), *others))

    try:
        model = Model(
            hidden=dict(zip(SCENARIO_VARIABLES, (styles, families, steps), strict=True)) | own,
            observed={"partner_action": Action},
            inputs=SITUATION,
            step=shown(module.step),
            start=shown(module.start) if hasattr(module, "start") else None,
            parameters=getattr(module, "parameters", None),
        )
    except ModelError as error:
        raise error if source in str(error) else ModelError(f"{source}: {error}") from None
    if taken := [name for name in SCENARIO_VARIABLES if name not in model.given or name in model.changing]:
        raise ModelError(
            f"{source} samples {taken[0]!r}, which the suite draws. Read it as hidden.{taken[0]}."
        )
    return model


def load_model(model: PartnerLike | None = None, suite: SuiteLike = "dynamic") -> Model:
    """A model file, by default the suite's partner, over the suite's styles, families and evidence steps."""
    suite = load_suite(suite)
    module = partner_module(suite.partner if model is None else model)
    if styles_of(module) != suite.styles:
        raise ModelError(
            f"the model has the styles {styles_of(module)}, but suite {suite.name!r} has {suite.styles}."
        )
    return _model(module, suite.styles, suite.families, suite.evidence_steps)
