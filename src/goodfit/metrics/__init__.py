"""Measures of fit, for a model or for any predictions."""
