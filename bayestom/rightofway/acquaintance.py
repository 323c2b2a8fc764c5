"""Getting to know one partner over repeated meetings: its continuous traits, and any style that it keeps."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bayestom.core.errors import check_probability
from bayestom.inference.batch import Marginals
from bayestom.inference.filters import effective_size, systematic_resample
from bayestom.inference.posterior import Posterior, log_sum, update
from bayestom.inference.posterior import log as logarithm
from bayestom.inference.tables import Tables
from bayestom.inference.traits import TraitParticles
from bayestom.inference.trellis import Trellis, forward
from bayestom.rightofway.evidence import log_trellis, static_priors
from bayestom.rightofway.filtering import Part, check_possible
from bayestom.rightofway.logs import LaneLog, read_log
from bayestom.rightofway.partners.loading import load_model
from bayestom.rightofway.partners.modules import PartnerLike
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.task.logs.reading import LogLike

Values = dict[str, np.ndarray]


class Acquaintance:
    """The posterior about one partner. Call `meet` after each episode, and give `tables()` to a policy.

    Args:
        suite, model, lapse: As for `infer`.
        particles: How many draws of the traits. The discrete states are summed out exactly for each.
        keep_style: The partner has one style in all meetings, each style equally likely beforehand.
            Otherwise each episode draws its own from the suite.
    """

    def __init__(
        self,
        suite: SuiteLike = "dynamic",
        *,
        model: PartnerLike | None = None,
        particles: int = 64,
        keep_style: bool = True,
        lapse: float = 0.0,
        seed: int = 0,
    ) -> None:
        self.suite, self.keep_style, self.lapse = (
            load_suite(suite),
            keep_style,
            check_probability("lapse", lapse),
        )
        self.model = load_model(model, self.suite)
        self.particles, self._rng = (
            TraitParticles(self.model, particles, seed=seed),
            np.random.default_rng([seed, 1]),
        )
        self._layout = self.model.tabulate()
        self._style = (
            self._layout.hidden_index("style")[:, 0] * keep_style
        )  # one class if the style is not kept
        self._classes = np.eye(self._style.max() + 1)[self._style]
        self._met: list[tuple[Trellis, np.ndarray]] = []
        self._log_joint = np.full((particles, self._classes.shape[1]), -np.log(self._classes.shape[1]))

    def _weights(self, episode: LaneLog) -> np.ndarray:
        """The prior over scenarios given the tags and, if it is kept, given the style."""
        weights = static_priors(self._layout, self.suite, episode, self.lapse)[0]
        weights = np.where(
            (weights @ self._classes)[self._style] > 0, weights, 1.0
        )  # a style new to this context
        return weights / ((self._layout.initial.sum(axis=1) * weights) @ self._classes)[self._style]

    def _filter(self, values: Values, trellis: Trellis, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`trellis.forward` for all the particles at once: `[step, particle, static, ...]`."""
        initial, matrices = self.model.rows(values, trellis.situation, trellis.observation, self.lapse)
        count, statics, size = initial.shape
        kind = (self.model.kind + matrices.shape[2] * np.arange(count)[:, None]).ravel().astype(np.int32)
        wide = trellis._replace(factors=np.tile(trellis.factors, count))
        first = (initial * weights[:, None]).reshape(1, -1, size)
        given_static, log_joint = forward(wide, matrices.reshape(len(matrices), -1, size, size), kind, first)
        return given_static.reshape(-1, count, statics, size), log_joint.reshape(-1, count, statics)

    def _by_style(self, log_joint: np.ndarray) -> np.ndarray:
        """log P(a meeting | particle, style), from the filter's `[step, particle, static]`."""
        return log_sum(log_joint[-1][:, None, :] + logarithm(self._classes.T))

    def _recall(self, values: Values) -> np.ndarray:
        """log P(style, the meetings so far | particle), for other particles."""
        start = np.full_like(self._log_joint, -np.log(self._classes.shape[1]))
        return sum((self._by_style(self._filter(values, *meeting)[1]) for meeting in self._met), start)

    @property
    def _log_posterior(self) -> np.ndarray:
        """log P(particle, style | the meetings so far)."""
        return self.particles.log_weights[:, None] + update(self._log_joint, 0.0)[0]

    def meet(self, log: LogLike) -> None:
        """Take in one or more finished episodes, in order."""
        log = read_log(log)
        for episode in range(len(log)):
            self._meet(log.select(np.array([episode])))

    def _meet(self, episode: LaneLog) -> Part:
        """Filter one episode over the particles as they are, and then update them."""
        meeting = log_trellis(self._layout, self.suite.rules, episode, self.lapse), self._weights(episode)
        given_static, log_joint = self._filter(self.particles.values, *meeting)
        log_probs, so_far = update(
            self._log_posterior[:, self._style].ravel(), log_joint.reshape(len(log_joint), -1)
        )
        check_possible(episode, so_far, self.suite)
        log_probs = log_probs.reshape(log_joint.shape)
        probs = np.einsum("tps,tpsd->tsd", np.exp(log_probs), given_static)

        def log_likelihoods(values: Values) -> tuple[np.ndarray, np.ndarray]:
            old = self._recall(values)
            return log_sum(old), log_sum(old + self._by_style(self._filter(values, *meeting)[1]))

        both = self._log_joint + self._by_style(log_joint)
        moved = self.particles.absorb(log_likelihoods, (log_sum(self._log_joint), log_sum(both)))
        self._met.append(meeting)
        self._log_joint = self._recall(self.particles.values) if moved else both
        ess = np.array([effective_size(log_sum(row)) for row in log_probs])
        return Part(Marginals(self._layout, probs, episode.starts, so_far), ess)

    def traits(self) -> dict[str, Any]:
        """Each trait's posterior mean."""
        weights = np.exp(self.particles.log_weights)
        return {name: np.tensordot(weights, values, 1)[()] for name, values in self.particles.values.items()}

    def style(self) -> Posterior:
        """The posterior over the style that the partner keeps; uniform without `keep_style`."""
        probs = np.broadcast_to(np.exp(self._log_posterior).sum(axis=0), len(self.suite.styles))
        return Posterior.over("style", dict(zip(self.suite.styles, probs, strict=True)))

    def tables(self, draws: int = 24) -> Tables:
        """The partner for a planner: posterior draws of the traits, each with its belief about the style."""
        values, styles = self.particles.values, np.exp(update(self._log_joint, 0.0)[0])
        parts = []
        for particle in systematic_resample(np.exp(self.particles.log_weights), draws, self._rng):
            tables = self.model.tabulate({name: value[particle] for name, value in values.items()})
            initial = tables.initial * styles[particle, self._style, None]
            parts.append(replace(tables, initial=initial / initial.sum()))
        return Tables.mixture(parts)


def filter_meetings(
    log: LaneLog, means: Values, suite: SuiteLike, *, particles: int | None, seed: int, **options: Any
) -> Iterator[Part]:
    """Filter each partner's episodes in order, and fill `means` with the traits' means after each.

    Without a `partner` column, the whole log is one partner.
    """
    partners = np.zeros(len(log)) if log.partners is None else log.partners
    for at in range(len(log)):
        if at == 0 or partners[at] != partners[at - 1]:
            known = Acquaintance(
                suite, particles=64 if particles is None else particles, seed=seed + at, **options
            )
        yield known._meet(log.select(np.array([at])))
        for name, mean in known.traits().items():
            for cell in np.ndindex(np.shape(mean)):
                means.setdefault(name + "".join(f"_{i}" for i in cell), np.empty(len(log)))[at] = mean[cell]
