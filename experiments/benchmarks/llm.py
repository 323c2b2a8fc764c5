"""Five hypotheses on a ten-turn dialogue: prefix reuse against a full pass for each hypothesis and turn."""

import time

import numpy as np

from bayestom import BayestomError, llm
from bayestom.dialogue import IntentionTracker, TokenLikelihood

SCENARIO = "A seller and a visitor meet at a stall of a weekend flea market, shortly before it closes."
INTENTIONS = [
    "to buy the brass lamp for as little as possible",
    "to learn what a similar lamp at home is worth",
    "to pass the time while waiting for a friend",
    "to sell a box of old records to the seller",
    "to find a birthday present for a relative",
]
TURNS = [
    ("Seller", "Good afternoon! Have a look around, and tell me if anything catches your eye."),
    ("Visitor", "Thank you. That brass lamp at the back is lovely. Does it still work?"),
    ("Seller", "It does. I rewired it myself last month, and the shade is the original one."),
    ("Visitor", "How old would you say it is? I have seen one very much like it."),
    ("Seller", "From the thirties, I think. They are getting hard to find in this condition."),
    ("Visitor", "And what do lamps like that usually go for these days?"),
    ("Seller", "A shop would ask two hundred, but I could let you have it for less."),
    ("Visitor", "Would it be worth much less if the base had a small dent in it?"),
    ("Seller", "A little less, perhaps. But this one has no dent, as you can see."),
    ("Visitor", "No, of course not. Well, that is good to know. Thanks for your time!"),
]


def measure(quick: bool) -> dict[str, float] | str:
    try:
        model = llm.LocalModel(f"HuggingFaceTB/SmolLM2-{'135M' if quick else '360M'}-Instruct", cache=False)
    except BayestomError as error:
        return str(error)
    import torch

    from bayestom.llm.cache import ReplyCache
    from bayestom.llm.prefixes import PlainReader

    def run() -> tuple[float, np.ndarray]:
        model._cache, started = ReplyCache(None), time.process_time()
        tracker = IntentionTracker(INTENTIONS, TokenLikelihood(model, SCENARIO), "Visitor")
        tracker.read(TURNS)
        return time.process_time() - started, np.array([update.log_likelihood for update in tracker.updates])

    torch.set_num_threads(1)
    shared_seconds, shared = run()
    model.reader = PlainReader(model.network)
    full_seconds, full = run()
    return {
        "llm_prefix_reuse_seconds": shared_seconds,
        "llm_full_passes_seconds": full_seconds,
        "llm_prefix_reuse_speedup": full_seconds / shared_seconds,
        "llm_largest_log_probability_difference": float(abs(shared - full).max()),
    }
