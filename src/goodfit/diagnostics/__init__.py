"""Whether a model is adequate, and what its figures show."""
