"""Clauses to events: whom and what a phrase stands for, and what a verb does to them."""
