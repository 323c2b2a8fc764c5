"""A question in English to a typed question."""
