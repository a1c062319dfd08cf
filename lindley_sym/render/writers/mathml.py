"""Our LaTeX as MathML that browsers set as TeX would."""

import html
import re
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from lindley_sym.render.mathematics.glyphs import DELIMITERS, LETTERS, TEX_SPECIALS

_BRACKETS = set("()[]{}|‖/⌊⌋⌈⌉")
# After \biggl, the converter leaves these as they were typed.
_SIZED = {name.strip(): sign for sign, name in DELIMITERS.items()} | {
    r"\lvert": "|",
    r"\rvert": "|",
}
_BEFORE_A_SIGN = set("([{,;=<>≤≥")
_SMALL_GREEK = {letter for letter in LETTERS if letter.islower() and letter != "ℓ"}
_SCRIPTED = {"msub", "msup", "msubsup", "munder", "munderover"}
_ESCAPES = {code: character for character, code in TEX_SPECIALS.items() if code.startswith("\\")}


@lru_cache(maxsize=4096)
def to_mathml(latex: str, display: bool = False) -> str:
    # The converter's \text cannot hold braces, so the words go round it.
    words: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        words.append(
            re.sub(
                r"\\[A-Za-z]+(?:\{\})?|\\.|[{}]", lambda code: _ESCAPES.get(code[0], ""), found[1]
            )
        )
        return rf"\text{{{len(words) - 1}}}"

    # The converter would set one upright letter in italics.
    plain = re.sub(r"\\mathrm(?=\{\w\})", r"\\text", latex)
    plain = re.sub(r"\\text\{((?:\\.|[^{}\\]|\{[^{}]*\})*)\}", set_aside, plain)
    # A browser's next size of bracket is much wider than TeX's.
    plain = re.sub(r"\\big[lr](?![a-z])", "", plain)
    root = convert_to_element(plain or "{}", display="block" if display else "inline")
    root.attrib = {"displaystyle": "true"} if display else {}
    for node in list(root.iter()):
        if node.tag == "mtext" and (node.text or "").isdigit():
            node.text = words[int(node.text or "")].replace(" ", "\u00a0")
        elif node.text:
            node.text = html.unescape(node.text)
        _adjust(node)
    for node in root.iter():
        if node.tag == "mover" and node[1].text == "¯":
            # A font's own bar is so small that Φ̄ passes for Φ.
            node.tag, node.attrib = "mrow", {"class": "barred"}
            del node[1]
        if display and node.tag == "msub" and node[0].text == "lim":
            node.tag = "munder"
        for before, sign in pairwise(node):
            if sign.text == "−" and "".join(before.itertext()) in _BEFORE_A_SIGN:
                sign.set("form", "prefix")
        # TeX puts no space around a sign in a script.
        for script in node[1:] if node.tag in _SCRIPTED else ():
            for sign in script.iter("mo"):
                sign.attrib |= {"lspace": "0", "rspace": "0"}
    return tostring(root, encoding="unicode", short_empty_elements=False)


def _make_tall(bracket: Element) -> None:
    """The style sheet stretches it: a browser does so only with a mathematical font, and then
    not under an exponent. The strut makes room, and lifts the exponent."""
    sign = Element("mtext", {"class": "tall"})
    sign.text = bracket.text
    bracket.clear()
    bracket.tag = "mrow"
    bracket.extend((sign, Element("mspace", height="1.35em", depth="0.85em")))


def _adjust(node: Element) -> None:
    if node.tag == "mo":
        node.text = _SIZED.get(node.text or "", node.text)
    text = node.text or ""
    if node.tag in ("mo", "mi") and text in _BRACKETS:
        node.tag = "mo"
        node.attrib |= {"lspace": "0", "rspace": "0"}
        if "minsize" in node.attrib:
            _make_tall(node)
        elif "fence" not in node.attrib:
            node.set("stretchy", "false")
    elif node.tag in ("mi", "mo") and text in ("exp", "ln", "log"):
        node.tag = "mo"
        node.attrib |= {"lspace": "0.15em", "rspace": "0.15em"}
    elif text == ";" and node.tag == "mi":
        node.tag = "mo"
    elif text in ("∑", "∏"):
        # Firefox leaves their own spacing out of a formula's width, and cuts it short.
        node.attrib |= {"lspace": "0", "rspace": "0"}
    elif text == "lim":
        # As an operator, Firefox finds it narrower than it is, and cuts the formula short.
        node.tag, node.attrib = "mi", {"class": "limit"}
    elif node.tag == "mo" and text.isalpha():
        node.attrib |= {"lspace": "0.15em", "rspace": "0"}
    elif node.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        node.set("mathvariant", "normal")
    elif node.tag == "mi" and text in _SMALL_GREEK and not node.attrib:
        # Only a mathematical font has the italic Greek letters, so the plain ones are slanted.
        node.attrib = {"mathvariant": "normal", "class": "slanted"}
