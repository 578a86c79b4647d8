"""How often the 95% limits of rivals hold their true gaps, over seeded samples.

    python benchmarks/rivals.py [SAMPLES]

Each sample is a group of one table. The rivals' errors share half of their variance, and are
scaled to the RMSEs in each heading. A sample counts if every rival's limits hold its true gap,
which among equals means that none is called worse.
"""

from __future__ import annotations

import sys

import numpy as np

import goodfit as gf

RMSES = ((1, 1), (1, 1, 1, 1, 1), (1, 1.2), (1, 2), (1, 1, 1.1, 1.2, 2))
ROWS = (10, 100, 2000)
# Each has variance 1. The squares of t(3) have no variance.
ERRORS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "normal, weighted": lambda rng, shape: rng.normal(size=shape),
    "t(5)": lambda rng, shape: rng.standard_t(5, shape) / np.sqrt(5 / 3),
    "t(3)": lambda rng, shape: rng.standard_t(3, shape) / np.sqrt(3),
}


def coverage(errors, n, rmses, samples):
    rng, size, rmses = np.random.default_rng(n), n * samples, np.array(rmses)
    shared, *own = ERRORS[errors](rng, (len(rmses) + 1, size))
    data = {f"p{at}": rmse * (shared + own[at]) / np.sqrt(2) for at, rmse in enumerate(rmses)}
    rivals, weights = list(data), rng.lognormal(size=size) if "weighted" in errors else None
    data |= {"y": np.zeros(size), "sample": np.arange(size) // n}
    table = gf.score("y", rivals, data, by="sample", weights=weights).table
    low, high, verdict = (
        table[name].to_numpy().reshape(-1, samples) for name in ("gap_low", "gap_high", "verdict")
    )
    is_best = verdict == "best"
    gaps = rmses[:, None] - rmses[is_best.argmax(axis=0)]
    return (is_best | ((low <= gaps) & (gaps <= high))).all(axis=0).mean()


if __name__ == "__main__":
    samples = int(sys.argv[1]) if sys.argv[1:] else 2000
    print("| Errors | Rows |", " | ".join(", ".join(map(str, each)) for each in RMSES), "|")
    print("|---" * (len(RMSES) + 2) + "|")
    for errors in ERRORS:
        for n in ROWS:
            cells = (f"{coverage(errors, n, rmses, samples):.1%}" for rmses in RMSES)
            print(f"| {errors} | {n:,} |", " | ".join(cells), "|", flush=True)
