"""`lindley explore`."""

from typing import Annotated

import typer

from lindley_sym.cli.options import emit


def command(
    port: Annotated[
        int,
        typer.Option(
            "--port", metavar="N", show_default=False, help="The port. By default, any free one."
        ),
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
) -> None:
    """Open an interactive page on Lindley's paradox.

    Slide or type the p-value, the sample size and the prior. The page is served to this computer
    alone and needs no network. Ctrl-C stops it.

    \b
    Examples:
      lindley explore
      lindley explore --port 8000 --no-browser
    """
    from lindley_sym.teaching.explore import explore

    announcement = "The page is at {} (Ctrl-C stops it)"
    explore(port, browser=not no_browser, announce=lambda at: emit(announcement.format(at)))
