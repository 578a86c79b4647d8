"""The coordinates of what each figure shows."""
