"""Posteriors from logs, against enumeration and against the agents' streaming filter."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import xarray

from bayestom.core.stats import calibration
from bayestom.rightofway import Acquaintance, Simulator, bench, evaluate, infer, load_suite, policy, simulate
from bayestom.rightofway.rules.names import ACTIONS


@pytest.fixture(scope="module")
def log():
    return simulate("dynamic", 30, seed=1)


@pytest.mark.parametrize("misread", [0.0, 0.2])
def test_a_log_gives_the_posteriors_that_the_agent_had(misread):
    suite = load_suite("dynamic", misread=misread)
    agent = policy("pomcp-fast", suite=suite, simulations=50, lapse=0.0)
    played, result = evaluate(agent, suite, episodes=6), infer(simulate(suite, 6, policy=agent), suite)
    for episode, (first, length) in enumerate(zip(result.log.starts, played.lengths, strict=False)):
        ours = result.marginals["style"][first : first + length - 1]
        np.testing.assert_allclose(ours, played.beliefs[episode, 1:length], atol=1e-9)


def test_unseen_and_misread_actions_are_summed_out_with_the_position(log):
    rows = (
        log[log.episode == 0]
        .head(3)
        .drop(columns=["position", "partner_position"])
        .astype({"partner_action": object})
    )
    paths = list(itertools.product(ACTIONS, repeat=3))
    every = rows.iloc[np.tile(range(3), len(paths))].assign(
        episode=np.repeat(range(len(paths)), 3), partner_action=np.ravel(paths)
    )
    clean = infer(every, "dynamic")
    joint = np.exp(clean.log_evidence)[:, None] * clean.marginals["style"][2::3]
    assert joint.sum() == pytest.approx(1)
    right = np.array(paths) == rows.partner_action.to_numpy()
    for result, weights in (
        (infer(rows, load_suite("dynamic", misread=0.2)), np.where(right, 0.8, 0.05).prod(axis=1)),
        (
            infer(rows.assign(partner_action=[None, None, rows.partner_action.iloc[2]]), "dynamic"),
            right[:, 2],
        ),
    ):
        expected = weights @ joint
        np.testing.assert_allclose(result.marginals["style"][-1], expected / expected.sum(), atol=1e-12)
        assert result.log_evidence[0] == pytest.approx(np.log(expected.sum()))


def test_on_the_grid_the_posterior_counts_the_scenarios_that_fit():
    simulator, log = Simulator("grid"), simulate("grid", 25, seed=2)
    for dropped in ([], ["released", "position", "partner_position"]):
        result = infer(log.drop(columns=dropped))
        for at, (_, rows) in enumerate(log.groupby("episode")):
            state, fits = simulator.reset(np.arange(400)), simulator.contexts == result.log.context[at]
            for row in rows.itertuples():
                state, step = simulator.step(
                    state, np.full(400, ACTIONS.index(row.action)), np.zeros((400, 2))
                )
                fits &= step.reply == ACTIONS.index(row.partner_action)
                fits &= (state.clock.released == row.released) | bool(dropped)
            expected = np.bincount(simulator.style[fits], minlength=5)
            np.testing.assert_allclose(
                result.marginals["style"][result.log.starts[at + 1] - 1],
                expected / expected.sum(),
                atol=1e-12,
            )
            assert result.log_evidence[at] == pytest.approx(np.log(expected.sum() / 50))


@pytest.mark.parametrize(("misread", "episodes"), [(0.0, 3000), (0.15, 600)])
def test_the_filter_is_calibrated_on_its_own_model(misread, episodes):
    suite = load_suite("dynamic", misread=misread)
    log = simulate(suite, episodes)
    result = infer(log, suite)
    for name in ("style", "intention", "false_belief"):
        assert calibration(result.marginals[name], result.truth(log, name)).error < (
            0.04 if misread else 0.02
        )


def test_particles_approach_the_exact_filter_and_export_to_xarray(log):
    exact, particles = infer(log, "dynamic"), infer(log, "dynamic", particles=3000)
    assert np.abs(exact.marginals["style"] - particles.marginals["style"]).mean() < 0.015
    data = particles.to_xarray()
    assert data.p_style.dims == ("episode", "step", "style")
    np.testing.assert_allclose(-data.surprise.sum("step"), data.log_evidence)
    assert 1 <= data.ess.min() <= data.ess.max() <= 3000.001


def test_trait_particles_match_quadrature_and_do_not_collapse():
    log = simulate("published", 12, params={"noise": 0.3}, seed=3)
    grid = np.linspace(0.01, 0.7, 24)
    density = (1 - grid) ** 8 * np.exp(
        [infer(log, "published", params={"noise": noise}).log_evidence.sum() for noise in grid]
    )
    mean = np.average(grid, weights=density)
    deviation = np.sqrt(np.average((grid - mean) ** 2, weights=density))
    known = Acquaintance("published", particles=200, keep_style=False)
    known.meet(log)
    assert known.traits()["noise"] == pytest.approx(mean, abs=0.4 * deviation)
    assert len(np.unique(known.particles.values["noise"])) > 120
    assert infer(log, "published", traits=True).traits["noise"][-1] == pytest.approx(mean, abs=deviation)


def test_a_partners_style_carries_across_meetings_and_feeds_both_pomcps():
    log = simulate("dynamic", 60, seed=4)
    known = Acquaintance(particles=16)
    known.meet(log[log.true_style == "assertive"])
    assert known.style().probability(style="assertive") > 0.9
    result = bench(["pomcp", "pomcp-fast"], "dynamic", model=known.tables(3), episodes=1, simulations=30)
    assert all(runs[0].beliefs[0, 0, 1] > 0.9 for runs in result.runs.values())


def test_stored_posteriors_open_and_are_what_their_log_gives():
    fixtures = Path(__file__).parents[1] / "fixtures"
    stored = xarray.load_dataset(fixtures / "posteriors_v1.nc", engine="h5netcdf")
    assert stored.attrs == {"format": "bayestom-posteriors", "version": 1}
    xarray.testing.assert_allclose(stored, infer(fixtures / "log_v1.csv", "dynamic").to_xarray())
