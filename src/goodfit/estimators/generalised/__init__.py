"""The parts of a generalised linear fit, beside its families and its solver."""
