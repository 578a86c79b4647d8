"""Terms whose columns are learnt from the data."""
