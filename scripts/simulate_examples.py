"""Makes the simulated tables homes.csv and plate.csv in examples/.

uv run python scripts/simulate_examples.py
"""

from pathlib import Path

import numpy as np
import polars as pl

EXAMPLES = Path(__file__).parents[1] / "examples"


def homes(random: np.random.Generator, n: int = 120) -> pl.DataFrame:
    area = np.round(random.lognormal(4.7, 0.55, n))
    age = np.maximum(random.integers(-10, 90, n), 0)  # about a tenth are new
    district = random.choice(["centre", "suburb"], n)
    ageing = np.where(district == "centre", 0.004, -0.012)
    price = 5 * area**0.9 * np.exp(ageing * age + random.normal(0, 0.12, n))
    return pl.DataFrame(
        {"price": np.round(price).astype(int), "area": area.astype(int), "age": age}
    ).with_columns(district=pl.Series(district))


def plate(random: np.random.Generator) -> pl.DataFrame:
    dose = np.tile([0, 1, 3, 10, 30, 100, 300, 1000], 6)
    drug = np.repeat(["A", "B"], 24)
    ec50 = np.where(drug == "A", 12, 45)
    signal = 5 + 95 / (1 + (dose / ec50) ** 1.2) + random.normal(0, 3, dose.size)
    well = [f"{row}{column}" for row in "ABCDEF" for column in range(1, 9)]
    return pl.DataFrame({"well": well, "drug": drug, "dose": dose, "signal": np.round(signal, 1)})


if __name__ == "__main__":
    homes(np.random.default_rng(1)).write_csv(EXAMPLES / "homes.csv")
    plate(np.random.default_rng(1)).write_csv(EXAMPLES / "plate.csv")
