"""Integrals."""

from lindley_sym.errors import Undecided


def limit(*args):
    raise Undecided("not yet")
