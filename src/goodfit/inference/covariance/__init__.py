"""Estimates of the coefficients' covariance."""
