"""Which frames may read a verb, as data/frames.toml lists them."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module

from bayestom.beliefs.reading.lexicon import verbs
from bayestom.beliefs.reading.lexicon.lists import load
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.syntax.clauses import Clause

Frame = Callable[[Context, Clause], bool]
FRAMES = load("frames")["frames"]


def _function(name: str) -> Frame:
    module, _, function = name.partition(".")
    return getattr(import_module(f"{__package__}.{module}"), function)


@lru_cache(maxsize=4000)
def frames_for(verb: str, negated: bool) -> list[Frame]:
    """The frames to try, in order."""
    fitting = (row for row in FRAMES if row["verbs"] == "*" or verb in verbs.expand(row["verbs"]))
    return [_function(row["frame"]) for row in fitting if row.get("negated", False) in (negated, "too")]
