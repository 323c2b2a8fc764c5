"""A problem or a process as the arrays that the planners simulate, with every state, lapse and misreading."""
