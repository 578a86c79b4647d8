"""`python -m goodfit` is the `goodfit` command."""

from goodfit.cli import main

if __name__ == "__main__":
    main(prog_name="goodfit")
