"""Formulas written in plain Unicode, such as σ₀² or e^(−z²/2): their LaTeX, and their letters.

Every character passes through a table, so none can act as a command in the output.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from lindley_sym.render.documents.document import Math
from lindley_sym.render.mathematics.glyphs import (
    ACCENT_NAMES,
    COMMANDS,
    LETTERS,
    OPERATORS,
    SUBSCRIPTS,
    SUPERSCRIPTS,
    escape_latex,
)

# Any other word of two letters is a product, as in np or dx.
_UPRIGHT = {"BF", "IG", "tr", "se", "sd", "df"}
_MARKS = "".join(ACCENT_NAMES)
GREEK = "".join(LETTERS)

_TOKEN = re.compile(
    rf"(?P<scientific>\d+(?:\.\d+)?e[-+−]?\d+)|(?P<number>\d+(?:,\d\d\d\b)*(?:\.\d+)?)"
    rf"|(?P<accented>[A-Za-z{GREEK}][{_MARKS}])|(?P<word>[A-Za-z]+(?![{_MARKS}]))"
    rf"|(?P<low>[{''.join(SUBSCRIPTS)}]+)|(?P<high>[{''.join(SUPERSCRIPTS)}]+)|(?P<other>.)",
    re.DOTALL,
)
_PLAIN = set("()[],;/|!* -.")
_LONG = 30


@lru_cache(maxsize=1024)
def formula_latex(formula: str) -> str:
    """The LaTeX of a formula written in plain Unicode."""
    decomposed = unicodedata.normalize("NFD", formula).replace("=\u0338", "≠")
    latex = re.sub(r" +(?=[ _^),}])", "", _latex(list(_TOKEN.finditer(decomposed)))).strip()
    return re.sub(r"(?<=[\w})']) (?=d[a-z\\])", r"\\,", latex)  # A differential stands apart.


def in_sentence(formula: str) -> Math:
    """A long one may break after a sign that is outside all brackets."""
    signs = re.finditer(" [-+−=≤≥<>] ", formula) if len(formula) >= _LONG else ()
    cuts = [sign.end() for sign in signs if not _open_brackets(formula[: sign.end()])]
    parts = (formula[start:end] for start, end in pairwise([0, *cuts, len(formula)]))
    return Math(r"{}\allowbreak ".join(map(formula_latex, parts)), formula)


def _latex(tokens: list[re.Match[str]]) -> str:
    parts: list[str] = []
    scripts = "^_"  # Those that the last atom already has; at the start there is no atom.
    place = 0
    while place < len(tokens):
        token = tokens[place]
        text, kind = token[0], token.lastgroup
        place += 1
        if text in "^_√" and place < len(tokens):
            end = _group_end(tokens, place)
            bracketed = tokens[place][0] == "(" and tokens[end - 1][0] == ")"
            inner = _latex(tokens[place + 1 : end - 1] if bracketed else tokens[place:end])
            code = (r"\sqrt" if text == "√" else text) + f"{{{inner.strip()}}}"
            place = end
        elif kind in ("low", "high"):
            plain = "".join((SUBSCRIPTS | SUPERSCRIPTS)[character] for character in text)
            code = ("_" if kind == "low" else "^") + f"{{{formula_latex(plain)}}}"
        elif text == "|":
            spaced = token.string[token.start() - 1 : token.end() + 1] == " | "
            code = r"\mid " if spaced else "|"
        else:
            code = _token_latex(text, kind)
        script = "^" if code == "'" else code[:1]
        if script in ("^", "_"):
            parts.append("{}" + code if script in scripts else code)
            scripts = script if script in scripts else scripts + script
        else:
            parts.append(code)
            scripts = "^" if kind == "scientific" else "^_" if text == " " else ""
    return "".join(parts)


def _group_end(tokens: list[re.Match[str]], start: int) -> int:
    depth = 0
    for place in range(start, len(tokens)):
        depth += _open_brackets(tokens[place][0])
        if depth <= 0 and tokens[place][0] != "−":
            subscripted = place + 1 < len(tokens) and tokens[place + 1].lastgroup == "low"
            return place + 1 + subscripted
    return len(tokens)


def _token_latex(text: str, kind: str | None) -> str:
    if kind == "scientific":
        mantissa, exponent = text.replace("−", "-").split("e")
        return rf"{mantissa}\times 10^{{{'-' * ('-' in exponent)}{exponent.lstrip('+-0') or 0}}}"
    if kind == "number":
        return text.replace(",", "{,}")
    if kind == "accented":
        return rf"\{ACCENT_NAMES[text[1]]}{{{LETTERS.get(text[0], text[0])}}}"
    if text in OPERATORS:
        return rf"\{text} "
    if text == "…":
        return r"\dots "
    if text in ("avar", "tr", "Var", "Cov"):
        return rf"\operatorname{{{text}}}"
    if text in _UPRIGHT or (kind == "word" and len(text) > 2):
        return rf"\mathrm{{{text}}}"
    if text in COMMANDS:
        command = COMMANDS[text]
        return command + " " if command[-1].isalpha() else command
    if kind == "word" or text in _PLAIN:
        return text
    return rf"\text{{{escape_latex(text)}}}"


def _open_brackets(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))


def rename_formula(formula: str, letters: Mapping[str, str]) -> str:
    if not letters:
        return formula
    # Within a word only Greek is a variable; a short word beside a sign, as in nθ, is a product.
    names = "|".join(map(re.escape, sorted(letters, key=len, reverse=True)))
    words = "|".join(sorted(OPERATORS | _UPRIGHT, key=len, reverse=True))
    pattern = rf"[A-Za-z]{{3,}}|{words}|({names})"
    decomposed = unicodedata.normalize("NFD", formula)

    def renamed(found: re.Match[str]) -> str:
        new = letters.get(found[1], found[0])
        after = decomposed[found.end() : found.end() + 1]
        is_raised_twice = {new[-1], after} <= {*SUPERSCRIPTS, "^"}
        return f"({new})" if is_raised_twice else new

    return unicodedata.normalize("NFC", re.sub(pattern, renamed, decomposed))


def rename_latex(template: str, letters: Mapping[str, str]) -> str:
    """The same for a LaTeX template, in which any Unicode is also spelt out."""
    template = re.sub(
        rf"[A-Za-z]?[{_MARKS}]|[^\x00-\x7f]+",
        lambda found: formula_latex(found[0]) + " " * (found[0][-1] in COMMANDS),
        template,
    )
    new = {formula_latex(old): f"{{{formula_latex(name)}}}" for old, name in letters.items()}
    pattern = r"\\(?:mathrm|text|operatorname)\{[^}]*\}|\\?[A-Za-z]+"
    return re.sub(pattern, lambda found: new.get(found[0], found[0]), template)
