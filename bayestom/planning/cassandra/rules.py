"""The T, O or R statements of a file as rules: a cell that may hold wildcards, and its value.

The last rule that covers a cell decides it. Wildcards are looked up and not written out, so one reward
for every state, next state and observation costs one rule.
"""

import math
from array import array
from bisect import bisect
from collections.abc import Sequence

import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.planning.cassandra.statements import EVERY, Axis, Statement

MAX_ENTRIES = 20_000_000  # nonzero numbers in one table


class Rules:
    """One table's rules, in the file's order.

    Args:
        keyword: T, O or R.
        axes: What each index of a cell counts.
        start: The row that `reset` stands for.
    """

    def __init__(self, keyword: str, axes: Sequence[Axis], start: np.ndarray) -> None:
        self.keyword, self.axes, self.start = keyword, axes, start
        self.shape = tuple(axis.size for axis in axes)
        self._cells, self._values = array("i"), array("d")
        self._statements: list[Statement] = []
        self._first_rules: list[int] = []

    @property
    def cells(self) -> np.ndarray:
        """`[rule, axis]`."""
        return np.frombuffer(self._cells, np.intc).reshape(-1, len(self.axes))

    @property
    def values(self) -> np.ndarray:
        return np.frombuffer(self._values)

    def statement(self, rule: int) -> Statement:
        return self._statements[bisect(self._first_rules, rule) - 1]

    def add(self, statement: Statement) -> None:
        """Take in a statement: names between colons, then a number, a row, a matrix or a word for one."""
        names, words = self._split(statement)
        cell = [self.axes[axis].index(name, statement, axis) for axis, name in enumerate(names)]
        self._statements.append(statement)
        self._first_rules.append(len(self._values))
        block = self.shape[len(cell) :]
        if block and len(words) == 1 and words[0].lower() in ("uniform", "identity", "reset"):
            self._add_named_block(statement, cell, words[0].lower())
            return
        numbers = statement.numbers(words, len(cell), probabilities=self.keyword != "R")
        if len(numbers) != math.prod(block):
            wanted = " and ".join(axis.what for axis in self.axes[len(cell) :])
            wanted = f"{math.prod(block):,} numbers, one for each {wanted}" if block else "one number"
            raise statement.error(
                f"'{self.keyword}: {' : '.join(names)}' needs {wanted}, and has {len(words):,}."
            )
        if block:
            self._add_numbers(cell, np.reshape(numbers, block))
        else:
            self._add_constant(cell, numbers[0])

    def _split(self, statement: Statement) -> tuple[list[str], list[str]]:
        *fields, last = (field.split() for field in statement.body.split(":"))
        for position, field in enumerate(fields):
            if len(field) > 1:
                stray = f"{field[-1][:40]!r} is not a keyword of the format, or a colon is missing before it."
                raise statement.error(stray, position + len(field) - 1)
        if not (last and all(fields) and len(self.axes) - 2 <= len(fields) + 1 <= len(self.axes)):
            form = " : ".join(axis.what for axis in self.axes)
            raise statement.error(
                f"expected '{self.keyword}: {form}' and a number; a row or a matrix may replace the last one "
                "or two names."
            )
        return [field[0] for field in (*fields, last)], last[1:]

    def _add_named_block(self, statement: Statement, cell: list[int], word: str) -> None:
        block = self.shape[len(cell) :]
        if word == "uniform" and self.keyword != "R":
            self._add_constant(cell, 1 / block[-1])
        elif word == "identity" and self.keyword != "R" and len(block) == 2 and block[0] == block[1]:
            self._add_entries(cell, (np.arange(block[0]),) * 2, np.ones(block[0]))
        elif word == "reset" and self.keyword == "T":
            self._add_numbers(cell + [EVERY] * (len(block) - 1), self.start)
        else:
            raise statement.error(
                f"'{word}' cannot stand here. 'uniform' is a row or matrix of T or O, 'identity' a square "
                "matrix of T or O, and 'reset' a row of T.",
                len(cell),
            )
        if len(self._values) > MAX_ENTRIES:
            raise self._too_large(statement)

    def _add_constant(self, cell: list[int], value: float) -> None:
        self._cells.extend(cell + [EVERY] * (len(self.axes) - len(cell)))
        self._values.append(value)

    def _add_numbers(self, cell: list[int], numbers: np.ndarray) -> None:
        self._add_entries(cell, np.nonzero(numbers), numbers[numbers != 0])

    def _add_entries(self, cell: list[int], where: Sequence[np.ndarray], values: np.ndarray) -> None:
        """Clear the row or matrix at `cell`, and then set some of its entries."""
        self._add_constant(cell, 0.0)
        cells = np.empty((len(values), len(self.axes)), np.intc)
        cells[:, : len(cell)], cells[:, len(cell) :] = cell, np.transpose(where)
        self._cells.frombytes(cells.tobytes())
        self._values.frombytes(values.tobytes())

    def _too_large(self, statement: Statement) -> BayestomError:
        problem = f"{self.keyword} has more nonzero entries than the limit of {MAX_ENTRIES:,}."
        return statement.error(problem, kind=TooLargeError)

    def _by_wildcards(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each way to place wildcards that occurs: which axes have one, and the rules of that form."""
        wild = self.cells == EVERY
        forms = np.packbits(wild, axis=1).ravel()
        groups = (np.flatnonzero(forms == form) for form in np.unique(forms))
        return [(wild[rules[0]], rules) for rules in groups]

    def _keys(self, cells: Sequence[np.ndarray] | np.ndarray, wild: np.ndarray) -> np.ndarray:
        """One integer for each cell, which ignores the wild axes."""
        keys = np.zeros(len(cells[0]), np.int64)
        for axis in np.flatnonzero(~wild).tolist():
            keys = keys * self.shape[axis] + cells[axis]
        return keys

    def at(self, cells: Sequence[np.ndarray]) -> np.ndarray:
        """The value of each cell, given as an array of indices for each axis; 0 if no rule covers it."""
        deciding = np.full(len(cells[0]), -1)
        for wild, rules in self._by_wildcards():
            latest_first = rules[::-1]
            keys, firsts = np.unique(self._keys(self.cells[latest_first].T, wild), return_index=True)
            asked = self._keys(cells, wild)
            nearest = np.searchsorted(keys, asked).clip(max=len(keys) - 1)
            covering = np.where(keys[nearest] == asked, latest_first[firsts][nearest], -1)
            deciding = np.maximum(deciding, covering)
        return np.append(self.values, 0.0)[deciding]

    def nonzero(self) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
        """The cells that are not 0, in row-major order, and their values."""
        covered = np.where(self.cells == EVERY, self.shape, 1).prod(axis=1, dtype=float) * (self.values != 0)
        if covered.sum() > MAX_ENTRIES:
            raise self._too_large(
                self.statement(int(np.searchsorted(covered.cumsum(), MAX_ENTRIES, "right")))
            )
        candidates = [np.zeros(0, np.int64)]
        for wild, rules in self._by_wildcards():
            corners = self.cells[rules[self.values[rules] != 0]].clip(min=0)
            if len(corners):
                spans = np.ix_(*(np.arange(size) for size in np.where(wild, self.shape, 1)))
                offsets = np.ravel_multi_index(spans, self.shape).ravel()
                firsts = np.ravel_multi_index(tuple(corners.T), self.shape)
                candidates.append(np.add.outer(firsts, offsets).ravel())
        cells = np.unravel_index(np.unique(np.concatenate(candidates)), self.shape)
        values = self.at(cells)
        return tuple(indices[values != 0] for indices in cells), values[values != 0]
