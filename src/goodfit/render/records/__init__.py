"""One presenter for each record. `results.views` registers them."""
