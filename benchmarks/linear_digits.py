"""Correct digits on NIST's linear and ANOVA reference sets, beside R's `lm` where R is installed.

python benchmarks/linear_digits.py FOLDER_THAT_HOLDS_nist
"""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from reference.nist_linear import (
    ANOVA_SETS,
    LINEAR_MODELS,
    anova_digits,
    certified_terms,
    digits,
    linear_digits,
)

R_FIT = """
given <- commandArgs(TRUE)
data <- read.table(given[1], skip = 60)
names(data) <- c("y", paste0("x", seq_len(ncol(data) - 1)))
cat(sprintf("%.17g", coef(lm(as.formula(given[2]), data))))
"""


def r_digits(folder, name):
    if not shutil.which("Rscript"):
        return ""
    path = folder / "nist" / "linear" / f"{name}.dat"
    words = subprocess.check_output(["Rscript", "-e", R_FIT, path, LINEAR_MODELS[name]]).split()
    if b"NA" in words:
        return "drops a term"
    return f"{digits(np.array(words, dtype=float), certified_terms(path.read_text())[:, 0]):.1f}"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    print(
        "| Set | Estimates | R's estimates | Standard errors | RSE | R² |\n|---" + "|--:" * 5 + "|"
    )
    for name in LINEAR_MODELS:
        first, *rest = (f"{each:.1f}" for each in linear_digits(folder, name))
        print("|", " | ".join([name, first, r_digits(folder, name), *rest]), "|")
    print("\n| Set | goodfit | Exact arithmetic on the same doubles |\n|---|--:|--:|")
    for name in ANOVA_SETS:
        print("| {} | {:.1f} | {:.1f} |".format(name, *anova_digits(folder, name)))
