"""Starting `lindley explore` and a headless Chromium, for the tests and the benchmark."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# A job in the background inherits an ignored Ctrl-C. The audit hook reports and stops any
# connection or look-up that the server attempts.
_PROGRAM = """
import signal, sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event, arguments, file=sys.stderr)
        raise OSError("the page needs no network")
sys.addaudithook(watch)
signal.signal(signal.SIGINT, signal.default_int_handler)
from lindley_sym.cli.main import run
run()
"""


@contextmanager
def served(folder):
    """The running command and its address. marimo keeps its own files in `folder`."""
    homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"), folder)
    with subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, "explore", "--no-browser"],
        cwd=folder,
        env=os.environ | homes,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


@contextmanager
def new_page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(90_000)
        yield page
        browser.close()


def thumb(page, slider):
    return page.locator(f"#slider-{slider} [role=slider]")
