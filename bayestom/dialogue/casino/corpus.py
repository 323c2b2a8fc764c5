"""The CaSiNo corpus (Chawla et al., 2021): two campers divide food, water and firewood.

Only the utterances become a `Speaker`'s turns. Submitted deals are dropped, and of the participant records
only the order of priorities is read, as a label.
"""

import unicodedata
from collections.abc import Sequence
from itertools import permutations
from typing import Any, NamedTuple

from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.core.files import PathLike, read_json
from bayestom.core.transcript import Turn, visible

ITEMS = ("Food", "Water", "Firewood")
ORDERS = tuple(">".join(order) for order in permutations(ITEMS))
MAX_BYTES, MAX_TURNS, MAX_CHARACTERS = 100_000_000, 200, 5_000

_MOVES = ("Submit-Deal", "Accept-Deal", "Reject-Deal", "Walk-Away")


class Speaker(NamedTuple):
    """One side of one dialogue.

    Attributes:
        turns: Both sides' utterances.
        order: The true priorities, such as `"Food>Water>Firewood"`, if the file has them.
    """

    dialogue_id: Any
    name: str
    turns: tuple[Turn, ...]
    order: str | None = None


def read_speakers(path: PathLike, *, labelled: bool = False) -> list[Speaker]:
    """Every speaker in a CaSiNo file. With `labelled`, one without priorities is an error."""
    return parse_speakers(read_json(path, max_bytes=MAX_BYTES), str(path), labelled=labelled)


def parse_speakers(document: Any, source: str, *, labelled: bool = False) -> list[Speaker]:
    dialogues = [document] if isinstance(document, dict) and "chat_logs" in document else document
    if not isinstance(dialogues, list) or not dialogues:
        raise BayestomError(f"{source} must be a JSON list of CaSiNo dialogues, each with 'chat_logs'.")
    speakers = []
    for index, dialogue in enumerate(dialogues):
        place = f"{source}, dialogue {index + 1}"
        if not isinstance(dialogue, dict) or not isinstance(dialogue.get("chat_logs"), list):
            raise BayestomError(f"{place}: expected an object with a list 'chat_logs'.")
        dialogue_id, turns = dialogue.get("dialogue_id", index), _utterances(dialogue["chat_logs"], place)
        if isinstance(dialogue_id, dict | list):
            raise BayestomError(f"{place}: 'dialogue_id' must be a number or text.")
        for name in sorted({turn.speaker for turn in turns}):
            order = _order(dialogue, name)
            if labelled and order is None:
                raise BayestomError(
                    f"{place}: participant_info.{name}.value2issue must map High, Medium and Low "
                    "to Food, Water and Firewood. Training needs these labels."
                )
            speakers.append(Speaker(dialogue_id, name, turns, order))
    if not speakers:
        raise BayestomError(f"{source} holds no utterances.")
    return speakers


def _utterances(log: Sequence[Any], place: str) -> tuple[Turn, ...]:
    turns = []
    for number, entry in enumerate(log, start=1):
        if not (isinstance(entry, dict) and all(isinstance(entry.get(key), str) for key in ("id", "text"))):
            raise BayestomError(f"{place}, chat_logs entry {number}: 'id' and 'text' must both be text.")
        if (text := visible(entry["text"]).strip()) not in _MOVES:
            turns.append(Turn(entry["id"], text))
    if len({turn.speaker for turn in turns}) > 2:
        raise BayestomError(f"{place} has more than two speakers. Check the 'id' of each utterance.")
    if len(turns) > MAX_TURNS or any(len(turn.text) > MAX_CHARACTERS for turn in turns):
        raise TooLargeError(
            f"{place} is past the limit of {MAX_TURNS} turns of {MAX_CHARACTERS:,} characters."
        )
    return tuple(turns)


def _order(dialogue: Any, name: str) -> str | None:
    try:
        labels = dialogue["participant_info"][name]["value2issue"]
        issues = {_keyword(level): _keyword(item) for level, item in labels.items()}
        order = ">".join(issues[level] for level in ("High", "Medium", "Low"))
    except (KeyError, TypeError, AttributeError):
        return None
    return order if order in ORDERS else None


def _keyword(text: str) -> str:
    """An item or a level in the corpus's spelling."""
    return unicodedata.normalize("NFKC", visible(text)).strip().removesuffix(".").capitalize()
