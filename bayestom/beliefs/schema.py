"""The events and the typed question as JSON Schema, with examples, for a model that calls the tracker."""

import inspect
from collections.abc import Mapping
from dataclasses import MISSING, fields
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

from bayestom.beliefs import events as ev
from bayestom.beliefs.queries.questions import KINDS, Question
from bayestom.core.errors import BayestomError, unknown

Schema = dict[str, Any]

EXAMPLES: tuple[ev.Event, ...] = (
    ev.Enter("Sally", "kitchen"),
    ev.Place("marble", "basket", by="Sally"),
    ev.Change("build", "broken", by="Anne"),
    ev.Leave("Sally"),
    ev.Tell("Anne", "deadline", "Friday", attribute=ev.STATE),
    ev.Tell("Anne", "marble", "box", ("Sally",), private=True),
    ev.Mention("Anne", "promotion", ("Sally",), private=True),
    ev.Attend("Anne", attending=False),
    ev.Watch("Sally"),
    ev.Witness("Sally", saw=False, thing="marble"),
    ev.Spot("Anne", "Sally"),
    ev.See("Sally", "box", inside=True),
    ev.Believe("Sally", "marble", "basket"),
    ev.Search("Sally", "basket", "marble"),
    ev.Act("Sally", "marble", {"basket": 0.0, "box": -3.0}),
    ev.Want("Sally", "marble"),
    ev.Feel("Sally", 0.8, 0.5, "marble"),
    ev.Container("box", "transparent"),
    ev.Label("box", "sweets"),
    ev.Trust("Sally", "Anne", trusts=False),
    ev.Trait("Anne", "liar"),
)
QUESTION_EXAMPLES: tuple[Schema, ...] = (
    {"kind": "belief", "thing": "marble", "holders": ["Anne", "Sally"]},
    {"kind": "who_needs_telling", "thing": "deadline", "attribute": "state"},
    {"kind": "knows", "thing": "promotion", "holders": ["Sally"], "attribute": "about"},
)
_QUESTION_FIELDS = {
    "kind": "What is asked. " + " ".join(f"{name}: {kind.asks}" for name, kind in KINDS.items()),
    "thing": "What it is about, under the name that the events use.",
    "holders": "The believers, outermost first: [A, B] asks what A thinks that B thinks.",
    "attribute": 'As in the events: "location", "contents", or "state" for a date, an amount or a name. '
    'Also "room" for the room that the thing is in, and "about" for knowing of it at all.',
    "value": "Makes it a yes-or-no question about this value.",
    "negated": "Swaps yes and no, or asks who does not.",
    "before": "Uses only the events before this index.",
}
_PLAIN = {str: "string", bool: "boolean", float: "number", int: "integer"}


def _of_type(kind: Any) -> Schema:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        options = [_of_type(part) for part in parts if part is not NoneType]
        return options[0] if len(options) == 1 else {"anyOf": options}
    if origin is Literal:
        return {"type": "string", "enum": list(parts)}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": {"type": "number"}}
    return {"type": "array", "items": {"type": "string"}} if origin else {"type": _PLAIN[kind]}


def _event_schema(name: str, kind: type[ev.Event]) -> Schema:
    own = [item for item in fields(kind) if item.name != "text"]
    properties = {item.name: _of_type(item.type) for item in own}
    for item in own:
        if item.default not in (MISSING, None, ()):
            properties[item.name]["default"] = item.default
        if item.name in ev.RANGES:
            properties[item.name] |= dict(zip(("minimum", "maximum"), ev.RANGES[item.name], strict=True))
    properties["text"] = {"type": "string", "description": "The words it came from, for explanations."}
    return {
        "type": "object",
        "description": " ".join(str(inspect.getdoc(kind)).split()),
        "properties": {"type": {"type": "string", "enum": [name]}, **properties},
        "required": ["type", *(item.name for item in own if item.default is MISSING)],
        "additionalProperties": False,
        "examples": [event.to_dict() for event in EXAMPLES if type(event) is kind],
    }


def event_schema() -> Schema:
    """Any one event, as `Tracker.observe` takes it."""
    return {"anyOf": [_event_schema(name, kind) for name, kind in ev.KINDS.items()]}


def question_schema() -> Schema:
    """A typed question, as `question_from` takes it."""
    types = {item.name: item.type for item in fields(Question)}
    properties = {
        name: _of_type(types[name]) | {"description": text} for name, text in _QUESTION_FIELDS.items()
    }
    properties["kind"]["enum"] = list(KINDS)
    return {
        "type": "object",
        "properties": properties,
        "required": ["kind"],
        "additionalProperties": False,
        "examples": list(QUESTION_EXAMPLES),
    }


def question_from(given: Mapping[str, Any]) -> Question:
    """The question that these JSON values describe."""
    for key in given.keys() - _QUESTION_FIELDS.keys():
        raise BayestomError(unknown("field of a question", key, _QUESTION_FIELDS))
    if not isinstance(given.get("kind"), str):
        raise BayestomError(f"a typed question needs a 'kind', one of {', '.join(KINDS)}.")
    if not isinstance(given.get("holders", []), list | str):
        raise BayestomError(f"'holders' must be a list of names, not {given['holders']!r:.60}.")
    for key in ("attribute", "value"):
        if not isinstance(given.get(key) or "", str):
            raise BayestomError(f"{key!r} must be text, not {given[key]!r:.60}.")
    return Question(**{key: value for key, value in given.items() if value is not None})
