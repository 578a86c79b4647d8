"""Formats records as text, markup and figures. It computes no statistic."""
