"""What a small command does not load."""

import subprocess
import sys
from pathlib import Path

POINTS = Path(__file__).parents[2] / "examples" / "calculator.csv"
AFTER_A_FIT = """
import sys
from goodfit.cli import main

main(["fit", sys.argv[1]], standalone_mode=False)
print("loaded:", *sorted({"chardet", "xopen", "numpy.f2py", "numpy.testing"} & set(sys.modules)))

import numpy
from numpy import ma

numpy.testing.assert_equal(ma.masked_invalid([1, numpy.nan]).sum(), 1)
assert numpy.testing is sys.modules["numpy.testing"]
"""


def test_a_fit_loads_no_unused_library_and_numpy_stays_whole():
    printed = subprocess.check_output([sys.executable, "-c", AFTER_A_FIT, POINTS], encoding="utf-8")
    assert printed.endswith("loaded:\n")
