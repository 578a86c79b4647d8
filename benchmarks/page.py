"""How soon the page follows a dragged point, a new table and an edit, in real Chromium."""

import sys
import time

import numpy as np
from harness import ROOT, Result, duration, main

sys.path.insert(0, str(ROOT / "tests"))
from web.driving import centre, chromium, paste, served, settle

from goodfit import limits

MOVES, WARMING_MOVES = 200, 10
TARGET = 0.050
# From the pointer's event until the frame that holds the new curve has been painted. A message
# posted from an animation frame is handled after that frame's paint.
STOPWATCH = """() => {
    let moved;
    window.addEventListener("pointermove", (event) => (moved = event.timeStamp), true);
    const painted = new MessageChannel();
    painted.port1.onmessage = () => window.lap(performance.now() - moved);
    const onNewAnswer = () => requestAnimationFrame(() => painted.port2.postMessage(0));
    const equation = document.querySelector("#equation");
    new MutationObserver(onNewAnswer).observe(equation, {childList: true});
}"""
FITTED = """(count) => document.querySelector("#facts dd")?.textContent === count"""


def dragging_a_point():
    noise = np.random.default_rng(0).normal(0, 8, 100)
    with served() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(address)
        settle(page)
        paste(page, "x\ty\n" + "".join(f"{x}\t{x + e:.2f}\n" for x, e in enumerate(noise)))
        x, y = centre(page.locator('#points [data-row="50"] .dot'))
        page.mouse.move(x, y)
        page.mouse.down()
        page.evaluate(STOPWATCH)
        seconds = []
        for move in range(WARMING_MOVES + MOVES):
            before = page.inner_text("#equation")
            page.evaluate("() => { window.took = new Promise((lap) => (window.lap = lap)); }")
            page.mouse.move(x, y + 10 + 4 * (move % 25))
            seconds.append(page.evaluate("window.took") / 1000)
            assert page.inner_text("#equation") != before, "the fit did not follow the point"
    median, slow = np.percentile(seconds[WARMING_MOVES:], [50, 95])
    tail = f"(95% within {duration(slow)})"
    work = "move to redraw, line on 100 points (median)"
    return Result(
        work, f"{duration(median)} {tail}", "", "", f"< {duration(TARGET)}", median < TARGET
    )


def opening_and_editing(count):
    """Until each new fit is shown. The remedies follow it, and are waited for between the steps."""
    noise = np.random.default_rng(0).normal(0, count / 10, count)
    text = "x,y\n" + "".join(f"{x},{x + e:.2f}\n" for x, e in enumerate(noise))
    file = {"name": "table.csv", "mimeType": "text/csv", "buffer": text.encode()}
    with served() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        page.goto(address)

        def until_fitted(rows, action):
            settle(page)
            start = time.perf_counter()
            action()
            page.wait_for_function(FITTED, arg=f"{rows:,}")
            return duration(time.perf_counter() - start)

        opening = until_fitted(count, lambda: page.set_input_files("#file", file))
        editing = until_fitted(count - 1, page.locator("#sheet tbody th button").first.click)
    work = f"open a file of {count:,} rows; leave one out"
    return Result(work, f"{opening}; {editing}", "", "", "", None)


def small_table():
    return opening_and_editing(20)


def medium_table():
    return opening_and_editing(10_000)


def largest_table():
    return opening_and_editing(limits.PAGE_CELLS // 2)


BENCHMARKS = [dragging_a_point, small_table, medium_table, largest_table]

if __name__ == "__main__":
    main(BENCHMARKS)
