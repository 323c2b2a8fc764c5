"""A tracker as versioned JSON. Only what was told is stored; beliefs are worked out again.

Version 1 has no "neural" and no recent mentions among its "names", and loads as a tracker without them.
"""

from dataclasses import asdict
from typing import Any, NamedTuple

from bayestom.beliefs.events import Event, checked
from bayestom.beliefs.mind.filtered_story import Settings
from bayestom.beliefs.mind.partners import Partner
from bayestom.beliefs.mind.presets import Preset
from bayestom.core.errors import BayestomError, check_count, check_probability
from bayestom.core.files import PathLike, check_format, read_json, to_json, write_text

FORMAT, VERSION = "bayestom-tracker", 2
MAX_BYTES = 100_000_000


class Neural(NamedTuple):
    """The neural reader's model, and the texts that it reads; `None` once typed events are mixed in."""

    model: str
    texts: tuple[str, ...] | None


class Stored(NamedTuple):
    settings: Settings
    me: str | None
    events: list[Event]
    unread: list[str]
    uses: dict[tuple[str, str, str], int]
    names: dict[str, Any]
    neural: Neural | None


def save(path: PathLike, stored: Stored) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        **asdict(stored.settings),
        "partners": {name: partner._asdict() for name, partner in stored.settings.partners.items()},
        "me": stored.me,
        "events": [event.to_dict() for event in stored.events],
        "unread": stored.unread,
        "uses": [[*key, count] for key, count in stored.uses.items()],
        "names": stored.names,
        "neural": stored.neural and stored.neural._asdict(),
    }
    write_text(path, to_json(document, indent=1) + "\n")


def _texts(values: Any) -> list[str]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise BayestomError(f"expected a list of texts, not {values!r:.60}.")
    return values


def _partner(given: Any) -> Partner:
    honesty = None if given["honesty"] is None else check_probability("honesty", given["honesty"])
    return Partner(honesty, check_probability("attention", given["attention"]))


def _neural(given: Any) -> Neural | None:
    if given is None:
        return None
    (model,) = _texts([given["model"]])
    return Neural(model, None if given["texts"] is None else tuple(_texts(given["texts"])))


def _events(given: Any) -> list[Event]:
    if not isinstance(given, list):
        raise BayestomError("'events' must be a list.")
    events = []
    for index, event in enumerate(given):
        try:
            events.append(checked(event))
        except BayestomError as error:
            raise BayestomError(f"event {index}: {error}") from error
    return events


def load(path: PathLike) -> Stored:
    document = read_json(path, max_bytes=MAX_BYTES)
    version = check_format(document, FORMAT, VERSION, path)
    try:
        partners = {name: _partner(given) for name, given in document["partners"].items()}
        settings = Settings(
            Preset(**document["preset"]),
            document["max_depth"],
            document["num_particles"],
            document["seed"],
            partners,
        )
        uses = {
            (who, thing, attribute): check_count("a use", n) for who, thing, attribute, n in document["uses"]
        }
        names = {
            key: [_texts(row) for row in document["names"][key]]
            for key in ("people", "things", *document["names"])
        }
        if any(len(row) != 3 for rows in names.values() for row in rows):
            raise BayestomError("each row of 'names' must hold three texts.")
        events, unread = _events(document["events"]), _texts(document["unread"])
        neural = _neural(document["neural"]) if version > 1 else None
        return Stored(settings, document["me"], events, unread, uses, names, neural)
    except KeyError as error:
        raise BayestomError(f"{path} is damaged: it lacks {error}.") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise BayestomError(f"{path} is damaged: {error}") from error
