"""Events that a passage may tell of, each with the statement that puts it to the model."""
