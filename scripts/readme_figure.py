"""Draws the README's figure: the calculator's six points, with R² as a ratio of areas.

uv run python scripts/readme_figure.py
"""

import io
from pathlib import Path

from PIL import Image

import goodfit as gf

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    fit = gf.fit("y ~ x", ROOT / "examples" / "calculator.csv", curve="quadratic")
    image = Image.open(io.BytesIO(fit.image("squares", dpi=130))).convert("RGB")
    # A palette makes the file a third of the size, and looks the same.
    small = image.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(ROOT / "docs" / "images" / "squares.png", optimize=True)
