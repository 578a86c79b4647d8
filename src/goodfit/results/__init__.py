"""Frozen records of numbers."""
