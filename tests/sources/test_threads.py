"""BLAS is left as the caller set it, however a scan ends."""

import os
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import goodfit as gf
from goodfit.sources.threads import single_threaded_blas, tuned


def blas_threads():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


@pytest.mark.parametrize("threads", [1, 2])
def test_after_batches_that_are_left_unfinished(threads):
    x = np.arange(1_000.0)
    fit = gf.fit_xy(x, x % 7)
    with threadpool_limits(2, "blas"), tuned(block_rows=50, threads=threads):
        before = blas_threads()
        batches = fit.row_batches()
        next(batches)
        for _ in range(500):  # the blocks that were taken ahead finish meanwhile
            if blas_threads() == before:
                break
            time.sleep(0.01)
        assert blas_threads() == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_in_a_process_forked_during_a_scan():
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        with single_threaded_blas:
            if not (child := os.fork()):
                os._exit(blas_threads() != before)
    assert os.waitpid(child, 0)[1] == 0
