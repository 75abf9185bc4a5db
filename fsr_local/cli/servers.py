"""The commands that serve a browser or another assistant."""

from contextlib import closing
from typing import Any

import click

from fsr_local.cli import options
from fsr_local.cli.terminal import emit
from fsr_local.errors import UsageError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@options.RESEARCH
def serve(port: int, **given: Any) -> None:
    """Research in a browser. Only this machine can connect, by the address that is printed."""
    from fsr_local.viewer.app import App
    from fsr_local.viewer.server import Server

    app = App(options.settings_from(given))
    with closing(app.jobs), Server(app, port) as server:
        emit(server.url)
        emit("Open that address in a browser. Ctrl-C stops the app.", err=True)
        server.serve_forever()


@click.command()
@options.RESEARCH
def mcp(**given: Any) -> None:
    """Serve another assistant over standard input and output.

    It reaches only --docs, and with --web the web.
    """
    from fsr_local.extras import require

    require("mcp")
    from fsr_local.api.jobs import Jobs
    from fsr_local.api.research import anchored
    from fsr_local.mcp import server

    settings = anchored(options.settings_from(given))
    if not (settings.docs or settings.web):
        raise UsageError("Say what the assistant may use: --docs DIR, --web, or both.")
    with closing(Jobs()) as jobs:
        server(settings, jobs).run()
