"""The parts of a fit that absorbs factors: their levels, and the projection off them."""
