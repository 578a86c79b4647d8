"""Least squares for a function that need not be linear in its parameters."""
