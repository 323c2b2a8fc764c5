"""The neural reader: an entailment model scores the events that bear on a question."""
