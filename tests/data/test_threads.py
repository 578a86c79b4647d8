"""BLAS is left as the caller set it, however a scan ends."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import goodfit as gf
from goodfit.data.threads import in_order, single_threaded_blas, tuned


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


@pytest.mark.skipif(os.cpu_count() < 2, reason="BLAS needs two cores to have two threads")
def test_after_fits_from_one_thread_and_from_several():
    """In a new process, where no `threadpool_limits` of a test's own puts the setting back."""
    program = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from threadpoolctl import ThreadpoolController
import goodfit as gf
from goodfit.data.threads import tuned

blas, X = ThreadpoolController(), np.random.default_rng(0).normal(size=(200_000, 4))

def fit(_):
    with tuned(block_rows=10_000, threads=3):
        gf.fit_xy(X[:, 1:], X[:, 0])

before = blas.info()
for each in range(5):
    fit(each)
    assert blas.info() == before
with ThreadPoolExecutor(4) as pool:
    list(pool.map(fit, range(12)))
    assert blas.info() == before
with blas.limit(limits=1):  # the caller can still set it
    assert blas.info() != before
"""
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", program], env=settings, check=True)


def test_blas_has_one_thread_during_a_scan():
    def numpy_threads():
        return min(blas_threads())  # SciPy's own BLAS, if it was loaded later, is not held

    with threadpool_limits(2, "blas"), single_threaded_blas.keep_limit():
        assert list(in_order([numpy_threads] * 20, 2)) == [1] * 20
