"""What the words next to a letter say of it, as in "let w be negative" or "the rate λ"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lindley_sym.engine.documents.reading.notation import uses_in
from lindley_sym.engine.documents.reading.passages import Passage
from lindley_sym.engine.documents.reading.wording import words_of

# In the patterns, @ is the letter and § is any other formula.
_LISTED = r"(?:\s*(?:,|and|§))*\s*"
_LINKING = "is|are|be|must|to|assumed|taken|both|all|an?|any|some|always|strictly|denotes?"


def _quality(words: str) -> str:
    quality = rf"(?<!non-)(?<!non )\b(?:{words})(?![- ]+(?:binomial|log|(?:semi-?)?definite))"
    return rf"@{_LISTED}(?:(?:{_LINKING}) )*{quality}|{quality} (?:\w+ )?{_LISTED}@"


def _noun(words: str) -> str:
    before = rf"(?<!log.)\b(?:{words})(?: parameter)?(?:s{_LISTED}| )@"
    return rf"{before}|@{_LISTED}(?:is|are|be|denotes?) (?:(?!of )\w+ ){{0,3}}(?:{words})"


_MEASURES = "(?:mean|varian|deviation|rate|scale|shape|probabilit|precision|slope|coefficient)"
# Of a letter that stands by itself. "<" and "<=" are its relation to 0.
_OF_LETTERS = {
    "all": "@",
    "measure": rf"{_MEASURES}\S* (?:\S+ )?@|@(?: \S+){{0,4}} {_MEASURES}",
    "signed": rf"(?<!positive )(?<!negative )\b(?:real(?: \w+)?|correlation){_LISTED}@"
    rf"|@{_LISTED}(?:\w+ ){{0,2}}(?:(?:an?y?) real|either sign|any sign)"
    r"|@ (?:\w+ ){0,3}(?:may be|can be|possibly) negative",
    "<": _quality("negative|less than zero|below zero"),
    "<=": _quality("non-?positive"),
    "function": "function @",
    "vector": rf"\bvectors?{_LISTED}@|@{_LISTED}(?:be|are|is|denotes?) (?:\w+ ){{0,2}}vector",
    "renamed": rf"\b(?:let|now|general|arbitrary){_LISTED}@|@{_LISTED}(?:now\b|(?:is|are) free)"
    rf"|^(?!.*\bwhere [^.]*@).*@{_LISTED}(?:denote|stands? for)",
}
# Also of one with arguments, a square or a relation after it.
_OF_SYMBOLS = {
    "positive": _quality("positive|non-?negative"),
    "size": _noun("deviation|standard error|variance|scale|rate|precision|shape|size|length"),
    "probability": _noun("probabilit(?:y|ie)|proportion|chance|prevalence"),
    "count": _noun("whole number|natural number|count|index|number of") + "|@ counts",
    "integer": _noun("integer"),
    "random": rf"(?<!non-)\brandom \w+ @|@{_LISTED}(?:(?:{_LINKING}) )+random",
    "dependent": r"@ (?:(?!not )\w+ ){0,3}(?:depends? on|function of|varies with)",
    "no real number": _noun("complex (?:number|variable)|imaginary unit|operator|quaternion"),
    "supposed": r"\b(?:if|when) @",
    "introduced": rf"\b(?:let|define|denote by){_LISTED}@|(?:write|use) @ for"
    r"|@ (?:denote|stands? for)",
}
# Of one with this relation after it.
_BY_RELATION = {
    "signed": r"\\in\s*\\mathbb\W*R\}?\s*$|\\sim\s*(?:\\mathcal\s*)?\{?N\W*(?:left\W*)?\(",
    "positive": r"(?:>|\\geq?)\W*\d|\\in.*(?:0\W+infty|R\W*[+>])",
    "probability": r"\\in\W*(?:left\W*)?0\W+1\W*(?:right\W*)?$",
    "count": r"\\in\s*\\mathbb\W*N|.*\d\s*,\W*[lc]?dots",
    "integer": r"\\in\s*\\mathbb\W*Z",
    "array": r"\\in\s*\\mathbb\W*R\W*\^\{?\w",
    "random": r"\\sim",
    "no real number": r"\\in\s*\\mathbb\W*C",
}
# The words that give a symbol its customary meaning.
_CUSTOMS = {
    "Gamma": "gamma|prior|distribut",
    "B": "beta|prior|distribut",
    "psi": "gamma",
    **dict.fromkeys(("Phi", "phi", "varphi"), r"normal\b|gauss|probit"),
}
_MEAN = r"(?<!weighted )(?<!trimmed )(?<!geometric )(?<!harmonic )(?:mean|average)"
# "Φ is the link", "with Φ the link" and "the link function Φ", but not "the sum equals Φ".
_DESCRIBED = re.compile(
    r"@ (?:is |be )?(?:the|an?|any|some|\w+'s) |\b(?:the|an?|\w+'s) (?:[\w-]+ ){0,2}"
    r"(?!(?:of|by|to|in|on|at|for|from|with|and|about|around|\w+s) )[\w-]+ @"
)
# These speak of its value, and leave its meaning alone.
_VALUE = re.compile(
    r"factor|constant|term|ratio\b|value|probability|estimat|statistic|identity|relation|"
    r"recurr|formula|propert|fact\b"
)
_MENTION = re.compile(r"(.*?)((?:[=<>]|\\(?:in|sim|geq?)\b).*)?", re.DOTALL)
_ARGUMENTS = re.compile(r"\([\\a-zA-Z,\s]*\)")
_DRESS = re.compile(rf"{_ARGUMENTS.pattern}|\^\W?2|\\(?:bar|overline|mathrm)\b|[{{}}]")
NAME = re.compile(r"(\s|\\[,; ]|\\q?quad)*\\?[a-zA-Z]+\s*(_\S+)?(\s|\\[,; ]|\\q?quad)*")


class Remark(NamedTuple):
    # The letters as they are written, and by name.
    written: list[str]
    letters: frozenset[str]
    kinds: frozenset[str]
    sentence: str


def remarks_in(parts: list[Passage]) -> dict[int, Remark]:
    """By passage: each formula that starts by naming some letters."""
    found = {}
    for at, part in enumerate(parts):
        mention = _MENTION.fullmatch(part.text) if part.kind in ("inline", "display") else None
        if mention and all(map(NAME.fullmatch, _DRESS.sub("", mention[1]).split(","))):
            found[at] = _remark(mention[1], mention[2] or "", parts, at)
    return found


def _remark(listed: str, relation: str, parts: list[Passage], at: int) -> Remark:
    before, after = words_of(parts[max(0, at - 7) : at]), words_of(parts[at + 1 : at + 8])
    after = "" if relation.rstrip().endswith(".") else after
    words = " ".join(f"{before[-80:]} @ {after[:80]}".lower().split())
    kinds = {kind for kind, pattern in _BY_RELATION.items() if re.match(pattern, relation)}
    is_alone = all(map(NAME.fullmatch, listed.split(","))) and (not relation or "signed" in kinds)
    patterns = _OF_SYMBOLS | (_OF_LETTERS if is_alone else {})
    kinds |= {kind for kind, pattern in patterns.items() if re.search(pattern, words)}
    kinds |= {"described"} if not relation and _DESCRIBED.search(words) else set()
    kinds &= {"introduced"} if parts[at].kind == "display" else kinds
    letters = uses_in([_ARGUMENTS.sub("", listed)], frozenset()).bare
    sentence = next(each for each in words.split(". ") if "@" in each)
    if any(re.match(r"\W*(mathcal\W*)?N\W*\(", part.text) for part in parts[at + 1 : at + 3]):
        sentence += " normal"
    return Remark(listed.split(","), frozenset(letters), frozenset(kinds), sentence)


def by_kind(remarks: Iterable[Remark]) -> Mapping[str, frozenset[str]]:
    """The letters of which each kind of thing is said."""
    found = defaultdict[str, frozenset[str]](frozenset)
    for remark in remarks:
        for kind in remark.kinds:
            found[kind] |= remark.letters
    return found


def redefined(remarks: Iterable[Remark]) -> frozenset[str]:
    """The symbols, such as Φ and x̄, that the text describes without their customary name."""
    named, introduced, described = set(), set(), set()
    for remark in remarks:
        for letter in remark.letters:
            base = letter.removesuffix("bar")
            custom = _CUSTOMS.get(base, None if base == letter else _MEAN)
            if custom is None or re.search(custom, remark.sentence):
                named.add(letter)
            elif "introduced" in remark.kinds:
                introduced.add(letter)
            elif "described" in remark.kinds and not _VALUE.search(remark.sentence):
                described.add(letter)
    return frozenset(introduced | described - named)
