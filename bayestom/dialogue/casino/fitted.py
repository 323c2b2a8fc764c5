"""The default likelihood for CaSiNo: fitted to labelled dialogues, with no language model.

Two small models each give logits for a speaker's order from the turns so far, and are averaged. Under
CaSiNo's uniform prior, Bayes' rule makes the change in those logits since the speaker's last utterance the
log-likelihood of what was said in between. That is what enters the filter.
"""

from collections.abc import Sequence

import numpy as np

from bayestom.core.errors import BayestomError, check_choice, check_count
from bayestom.core.transcript import Turn
from bayestom.dialogue.casino.corpus import ORDERS, Speaker
from bayestom.dialogue.casino.network import RecurrentModel
from bayestom.dialogue.casino.phrases import PhraseModel
from bayestom.dialogue.casino.sides import TRAINING_TURNS, Dialogue


class FittedLikelihood:
    """A `Likelihood` over the six orders of priorities.

    Args:
        speakers: Labelled speakers. A dialogue counts if both of its sides are among them.
        networks: How many recurrent networks to average; 0 leaves the phrase model alone.
        seed: Fixes their training.
    """

    def __init__(self, speakers: Sequence[Speaker], *, networks: int = 4, seed: int = 0) -> None:
        labels: dict[tuple[Turn, ...], dict[bool, int]] = {}
        for speaker in speakers:
            side = speaker.name != speaker.turns[0].speaker
            labels.setdefault(speaker.turns, {})[side] = check_choice("order", speaker.order, ORDERS)
        complete = {turns: sides for turns, sides in labels.items() if len(sides) == 2}
        if not complete:
            raise BayestomError("training needs at least one dialogue in which both sides speak.")
        dialogues = [Dialogue.of(turns[:TRAINING_TURNS]) for turns in complete]
        orders = np.array([[sides[False], sides[True]] for sides in complete.values()])
        self._models: list[PhraseModel | RecurrentModel] = [PhraseModel(dialogues, orders)]
        if check_count("networks", networks, least=0):
            self._models.append(RecurrentModel(dialogues, orders, networks, seed))

    def log_likelihoods(self, speakers: Sequence[Speaker]) -> list[np.ndarray]:
        """For each speaker, `[utterance, order]`. A row depends only on the turns up to that utterance."""
        distinct = list(dict.fromkeys(speaker.turns for speaker in speakers))
        dialogues = [Dialogue.of(turns) for turns in distinct]
        logits = np.mean([model.scores(dialogues) for model in self._models], axis=0)
        by_dialogue = dict(
            zip(distinct, np.split(logits, np.cumsum([len(t) for t in distinct])), strict=False)
        )
        return [
            np.diff(by_dialogue[s.turns][[turn.speaker == s.name for turn in s.turns]], axis=0, prepend=0.0)
            for s in speakers
        ]

    def __call__(self, intentions: Sequence[str], history: Sequence[Turn], utterance: Turn) -> np.ndarray:
        columns = [check_choice("order", intention, ORDERS) for intention in intentions]
        (rows,) = self.log_likelihoods([Speaker(None, utterance.speaker, (*history, utterance))])
        return rows[-1, columns]
