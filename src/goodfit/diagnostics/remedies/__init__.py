"""Candidate cures, tried on a sample of the rows. `ranking` compares them."""
