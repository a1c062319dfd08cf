"""Choosing from a list of names, however the user has spelt the choice."""

from collections.abc import Iterable
from difflib import get_close_matches

from lindley_sym.errors import InputError


def plain_spelling(word: object) -> str:
    return str(word).strip().lower().replace("_", "-").replace(" ", "-")


def choose(name: object, known: Iterable[str], what: str) -> str:
    """The one of `known` that `name` spells, in any letter case and with either - or _."""

    known = tuple(known)
    if isinstance(name, str) and name in known:
        return name
    spellings = {plain_spelling(word): word for word in known}
    if plain_spelling(name) in spellings:
        return spellings[plain_spelling(name)]
    close = get_close_matches(plain_spelling(name)[:100], spellings, n=1)
    hint = (
        f"did you mean {spellings[close[0]]!r}?"
        if close
        else f"choose from {', '.join(spellings.values())}"
    )
    raise InputError(f"unknown {what} {str(name)[:60]!r}: {hint}")
