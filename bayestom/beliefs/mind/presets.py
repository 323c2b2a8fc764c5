"""The parameters of the one model, and the three named settings of them."""

from dataclasses import dataclass, fields

from bayestom.core.errors import BayestomError, check_choice, check_probability


@dataclass(frozen=True)
class Preset:
    """The model's parameters. The defaults are `everyday`; they are our choices and not fitted to people.

    Attributes:
        see_present: Someone in the room perceives an event.
        see_presumed: The same for someone whom the story has not placed yet, but who acts there later.
        see_glancing: Someone who comes in notices a thing lying in the open.
        see_distracted: Someone asleep, busy or turned away perceives an event.
        see_absent: Someone elsewhere learns of a change in a way that the story leaves out.
        honesty: The prior that a speaker is honest, which is also their reputation.
        sincere_if_honest, sincere_if_dishonest: A speaker means what they say.
        slip: A sincere speaker misspeaks, or a liar tells what they believe.
        accept_eyewitness: A listener who saw the thing, and has not left since, takes another's word.
        accept_fresher: The same for one who was there later than the speaker.
        accept_staler: The same for anyone else.
        accept_suspected: What is left of these when the listener suspects the speaker.
        resistance: The share of acceptance that a fully charged belief takes away.
        optimism: A speaker expects to be believed, whatever the listener saw.
        shared_hearsay: One listener expects another to have been persuaded.
        deep_speech: Speech reaches beliefs of order 3 and more.
        search_lapse: Someone searches where they did not believe the thing to be.
        search_revises: Such a search shows a belief formed off stage.
        open_containers: Whoever enters a room sees where everything is.
        admit_ignorance: A chain that shared no event answers "unknown", and not the first place told.
    """

    see_present: float = 0.99
    see_presumed: float = 0.85
    see_glancing: float = 0.2
    see_distracted: float = 0.05
    see_absent: float = 0.015
    honesty: float = 0.9
    sincere_if_honest: float = 0.99
    sincere_if_dishonest: float = 0.3
    slip: float = 0.002
    accept_eyewitness: float = 0.04
    accept_fresher: float = 0.8
    accept_staler: float = 0.96
    accept_suspected: float = 0.05
    resistance: float = 0.4
    optimism: float = 0.0
    shared_hearsay: float = 1.0
    deep_speech: float = 1.0
    search_lapse: float = 0.002
    search_revises: float = 0.8
    open_containers: bool = False
    admit_ignorance: bool = True

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if item.type is not bool:
                check_probability(item.name, value)
            elif not isinstance(value, bool):
                raise BayestomError(f"{item.name} must be true or false, not {value!r}.")


_BENCHMARK = {"see_present": 0.999, "see_absent": 0.0, "resistance": 0.0}
PRESETS = {
    "everyday": Preset(),
    "tomi": Preset(**_BENCHMARK, open_containers=True, admit_ignorance=False),
    "hitom": Preset(
        **_BENCHMARK,
        honesty=0.5,
        accept_eyewitness=0.0,
        accept_fresher=0.0,
        accept_staler=0.999,
        accept_suspected=1.0,
        optimism=1.0,
        shared_hearsay=0.0,
        deep_speech=0.0,
        open_containers=True,
        admit_ignorance=False,
    ),
}


def preset_of(preset: str | Preset) -> Preset:
    """The parameters that a name stands for."""
    if isinstance(preset, Preset):
        return preset
    check_choice("preset", preset, PRESETS)
    return PRESETS[preset]
