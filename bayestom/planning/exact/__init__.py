"""The Bayes-optimal action values of one belief, by search with an upper bound."""
