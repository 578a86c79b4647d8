"""The members of `design.basis.BASES`: terms whose columns are learnt from the data."""
