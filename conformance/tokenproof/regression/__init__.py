"""Whether any count moved between two states of a model."""
