"""What a fitted model is: its specification, its solution, and its saved form."""
