"""The side that is not the model's."""
