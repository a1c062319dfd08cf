"""The Unicode characters of mathematics, their names in LaTeX, and any text as LaTeX."""

import re
import unicodedata
from functools import lru_cache

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "phi epsilon vartheta ell"
)
_GREEK_LETTERS = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩϕϵϑℓ"
LETTERS = {
    letter: rf"\{name}" for letter, name in zip(_GREEK_LETTERS, _GREEK_NAMES.split(), strict=True)
} | {
    "µ": r"\mu",
    "ς": r"\varsigma",
    "ϱ": r"\varrho",
    "ℝ": r"\mathbb{R}",
    "ℕ": r"\mathbb{N}",
    "ℤ": r"\mathbb{Z}",
}
# The letter that a variable's name spells out.
SPELT = {
    name.removeprefix("var"): letter
    for name, letter in zip(_GREEK_NAMES.split()[:-4], _GREEK_LETTERS, strict=False)
} | {"lam": "λ", "lamda": "λ", "ell": "ℓ"}
SPELT |= {"varepsilon": "ε", "varphi": "φ", "vartheta": "ϑ", "varrho": "ϱ"}

ACCENTS = {"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303", "dot": "\u0307"}

_SIGNS = {
    "=": "=",
    "<": "<",
    ">": ">",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "≡": r"\equiv",
    "∼": r"\sim",
    "~": r"\sim",
    "∝": r"\propto",
    "∈": r"\in",
    "→": r"\to",
    "←": r"\leftarrow",
    "↓": r"\downarrow",
    "↑": r"\uparrow",
    "↦": r"\mapsto",
    "⇒": r"\Rightarrow",
    "⇔": r"\Leftrightarrow",
    "≪": r"\ll",
    "≫": r"\gg",
    "+": "+",
    "−": "-",
    "±": r"\pm",
    "×": r"\times",
    "·": r"\cdot",
    "∪": r"\cup",
    "∩": r"\cap",
    "∞": r"\infty",
    "∂": r"\partial",
    "∇": r"\nabla",
    "∫": r"\int",
    "∑": r"\sum",
    "∏": r"\prod",
    "√": r"\surd",
    "‖": r"\|",
    "′": "'",
    "⊤": r"\top",
    "½": r"\tfrac{1}{2}",
    "¼": r"\tfrac{1}{4}",
    "¾": r"\tfrac{3}{4}",
    "✓": r"\checkmark",
}
OPERATORS = {"exp", "log", "ln", "lim", "max", "min", "det", "sin", "cos", "Pr"}
COMMANDS = LETTERS | _SIGNS
DELIMITERS = {"{": r"\{", "}": r"\}", "⌊": r"\lfloor ", "⌋": r"\rfloor "}
DELIMITERS |= {"⌈": r"\lceil ", "⌉": r"\rceil "}

SUBSCRIPTS = dict(
    zip("₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", "0123456789+−aehijklmnoprstuvx", strict=True)
)
LOWERED = {plain: low for low, plain in SUBSCRIPTS.items()}
SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵏᵀ", "0123456789+−nik⊤", strict=True))
RAISED = {plain: high for high, plain in SUPERSCRIPTS.items()}

TEX_SPECIALS = {character: "\\" + character for character in "#$%&_{}"} | {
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
ACCENT_NAMES = {mark: name for name, mark in ACCENTS.items()} | {"\u0305": "bar"}
_ACCENTED = f"(?P<letter>[A-Za-z{''.join(LETTERS)}])(?P<accent>[{''.join(ACCENT_NAMES)}])"


def escape_latex(text: str) -> str:
    """`text` as ASCII that LaTeX prints and never obeys. A glyph that it lacks shows its code."""
    return re.sub(f"{_ACCENTED}|[^A-Za-z0-9 ]", _escaped, unicodedata.normalize("NFC", text))


def _escaped(found: re.Match[str]) -> str:
    if found["accent"]:
        letter, accent = found["letter"], ACCENT_NAMES[found["accent"]]
        return rf"\ensuremath{{\{accent}{{{LETTERS.get(letter, letter)}}}}}"
    character = found[0]
    if character in TEX_SPECIALS:
        return TEX_SPECIALS[character]
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    if character in COMMANDS:
        return rf"\ensuremath{{{COMMANDS[character]}}}"
    for mark, scripts in (("_", SUBSCRIPTS), ("^", SUPERSCRIPTS)):
        if plain := scripts.get(character):
            return rf"\ensuremath{{{{}}{mark}{{{COMMANDS.get(plain, plain)}}}}}"
    letter = unicodedata.normalize("NFD", character)
    if letter[0].isascii() and letter[1:] in _TEX_ACCENTS:
        return rf"\{_TEX_ACCENTS[letter[1:]]}{{{letter[0]}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def raised(power: int) -> str:
    return "".join(RAISED[sign] for sign in str(power).replace("-", "−"))


def outside_brackets(text: str) -> str:
    """`text` without its pairs of brackets and what they hold."""
    shorter = re.sub(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}", "", text)
    return text if shorter == text else outside_brackets(shorter)


@lru_cache(maxsize=1 << 12)
def columns(text: str) -> int:
    """How many columns of a terminal `text` fills."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(character) == "W" else 1
        for character in text
        if not unicodedata.combining(character)
    )
