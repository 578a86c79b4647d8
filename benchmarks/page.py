"""How soon the page follows a dragged point, in real Chromium."""

import sys

import numpy as np
from harness import ROOT, Result, duration, main

sys.path.insert(0, str(ROOT / "tests"))
from web.driving import centre, chromium, paste, served, settle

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


BENCHMARKS = [dragging_a_point]

if __name__ == "__main__":
    main(BENCHMARKS)
