"""Simulators: what every one offers, and those of a model in a world and of a decision process."""
