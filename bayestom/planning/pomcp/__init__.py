"""POMCP, compiled and in pomdp-py, and the values that guide both."""
