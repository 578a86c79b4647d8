"""goodfit serve"""

from __future__ import annotations

import threading
from contextlib import suppress

import click

from goodfit.cli import console
from goodfit.cli.command import Command


@click.command(
    "serve", cls=Command, short_help="Open a page in the browser: paste a table, drag the points."
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The default is 8765, or the next one that is free.",
)
@click.option("--no-browser", is_flag=True, help="Print the address, and do not open it.")
def command(port: int | None, no_browser: bool) -> None:
    """Open a page on which to paste a table, choose a curve, and drag points to see R² follow.

    The page is served to this computer alone, and needs no network. Stop it with Ctrl-C.

    \b
    Examples:
      goodfit serve
      goodfit serve --port 9000 --no-browser
    """
    import webbrowser

    from goodfit.web.serving import address_of, listen, serve

    with listen(port) as listener, suppress(KeyboardInterrupt):
        address = address_of(listener)
        console.write([f"goodfit is at {address}\nPress Ctrl-C to stop it.\n"])
        if not no_browser:
            # Some browsers' commands do not return until their window is closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        serve(listener)
