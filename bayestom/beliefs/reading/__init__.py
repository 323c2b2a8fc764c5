"""The offline reader: English stories to events, and English questions to typed ones. See docs/reading.md."""
