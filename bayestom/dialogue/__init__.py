"""Intentions in dialogue: propose them, weigh each utterance, and steer a policy by the belief.

    tracker = IntentionTracker(["to buy", "to browse"], TokenLikelihood(model, scenario), partner="Ann")
    tracker.observe("Ann", "How much is the lamp?")
    tracker.theory_of_mind()

After Xia et al., "Probabilistic Modeling of Intentions in Socially Intelligent LLM Agents" (SToM).
`casino`, `narration`, `negotiation` and `sotopia` measure it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
