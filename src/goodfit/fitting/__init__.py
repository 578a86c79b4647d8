"""Least squares: from a design and a source to a Solution."""
