"""Tests, intervals and predictions."""
