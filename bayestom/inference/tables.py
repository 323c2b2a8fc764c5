"""A model's probabilities as arrays, which filters, simulators and planners all read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError, check_choice
from bayestom.inference.data import MISSING
from bayestom.inference.posterior import Posterior, log

Domains = dict[str, tuple[Any, ...]]


@dataclass(frozen=True, eq=False)
class Tables:
    """A tabulated model. Each index flattens its variables in order, the last one fastest.

    Static variables never change, so a step is one small matrix for each static state.

    Attributes:
        static, changing, inputs, observed: The variables' labels.
        initial: P(hidden) before the first step, as `[static, changing]`.
        kernel: P(next, observation | now, inputs), as `[situation, observation, kind, now, next]`.
        kind: For each static state, its index on the kernel's third axis.
        all_inputs: The inputs that a caller may give, read by the model or not.
    """

    static: Domains
    changing: Domains
    inputs: Domains
    observed: Domains
    initial: np.ndarray
    kernel: np.ndarray
    kind: np.ndarray
    all_inputs: Domains = field(default_factory=dict)

    @property
    def hidden(self) -> Domains:
        return self.static | self.changing

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each hidden variable."""
        return tuple(len(labels) for labels in self.hidden.values())

    @cached_property
    def observations(self) -> tuple[Any, ...]:
        """The observed variable's labels or, if there are several, their combinations as tuples."""
        labels = list(self.observed.values())
        return labels[0] if len(labels) == 1 else tuple(product(*labels))

    @cached_property
    def deterministic(self) -> bool:
        """Whether the hidden state and the inputs settle each step."""
        return not ((self.kernel > 0) & (self.kernel < 1 - 1e-12)).any()

    def posterior(self, log_probs: np.ndarray, log_evidence: float = 0.0) -> Posterior:
        """Label log probabilities over `[static, changing]`."""
        return Posterior(self.hidden, log_probs.reshape(self.shape), log_evidence)

    @property
    def prior(self) -> Posterior:
        return self.posterior(log(self.initial))

    def hidden_index(self, name: str) -> np.ndarray:
        """One variable's index at each `[static, changing]` cell."""
        axis = check_choice("hidden variable", name, self.hidden)
        return np.indices(self.shape)[axis].reshape(self.initial.shape)

    def situation(self, indices: Mapping[str, Any]) -> Any:
        """The situation index of inputs given by index. Those left out count as 0, so parts add up."""
        flat: Any = 0
        for name, labels in self.inputs.items():
            flat = flat * len(labels) + indices.get(name, 0)
        return flat

    def situation_of(self, inputs: Mapping[str, Any]) -> int:
        """The situation index of inputs given by label."""
        known = self.all_inputs | self.inputs
        for name in inputs:
            check_choice("input", name, known)
        if missing := [name for name in self.inputs if name not in inputs]:
            raise BayestomError(f"the model reads the input {missing[0]!r}, which was not given.")
        return int(
            self.situation({name: check_choice(name, value, known[name]) for name, value in inputs.items()})
        )

    def observation_of(self, label: Any) -> int:
        """An observation's index; `None`, a missing one, is one past the last."""
        if label is None:
            return len(self.observations)
        return check_choice(", ".join(self.observed), label, self.observations)

    def matrices(self, situation: np.ndarray, observation: np.ndarray, lapse: float = 0.0) -> np.ndarray:
        """The step's matrix `[row, kind, now, next]` for each situation and observation, which may be missing.

        With probability `lapse` an observation is uniform, whatever the hidden state.
        """
        return mix_lapse(self.kernel[situation], observation, lapse)

    def matrix(self, inputs: Sequence[int], observed: Sequence[int], lapse: float = 0.0) -> np.ndarray:
        """One step's `[kind, now, next]`, from an index for each input and observed variable.

        Any index may be `MISSING`. An observed variable is then summed out, and an input averaged out.
        """
        shape = [len(labels) for labels in (*self.inputs.values(), *self.observed.values())]
        kernel = self.kernel.reshape(*shape, *self.kernel.shape[2:])
        known = kernel[tuple(slice(None) if index == MISSING else index for index in inputs)]
        by_observed = known.mean(axis=tuple(range(list(inputs).count(MISSING))))
        matching = by_observed[tuple(slice(None) if index == MISSING else index for index in observed)]
        seen, anything = (part.reshape(-1, *self.kernel.shape[2:]) for part in (matching, by_observed))
        return (1 - lapse) * seen.sum(axis=0) + lapse * len(seen) * anything.mean(axis=0)

    @classmethod
    def mixture(cls, parts: Sequence["Tables"], name: str = "draw") -> "Tables":
        """One model over equally likely parts, such as posterior draws; `name` is its first static variable."""
        first = parts[0]
        return replace(
            first,
            static={name: tuple(range(len(parts)))} | first.static,
            initial=np.concatenate([part.initial for part in parts]) / len(parts),
            kernel=np.concatenate([part.kernel for part in parts], axis=2),
            kind=np.concatenate([first.kind + i * first.kernel.shape[2] for i in range(len(parts))]),
        )


def mix_lapse(by_observation: Any, observation: np.ndarray, lapse: float) -> Any:
    """Pick `[row, ...]` from `[row, observation, ...]`, in NumPy or JAX. One past the last means missing."""
    count = by_observation.shape[1]
    weights = np.vstack([(1 - lapse) * np.eye(count) + lapse / count, np.ones(count)])[observation]
    return by_observation.__array_namespace__().einsum("ro,rokij->rkij", weights, by_observation)
