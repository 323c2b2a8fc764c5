"""How beliefs follow from what people perceive and hear: the model and its filter."""
