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


_ROWS = [(_function(row["frame"]), verbs.expand(row["verbs"]), row.get("negated", False)) for row in FRAMES]


@lru_cache(maxsize=4000)
def frames_for(verb: str, negated: bool) -> list[Frame]:
    """The frames to try, in order."""
    return [frame for frame, its, reads in _ROWS if (verb in its or "*" in its) and reads in (negated, "too")]
