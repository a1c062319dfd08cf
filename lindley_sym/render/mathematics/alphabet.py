"""A spelling for each variable of a group of formulas, which a reader can take for nothing else."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeAlias

import sympy as sp
from sympy.core.function import AppliedUndef, UndefinedFunction

from lindley_sym.errors import InputError
from lindley_sym.render.documents.document import Math
from lindley_sym.render.mathematics.functions import HEADS
from lindley_sym.render.mathematics.glyphs import SUPERSCRIPTS
from lindley_sym.render.mathematics.own_latex import read_symbol
from lindley_sym.render.mathematics.spelling import Parts, parts, renamed, spell
from lindley_sym.symbolic.notation import Each, Element, Limit, Named
from lindley_sym.symbolic.terms import nodes

# A symbol, a matrix symbol, or the class of an arbitrary function.
Variable: TypeAlias = sp.Basic | UndefinedFunction

_CONSTANTS = {sp.pi: "π", sp.EulerGamma: "γ_E"}
# A reader takes these for constants, unless told otherwise.
_LIKE_CONSTANTS = ("e", "π")


class Alphabet:
    """`rename` gives variables other names, and `notation` gives them an author's own LaTeX.

    A key of `notation` such as "1.96" has that number printed as a decimal. The `typed` formulas
    keep the order of their terms and factors.

    A variable that would be misread gets a tilde or a prime, and is then among the `marked`.
    """

    def __init__(
        self,
        formulas: Iterable[sp.Basic],
        rename: Mapping[str, str] | None = None,
        notation: Mapping[str, str] | None = None,
        typed: Iterable[sp.Basic] = (),
    ) -> None:
        self.typed = set(nodes(sp.Tuple(*typed)))
        decimals = (key for key in notation or () if re.fullmatch(r"[0-9]+\.[0-9]+", key))
        self.decimals = {sp.Rational(key): key for key in decimals if sp.Rational(key).q > 1}
        self.variables: set[Variable] = set()
        # The number of indices of each list.
        self.lists: dict[sp.Basic, int] = {}
        self.bound: set[sp.Basic] = set()
        # What the constants and the named quantities are called.
        self._reserved: set[str] = set()
        for node in frozenset().union(*map(_notable, formulas)):
            self._note(node)
        wanted = {parts(old): parts(new) for old, new in (rename or {}).items()}
        self._plain = {v: renamed(parts(v.name), wanted) for v in self.variables}
        own = {
            variable: read_symbol(notation[variable.name])
            for variable in self.variables
            if notation and variable.name in notation and parts(variable.name) not in wanted
        }
        self.names = self._spellings(own)
        self._unusual = [v for v, name in self.names.items() if name != spell(self._plain[v])]
        self.marked = [variable for variable in self._unusual if variable not in own]
        self.texts = {name.text for name in self.names.values()} | self._reserved
        functions = [name for v, name in self.names.items() if isinstance(v, UndefinedFunction)]
        self.heads = HEADS | {form.strip() for f in functions for form in (f.latex, f.text)}
        for variable in own:
            self._refuse_if_misread(variable)

    def respelt(self, formulas: Iterable[sp.Basic]) -> dict[str, str]:
        """The text of each variable that is not plainly spelt, by its text in `formulas` alone."""
        alone = Alphabet(formulas).names if self._unusual else {}
        changed = (variable for variable in self._unusual if variable in alone)
        return {unicodedata.normalize("NFD", alone[v].text): self.names[v].text for v in changed}

    def like_constants(self) -> list[Variable]:
        """The variables called e or π."""
        return [v for v, n in self.names.items() if n.text in _LIKE_CONSTANTS and v.is_Symbol]

    def indices(self, base: sp.Basic, avoid: Iterable[sp.Basic]) -> list[Math]:
        """Letters that run through the list `base`, and that are not those of `avoid`."""
        taken = {self.names[variable].text for variable in avoid if variable in self.names}
        letters = [letter for letter in "ijklrstuvw" if letter not in taken]
        return [Math(letter, letter) for letter in letters[: self.lists[base]]]

    def _note(self, node: sp.Basic) -> None:
        match node:
            case sp.Symbol() | sp.MatrixSymbol():
                self.variables.add(node)
            case AppliedUndef():
                self.variables.add(node.func)
            case Element():
                self.lists[node.base] = len(node.indices)
            case Each():
                self.lists.setdefault(node.base, 1)
            case Named() if "#" not in node.text and node.text != _symbol_of(node):
                self._reserved.add(node.text)
            case sp.Sum() | sp.Product() | sp.Integral() | Limit():
                self.bound.update(variable for variable, *_ in node.args[1:])
            case sp.NumberSymbol() if node in _CONSTANTS:
                self._reserved.add(_CONSTANTS[node])

    def _spellings(self, own: Mapping[Variable, Math]) -> dict[Variable, Math]:
        ordered = sorted(self.variables, key=_identity)
        written = {_identity(variable): name for variable, name in own.items()}
        taken = set(self._reserved)
        # Those that can keep their plain spelling choose first.
        for variable in sorted(ordered, key=self._is_misread):
            if _identity(variable) not in written:
                name = self._plain[variable]
                if self._is_misread(variable):
                    name = self._with_mark(variable, name)
                # A prior may be π(θ): the constant π then takes a dot before a bracket.
                is_prior = isinstance(variable, UndefinedFunction) and name == Parts("π")
                while spell(name).text in taken and not is_prior:
                    name = self._with_mark(variable, name)
                written[_identity(variable)] = spell(name)
                taken.add(spell(name).text)
        return {variable: written[_identity(variable)] for variable in ordered}

    def _with_mark(self, variable: Variable, name: Parts) -> Parts:
        # A prime suits a dummy, but elsewhere it could mean a derivative or a transpose.
        if name.accent or len(name.stem) > 1 or variable in self.bound:
            return name._replace(primes=name.primes + "'")
        return name._replace(accent="tilde")

    def _is_misread(self, variable: Variable) -> bool:
        name = self._plain[variable]
        if isinstance(variable, UndefinedFunction):
            return spell(name).text in HEADS
        if variable in self.bound and any(self._looks_indexed_by(v, name) for v in self.variables):
            return True
        is_index = len(name.subscript) == 1 or name.subscript.isdigit()
        listed = any(self._plain[base] == name._replace(subscript="") for base in self.lists)
        return listed and is_index and name.subscript != "0"

    def _looks_indexed_by(self, variable: Variable, index: Parts) -> bool:
        """As the constant x_i would, under a sum over i."""
        subscript = self._plain[variable].subscript
        in_subscript = len(subscript) <= 2 and index in map(Parts, subscript)
        return in_subscript and variable not in self.bound

    def _refuse_if_misread(self, variable: Variable) -> None:
        name = self.names[variable].text
        others = {n.text for v, n in self.names.items() if _identity(v) != _identity(variable)}
        pieces = map(re.escape, sorted({*others, *self._reserved, *SUPERSCRIPTS, " "}))
        if re.fullmatch(f"(?:{'|'.join(pieces)})+", name):
            raise InputError(
                f"{variable.name} cannot be printed as {name}, which already has a meaning here"
            )


@lru_cache(maxsize=1 << 14)
def _notable(formula: sp.Basic) -> frozenset[sp.Basic]:
    """Its parts, but for arithmetic. The lines of a proof have most of them in common."""
    is_arithmetic = formula.is_Add or formula.is_Mul or formula.is_Pow or formula.is_Number
    return frozenset(() if is_arithmetic else [formula]).union(*map(_notable, formula.args))


def _symbol_of(name: Named) -> str | None:
    """The spelling of the one variable that `name` stands for, if it is nothing more."""
    return spell(parts(name.body.name)).text if name.body.is_Symbol else None


def _identity(variable: Variable) -> tuple[int, bool, str, str]:
    """What tells two variables apart; SymPy's assumptions do not."""
    shape = str(getattr(variable, "shape", ""))
    return getattr(variable, "dummy_index", 0), not isinstance(variable, type), variable.name, shape
