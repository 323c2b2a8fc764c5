"""The five learners, as data. `dataclasses.replace` makes another from one of them."""

from dataclasses import dataclass, fields

from bayestom.core.errors import BayestomError, check_choice, check_count

SEEDS = (7, 11, 17, 23, 29)  # the paper's
BLOCK = 200  # episodes drawn at once; a run is saved only between blocks
MAX_UNITS, MAX_EPISODES, MAX_SEED = 512, 10**9, 2**31 - 1


@dataclass(frozen=True)
class Variant:
    """A network and how it is trained. The defaults are the paper's recipe.

    Attributes:
        belief: Has heads for the partner's style and next action; the policy head reads the style
            probabilities.
        context: Adds the hand-made action priors to the logits, and pays the stall penalty in training.
        deep: Has a layer before the GRU cell, which also reads our last action, and one after it.
        method: `reinforce` on the published reward, or `ppo` on ControlScore's utility. Under `ppo` the
            learning rate and the entropy bonus fall linearly to 0 over the run.
        batch: Episodes played for each update; a divisor of 200.
        epochs: Gradient steps on each batch.
        teacher_weight, style_weight, reply_weight: The weights of the added cross-entropies.
    """

    name: str
    belief: bool = False
    context: bool = False
    deep: bool = False
    units: int = 64
    method: str = "reinforce"
    batch: int = 1
    epochs: int = 1
    learning_rate: float = 3e-4
    discount: float = 0.98
    entropy_bonus: float = 0.01
    teacher_weight: float = 0.25
    style_weight: float = 0.25
    reply_weight: float = 0.08

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is float:
                if not isinstance(value, int | float) or not 0 <= value < 1e6:
                    raise BayestomError(f"{field.name} must be a number of at least 0, not {value!r:.80}.")
            elif type(value) is not field.type:
                raise BayestomError(f"{field.name} cannot be {value!r:.80}: its type is wrong.")
        check_choice("method", self.method, ("reinforce", "ppo"))
        check_count("units", self.units, most=MAX_UNITS)
        check_count("epochs", self.epochs, most=100)
        if BLOCK % check_count("batch", self.batch):
            raise BayestomError(f"batch must divide {BLOCK}, and {self.batch} does not.")


VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("plain", teacher_weight=0.35),
        Variant("belief", belief=True),
        Variant("context", context=True),
        Variant("fused", belief=True, context=True),
        Variant(
            "best",
            belief=True,
            deep=True,
            method="ppo",
            batch=40,
            epochs=2,
            learning_rate=3e-3,
            discount=1.0,
            entropy_bonus=0.3,
            teacher_weight=0.0,
        ),
    )
}


def find_variant(variant: "str | Variant") -> Variant:
    if isinstance(variant, Variant):
        return variant
    check_choice("variant", variant, VARIANTS)
    return VARIANTS[variant]
