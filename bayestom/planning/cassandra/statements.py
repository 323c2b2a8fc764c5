"""A `.pomdp` file cut into statements, each a keyword and the words up to the next keyword."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from bayestom.core.errors import BayestomError, unknown

EVERY = -1  # the index that `*` stands for

_COMMENT = re.compile(r"#.*")
_WORD = re.compile(r"[^\s:]+")
_KEYWORDS = r"(?i:discount|values|states|actions|observations|start(?:\s+(?:include|exclude))?)|[TOR]"
# The first branch passes over a name that follows a colon, so that an action may be called R.
_KEYWORD = re.compile(rf"(?<!\S)({_KEYWORDS})\s*:(?:\s*[^\s:]+\s*:)*")


class Source(NamedTuple):
    """A file's name, and its text without comments."""

    name: str
    text: str

    def line(self, offset: int) -> str:
        return f"{self.name}, line {self.text.count(chr(10), 0, offset) + 1}"


class Statement(NamedTuple):
    """A keyword, and where in the text the words after its colon lie."""

    source: Source
    keyword: str
    start: int
    end: int

    @property
    def body(self) -> str:
        return self.source.text[self.start : self.end]

    def error(
        self, problem: str, word: int | None = None, kind: type[BayestomError] = BayestomError
    ) -> BayestomError:
        """An error that names the line of the keyword, or of the word at this position after it."""
        offset = self.start
        if word is not None:
            words = _WORD.finditer(self.source.text, self.start, self.end)
            offset = next((found.start() for found in islice(words, word, None)), offset)
        return kind(f"{self.source.line(offset)}: {problem}")

    def numbers(self, words: list[str], first: int = 0, *, probabilities: bool = False) -> list[float]:
        """The words as finite numbers. `first` is the position of the first of them."""
        numbers = [_number(word) for word in words]
        for position, number in enumerate(numbers):
            if not (0 <= number <= 1 + 1e-6 if probabilities else math.isfinite(number)):
                wanted = "a probability from 0 to 1" if probabilities else "a number"
                raise self.error(f"expected {wanted}, not {words[position][:40]!r}.", first + position)
        return numbers


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return math.nan


def is_number(word: str) -> bool:
    return math.isfinite(_number(word))


def is_count(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) < 20


def statements(name: str, text: str) -> Iterator[Statement]:
    """The statements in order. Keywords other than T, O and R are put in lower case."""
    source = Source(name, _COMMENT.sub("", text))
    first_word = _WORD.search(source.text)
    if first_word is None:
        raise BayestomError(f"{name} is empty.")
    found = _KEYWORD.match(source.text, first_word.start())
    if found is None:
        raise BayestomError(
            f"{source.line(first_word.start())}: expected a keyword such as 'discount:' or 'states:', "
            f"not {first_word[0][:40]!r}. A comment starts with #."
        )
    while found:
        following = _KEYWORD.search(source.text, found.end())
        keyword = found[1] if len(found[1]) == 1 else " ".join(found[1].lower().split())
        start = source.text.index(":", found.end(1)) + 1
        yield Statement(source, keyword, start, following.start() if following else len(source.text))
        found = following


@dataclass(frozen=True)
class Axis:
    """The states, the actions or the observations. Those declared by a count are labelled 0, 1, and so on."""

    what: str
    size: int
    positions: dict[str, int]
    takes_numbers: bool = True

    @property
    def labels(self) -> tuple[str | int, ...]:
        return tuple(self.positions or range(self.size))

    def index(self, name: str, statement: Statement, word: int) -> int:
        """The position of a name or a number, or `EVERY` for `*`."""
        if name in self.positions:
            return self.positions[name]
        if name == "*":
            return EVERY
        if self.takes_numbers and is_count(name) and int(name) < self.size:
            return int(name)
        if self.positions:
            raise statement.error(unknown(self.what, name, islice(self.positions, 1000)), word)
        raise statement.error(
            f"there is no {self.what} {name[:40]!r}: they are numbered from 0 to {self.size - 1}.", word
        )
