"""Slow and obvious calculations that share no code with the library."""

import itertools
import math

import numpy as np

STEPS = [(0, -1), (0, 1), (-1, 0), (1, 0)]


def random_map(rng, goals="ABC", width=6, height=5):
    """Rows of text, with about a fifth of the cells walled."""
    cells = np.where(rng.random(width * height) < 0.2, "#", ".")
    cells[rng.choice(len(cells), len(goals), replace=False)] = list(goals)
    return ["".join(row) for row in cells.reshape(height, width)]


def find(rows, letter):
    return next((row.index(letter), y) for y, row in enumerate(rows) if letter in row)


def neighbours(rows, cell):
    """Where each of the four moves leads."""
    tried = [(cell[0] + right, cell[1] + down) for right, down in STEPS]
    inside = [0 <= x < len(rows[0]) and 0 <= y < len(rows) and rows[y][x] != "#" for x, y in tried]
    return [target if free else cell for target, free in zip(tried, inside, strict=True)]


def distances(rows, goal):
    found = {goal: 0}
    queue = [goal]
    for cell in queue:
        for other in neighbours(rows, cell):
            if other not in found:
                found[other] = found[cell] + 1
                queue.append(other)
    return found


def step_probability(rows, letter, cell, reached, rationality):
    distance = distances(rows, find(rows, letter))
    options = neighbours(rows, cell)
    weights = [math.exp(-rationality * (1 + distance[option])) for option in options]
    return sum(w for w, option in zip(weights, options, strict=True) if option == reached) / sum(weights)


def goal_posterior(rows, letters, path, rationality, switch_rate):
    """P(last goal | path) and P(path), by summing over every sequence of goals."""
    steps = [
        {letter: step_probability(rows, letter, *move, rationality) for letter in letters}
        for move in itertools.pairwise(path)
    ]
    joint = dict.fromkeys(letters, 0.0)
    for goals in itertools.product(letters, repeat=len(path)):
        p = 1 / len(letters)
        for (before, goal), step in zip(itertools.pairwise(goals), steps, strict=True):
            if len(letters) > 1:
                p *= 1 - switch_rate if goal == before else switch_rate / (len(letters) - 1)
            p *= step[goal]
        joint[goals[-1]] += p
    total = sum(joint.values())
    return {letter: p / total for letter, p in joint.items()}, total


def random_dynamics(rng, states, actions):
    """Dense transitions `[state, action, next]` with two outcomes each. Action 0 may always reach state 0."""
    transitions = np.zeros((states, actions, states))
    for state, action in np.ndindex(states, actions):
        targets = rng.choice(states, 2, replace=False)
        if action == 0 and 0 not in targets:
            targets[0] = 0
        transitions[state, action, targets] = rng.dirichlet([2, 2])
    return transitions


def iterate_values(transitions, rewards, end, discount, sweeps, softness=0, first=None):
    """Values after some dense sweeps, with the value of the state `end` held at 0."""
    values = np.zeros(len(rewards)) if first is None else np.array(first, dtype=float)
    values[end] = 0
    for _ in range(sweeps):
        q = rewards + discount * transitions @ values
        values = softness * np.logaddexp.reduce(q / softness, axis=1) if softness else q.max(axis=1)
        values[end] = 0
    return values
