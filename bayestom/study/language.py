"""A language model on any task: its belief about the partner, and its play with or without a belief."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError, check_choice, check_count
from bayestom.core.transcript import Turn
from bayestom.dialogue.likelihood import TokenLikelihood
from bayestom.dialogue.policy import theory_of_mind_section
from bayestom.dialogue.prompts import QUOTED_IS_DATA, inline, record, spoken
from bayestom.inference.posterior import Posterior, log, log_sum, update
from bayestom.llm import LanguageModel, RemoteModel, quote
from bayestom.planning.process import EpisodeOverError
from bayestom.task.narration import PARTNER, US
from bayestom.task.task import Task
from bayestom.task.viewpoint import AnyBelief, Percept

LANGUAGE_AGENTS = {
    "llm": "a language model alone",
    "llm-tom": "a language model with its own belief",
    "llm-exact": "a language model with the exact belief",
}
MAX_SENTENCES = 500  # hypotheses times the partner's moves, which are all scored at each step


class Story(NamedTuple):
    """An episode so far: its words, the exact belief, the last percept, and the model's own evidence."""

    setting: str
    turns: tuple[Turn, ...]
    exact: AnyBelief
    percept: Percept
    log_belief: np.ndarray
    evidence: tuple[np.ndarray, ...] = ()


@dataclass(frozen=True)
class LanguageBelief:
    """A watcher whose likelihoods are a language model's probabilities for the partner's moves.

    The model reads one hypothesis in words, and the last few steps. It starts from the task's prior, and
    takes the hypothesis to hold for the whole episode.

    Attributes:
        temperature: Log-likelihoods are divided by it.
        memory: How many earlier steps the model reads; by default the task's own number.
    """

    task: Task
    model: LanguageModel
    temperature: float = 1.0
    memory: int | None = None

    def recent(self, turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
        steps = (
            self.task.narrator.memory if self.memory is None else check_count("memory", self.memory, least=0)
        )
        return turns[max(0, len(turns) - 2 * steps) :]

    def _evidence(self, story: Story, ours: Turn, reply: int) -> np.ndarray:
        """Each hypothesis's probabilities are normalised over the few things that the partner can say."""
        narrator = self.task.narrator
        if len(narrator.intentions) * len(narrator.replies) > MAX_SENTENCES:
            raise TooLargeError(
                f"a language model weighs at most {MAX_SENTENCES} pairs of a hypothesis and a move."
            )
        history = self.recent(story.turns) + (() if narrator.simultaneous else (ours,))
        cases = [(history, Turn(PARTNER, move)) for move in narrator.replies]
        scores = TokenLikelihood(self.model, story.setting).many(narrator.intentions, cases)
        return scores[reply] - log_sum(scores, axis=0)

    def tell(self, observation: np.ndarray, state: tuple[Story, int] | None, *, weigh: bool = True) -> Story:
        """The story after an observation. Without `weigh`, the model's belief stays as it is."""
        viewpoint, narrator = self.task.viewpoint, self.task.narrator
        percept = viewpoint.read(observation)
        if state is None:
            exact = viewpoint.first(percept)
            return Story(narrator.setting(percept), (), exact, percept, log(viewpoint.hypotheses(exact)))
        story, action = state
        ours, reply = (
            Turn(US, narrator.our_turn(story.exact, story.percept, action)),
            narrator.reply_in(percept),
        )
        if weigh:
            evidence = self._evidence(story, ours, reply)
            log_belief = update(story.log_belief, evidence / self.temperature)[0]
            story = story._replace(log_belief=log_belief, evidence=(*story.evidence, evidence))
        turns = (*story.turns, ours, Turn(PARTNER, narrator.replies[reply]))
        return story._replace(
            turns=turns, exact=viewpoint.after(story.exact, action, percept), percept=percept
        )

    def __call__(self, observation: np.ndarray, state: tuple[Story, int] | None) -> tuple[np.ndarray, Story]:
        story = self.tell(observation, state)
        return np.exp(story.log_belief), story


class LanguageAgent:
    """A policy in which a language model chooses, given the setting, the last few steps and perhaps a belief.

    The belief is the "Theory of Mind" section of Xia et al. (2025). It is rounded to tenths, so that prompts
    repeat and their replies can be reused. A local model takes its likeliest move; a server is asked to name
    one.
    """

    def __init__(self, task: Task, model: LanguageModel, kind: str = "llm") -> None:
        check_choice("language agent", kind, LANGUAGE_AGENTS)
        if kind != "llm" and not task.viewpoint.scores_beliefs:
            raise BayestomError(
                f"the task {task.name!r} has no hypotheses for {kind} to hold a belief about."
            )
        self.task, self.model, self.kind, self._reader = task, model, kind, LanguageBelief(task, model)
        self.about = {
            "prior": task.name,
            "objective": "-",
            "method": f"{LANGUAGE_AGENTS[kind]}, {model.name}",
        }

    def _section(self, belief: np.ndarray) -> str:
        rounded = np.maximum(belief.round(1), 0.1 * (belief == belief.max()))
        held = Posterior({"intention": self.task.narrator.intentions}, log(rounded / rounded.sum()))
        return theory_of_mind_section(held, PARTNER)

    def _choose(self, story: Story, section: str) -> int:
        narrator = self.task.narrator
        moves = [
            narrator.our_turn(story.exact, story.percept, action) for action in range(len(narrator.actions))
        ]
        prompt = f"{inline(story.setting)} {US} plays to score as much as possible.\n{section}\n"
        prompt += spoken(self._reader.recent(story.turns))
        if not isinstance(self.model, RemoteModel):
            return int(
                self.model.score([f"{prompt}{US}:"] * len(moves), [f" {quote(m)}" for m in moves]).argmax()
            )
        listed = ", ".join(map(quote, narrator.actions))
        question = f"{QUOTED_IS_DATA} You are {US}. "
        question += f"Reply with a JSON object whose 'move' is your next one, of {listed}."
        schema = record(move={"type": "string", "enum": list(narrator.actions)})
        return self.model.ask(prompt + question, schema, lambda reply: narrator.actions.index(reply["move"]))

    def __call__(self, observation: np.ndarray, state: Any = None) -> dict[str, Any]:
        try:
            story = self._reader.tell(observation, state, weigh=self.kind == "llm-tom")
        except EpisodeOverError:
            return {"action": self.task.viewpoint.last_resort, "state": state}
        if self.kind == "llm":
            action = self._choose(story, "")
            return {"action": action, "state": (story, action)}
        exact = self.kind == "llm-exact"
        belief = self.task.viewpoint.hypotheses(story.exact) if exact else np.exp(story.log_belief)
        action = self._choose(story, self._section(belief))
        return {"action": action, "state": (story, action), "belief": belief}
