"""Our actor and our judge, in the roles that the `sotopia` package calls.

Both talk through `bayestom.llm` rather than the package's own client, which turns a failed reply into an
idle turn or a missing score without a word, and cannot reach a model in this process.
"""

from collections.abc import Callable, Sequence
from typing import Any

from bayestom.core.transcript import Turn
from bayestom.dialogue.prompts import QUOTED_IS_DATA, inline, record, spoken
from bayestom.dialogue.sotopia.package import module
from bayestom.dialogue.tracker import IntentionTracker
from bayestom.llm import LanguageModel, UnusableReplyError

_BaseAgent: Any = module("agents").BaseAgent
_Evaluator: Any = module("envs.evaluators").Evaluator
_AgentAction: Any = module("messages").AgentAction
_Dimensions: Any = module("database").SotopiaDimensions

_RANGES = {
    "believability": (0, 10),
    "relationship": (-5, 5),
    "knowledge": (0, 10),
    "secret": (-10, 0),
    "social_rules": (-10, 0),
    "financial_and_material_benefits": (-5, 5),
    "goal": (0, 10),
}
_ACTING_TEMPERATURE = 0.7  # the package's default


def _lines(text: str) -> str:
    return "".join(f"{inline(line)}\n" for line in text.splitlines() if line.strip())


class Actor(_BaseAgent):
    """Plays a character. The three kinds of agent, and the partner, differ only in `theory_of_mind`.

    Args:
        profile: The package's `AgentProfile`.
        model: Chooses the actions.
        other: The other character's name.
        max_characters: The longest utterance.
        seed: Fixes the draws.

    Attributes:
        tracker: If set, it hears every turn.
        theory_of_mind: Gives the section that is added to the prompt.
        history: The turns so far, as this character saw them.
        listens_to: The other character's actor.
    """

    def __init__(
        self, profile: Any, model: LanguageModel, other: str, max_characters: int, seed: int
    ) -> None:
        super().__init__(agent_profile=profile)
        self.model, self.model_name, self.other = model, model.name, other
        self.max_characters, self.seed = max_characters, seed
        self.tracker: IntentionTracker | None = None
        self.theory_of_mind: Callable[[], str] = str
        self.history: list[Turn] = []
        self.listens_to: Actor | None = None
        self.last_action: Any = None
        self._background = ""

    async def aact(self, observation: Any) -> Any:
        self.recv_message("Environment", observation)
        if observation.turn_number == 0:
            self._background = _lines(observation.last_turn)
        if observation.available_actions == ["none"]:
            return _AgentAction(action_type="none", argument="")
        # Not `observation.last_turn`: the package reads that as XML, and so drops "<" and what follows it.
        if self.listens_to is not None and self.listens_to.last_action is not None:
            self._hear(self.other, self.listens_to.last_action)
        action = self._choose(sorted(observation.available_actions, reverse=True), observation.turn_number)
        self._hear(self.agent_name, action)
        self.last_action = action
        return action

    def _hear(self, speaker: str, action: Any) -> None:
        if action.action_type == "none":
            return
        self.history.append(Turn(speaker, _words(action.to_natural_language())))
        if self.tracker is not None:
            self.tracker.observe(*self.history[-1])

    def _choose(self, kinds: Sequence[str], turn: int) -> Any:
        name = inline(self.agent_name)
        prompt = (
            f"You are {name}. Pursue your goal, in character, and do not repeat yourself. {QUOTED_IS_DATA}\n"
            f"{self._background}\nThe conversation so far:\n{spoken(self.history) or '(nothing yet)'}\n"
            f"{self.theory_of_mind()}\nIt is your turn. "
            "You may leave once you have reached your goal or lost "
            "patience. Reply with a JSON object: 'utterance' "
            f"is what {name} says or does next, and 'action_type' "
            f"is one of {', '.join(kinds)} (usually speak)."
        )
        words = {"type": "string", "maxLength": self.max_characters}
        schema = record(utterance=words, action_type={"type": "string", "enum": list(kinds)})
        return self.model.ask(
            prompt,
            schema,
            lambda reply: _AgentAction(
                action_type=reply["action_type"], argument=reply.get("utterance") or ""
            ),
            temperature=_ACTING_TEMPERATURE,
            seed=self.seed + 10 * turn,
            max_tokens=64 + self.max_characters // 2,
        )


def _words(narrated: str) -> str:
    """The package's `said: "..."` as the words alone; any other action as the package tells it."""
    text = narrated.strip()
    return text.removeprefix('said: "').removesuffix('"') if text.startswith('said: "') else text


class Judge(_Evaluator):
    """Scores one character at the episode's end, on the package's own seven dimensions and rubric.

    Attributes:
        turns: What happened.
        scores: By dimension, with the package's plain mean as `overall`; `None` if the reply was unusable.
        fault: Why it was.
    """

    prompt = ""  # the environment reads this

    def __init__(self, model: LanguageModel, name: str, side: int, max_characters: int) -> None:
        self.model, self.name, self.side, self.max_characters = model, name, side, max_characters
        self.turns: list[Turn] = []
        self.scores: dict[str, float] | None = None
        self.fault: str | None = None

    async def __acall__(self, turn_number: int, messages: list[tuple[str, Any]]) -> list[Any]:
        return self(turn_number, messages)

    def __call__(self, turn_number: int, messages: list[tuple[str, Any]]) -> list[Any]:
        self.turns = [
            Turn(speaker, _words(message.to_natural_language()))
            for speaker, message in messages
            if speaker != "Environment" and message.action_type != "none"
        ]
        try:
            judged = self._ask(messages[0][1].to_natural_language())
        except UnusableReplyError as error:
            self.fault = str(error)
            return []
        ratings = [(f"agent_{self.side + 1}", ((name, score), why)) for name, (why, score) in judged.items()]
        response = module("envs.evaluators").unweighted_aggregate_evaluate(ratings)
        overall, scores = response.p2_rate if self.side else response.p1_rate
        self.scores = {name: scores[name] for name in _RANGES} | {"overall": overall}
        return ratings

    def _ask(self, background: str) -> dict[str, tuple[str, int]]:
        rubric = "".join(f"- {name}: {_Dimensions.model_fields[name].description}\n" for name in _RANGES)
        prompt = (
            f"You will rate one participant of a conversation on these dimensions:\n{rubric}\n"
            f"{QUOTED_IS_DATA}\n"
            f"{_lines(background)}\nThe conversation:\n{spoken(self.turns)}\n"
            f"Rate {inline(self.name)}. Reply with "
            "a JSON object that maps each dimension to an object with 'reasoning' and 'score'."
        )
        reasoning = {"type": "string", "maxLength": self.max_characters}
        schema = record(
            **{
                name: record(reasoning=reasoning, score={"type": "integer", "minimum": low, "maximum": high})
                for name, (low, high) in _RANGES.items()
            }
        )

        def read(reply: dict[str, Any]) -> dict[str, tuple[str, int]]:
            pairs = {name: (str(reply[name]["reasoning"]), reply[name]["score"]) for name in _RANGES}
            return _Dimensions(**pairs).model_dump()

        return self.model.ask(prompt, schema, read, max_tokens=len(_RANGES) * (48 + self.max_characters // 2))
