"""The adequacy checks, one to a file. `verdict` runs them in one scan and weighs them."""
