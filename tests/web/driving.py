"""Starts the page and a real browser: for the tests, the benchmark and the README's screenshot."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

# .ci/run points this at the command that the wheel installed.
PROGRAM = os.environ.get("GOODFIT_PROGRAM") or str(Path(sys.executable).with_name("goodfit"))
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
_STAY_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SETTLED = """() => document.querySelector("main").ariaBusy === "false"
    && !document.querySelector("[aria-busy=true]")"""
SHOWN_CELLS = """() => [...document.querySelectorAll("#sheet tr:not(.blank, .spacer)")].map(
    (row) => [...row.querySelectorAll("input")].map((cell) => cell.value))"""
_PASTE = """([text, html]) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    clipboardData.setData("text/html", html);
    const event = new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true});
    document.activeElement.dispatchEvent(event);
}"""


@contextmanager
def served(folder=None):
    """The address of a `goodfit serve` of our own, started in `folder`."""
    command = [PROGRAM, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@contextmanager
def chromium():
    if CHROMIUM is None:
        raise SystemExit("Chromium is not on PATH. Install it, as with: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_STAY_OFFLINE)


def settle(page):
    """Waits until every reply has come and is shown."""
    page.wait_for_function(SETTLED)


def send_paste(page, text, html=""):
    page.evaluate(_PASTE, [text, html])


def paste(page, text, html=""):
    send_paste(page, text, html)
    settle(page)


def cell(page, row, column):
    return page.locator(f'#sheet input[data-row="{row}"][data-column="{column}"]')


def point(page, row):
    return page.locator(f'#points [data-row="{row}"] .dot')


def download(page, name):
    page.click("#downloads summary")
    with page.expect_download() as saved:
        page.click(f'[data-download="{name}"]')
    assert saved.value.suggested_filename == name
    return saved.value.path().read_bytes()


def shown_cells(page):
    """The names, then the rows, of a table that is short enough to be all on show."""
    return page.evaluate(SHOWN_CELLS)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, locator, right, down):
    x, y = centre(locator)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=3)
    page.mouse.up()
    settle(page)


def left_out_rows(page):
    """Those that the table marks, counted from 0."""
    return [int(text) - 1 for text in page.locator("#sheet .left-out th").all_inner_texts()]
