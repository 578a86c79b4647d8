"""The distributions that a generalised linear model may assume of y, one to a module."""
