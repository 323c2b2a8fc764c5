"""Random tables with zeros and with odds that no float can hold, against every path summed in log space."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from bayestom.inference import (
    ExactFilter,
    ParticleFilter,
    ParticleWarning,
    Tables,
    filter_episodes,
    most_likely_path,
    smooth_episodes,
)
from bayestom.inference.posterior import log
from bayestom.inference.recursion import Edges, advance
from bayestom.inference.trellis import Trellis, forward, forward_backward, predict

STATICS, STATES, STEPS = 2, 3, 5


def tables_of(initial, kernel):
    """From `initial[static, changing]` and `kernel[observation, static, now, next]`."""
    static, changing, observed = (tuple(range(size)) for size in (*initial.shape, len(kernel)))
    kind = np.arange(len(initial))
    return Tables({"kind": static}, {"state": changing}, {}, {"sound": observed}, initial, kernel[None], kind)


def harsh(rng, shape, decades):
    """Weights that span this many powers of ten, of which a third are zero."""
    return 10 ** (-decades * rng.random(shape) ** 2) * (rng.random(shape) < 0.67)


@pytest.mark.parametrize("decades", [1, 60, 280])
@pytest.mark.parametrize("seed", range(8))
def test_every_exact_algorithm_equals_the_sum_over_paths(seed, decades):
    rng = np.random.default_rng(seed)
    initial, kernel = (
        harsh(rng, (STATICS, STATES), decades),
        harsh(rng, (2, STATICS, STATES, STATES), decades),
    )
    initial[0, 0], kernel[:, :, :, 0] = 1, kernel[:, :, :, 0] + 10.0**-decades
    initial, kernel = initial / initial.sum(), kernel / kernel.sum(axis=(0, 3), keepdims=True)
    tables, sounds = tables_of(initial, kernel), rng.integers(2, size=STEPS).tolist()
    log_paths, belief, filtered = log(initial), ExactFilter(tables), filter_episodes(tables, [sounds])
    for t, sound in enumerate(sounds):
        log_paths = log_paths[..., None] + log(kernel[sound]).reshape(STATICS, *[1] * t, STATES, STATES)
        log_now, evidence = logsumexp(log_paths, axis=tuple(range(1, t + 2))), logsumexp(log_paths)
        np.testing.assert_allclose(belief.observe(sound).log_probs, log_now - evidence, atol=1e-9)
        np.testing.assert_allclose(filtered.probs[t], softmax(log_now), atol=1e-12)
        np.testing.assert_allclose(
            [belief.log_evidence, filtered.log_evidence_so_far[t]], evidence, atol=1e-9
        )
    for t, probs in enumerate(smooth_episodes(tables, [sounds]).probs):
        others = tuple(axis for axis in range(1, STEPS + 2) if axis != t + 2)
        np.testing.assert_allclose(probs, softmax(logsumexp(log_paths, axis=others)), atol=1e-12)
    path, after_start = most_likely_path(tables, sounds), logsumexp(log_paths, axis=1)
    assert after_start[path[0]["kind"], *(step["state"] for step in path)] == pytest.approx(after_start.max())


@pytest.mark.parametrize("decades", [1, 200])
@pytest.mark.parametrize("seed", range(4))
def test_the_compiled_passes_equal_the_python_step_on_branches_and_give_its_gradient(seed, decades):
    rng = np.random.default_rng(seed)
    pairs = [(0, 0), (0, 1)] + list(itertools.product(range(2), repeat=2)) * (STEPS - 1)
    (source, target), starts = np.array(pairs).T.copy(), np.append(0, np.arange(2, len(pairs) + 1, 4))
    row, factor = rng.integers(3, size=(2, len(pairs)))
    factors, kind, rows = rng.random((3, STATICS)), np.arange(STATICS), np.arange(3)
    trellis = Trellis(np.array([0, STEPS]), starts, source, target, row, factor, factors, rows, rows)
    matrices, initial = harsh(rng, (3, STATICS, STATES, STATES), decades), rng.random((1, STATICS, STATES))
    matrices[..., 0] += 10.0**-decades
    emissions, start = rng.random((3, 2, STATICS, STATES)), (np.zeros(1, int), np.ones((1, STATICS)))

    def in_python(matrices, initial):
        beliefs, evidence = [log(initial)], 0.0
        for edges in map(slice, starts[:-1], starts[1:]):
            weighted = matrices[row[edges]] * factors[factor[edges], :, None, None]
            step = advance(beliefs[-1], Edges(source[edges], target[edges], weighted))
            beliefs, evidence = [*beliefs, step.belief], evidence + step.log_evidence
        return beliefs, evidence

    beliefs, evidence = in_python(matrices, initial)
    given_static, log_joint = forward(trellis, matrices, kind, initial)
    np.testing.assert_allclose(given_static, softmax(logsumexp(beliefs[1:], axis=1), axis=2), atol=1e-12)
    got, by_matrix, by_initial = forward_backward(trellis, matrices, kind, initial, *start)
    np.testing.assert_allclose([got[0], logsumexp(log_joint[-1])], evidence)
    one, other = rng.normal(size=matrices.shape) * matrices, rng.normal(size=initial.shape) * initial
    above, below = (in_python(matrices + h * one, initial + h * other)[1] for h in (1e-5, -1e-5))
    assert (by_matrix * one).sum() + (by_initial * other).sum() == pytest.approx(
        (above - below) / 2e-5, abs=1e-6
    )
    outcomes = np.einsum("bsi,bosi->o", np.exp(beliefs[-2]), emissions[row[starts[-2] :: 2]])
    predicted = predict(trellis, matrices, emissions, kind, initial, *start)
    np.testing.assert_allclose(predicted[-1], outcomes / outcomes.sum())


def one_way():
    """State 0 can fall into state 1 and never returns. State 2 would explain all, but cannot be reached."""
    move = np.array([[0.99, 0.01, 0], [0, 1, 0], [0, 0, 1]])
    emit = np.array([[0.99, 0.01, 0.5], [0.01, 0.99, 0.5]])
    return tables_of(np.array([[0.5, 0.5, 0.0]]), (move * emit[:, None, :])[:, None])


def test_a_changing_state_comes_back_from_odds_that_no_float_can_hold():
    tables, sounds = one_way(), [1] * 170 + [0] * 400
    belief = ExactFilter(tables)
    for sound in sounds:
        belief.observe(sound)
    stays = np.log(0.5) + 970 * np.log(0.99) + 170 * np.log(0.01)
    assert belief.log_evidence == pytest.approx(stays, abs=1e-3)
    assert filter_episodes(tables, [sounds]).log_evidence[0] == pytest.approx(belief.log_evidence)
    assert smooth_episodes(tables, [sounds]).posterior(0, 169).probability(state=0) == pytest.approx(1)
    assert {step["state"] for step in most_likely_path(tables, sounds)} == {0}


def test_a_state_that_cannot_be_reached_does_not_overflow_the_smoother():
    np.testing.assert_allclose(smooth_episodes(one_way(), [[0, 1] * 600]).probs.sum(axis=(1, 2)), 1)


@pytest.mark.parametrize("make", [ExactFilter, ParticleFilter])
def test_outside_evidence_stays_in_log_space(make):
    belief = make(tables_of(np.full((2, 1), 0.5), np.full((2, 2, 1, 1), 0.5)))
    for evidence in ([0, -800], [-300, 0], [-300, 0], [-300, 0]):
        posterior = belief.weigh(np.array(evidence)[:, None])
    assert posterior.log_probs[0, 0] == pytest.approx(-100) and belief.steps == 0


def test_particles_lose_no_static_state():
    emit, sounds = np.full((10, 10), 0.02) + 0.8 * np.eye(10), [0, 1, 0, 1, 0, 0] + [2] * 10
    belief = ParticleFilter(tables_of(np.full((10, 1), 0.1), emit[:, :, None, None]), num_particles=50)
    for sound in sounds:
        belief.observe(sound)
    np.testing.assert_allclose(belief.posterior.probs[:, 0], softmax(np.log(emit[sounds]).sum(axis=0)))


def test_particles_warn_when_they_have_lost_a_changing_state():
    belief = ParticleFilter(one_way())
    with pytest.warns(ParticleWarning, match="cannot be trusted"):
        for sound in [1] * 25 + [0] * 60:
            belief.observe(sound)
