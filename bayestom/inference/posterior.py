"""The one Bayes update, and the one labelled posterior."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayestom.core.errors import BayestomError, ImpossibleObservationError, check_choice


def log(values: ArrayLike) -> np.ndarray:
    """The logarithm, with log 0 = -inf and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(values, dtype=float))


def log_sum(log_values: np.ndarray, axis: int | tuple[int, ...] = -1) -> np.ndarray:
    """log(sum(exp(values))); several times quicker than SciPy's on the small arrays of a filter step."""
    top = log_values.max(axis=axis, keepdims=True)
    top = np.where(np.isfinite(top), top, 0.0)
    return log(np.exp(log_values - top).sum(axis=axis)) + top.squeeze(axis)


def update(log_prior: ArrayLike, log_likelihood: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Bayes' rule along the last axis, in float64 log space; leading axes are a batch.

    Returns:
        The log posterior and the log evidence. Impossible evidence gives -inf for both, which the
        caller turns into an error in its own terms.
    """
    log_joint = np.add(log_prior, log_likelihood, dtype=float)
    log_evidence = log_sum(log_joint)
    if not (log_evidence < np.inf).all():
        raise BayestomError("a prior or a log-likelihood is NaN or +inf; check where it was computed.")
    return log_joint - np.where(log_evidence > -np.inf, log_evidence, 0.0)[..., None], log_evidence


def as_evidence(log_likelihood: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """Log-likelihoods, checked, as a float64 array with an axis for each variable."""
    try:
        evidence = np.broadcast_to(np.asarray(log_likelihood, dtype=float), shape)
    except ValueError as error:
        raise BayestomError(f"the log-likelihoods must be numbers in the shape {shape}.") from error
    if not (evidence < np.inf).all():
        raise BayestomError("a log-likelihood is NaN or +inf; check where it was computed.")
    return evidence


@dataclass(frozen=True, eq=False)
class Posterior:
    """A joint distribution over named, finite variables.

    Where a method takes a variable's name, leaving it out means the whole joint distribution.

    Attributes:
        variables: Each variable's labels, in the order of the axes.
        log_probs: Normalised log probabilities, one axis a variable.
        log_evidence: The log probability of all the evidence taken in so far.
    """

    variables: Mapping[str, tuple[Any, ...]]
    log_probs: np.ndarray
    log_evidence: float = 0.0

    @classmethod
    def over(cls, name: str, weights: Mapping[Any, float] | Sequence[Hashable]) -> "Posterior":
        """A distribution over one variable, from weights by label, or uniform over a list of labels."""
        labels = tuple(weights)
        values = np.array(
            list(weights.values()) if isinstance(weights, Mapping) else [1] * len(labels), float
        )
        if len(set(labels)) < len(labels):
            raise BayestomError(f"the values of {name!r} must differ from each other.")
        if not (np.isfinite(values).all() and (values >= 0).all() and values.any()):
            raise BayestomError(f"the weights of {name!r} must be finite, not negative and not all zero.")
        values /= values.max()  # so that the sum cannot overflow
        return cls({name: labels}, log(values / values.sum()))

    @property
    def probs(self) -> np.ndarray:
        return np.exp(self.log_probs)

    def _flat(self, name: str | None) -> tuple[Sequence[Any], np.ndarray]:
        """Labels and probabilities of one variable, or of the joint with tuples as labels."""
        if name is None and len(self.variables) != 1:
            domains = list(self.variables.values())
            cells = np.ndindex(self.log_probs.shape)
            return [
                tuple(d[i] for d, i in zip(domains, cell, strict=True)) for cell in cells
            ], self.probs.ravel()
        name = next(iter(self.variables)) if name is None else name
        axis = check_choice("variable", name, self.variables)
        others = tuple(other for other in range(self.log_probs.ndim) if other != axis)
        return self.variables[name], self.probs.sum(axis=others)

    def marginal(self, name: str | None = None) -> dict[Any, float]:
        """Probabilities by label."""
        labels, probs = self._flat(name)
        return dict(zip(labels, probs.tolist(), strict=True))

    def probability(self, **values: Any) -> float:
        """The probability that each named variable has the given label."""
        cell: list[Any] = [slice(None)] * self.log_probs.ndim
        for name, label in values.items():
            axis = check_choice("variable", name, self.variables)
            cell[axis] = check_choice(name, label, self.variables[name])
        return float(self.probs[tuple(cell)].sum())

    def most_likely(self, name: str | None = None) -> Any:
        """The most probable label; the first one on a tie."""
        labels, probs = self._flat(name)
        return labels[int(probs.argmax())]

    def entropy(self, name: str | None = None) -> float:
        """Shannon entropy in nats."""
        probs = self._flat(name)[1]
        return max(0.0, float(-(probs[probs > 0] * np.log(probs[probs > 0])).sum()))

    def confidence(self, name: str | None = None) -> float:
        """1 - H / log k over the k labels: 0 when uniform, 1 when certain."""
        size = len(self._flat(name)[0])
        return 1.0 if size == 1 else max(0.0, 1 - self.entropy(name) / float(np.log(size)))

    def update(self, log_likelihood: ArrayLike) -> "Posterior":
        """The posterior after evidence with these log-likelihoods, shaped like `log_probs`."""
        shape = self.log_probs.shape
        evidence = as_evidence(log_likelihood, shape)
        log_probs, log_evidence = update(self.log_probs.ravel(), evidence.ravel())
        if log_evidence == -np.inf:
            raise ImpossibleObservationError("this evidence is impossible under every hypothesis still held.")
        return Posterior(self.variables, log_probs.reshape(shape), self.log_evidence + float(log_evidence))

    def predict(self, transition: ArrayLike) -> "Posterior":
        """The distribution after the state moves by `transition[from, to]`, over the flattened joint."""
        matrix, size = np.asarray(transition, dtype=float), self.log_probs.size
        if (
            matrix.shape != (size, size)
            or (matrix < 0).any()
            or not (abs(matrix.sum(axis=1) - 1) < 1e-6).all()
        ):
            raise BayestomError(f"a transition must be a {size} by {size} matrix whose rows sum to one.")
        log_probs = log_sum(self.log_probs.reshape(-1, 1) + log(matrix), axis=0)
        return Posterior(self.variables, log_probs.reshape(self.log_probs.shape), self.log_evidence)

    def with_marginal(self, name: str, probs: ArrayLike, fallback: "Posterior | None" = None) -> "Posterior":
        """Give one variable these probabilities, and keep P(the rest | it): Jeffrey's rule.

        Where a label has probability zero here, the rest follows `fallback`, or else is uniform.
        """
        axis, wanted = check_choice("variable", name, self.variables), np.asarray(probs, dtype=float)
        if wanted.shape != (len(self.variables[name]),):
            raise BayestomError(
                f"{name!r} needs {len(self.variables[name])} probabilities, not {wanted.size}."
            )
        marginal = Posterior.over(name, dict(zip(self.variables[name], wanted, strict=True))).log_probs
        shape = np.moveaxis(self.log_probs, axis, 0).shape
        rest = update(np.zeros(shape).reshape(len(wanted), -1), 0.0)[0]
        for source in (fallback or self, self):
            given, log_mass = update(np.moveaxis(source.log_probs, axis, 0).reshape(len(wanted), -1), 0.0)
            rest = np.where(log_mass[:, None] > -np.inf, given, rest)
        return Posterior(self.variables, np.moveaxis((marginal[:, None] + rest).reshape(shape), 0, axis))

    def __repr__(self) -> str:
        tops = (
            f"{name}={self.most_likely(name)!r} ({self._flat(name)[1].max():.2f})" for name in self.variables
        )
        return f"Posterior({', '.join(tops)})"
