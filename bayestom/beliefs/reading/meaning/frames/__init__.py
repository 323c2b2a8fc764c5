"""The frames. Each is a function that reads one kind of clause, and returns whether the clause fitted."""
