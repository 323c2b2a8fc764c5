"""Suites of scenarios: what one is, how its file is read, and the built-in ones."""
