"""Text to sentences, sentences to tokens, and tokens to clauses."""
