"""Fits, checks and scores simulated sensor readings, which lie in Parquet files.

python examples/pipeline.py [ROWS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import goodfit as gf

SENSORS, ROWS_PER_FILE = 20_000, 500_000


def simulate(rows: int, seed: int) -> pl.DataFrame:
    """Power is 40 + 3·load + 0.5·temperature, plus noise with a standard deviation of 5."""
    random = np.random.default_rng(seed)
    load, temperature = random.uniform(0, 100, rows), random.normal(20, 8, rows)
    return pl.DataFrame(
        {
            "sensor": random.integers(SENSORS, size=rows),
            "load": load,
            "temperature": temperature,
            "power": 40 + 3 * load + 0.5 * temperature + random.normal(0, 5, rows),
        }
    )


def main(rows: int, folder: Path) -> None:
    for part, start in enumerate(range(0, rows, ROWS_PER_FILE), 1):
        table = simulate(min(ROWS_PER_FILE, rows - start), seed=part)
        table.write_parquet(folder / f"part{part}.parquet")
    readings = str(folder / "part*.parquet")

    fit = gf.fit("power ~ load + temperature", readings)
    print(f"{fit.equation}, on {fit.n:,} rows: {fit.check().verdict}")

    sensors = gf.fit_groups("power ~ load + temperature", readings, by="sensor")
    print(f"{len(sensors):,} sensors, with a median R² of {sensors['r2'].median():.4f}")

    fit.save(folder / "model.json")
    later = simulate(10_000, seed=0)
    score = gf.score(later["power"], gf.load(folder / "model.json").predict(later))
    print(f"On new rows, R² is {score.r2:.4f}")
    sys.exit(0 if score.reaches(0.99) else 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000, Path(scratch))
