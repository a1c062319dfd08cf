"""Finding the mathematics in plain Unicode prose, so that `θ ≤ θ₀` is set as one formula.

Prose has no markup. A word is mathematics if it is made of single letters, Greek, scripts, numbers,
signs and function names; neighbouring words join where a sign or an open bracket links them.
Every character passes through a table here, so none can act as a command in the output.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import itemgetter

from lindley_sym.render.document import Math
from lindley_sym.render.glyphs import (
    ACCENTS,
    COMMANDS,
    LETTERS,
    OPERATIONS,
    RELATIONS,
    SUBSCRIPTS,
    SUPERSCRIPTS,
)

_OPERATORS = {"exp", "log", "ln", "lim", "max", "min", "det", "sin", "cos", "Pr"}
_UPRIGHT = {
    "PoP",
    "BF",
    "IG",
    "Beta",
    "Gamma",
    "Var",
    "Cov",
    "Bin",
    "tr",
    "se",
    "sd",
    "df",
    "data",
    "avar",
}
_ARTICLES = {"a", "A", "I"}
_AFTER_A_VARIABLE = {"and", "or", "is", "to", "with", "tends", "goes", "in", "as", "for", "of"}
_LINKS = {*RELATIONS, *OPERATIONS, "|", "/"}
_ACCENT_NAMES = {mark: name for name, mark in ACCENTS.items()} | {"\u0305": "bar"}
_SCRIPTS = "".join((*SUBSCRIPTS, *SUPERSCRIPTS))
_MARKS = "".join(_ACCENT_NAMES)
_GREEK = "".join(LETTERS)

_TOKEN = re.compile(
    rf"(?P<scientific>\d+(?:\.\d+)?e[-+−]?\d+)|(?P<number>\d+(?:,\d\d\d\b)*(?:\.\d+)?)"
    rf"|(?P<accented>[A-Za-z{_GREEK}][{_MARKS}])|(?P<word>[A-Za-z]+(?![{_MARKS}]))"
    rf"|(?P<low>[{''.join(SUBSCRIPTS)}]+)|(?P<high>[{''.join(SUPERSCRIPTS)}]+)|(?P<other>.)",
    re.DOTALL,
)
_PLAIN = set("()[],;/|!^_* ")
_TELLING = re.compile(rf"[{re.escape(''.join(COMMANDS))}{_SCRIPTS}^]|\de[-+]?\d|^-\d")
_LETTER = re.compile(rf"(?<![A-Za-z])[A-Za-z](?![A-Za-z])|[{_GREEK}]")

_TEX_SPECIALS = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "…": r"\dots{}",
    "§": r"\S{}",
    "°": r"\textdegree{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "æ": r"\ae{}",
    "ł": r"\l{}",
    "\u00a0": "~",
}
_TEX_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def escape_latex(text: str) -> str:
    """`text` as ASCII that LaTeX prints and never obeys. A glyph that it lacks shows its code."""
    return "".join(map(_escape_character, unicodedata.normalize("NFC", text)))


def _escape_character(character: str) -> str:
    if character in _TEX_SPECIALS:
        return _TEX_SPECIALS[character]
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    if character in COMMANDS or character in _SCRIPTS:
        return rf"\ensuremath{{{formula_latex(character)}}}"
    letter = unicodedata.normalize("NFD", character)
    if letter[0].isascii() and letter[1:] in _TEX_ACCENTS:
        return rf"\{_TEX_ACCENTS[letter[1:]]}{{{letter[0]}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def split(prose: str) -> list[str | Math]:
    """`prose` as runs of words and of mathematics."""
    parts: list[str | Math] = []
    for is_formula, group in groupby(_runs(prose), key=itemgetter(1)):
        if run := "".join(text for text, _ in group):
            parts.append(Math(formula_latex(run), run) if is_formula else run)
    return parts


def rename(prose: str, letters: Mapping[str, str]) -> str:
    """`prose` with other letters in its mathematics; the article in "a prior" is left alone."""
    runs = _runs(prose) if letters else [(prose, False)]
    return "".join(rename_formula(run, letters) if is_formula else run for run, is_formula in runs)


def rename_formula(formula: str, letters: Mapping[str, str]) -> str:
    if not letters:
        return formula
    # Within a word only Greek is a variable; a short word beside a sign, as in nθ, is a product.
    names = "|".join(map(re.escape, sorted(letters, key=len, reverse=True)))
    words = "|".join(sorted(_OPERATORS | _UPRIGHT, key=len, reverse=True))
    pattern = rf"[A-Za-z]{{3,}}|{words}|({names})"
    decomposed = unicodedata.normalize("NFD", formula)
    renamed = re.sub(pattern, lambda found: letters.get(found[1], found[0]), decomposed)
    return unicodedata.normalize("NFC", renamed)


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


def letters_in(prose: str) -> set[str]:
    """The letters that stand for something in the mathematics of `prose`."""
    formulas = " ".join(run for run, is_formula in _runs(prose) if is_formula)
    return set(_LETTER.findall(unicodedata.normalize("NFD", formulas)))


def _runs(prose: str) -> Iterator[tuple[str, bool]]:
    words = prose.split(" ")
    start = 0
    while start < len(words):
        end = _formula_end(words, start)
        opening, core, closing = _peel(" ".join(words[start:end]))
        following = words[end] if end < len(words) else ""
        space = " " if end < len(words) else ""
        if _fits(words[start]) and _is_formula(core, closing, following):
            yield from ((opening, False), (core, True), (closing + space, False))
        else:
            yield opening + core + closing + space, False
        start = end


def _formula_end(words: list[str], start: int) -> int:
    """Where the formula that may begin at `words[start]` stops."""
    end = start + 1
    if not _fits(words[start]):
        return end
    depth = _depth(words[start].lstrip("("))
    while end < len(words) and words[end] and _fits(words[end]):
        before, after = words[end - 1], words[end]
        linked = before[-1:] in _LINKS or after.rstrip(",") in _LINKS or before in _OPERATORS
        bare = before[-1:] not in ",.;:" and "-" not in before
        beside = (
            bare
            and "data" not in (before, after.rstrip(".,;:"))
            and after not in _ARTICLES
            and before not in _ARTICLES
        )
        telling = _TELLING.search(before) or _TELLING.search(after)
        listed = before[-1:] in ",;" and depth > 0
        if not (linked or listed or (beside and telling and not _is_aside(after))):
            break
        depth += _depth(after)
        end += 1
    return end


def _is_aside(word: str) -> bool:
    return word.startswith("(") and not _TELLING.search(word)


def _depth(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))


_ENDING = re.compile(r"(?:(?:-[a-z][a-z-]+(?:['’]s)?|['’]s)\)?)?[.,;:?]*$")


def _peel(run: str) -> tuple[str, str, str]:
    """Split off the punctuation, unmatched brackets and endings (`z-test`) around a formula."""
    core = _ENDING.sub("", run, count=1)
    while core.endswith(")") and _depth(core) < 0:
        core = core[:-1].rstrip(".,")
    closing = run[len(core) :]
    opening = ""
    while core.startswith("(") and _depth(core) > 0:
        opening, core = opening + "(", core[1:]
    return opening, core, closing


def _fits(word: str) -> bool:
    """Whether every part of `word` can stand in a formula."""
    core = unicodedata.normalize("NFD", _peel(word)[1]).replace("=\u0338", "≠")
    # Beside a sign, a short run of letters is a product, as in np(1−p) or dθ/dx.
    longest = 2 if _TELLING.search(core) or re.fullmatch("[a-z][A-Z]", core) else 1
    for token in _TOKEN.finditer(core.removeprefix("-")):
        text = token[0]
        if token.lastgroup == "word":
            if len(text) > longest and text not in _OPERATORS | _UPRIGHT:
                return False
        elif token.lastgroup == "other" and text not in COMMANDS and text not in _PLAIN:
            return False
    return not re.search(rf"[A-Za-z]{{2}}[{_MARKS}]|[{_MARKS}][A-Za-z]{{2}}|[\^_]$|^[\^_]", core)


def _is_formula(core: str, closing: str, following: str) -> bool:
    if core in _ARTICLES:
        return bool(closing) or following in _AFTER_A_VARIABLE
    if core in _OPERATORS | _UPRIGHT or re.fullmatch(r"\d+[A-Za-z]|\([A-Z]\)", core):
        return False
    decomposed = unicodedata.normalize("NFD", core)
    applied = re.match(r"[A-Za-z]+\(", core)
    return bool(_TELLING.search(core) or _LETTER.search(decomposed) or applied)


def formula_latex(formula: str) -> str:
    """The LaTeX of a formula written in plain Unicode."""
    decomposed = unicodedata.normalize("NFD", formula).replace("=\u0338", "≠")
    return re.sub(r" +(?=[ _^),}])", "", _latex(list(_TOKEN.finditer(decomposed)))).strip()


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
        depth += _depth(tokens[place][0])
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
        return rf"\{_ACCENT_NAMES[text[1]]}{{{LETTERS.get(text[0], text[0])}}}"
    if text in _OPERATORS:
        return rf"\{text} "
    if text in _UPRIGHT:
        return rf"\mathrm{{{text}}}"
    if text in COMMANDS:
        command = COMMANDS[text]
        return command + " " if command[-1].isalpha() else command
    if kind == "word" or (text in _PLAIN and text not in "^_") or text in "-.":
        return text
    return rf"\text{{{escape_latex(text)}}}"
