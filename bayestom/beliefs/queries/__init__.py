"""Typed questions, their answers, and summaries of who believes what."""
