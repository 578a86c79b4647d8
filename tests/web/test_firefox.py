"""The main flow in Firefox. Playwright needs a build of its own, so this speaks WebDriver BiDi."""

import json
import shutil
import subprocess

import pytest
from web.driving import SETTLED, SHOWN_CELLS
from websockets.sync.client import connect

pytestmark = [pytest.mark.browser, pytest.mark.slow]
FIREFOX = next(filter(None, map(shutil.which, ["firefox-esr", "firefox"])), None)
CONTROL = "\ue009"


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._send("session.new", capabilities={})
        self._id = self._send("browsingContext.create", type="tab")["context"]
        self.command("browsingContext.setViewport", viewport={"width": 1280, "height": 720})

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(timeout=90))
        assert reply["type"] == "success", reply
        return reply["result"]

    def command(self, method, **params):
        return self._send(method, context=self._id, **params)

    def run(self, function):
        reply = self._send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify((await ({function})()) ?? null))()",
            target={"context": self._id},
            awaitPromise=True,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def settled(self, function):
        self.run(
            f"async () => {{ while (!({SETTLED})()) await new Promise(requestAnimationFrame) }}"
        )
        return self.run(function)

    def text(self, selector):
        return self.settled(f"() => document.querySelector({selector!r}).textContent")

    def press(self, *keys):
        """Together, as with Control and a letter."""
        moves = [("keyDown", key) for key in keys] + [("keyUp", key) for key in reversed(keys)]
        actions = [{"type": kind, "value": key} for kind, key in moves]
        self.command(
            "input.performActions", actions=[{"type": "key", "id": "k", "actions": actions}]
        )

    def click(self, selector, drag_up=0):
        box = self.settled(f"() => document.querySelector({selector!r}).getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        actions = [
            {"type": "pointerMove", "x": x, "y": y},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "x": x, "y": y - drag_up},
            {"type": "pointerUp", "button": 0},
        ]
        source = {"type": "pointer", "id": "p", "actions": actions}
        self.command("input.performActions", actions=[source])

    def paste(self, text):
        """Through the real clipboard."""
        self.run(f"""() => document.addEventListener("copy", (event) => {{
            event.clipboardData.setData("text/plain", {json.dumps(text)});
            event.preventDefault();
        }}, {{once: true}})""")
        self.press(CONTROL, "c")
        self.press(CONTROL, "v")


@pytest.fixture
def tab(tmp_path):
    if FIREFOX is None:
        pytest.skip("Firefox is not on PATH")
    command = [FIREFOX, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            listening = next(line for line in firefox.stderr if "WebDriver BiDi listening" in line)
            with connect(f"{listening.split()[-1]}/session", proxy=None, open_timeout=90) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()


def test_paste_correct_drag_undo_and_reload(tab, address):
    tab.command("browsingContext.navigate", url=address, wait="complete")
    assert tab.text("#verdict button") == "Adequate"
    tab.click("h1")
    tab.paste("x\ty\r\n1,0\t1\r\n2,0\t3\r\n3,0\t2.O\r\n4,0\t9\r\n")
    assert "'2.O' in row 3" in tab.text("#data-error")
    tab.click("#sheet [aria-invalid=true]")
    tab.paste("2\r\n5\r\n")
    assert tab.text("#r2") == "0.6914"

    tab.click('#points [data-row="2"] .dot', drag_up=80)
    x, y = tab.settled(SHOWN_CELLS)[3]
    assert x == "3,0" and float(y.replace(",", ".")) > 2.5
    dragged = tab.text("#r2")
    tab.press(CONTROL, "z")
    assert tab.text("#r2") == "0.6914" != dragged
    tab.press(CONTROL, "y")
    tab.command("browsingContext.reload", wait="complete")
    assert tab.text("#r2") == dragged
    tab.click("[data-panel=summary]")
    assert "Estimate" in tab.text("#record")
