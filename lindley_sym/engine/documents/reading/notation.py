"""What a document's letters stand for, as far as their use shows: functions, words, matrices."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from lindley_sym.engine.documents.reading.declared import Declared
from lindley_sym.syntax import calls
from lindley_sym.syntax.latex.atoms import Atom, Misread, Row, row_of, split
from lindley_sym.syntax.latex.lexer import BOLD, Gap
from lindley_sym.syntax.latex.spelling import is_name, name_of, plain, with_words
from lindley_sym.syntax.names import Names, split_subscript
from lindley_sym.syntax.tokens import FormulaError

_BOLD = re.compile(
    rf"(?:{'|'.join(map(re.escape, BOLD))})[\s{{]+"
    r"(?:\\(?:hat|bar|tilde)[\s{]+)?(?:\\([a-zA-Z]+)|(\w))"
)
_DIFFERENTIAL = re.compile(r"(?<![a-zA-Z])d[}\s]*(?:\\([a-z]+)|([a-z]))")
_OPERATOR = re.compile(r"(E|[EPV]bb|Pr|[Vv]ar|[Cc]ov|[Cc]orr?|sd|diag|rank|vec|Re|Im)(_.*|\d*)")
_CAPITAL = r"((?<=\\)[A-Z][a-z]+|[A-Z])"
_MATRIX_MARK = r"(?:_\w)?\s*(?:\^\W*(?:top|intercal|math\w+\W+T)|\\in[^$]{0,30}\\times)"
_WORD = re.compile(r"(?<![\\a-zA-Z_^{])(?:[A-Z]{3,4}|SS|df|Var|Cov|var|cov|const)(?![a-zA-Z])")
_ALWAYS_FUNCTIONS = ("E", "Ebb", "Pbb", "Var", "Cov", "O", "o", "Ocal", "f", "g", "h", "F")
# A letter names a known function only in a document that speaks of it.
_KNOWN_BY_TOPIC = {
    **{"psi": "gamma", "phi": "normal", "varphi": "normal", "N": "normal", "Ncal": "normal"},
    **dict.fromkeys(("P", "Q", "I", "Ibar", "T", "Tbar", "gamma"), "tails"),
    **{"C": "never", "beta": "never"},
}


@dataclass
class Uses:
    """The names that stand alone, those before a bracket, and those that must be functions."""

    bare: set[str] = field(default_factory=set)
    bracketed: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)
    # Whether a d or Δ stands before a letter, where it may be a differential.
    differentials: bool = False
    # Names such as E and Var that act on what follows them without brackets.
    operators: set[str] = field(default_factory=set)

    def add(self, row: Row, words: Names) -> None:
        atoms = with_words(row, words)
        integrates = any(each.text == "\\int" for each in atoms)
        for atom, following in zip(atoms, [*atoms[1:], None], strict=False):
            if is_name(atom):
                with suppress(Misread):
                    self._add_name(plain(atom), following)
                is_change = atom.text == "Delta" or (atom.text in ("d", "delta") and not integrates)
                self.differentials |= bool(is_change and following and is_name(following))
            is_slope = atom.text == "\\frac" and all(
                part[:1] and part[0].text == "d" for part in atom.parts
            )
            inner = [part[1:] for part in atom.parts] if is_slope else atom.parts
            for part in filter(None, (*(inner if not is_name(atom) else ()), atom.high)):
                self.add(part, words)

    def _add_name(self, atom: Atom, following: Atom | None) -> None:
        name = name_of(atom._replace(primes=0))
        is_raised = atom.high is not None and name == "e"
        if not following or following.text not in ("(", "[", "\\{") or following.low or is_raised:
            acts = following is not None and following.kind != "sign" and _OPERATOR.fullmatch(name)
            if not (acts and name.startswith("Ebb" if atom.kind == "letter" else "E")):
                (self.operators if acts else self.bare).add(name)
            return
        (inner,) = following.parts
        is_lone = len(inner) == 1 and is_name(inner[0]) and inner[0].high is None
        if len(split(inner, ",", ";", "|")) > 1 or (is_lone and following.gap < Gap.SPACE):
            self.called.add(name)
        elif following.gap == Gap.SPACE and name not in _ALWAYS_FUNCTIONS:
            self.bare.add(name)
        self.bracketed.add(name)


def uses_in(texts: Iterable[str], words: frozenset[str]) -> Uses:
    uses, names = Uses(), Names(words)
    for text in dict.fromkeys(texts):
        with suppress(FormulaError):
            uses.add(row_of(text), names)
    return uses


@dataclass(frozen=True)
class Notation:
    """That of a whole document."""

    uses: Uses
    words: frozenset[str]
    bold: frozenset[str]
    matrices: frozenset[str]
    topics: frozenset[str]
    integrated: frozenset[str]
    # The symbols, such as Φ, to which the text gives a meaning of its own.
    redefined: frozenset[str]

    @classmethod
    def of(
        cls,
        formulas: list[str],
        described: list[str],
        topics: frozenset[str],
        redefined: frozenset[str],
    ) -> "Notation":
        """`described` are the formulas in the text that stand near the word "matrix"."""
        text = " $ ".join(formulas)
        # Among matrices, ABC is a product.
        runs = _WORD.findall(text)
        words = frozenset(
            w for w in runs if "matrices" not in topics or not w.isupper() or "SS" in w
        )
        bold = frozenset(greek or latin for greek, latin in _BOLD.findall(text))
        marked = re.findall(_CAPITAL + _MATRIX_MARK, text)
        matrices = frozenset((*marked, *re.findall(_CAPITAL, " ".join(described))))
        integrals = (_DIFFERENTIAL.findall(each) for each in formulas if "\\int" in each)
        integrated = (greek or latin for found in integrals for greek, latin in found)
        uses = uses_in(formulas, words)
        return cls(uses, words, bold, matrices, topics, frozenset(integrated), redefined)

    def names_for(self, local: Uses, declared: Declared) -> Names:
        """How to read a chain. A name before a bracket is a factor only if it also stands alone."""
        functions = set(filter(lambda name: self._is_function(name, local), local.bracketed))
        functions = set(self._not_known(functions - declared.ranges.keys())) | declared.functions
        constants = {"e", "pi", "d"} | calls.FUNCTIONS - calls.LETTERS
        factors = {name for name in local.bare | local.bracketed if name not in constants}
        known = {name for name in local.bracketed if self._is_function(name, local)}
        variables = (
            (factors - known) | self.words | declared.ranges.keys() | ({"T"} & self._horizons())
        )
        return Names(
            variables - functions - ({"T"} - self._horizons()),
            functions=functions,
            integrated=self.integrated,
            quantities=True,
        )

    def _horizons(self) -> set[str]:
        return set() if "matrices" in self.topics else self.uses.bare & {"T"}

    def _is_function(self, name: str, local: Uses) -> bool:
        if name in local.bare:
            return False
        is_usual = split_subscript(name)[0] in (
            *_ALWAYS_FUNCTIONS,
            *calls.LETTERS - {"beta", "gamma"},
        )
        return is_usual or name in self.uses.called or name not in self.uses.bare

    def _not_known(self, functions: set[str]) -> Iterator[str]:
        for name in functions:
            base, subscript = split_subscript(name)
            is_ours = base in ("I", "Ibar", "T", "Tbar", "psi") if subscript else True
            is_ours = is_ours and (base in calls.FUNCTIONS or base in _KNOWN_BY_TOPIC)
            is_ours = is_ours and base not in self.redefined
            if not is_ours or _KNOWN_BY_TOPIC.get(base, "") not in ("", *self.topics):
                yield name
