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
_SETTLED = """() => document.querySelector("main").ariaBusy === "false"
    && !document.querySelector("[aria-busy=true]")"""
_PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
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
    page.wait_for_function(_SETTLED)


def paste(page, text):
    page.evaluate(_PASTE, text)
    settle(page)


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
