"""Logs of behaviour: their cells, their order, and reading them for a model."""
