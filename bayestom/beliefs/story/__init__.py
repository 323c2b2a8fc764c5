"""What happened in a story, and who was placed to perceive it. Nothing here is uncertain."""
