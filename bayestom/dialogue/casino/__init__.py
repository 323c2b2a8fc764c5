"""Real people's priorities in CaSiNo, from their utterances alone.

likelihood = FittedLikelihood(read_speakers("casino_train.json", labelled=True))
tracker = IntentionTracker(ORDERS, likelihood, partner="Sam")
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
