"""The `goodfit` program, which is also `python -m goodfit`."""

import gc
import os


def run() -> None:
    # Passes hold BLAS to one thread anyway, and its idle threads spin while the libraries load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading makes many objects and no garbage: collecting them took a tenth of a short command.
    gc.set_threshold(300_000)

    from goodfit.cli import main

    try:
        main(prog_name="goodfit")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
