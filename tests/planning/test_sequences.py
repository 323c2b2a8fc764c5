"""Fixed action sequences, against the best of all sequences."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from bayestom.planning import BeliefPoint, blind, search_sequence
from bayestom.planning.sequences import layers
from tests.planning.brute_force import process_values, random_process


def best_value(start, length):
    sequences = itertools.product(start.process.actions, repeat=length)
    return max(process_values(start, sequence) for sequence in sequences)


@pytest.mark.parametrize("seed", range(12))
def test_blind_finds_the_best_sequence_and_its_exact_value(seed):
    process = random_process(seed, horizon=4)
    start = BeliefPoint.start(replace(process, rewards=process.rewards * 1e3 ** (seed % 5 - 2)))
    actions, value = blind(start)
    assert value == pytest.approx(process_values(start, actions), rel=1e-9, abs=0)
    assert value == pytest.approx(best_value(start, 4), rel=1e-9, abs=0)


def test_in_an_endless_process_the_sequence_outlasts_the_discount():
    process = random_process(4, may_end=False)
    actions, value = blind(BeliefPoint.start(process))
    assert process.discount ** len(actions) <= 1e-6
    tail = process.discount**4 / (1 - process.discount) * np.abs(process.rewards).max()
    assert value == pytest.approx(best_value(BeliefPoint.start(process.within(4)), 4), abs=tail)


def test_annealing_comes_near_the_best_sequence_and_serves_a_process_too_large_for_ascent(monkeypatch):
    monkeypatch.setattr(layers, "MAX_STEPS", 0)
    start = BeliefPoint.start(random_process(1, horizon=3))
    best = best_value(start, 3)
    assert process_values(start, search_sequence([start], [1], episodes=4000, rounds=20)) > best - 0.05
    actions, value = blind(start)
    assert best - 0.15 < value == pytest.approx(process_values(start, actions))
