"""A story as passages of words, with its people found and its pronouns resolved."""
