"""Statistics that say how good a Solution is."""
