"""Folds over blocks of rows: every look at the data is one of these."""
