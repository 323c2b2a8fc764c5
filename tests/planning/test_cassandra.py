"""Reading and writing `.pomdp` files, against dense tables that a naive reader fills in line by line."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bayestom import BayestomError
from bayestom.core.errors import TooLargeError
from bayestom.planning import read_pomdp, write_pomdp
from bayestom.planning.process import BeliefPoint
from tests.planning.brute_force import process_values, random_process

GALLERY = Path(__file__).parents[2] / "pomdp" / "helper.pomdp"
HEAD = "discount: 0.9\nvalues: reward\nstates: a b c\nactions: L R\nobservations: x y\n"
VALID = "T: * identity\nO: * uniform\n"


@pytest.fixture
def read(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "task.pomdp").write_bytes(text.encode(encoding))
        return read_pomdp(tmp_path / "task.pomdp")

    return from_text


def dense(process):
    """P(observation, next | action, state) and the reward, as `[action, state, observation, ...]`."""
    states = len(process.hidden)
    steps = process.dynamics.toarray().reshape(-1, states, len(process.observations), states)
    return steps[process.situation[0]], process.rewards[process.payoff[0]].transpose(0, 2, 1)


class RandomFile:
    """Writes random statements, and applies each to dense tables as it goes."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        states, actions, observations = rng.integers(2, 5, size=3)
        self.names = {
            kind: [f"{kind}-{i}" if named else str(i) for i in range(count)]
            for kind, count, named in zip(
                "sao", (states, actions, observations), rng.random(3) < 0.6, strict=True
            )
        }
        self.start, self.sign = self.distribution(states), rng.choice([1, -1])
        self.axes = {"T": "ass", "O": "aso", "R": "asso"}
        self.tables = {key: np.zeros([len(self.names[k]) for k in kinds]) for key, kinds in self.axes.items()}
        self.lines = [
            "discount : 9.5e-1",
            f"values: {'reward' if self.sign > 0 else 'cost'}",
            "start:\n" + self.numbers(self.start),
        ]
        for kind, word in zip("sao", ("states", "actions", "observations"), strict=True):
            names = self.names[kind]
            self.lines.append(f"{word}: {len(names) if names[0] == '0' else ' '.join(names)}")
        rng.shuffle(self.lines)
        self.set("T", ["*"], "uniform", 1 / states)
        self.set("O", ["*"], "uniform", 1 / observations)
        for key in rng.choice(list("TOR"), 14):
            self.add_reward() if key == "R" else self.add_probabilities(key)

    def distribution(self, size, rows=()):
        weights = self.rng.random((*rows, size)) * (self.rng.random((*rows, size)) < 0.6)
        weights[..., self.rng.integers(size)] += 0.1
        return weights / weights.sum(axis=-1, keepdims=True)

    def numbers(self, values):
        style = self.rng.choice(["{:.17g}", "{:+.16e}"])
        return "\n".join(" ".join(map(style.format, row)) for row in np.atleast_2d(values))

    def pick(self, key, count):
        return [
            "*" if self.rng.random() < 0.3 else self.rng.integers(n) for n in self.tables[key].shape[:count]
        ]

    def set(self, key, cell, text, values):
        self.tables[key][tuple(slice(None) if i == "*" else i for i in cell)] = values
        words = [
            str(i) if i == "*" or self.rng.random() < 0.3 else self.names[kind][i]
            for i, kind in zip(cell, self.axes[key], strict=False)
        ]
        colon, gap = self.rng.choice([":", " : ", ":\t"]), self.rng.choice([" ", "\n", " # R: a note\n"])
        self.lines.append(colon.join([key, *words]) + gap + text)

    def add_reward(self):
        cell = self.pick("R", self.rng.integers(2, 5))
        values = self.rng.integers(-3, 4, size=self.tables["R"].shape[len(cell) :]) * 1.5
        self.set("R", cell, self.numbers(values), values)

    def add_probabilities(self, key):
        _, states, columns = self.tables[key].shape
        form = self.rng.choice(["matrix", "row", "cells", "uniform"] + ["identity", "reset"] * (key == "T"))
        if form == "cells":
            cell, row = self.pick(key, 2), self.distribution(columns)
            self.set(key, [*cell, "*"], "0", 0)
            for column in np.flatnonzero(row):
                self.set(key, [*cell, column], self.numbers(row[column]), row[column])
            return
        cell = self.pick(key, 1 if form in ("matrix", "identity") else 2)
        named = {"uniform": 1 / columns, "identity": np.eye(states), "reset": self.start}
        values = named.get(form, self.distribution(columns, (states,) * (2 - len(cell))))
        self.set(key, cell, form if form in named else self.numbers(values), values)


@pytest.mark.parametrize("seed", range(40))
def test_random_files_give_the_tables_that_their_lines_spell_out(read, tmp_path, seed):
    file = RandomFile(seed)
    process = read("\n".join(file.lines))
    write_pomdp(process, tmp_path / "again.pomdp")
    again = read_pomdp(tmp_path / "again.pomdp")
    steps = np.einsum("asn,ano->ason", file.tables["T"], file.tables["O"])
    paid = file.sign * np.einsum("ason,asno->aso", steps, file.tables["R"])
    for found in (process, again):
        found_steps, found_rewards = dense(found)
        np.testing.assert_allclose(found_steps, steps, atol=1e-12)
        np.testing.assert_allclose(found_rewards * steps.sum(axis=3), paid, atol=1e-12)
        np.testing.assert_allclose(found.start, file.start)
        assert found.discount == 0.95
        assert [list(map(str, labels)) for labels in (found.hidden, found.actions, found.observations)] == [
            file.names[kind] for kind in "sao"
        ]


@pytest.mark.parametrize("seed", range(12))
def test_any_process_keeps_its_values_in_a_file(tmp_path, seed):
    process = random_process(seed, horizon=3)
    write_pomdp(process, tmp_path / "task.pomdp")
    again = read_pomdp(tmp_path / "task.pomdp").within(3)
    np.testing.assert_allclose(*(process_values(BeliefPoint.start(p)) for p in (again, process)), atol=1e-12)


def test_labels_that_the_format_forbids_become_distinct_names(read, tmp_path):
    process = replace(
        read(HEAD + VALID), hidden=("a b", "a:b", (1, 2)), actions=("T", "#"), observations=(1, 0)
    )
    write_pomdp(process, tmp_path / "out.pomdp")
    again = read_pomdp(tmp_path / "out.pomdp")
    assert again.hidden == ("a_b_0", "a_b_1", "s1_2_2")
    assert (again.actions, again.observations) == (("aT", "a"), ("o1", "o0"))


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("", [1, 1, 1]),
        ("start: uniform", [1, 1, 1]),
        ("start: b", [0, 1, 0]),
        ("start: 2", [0, 0, 1]),
        ("start: 1 0 0", [1, 0, 0]),
        ("start:\n.5 2.5E-1\n0.25", [2, 1, 1]),
        ("start: 0.33 0.33 0.33", [1, 1, 1]),
        ("start: a c", [1, 0, 1]),
        ("start include: a 1", [1, 1, 0]),
        ("start  exclude : b", [1, 0, 1]),
    ],
)
def test_every_form_of_start(read, line, start):
    np.testing.assert_allclose(read(f"{HEAD}{line}\n{VALID}").start, np.divide(start, sum(start)))


def test_an_action_may_share_its_name_with_a_keyword(read):
    process = read(HEAD + VALID + "R: R : b : * : * 2 R: L:a:*:* 1 T: R\nuniform")
    assert dense(process)[1][:, :, 0].tolist() == [[1, 0, 0], [0, 2, 0]]
    assert dense(process)[0][1] == pytest.approx(1 / 6)


def test_names_that_are_numbers_are_never_taken_for_positions(read):
    head = HEAD.replace("a b c", "1 2 3")
    assert read(head + "start: 1\n" + VALID).start.tolist() == [1, 0, 0]
    with pytest.raises(BayestomError, match="line 6: unknown state '0'"):
        read(head + "start: 0\n" + VALID)


@pytest.mark.parametrize(
    ("encoding", "newline"), list(itertools.product(["utf-8-sig", "utf-16"], ["\r\n", "\r", " \t\n\n"]))
)
def test_a_file_as_people_save_it_reads_the_same(read, encoding, newline):
    clean, saved = read_pomdp(GALLERY), read(GALLERY.read_text().replace("\n", newline), encoding)
    assert saved.hidden == clean.hidden
    assert all(map(np.array_equal, dense(saved), dense(clean)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "is empty"),
        ("My task\n" + HEAD, "line 1: expected a keyword"),
        (HEAD.replace("discount: 0.9\n", ""), "has no 'discount:' line"),
        (HEAD.replace("0.9", "1.5"), "line 1: the discount must be"),
        (HEAD.replace("reward", "profit"), "line 2: values must be"),
        (HEAD.replace("a b c", "a b\na"), "line 4: the state 'a' is listed twice"),
        (HEAD.replace("a b c", "0"), "line 3: give the states' names"),
        (HEAD.replace("actions", "action"), "line 4: 'action' is not a keyword"),
        (HEAD + "states: 3", "line 6: 'states' is given twice"),
        (HEAD + "start: 0.5 0.5", "line 6: start needs 3 probabilities"),
        (HEAD + "start: 0.5 0.4 0", "line 6: the start's probabilities sum to 0.9"),
        (HEAD + "start exclude: a b c", "line 6: this leaves no state"),
        (HEAD + "O: * uniform", "no line gives the probabilities of 'T: L : a'"),
        (HEAD + VALID + "T: L : a : d 1", "line 8: unknown state 'd'"),
        (HEAD + VALID + "T: 2 identity", "line 8: unknown action '2'"),
        (HEAD + VALID + "T: L : a : b 1", "line 8: the probabilities of 'T: L : a' sum to 2"),
        (HEAD + VALID + "O: L\n1 0\n0.85 0.14\n0 1", "line 10: the probabilities of 'O: L : b' sum to 0.99"),
        (HEAD + VALID + "O: L\n1 0\n0,5 0,5\n0 1", "line 10: expected a probability from 0 to 1, not '0,5'"),
        (HEAD + VALID + "O: L : a\n1.5 -0.5", "line 9: expected a probability"),
        (HEAD + VALID + "O: L\n1 0\n0 1", "line 8: 'O: L' needs 6 numbers"),
        (HEAD + VALID + "O: L identity", "line 8: 'identity' cannot stand here"),
        (HEAD + VALID + "R: L : a : * : * nan", "line 8: expected a number, not 'nan'"),
        (HEAD + VALID + "R: L : a : * : *", "line 8: .* needs one number, and has 0"),
        (HEAD + VALID + "R: L 1", "line 8: expected 'R: action : state : state : observation'"),
        (HEAD + VALID + "Q: L : a 1", "line 8: 'Q' is not a keyword"),
    ],
)
def test_errors_name_the_line_and_the_cause(read, text, message):
    with pytest.raises(BayestomError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("states", "actions", "observations", "message"),
    [
        (10**12, 2, 2, "line 2: .* states are past the limit"),
        (10**6, 100, 2, "line 3: states x actions"),
        (10**5, 2, 2, "line 5: T has more nonzero entries"),
        (500, 2, 100, "combinations of state, action, next state and observation"),
    ],
)
def test_files_past_a_limit_are_refused(read, states, actions, observations, message):
    head = f"discount: 0.9\nstates: {states}\nactions: {actions}\nobservations: {observations}\n"
    with pytest.raises(TooLargeError, match=message):
        read(head + "T: * uniform\nO: * uniform")


def test_a_large_sparse_file_stays_small(read):
    head = "discount: 0.9\nstates: 50000\nactions: 2\nobservations: 1000\n"
    process = read(head + "T: *:*:* 0\nT: * identity\nO: *:*:7 1\nR: *:*:*:* -1\nR: 1:9:*:* 5")
    assert process.dynamics.nnz == process.rewards.size == 100_000
    assert process.rewards.sum() == 5 - 99_999


def test_every_standard_file_is_read(data):
    files = [path for path in data("pomdp").iterdir() if path.suffix.lower() == ".pomdp"]
    processes = {path.name: read_pomdp(path) for path in files}
    assert len(processes["TagAvoid.pomdp"].hidden) == 870
    assert processes["Hallway.pomdp"].observations == tuple(range(21))
