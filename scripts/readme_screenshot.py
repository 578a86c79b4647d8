"""Makes docs/images/page.png: the page as it opens.

uv run python scripts/readme_screenshot.py
"""

import io
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from web.driving import chromium, served, settle  # noqa: E402

if __name__ == "__main__":
    with served() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 700}, device_scale_factor=1.25)
        page.goto(address)
        settle(page)
        screenshot = Image.open(io.BytesIO(page.screenshot(animations="disabled")))
    # The page has few colours, so a palette loses nothing that shows, and shrinks the file.
    screenshot.quantize(256, Image.Quantize.MAXCOVERAGE).save(
        ROOT / "docs/images/page.png", optimize=True
    )
