"""From a model and observed data to a posterior over the model's parameters.

A `likelihood` sums the hidden states out. A `design` says which parameters differ by condition or by
subject. Together they make a `target`, which `laplace` rescales and `nuts` samples.
"""
