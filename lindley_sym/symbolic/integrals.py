"""Integrals."""

from lindley_sym.errors import Undecided


def integral(*args):
    raise Undecided("not yet")
