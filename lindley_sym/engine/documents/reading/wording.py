"""What the words of a document suggest about its formulas."""

import re
from dataclasses import dataclass

from lindley_sym.engine.documents.reading.chains import Display
from lindley_sym.engine.documents.reading.passages import Passage


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split())})".replace("~", r"\s+"), re.IGNORECASE)


# Stands for a formula in the text.
FORMULA = "§"
_SOLVING = _any(
    r"solv solution roots?\b equat(?:e|ing) (?:the|this|these|an|normal|score|likelihood)~equation "
    r"satisf set(?:s|ting)?\b to~zero condition\b conditions\b constrain requir fixed~point "
    r"stationary equilibri if~and~only~if iff\b precisely~when exactly~when balanc intersect"
)
_SUPPOSING = _any(
    r"if\b when unless such~that so~that suppos assum must need find choos chosen impos demand "
    r"defin let\b denot maxim minim optim estimat hypothes implies match holds? occurs? equivalent "
    r"rearrang divid multipl(?:y|ying)~(?:both|through|by) both~sides"
)
_IDENTITY = _any(r"expand expansion simplif identit for~(?:all|any|every) rewrit factor complet")
_DENYING = _any(
    r"wrong incorrect not~(?:true|the~case|hold) false\b fallac tempting contradict erroneous "
    r"common~(?:mistake|error|slip) absurd tempted "
    r"(?:might|would|could)~(?:\w+~){0,2}(?:write|think|expect|guess|hope|believe)"
)
_APPROXIMATING = _any(
    r"(?:first|second|leading|lowest|higher)[-\s]order approximat asymptotic ignor neglect omit "
    r"drop(?:ping)?\b discard up~to proportional~to modul(?:o|ar)\b absorb lineari[sz] boolean "
    r"integer~part for~(?:\w+~)?(?:large|small) magnitude absolute~(?:terms|size) "
    r"in~(?:law|distribution) parity congruen flip"
)
# Denials that are plain enough to count from any sentence beside a display.
_ERRING = _any(
    r"mistake typo misprint erroneous fallac contradiction (?:find|spot)~the~error claims?~that"
)
_REASONING = re.compile(
    r"\b(?:since|because|the fact that|(?:owing|due|thanks) to)\b"
    r"|(?:,|\band)\s+(?:so|giving|whence|leaving)\b",
    re.IGNORECASE,
)
# A slip changes a sign, a factor or an index. These words speak of making such a change.
_ALTERING = _any(
    r"sign\b symmetry reflect revers counted~twice doubl(?:e[sd]|ing) halv shifting "
    r"renam relabel correction bias.corrected convention\b orthogonality generic~constant "
    r"in~(?:law|distribution)"
)
_DEFINING = _any(r"where\b with\b here\b defin denot let\b")
_QUALIFYING = _any(r"if\b for\b when under\b at\b given provided as\b on\b mod a\.s a\.e")
_GOING_ON = re.compile(r"\W*(?:[a-z]|(?:Here|This|These|The last|In the|We|Note|Solving)\b)")
# A heading or a contrast, after which a special case such as n = 2 is over.
TURN = re.compile(
    r"\\(?:(?:sub)*section|chapter)\b|^#+ |\b(?:in general|general case|alternative|otherwise|"
    r"instead|(?<!for )example|exercise|(?:second|next|another|other) (?:model|case|design))\b",
    re.IGNORECASE | re.MULTILINE,
)
_TOPICS = {
    "matrices": _any(r"matri"),
    "several dimensions": _any(r"matri vector transition"),
    "codes": _any(
        r"binary indicat dummy dichotom flag whether switch rademacher spins?\b pm~?1 "
        r"(?:zero|0)~(?:or|and)~(?:one|1) two~(?:values|states)"
    ),
    "looseness": _any(
        r"const propto proportional up~to absorb drop ignor omit kernel modul units?\b rescal round"
    ),
    "other numbers": _any(
        r"anti-?commut non-?commut quaternion grassmann semiring nilpotent dual~number boolean "
        r"modulo\b finite~field characteristic~(?:two|2) mathbb\W*F"
    ),
    "other logarithms": _any(r"base[-\s$]*(?:2|two|10|ten)\b in~bits"),
    "gamma": _any(r"(?:di|tri|poly)?gamma"),
    "normal": _any(r"normal\b gauss probit Phi\b"),
    "tails": _any(r"incomplete student regulari[sz]ed"),
}
# No list could hold every way to state a fact, so this list is of the words that state none.
_NARRATION = """
a an the this that these it its we us our i you and or also then thus hence so therefore now since
next first second finally further furthermore moreover again later consequently similarly whence
which is be been has have can may will of to in into for from by with as on out up over both each
above below following follows here there
get give gives giving got obtain obtains obtained yield yields yielding find see show shows write
written become becomes lead leads arrive proceed continue note observe recall conclude derive
calculate calculating calculation compute computing evaluate evaluating expand expanding expansion
simplify simplifies simplifying rearrange rearranging rewrite rewriting collect collecting combine
combining complete completing factor factoring multiply multiplying divide dividing add adding
subtract subtracting sum summing integrate integrating differentiate differentiating substitute
substituting plug plugging insert inserting apply applying use using take taking resolve resolving
term terms side sides left right bracket brackets square squares product fraction numerator
denominator power exponent logarithm logarithms logs integral derivative slope area series geometric
parts expression equation formula identity result step algebra respect times matrix
mean variance moment expectation density likelihood log score prior posterior joint marginal
function value squared error estimator
proof theorem lemma proposition example document
"""
_WORDS = frozenset(_NARRATION.split())
# "The mean is the variance" has no other words, but it states a fact.
_PREDICATE = re.compile(r"\b(?:is|be|has)\s+(?:(?:the|its|an?|also|this|that)\b|§)|\d")
_COMMAND = re.compile(r"\\[a-zA-Z]+")
# Labels, references and the addresses of links.
_UNPRINTED = re.compile(
    r"\\(?:\w*ref|label|cite\w*|begin|end|usepackage|documentclass)\s*(?:\[[^]]*\])?\{[^}]*\}"
    r"|\]\([^)]*\)"
)


def words_of(parts: list[Passage]) -> str:
    kinds = {"inline": FORMULA}
    return "".join(
        _UNPRINTED.sub(" ", part.text) if part.kind == "prose" else kinds.get(part.kind, "")
        for part in parts
    )


def only_narrates(prose: str) -> bool:
    bare = _COMMAND.sub(" ", _UNPRINTED.sub(" ", prose)).lower()
    return _WORDS.issuperset(re.findall(r"[^\W\d_]+", bare)) and not _PREDICATE.search(bare)


def topics_of(text: str) -> frozenset[str]:
    return frozenset(topic for topic, words in _TOPICS.items() if words.search(text))


def _last_sentence(prose: str) -> str:
    return re.split(r"(?<!\.\w)[.!?]\s+(?=\S)", prose[-600:].rstrip())[-1]


def _first_sentence(prose: str) -> str:
    return re.split(r"(?<!\.\w)[.!?]\s", prose[:600])[0]


def continuation(prose: str) -> str:
    """The first sentence after a display, if it seems to be about the display."""
    return _first_sentence(prose) if _GOING_ON.match(prose) else ""


@dataclass(frozen=True)
class Cues:
    """What is said round one display."""

    solving: bool = False
    supposing: bool = False
    identity: bool = False
    denying: bool = False
    defining: bool = False
    approximating: bool = False
    # Words that are not understood give a reason for it, or speak of a change.
    reasoning: bool = False
    # It holds only in a case that is given in words.
    qualified: bool = False
    # All the words since the last display only narrate the calculation.
    narrating: bool = False


def cues_of(lead: str, display: Display, sequel: str, is_bounded: bool, is_single: bool) -> Cues:
    """`lead` is the text since the last display, and `sequel` that until the next.

    `is_bounded` says that the display has a condition in symbols; `is_single`, just one step.
    """
    before, within = _last_sentence(lead), " ".join(display.words)
    near, after = f"{before} {within}", continuation(sequel)
    # An unfinished sentence leads to the next display, and is about that one.
    following = _first_sentence(sequel) if "." in sequel else after
    # The labels of later lines explain those lines.
    beside = " ".join((lead[-200:], within, *display.remarks[:2], following))
    has_reason = any(_REASONING.search(s) and not only_narrates(s) for s in (near, after))
    return Cues(
        solving=bool(_SOLVING.search(f"{near} {after}" if is_single else near)),
        supposing=bool(_SUPPOSING.search(near)),
        identity=bool(_IDENTITY.search(near)),
        approximating=bool(_APPROXIMATING.search(f"{near} {after}")),
        defining=bool(_DEFINING.search(before)),
        denying=bool(_DENYING.search(f"{near} {after}") or _ERRING.search(beside)),
        reasoning=has_reason or bool(_ALTERING.search(beside)),
        qualified=bool(_QUALIFYING.search(within)) and not is_bounded,
        narrating=only_narrates(" ".join((lead, within, after, *display.remarks))),
    )
