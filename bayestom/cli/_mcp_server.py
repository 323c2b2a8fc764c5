"""The tools of `bayestom mcp`. They share one tracker.

Each tool is a coroutine that never waits, so the server runs it whole, in the order in which calls arrive.
Plain functions would each get a thread, and calls sent together could overtake each other.
"""

import copy
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import WithJsonSchema

import bayestom
from bayestom.beliefs import Tracker
from bayestom.beliefs.events import Event, checked
from bayestom.beliefs.schema import event_schema, question_from, question_schema
from bayestom.core.errors import BayestomError
from bayestom.core.files import to_json

_INSTRUCTIONS = (
    "Tracks who believes what. Call observe with what happens, in order, then ask. You read better than its "
    "rules do, so prefer typed events and typed questions. Give each thing one name. Let everyone who is "
    "present enter first: speech and changes reach those in the room, private words only their listeners. "
    'A date, an amount or a name has the attribute "state", in the event and in the question. '
    "If you give text, check `unread`, and send those sentences again as events."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_FORGETS = ToolAnnotations(destructive_hint=True, idempotent_hint=True, open_world_hint=False)

# The schemas are published, and the tracker does the checking, since its errors say what to change.
TypedEvent = Annotated[dict[str, Any], WithJsonSchema(event_schema())]
TypedQuestion = Annotated[dict[str, Any], WithJsonSchema(question_schema())]


def _checked(events: list[dict[str, Any]]) -> Iterator[Event]:
    for index, event in enumerate(events):
        try:
            yield checked(event)
        except BayestomError as error:
            raise BayestomError(
                f"events[{index}]: {error} Nothing was added; send them all again."
            ) from error


def _is_an_event(text: str) -> bool:
    return text.lstrip().startswith(("{", "[")) and '"type"' in text and '"content"' not in text


def _plain(document: dict[str, Any]) -> dict[str, Any]:
    return json.loads(to_json(document))


def build_server(tracker: Tracker, state: Path | None = None) -> MCPServer:
    """A server around `tracker`, which is saved to `state` after each change."""
    server = MCPServer(
        "bayestom", instructions=_INSTRUCTIONS, version=bayestom.__version__, log_level="WARNING"
    )

    @contextmanager
    def turn(*, changes: bool = False) -> Iterator[Tracker]:
        """A change is made on a copy, which is kept only once it is whole and saved."""
        nonlocal tracker
        working = copy.copy(tracker) if changes else tracker
        try:
            yield working
            if changes and state:
                working.save(state, overwrite=True)
        except BayestomError as error:
            raise ToolError(str(error)) from error
        tracker = working

    @server.tool(annotations=_ADDS)
    async def observe(text: str | None = None, events: list[TypedEvent] | None = None) -> dict[str, Any]:
        """Add to the story: typed `events`, or `text` in plain English, or both with the text first.

        Events: [{"type": "enter", "agent": "Ann"}, {"type": "enter", "agent": "Bob"}, {"type": "tell",
        "speaker": "Ann", "thing": "deadline", "value": "Friday", "attribute": "state"}, {"type": "leave",
        "agent": "Bob"}]. Text: "Sally puts the marble in the basket and leaves." Returns the events as
        read, and the sentences left unread. A call that fails adds nothing.
        """
        with turn(changes=True) as story:
            if text is None and not events:
                raise BayestomError("give `events` or `text`.")
            if text is not None and _is_an_event(text):
                raise BayestomError("`text` holds an event's JSON. Send it in the list `events` instead.")
            known, unread = len(story.events), len(story.unread)
            if text is not None:
                story.read(text)
            story.observe(*_checked(events or []))
            added = [event.to_dict() for event in story.events[known:]]
            return _plain({"events": added, "unread": story.unread[unread:]})

    @server.tool(annotations=_ADDS)
    async def ask(question: str | TypedQuestion, choices: list[str] | None = None) -> dict[str, Any]:
        """Ask about the story, with a typed question or in English.

        Typed: {"kind": "belief", "thing": "deadline", "holders": ["Bob"], "attribute": "state"}. English:
        "Where does Anne think Sally will look for the marble?", or "... if Sally had not left?". Returns the
        answer, probabilities and explanation. The story stays as it is, but `recall` counts this as a use.
        """
        with turn() as story:
            asked = question if isinstance(question, str) else question_from(question)
            return _plain(story.ask(asked, choices).to_dict())

    @server.tool(annotations=_READS)
    async def false_beliefs(person: str | None = None, at_least: float = 0.5) -> dict[str, Any]:
        """List the beliefs, of one person or of all, that are false with probability `at_least` or more."""
        with turn() as story:
            found = story.false_beliefs(person, at_least=at_least) if story.events else []
            return _plain({"false_beliefs": [item.to_dict() for item in found], "unread": story.unread})

    @server.tool(annotations=_ADDS)
    async def recall(query: str, person: str | None = None, count: int = 5) -> dict[str, Any]:
        """Retrieve the beliefs most salient to `query`, by similarity, emotion, recency and past use."""
        with turn(changes=True) as story:
            found = story.recall(query, person, count=count) if story.events else []
            return _plain({"beliefs": [item.to_dict() for item in found]})

    @server.tool(annotations=_FORGETS)
    async def reset(preset: str | None = None) -> dict[str, Any]:
        """Forget the whole story, and optionally switch to the preset "everyday", "tomi" or "hitom"."""
        with turn(changes=True) as story:
            forgotten = len(story.events)
            story.reset(preset)
            return {"forgotten": forgotten}

    return server
