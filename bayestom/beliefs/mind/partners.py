"""A posterior about a partner, from another task, as a prior on their honesty and attention."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bayestom.core.errors import BayestomError, check_probability
from bayestom.inference.posterior import Posterior

ByLabel = Mapping[str, Mapping[Any, float]]

HONESTY: ByLabel = {
    "style": {
        "cooperative": 0.97,
        "assertive": 0.85,
        "hesitant": 0.9,
        "opportunistic": 0.5,
        "deceptive_switching": 0.05,
        "deceptive": 0.05,
    }
}
ATTENTION: ByLabel = {"intention": {"press": 0.8, "hold": 0.95, "give_way": 1.0}}


class Partner(NamedTuple):
    """The prior that someone is honest (`None`: the preset's), and their chance of attending to an event."""

    honesty: float | None = None
    attention: float = 1.0


def _expectation(
    what: str, posterior: Posterior | None, given: float | ByLabel | None, default: ByLabel
) -> float | None:
    if given is not None and not isinstance(given, Mapping):
        return check_probability(what, given)
    if posterior is None:
        if given is not None:
            raise BayestomError(f"{what} by label needs a posterior over those labels.")
        return None
    table = default if given is None else given
    if len(table) != 1 or not isinstance(next(iter(table.values())), Mapping):
        raise BayestomError(f"give {what} as a probability, or as {{variable: {{label: probability}}}}.")
    ((variable, by_label),) = table.items()
    if given is None and not set(posterior.variables.get(variable, [None])) <= set(by_label):
        return None
    marginal = posterior.marginal(variable)
    for label in marginal.keys() - by_label.keys():
        raise BayestomError(f"{what} has no probability for {variable} = {label!r}.")
    return min(1.0, sum(p * check_probability(what, by_label[label]) for label, p in marginal.items()))


def partner_from(
    posterior: Posterior | None, honesty: float | ByLabel | None, attention: float | ByLabel | None
) -> Partner:
    """The expected honesty and attention under `posterior`; a plain number stands as it is."""
    if posterior is not None and not isinstance(posterior, Posterior):
        raise BayestomError(f"a partner's posterior must be a bayestom Posterior, not {posterior!r:.60}.")
    honest = _expectation("honesty", posterior, honesty, HONESTY)
    attentive = _expectation("attention", posterior, attention, ATTENTION)
    if honest is None and attentive is None:
        raise BayestomError(
            "nothing here bears on honesty or attention. Give a posterior over a right-of-way style or "
            "intention, or say what its labels mean, as in honesty={'style': {'kind': 0.95, 'sly': 0.1}}."
        )
    return Partner(honest, 1.0 if attentive is None else attentive)
