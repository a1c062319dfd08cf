"""The interactive page, served to this computer alone."""

import os
import webbrowser
from collections.abc import Callable
from threading import Thread

from lindley_sym.errors import InputError
from lindley_sym.teaching.explore.server import LOOPBACK, Handler, Server


def explore(
    port: int = 0, *, browser: bool = True, announce: Callable[[str], object] = print
) -> None:
    """Serve the page until Ctrl-C. Port 0 is any free one; `announce` is given the address."""
    if not 0 <= port <= 65535:
        raise InputError(f"the port must be from 0 to 65535, not {port}")
    try:
        server = Server((LOOPBACK, port), Handler)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"cannot serve on port {port}: {cause}") from None
    with server:
        address = f"http://{LOOPBACK}:{server.server_address[1]}/"
        announce(address)
        if browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        # The proofs are checked while the browser starts. Its request waits in the queue.
        from lindley_sym.teaching.explore.page import respond

        server.respond = respond
        server.serve_forever()
