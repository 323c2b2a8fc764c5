"""A model's probabilities as arrays, which filters, simulators and planners all read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError, check_choice, unknown
from bayestom.inference.data import MISSING
from bayestom.inference.labels import index_of, is_gap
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

    def input_indices(self, inputs: Mapping[str, Any]) -> list[int]:
        """The index, or `MISSING`, of each input that the model reads, from inputs given by label."""
        known = self.all_inputs | self.inputs
        for name in inputs:
            check_choice("input", name, known)
        if missing := [name for name in self.inputs if name not in inputs]:
            raise BayestomError(f"the model reads the input {missing[0]!r}, which was not given.")
        indices = {name: index_of(name, label, known[name]) for name, label in inputs.items()}
        return [indices[name] for name in self.inputs]

    def observed_labels(self, observation: Any) -> Sequence[Any]:
        """An observation as one label for each observed variable."""
        if len(self.observed) == 1:
            return [observation]
        if not isinstance(observation, tuple | list | np.ndarray) and is_gap(observation):
            return [None] * len(self.observed)
        if not isinstance(observation, tuple | list | np.ndarray) or len(observation) != len(self.observed):
            raise BayestomError(
                f"an observation is a tuple ({', '.join(self.observed)}), not {observation!r}."
            )
        return list(observation)

    def observed_indices(self, observation: Any) -> list[int]:
        """The index, or `MISSING`, of each observed variable."""
        pairs = zip(self.observed.items(), self.observed_labels(observation), strict=True)
        return [index_of(name, label, labels) for (name, labels), label in pairs]

    def situation_of(self, inputs: Mapping[str, Any]) -> int:
        """The situation index of inputs given by label, none of them missing."""
        indices = dict(zip(self.inputs, self.input_indices(inputs), strict=True))
        if gaps := [name for name, index in indices.items() if index == MISSING]:
            raise BayestomError(unknown(gaps[0], inputs[gaps[0]], self.inputs[gaps[0]]))
        return int(self.situation(indices))

    def observation_of(self, label: Any) -> int:
        """An observation's index; a missing one is one past the last."""
        index = index_of(", ".join(self.observed), label, self.observations)
        return len(self.observations) if index == MISSING else index

    def matrices(self, situation: np.ndarray, observation: np.ndarray, lapse: float = 0.0) -> np.ndarray:
        """The steps' matrices `[row, kind, now, next]`. An observation one past the last is missing.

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
        """One model over equally likely parts, such as posterior draws, which the static `name` numbers."""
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
