"""The normal form: a defined expression as a ratio of polynomials in atoms.

Everything here presumes that the expression is defined under the assumptions, which the caller
has checked. That is what licenses each division below.

Powers of positive bases become exponentials, logarithms split over irreducible factors, and
exponents are kept as rational combinations of a basis, so the laws of exponents and logarithms
become polynomial identities. Anything else is an atom, equal to another when their arguments are.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from math import prod
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mat

from lindley_sym.kernel.deciders.function_forms import FORMS, MAX_SHIFT
from lindley_sym.kernel.deciders.polynomials import ONE, Poly, remembered
from lindley_sym.kernel.deciders.ratios import Field, Ratio
from lindley_sym.kernel.deciders.signs.sets import Signs
from lindley_sym.kernel.facts import Lemma
from lindley_sym.symbolic.claims import SIGNS, Rejected
from lindley_sym.symbolic.notation import Element, Named
from lindley_sym.symbolic.summaries import SUMMARIES
from lindley_sym.symbolic.terms import (
    BINDERS,
    body_identity,
    free,
    identity,
    operands,
    rebind,
    scope_of,
)
from lindley_sym.symbolic.vocabulary import FUNCTIONS, applied


class NormalForm(Field):
    def __init__(self, lemmas: set[Lemma]) -> None:
        super().__init__()
        self.lemmas = lemmas
        self.forms: dict[sp.Expr, Ratio] = {}
        # The left sides of known equations that could not be solved for an atom.
        self.synonyms: dict[object, Ratio] = {}
        # Signs that would have allowed a better form. Tactics split into cases on them.
        self.open_questions: list[Ratio] = []
        self._placeholders: dict[sp.Symbol, Ratio] = {}
        self.applications: dict[Any, list[tuple[tuple[Ratio, ...], Ratio]]] = {}
        # Pairs (exponent, its exponential), and the logarithm of each atom that is such a value.
        self._basis: list[tuple[Ratio, Ratio]] = []
        self.logarithms: dict[int, Ratio] = {}

    def sign(self, value: Ratio) -> Signs:
        raise NotImplementedError

    def sign_of(self, expr: sp.Expr) -> Signs:
        raise NotImplementedError

    def is_integer(self, value: Ratio) -> bool:
        raise NotImplementedError

    def require_defined(self, expr: sp.Expr) -> None:
        raise NotImplementedError

    def bounds_of_element(
        self, base: sp.Symbol, at: tuple[Ratio, ...]
    ) -> Iterator[tuple[Ratio, Signs]]:
        raise NotImplementedError

    def summary(self, expr: sp.Expr) -> Ratio:
        return self.opaque((expr,), (), lambda: expr, mentions=free(expr))

    def placeholder(self, value: Ratio) -> sp.Symbol:
        """A symbol that stands for `value`."""
        symbol = sp.Dummy(real=True)
        self._placeholders[symbol] = value
        return symbol

    def normal(self, expr: sp.Expr) -> Ratio:
        if (form := self.forms.get(expr)) is None:
            synonym = self.synonyms.get(identity(expr)) if self.synonyms else None
            form = self.forms[expr] = self._convert(expr) if synonym is None else synonym.renewed()
        return form

    def _convert(self, expr: sp.Expr) -> Ratio:
        if expr.is_Rational:
            return self.number(expr.p if expr.q == 1 else fmpq(expr.p, expr.q))
        if expr.is_Add or expr.is_Mul:
            args = list(map(self.normal, expr.args))
            return reduce(Ratio.__add__ if expr.is_Add else Ratio.__mul__, args)
        if expr in self._placeholders:
            return self._placeholders[expr]
        if expr is sp.E:
            return self.exp(self.number(1))
        if not expr.args:
            return self.opaque(expr, (), lambda: expr, mentions=free(expr))
        if type(expr) is Named:
            return self.normal(expr.body)
        if isinstance(expr, SUMMARIES):
            return self.summary(expr)
        if isinstance(expr, BINDERS):
            return self.binder(expr)
        if type(expr) is Element:
            return self.element(expr.base, tuple(map(self.normal, expr.indices)))
        args = list(map(self.normal, expr.args))
        if expr.is_Pow and (whole := args[1].whole) is not None:
            return args[0] ** whole
        if expr.is_Pow:
            return self.power(args[0], args[1], self.sign_of(expr.base))
        if type(expr) is sp.Abs and (known := self._orient(args[0], self.sign_of(expr.args[0]))):
            return known
        return self.apply(type(expr), *args)

    def element(self, base: sp.Symbol, at: tuple[Ratio, ...]) -> Ratio:
        return self.opaque((Element, base), at, partial(Element, base), frozenset({base}))

    def apply(self, function: Any, *args: Ratio) -> Ratio:
        if function in FUNCTIONS and (means := FUNCTIONS[function].means):
            return self.through(means, *args)
        if function in (sp.Min, sp.Max):
            direction = 1 if function is sp.Max else -1
            ordered = sorted(args, key=lambda arg: (str(arg.top), str(arg.bottom)))
            return reduce(lambda a, b: (a + b + self.abs(a - b) * direction) / 2, ordered)
        methods: dict[Any, Callable[..., Ratio]] = {
            sp.Pow: lambda base, exponent: self.power(base, exponent, SIGNS["!="] | {0}),
            sp.exp: self.exp,
            sp.log: self.log,
            sp.Abs: self.abs,
            sp.sign: self._signum,
        }
        if function in methods:
            return methods[function](*args)
        if function in FORMS:
            return FORMS[function](self, *args)
        return self.opaque(function, args, function)

    def through(self, formula: Callable[..., sp.Expr], *args: Ratio) -> Ratio:
        return self.normal(applied(formula, *map(self.placeholder, args)))

    def find(self, kind: Any, args: tuple[Ratio, ...]) -> Ratio | None:
        for known, value in self.applications.get(kind, ()):
            if known == args or (len(known) == len(args) and all(map(_agree, known, args))):
                return value.renewed()
        return None

    def opaque(
        self,
        kind: Any,
        args: tuple[Ratio, ...],
        write: Callable[..., Any],
        mentions: frozenset[sp.Symbol] = frozenset(),
        binds: sp.Symbol | None = None,
    ) -> Ratio:
        if (found := self.find(kind, args)) is None:
            found = self.new_atom(kind, args, write, mentions, binds)
            self.applications.setdefault(kind, []).append((args, found))
        return found

    def binder(self, expr: sp.Expr) -> Ratio:
        body, variables, ends = scope_of(expr)
        infinite = tuple(end if end not in operands(expr) else None for end in ends)

        def write(*finite: sp.Expr) -> sp.Expr:
            rest = iter(finite)
            return rebind(
                expr, body, variables, tuple(next(rest) if end is None else end for end in infinite)
            )

        args = tuple(map(self.normal, operands(expr)))
        return self.opaque((body_identity(expr), infinite), args, write, free(expr))

    @staticmethod
    def _orient(value: Ratio, signs: Signs) -> Ratio | None:
        return value if signs <= SIGNS[">="] else -value if signs <= SIGNS["<="] else None

    def abs(self, value: Ratio) -> Ratio:
        if known := self._orient(value, self.sign(value)):
            return known
        content, factors = value.factors()
        if len(factors) > 1 or factors[0][1] != 1:
            return prod((self.abs(f) ** m for f, m in factors), start=self.number(abs(content)))
        self.open_questions.append(inner := factors[0][0])
        if (found := self.find(sp.Abs, (inner,))) is None:
            found = self.opaque(sp.Abs, (inner,), sp.Abs)
            self.relate(len(self.atoms) - 1, 2, inner**2)
        return found * abs(content)

    def _signum(self, value: Ratio) -> Ratio:
        if 0 not in self.sign(value):
            return value / self.abs(value)
        self.open_questions.append(value)
        return value if value.is_zero else self.opaque(sp.sign, (value,), sp.sign)

    def log(self, value: Ratio) -> Ratio:
        """log |value|, for a value that is not 0."""
        content, factors = value.factors()
        if content == 0:
            raise Rejected("logarithm of zero")
        for part, direction in ((content.p, 1), (content.q, -1)):
            # What is left of a long number would take seconds to test for being prime.
            is_long = part.bit_length() > 1000
            primes = abs(part).factor(trial_limit=200) if is_long else abs(part).factor_smooth(16)
            factors += [(self.number(fmpq(p)), direction * int(m)) for p, m in primes]
        return sum((self._log_factor(f) * m for f, m in factors), start=self.number(0))

    def _log_factor(self, factor: Ratio) -> Ratio:
        index = factor.atom
        if index in self.logarithms:
            return self.logarithms[index]
        if index is not None and self.atoms[index].kind is sp.Abs:
            return self.log(self.atoms[index].args[0])
        size = self.abs(factor)
        if (found := self.find(sp.log, (size,))) is None:
            found = self.opaque(sp.log, (size,), sp.log)
            self._basis.append((found, size))
        return found

    def exp(self, exponent: Ratio) -> Ratio:
        weights = self._in_basis(exponent)
        if weights is None:
            self._basis.append((exponent, self._exponential(exponent)))
            return self._basis[-1][1]
        result = self.number(1)
        for position, weight in weights.items():
            element, value = self._basis[position]
            whole, part = divmod(int(weight.p), int(weight.q))
            result *= value**whole
            if part:
                root = self._exponential(element / weight.q)
                self.relate(len(self.atoms) - 1, int(weight.q), value)
                self._basis[position] = (element / weight.q, root)
                result *= root**part
        return result

    def _exponential(self, exponent: Ratio) -> Ratio:
        self.logarithms[len(self.atoms)] = exponent
        return self.new_atom(sp.exp, (exponent,), sp.exp)

    def _in_basis(self, exponent: Ratio) -> dict[int, fmpq] | None:
        """Rational weights that make `exponent` from the basis, if there are any."""
        columns = [element.renewed() for element, _ in self._basis] + [exponent.renewed()]
        if columns[-1] in columns[:-1]:
            return {columns.index(columns[-1]): fmpq(1)}
        common = self.ratio(reduce(Poly.lcm, [column.bottom for column in columns]))
        if (weights := _last_from_the_rest(*[(c * common).top for c in columns])) is None:
            return None
        rebuilt = sum((columns[p] * weight for p, weight in weights.items()), start=-exponent)
        return weights if rebuilt.renewed().is_zero else None

    def power(self, base: Ratio, exponent: Ratio, base_signs: Signs) -> Ratio:
        if (whole := exponent.whole) is not None:
            return base**whole
        if base_signs <= SIGNS[">"]:
            # Make x^c the atom, rather than x^(1 − c), so that 1 + x^c stays a polynomial.
            core = exponent - (exponent.top.terms.get((), 0) if exponent.bottom is ONE else 0)
            logarithm = self.log(base)
            if not core.is_zero and (core is not exponent or core.top.lead < 0):
                self.exp((core if core.top.lead > 0 else -core) * logarithm)
            return self.exp(exponent * logarithm)
        if base.is_zero and 0 not in self.sign(exponent):
            return base
        content, factors = base.factors()
        factors.append((self.number(content), 1))
        # A power with a fractional exponent is defined only where its base is not negative.
        if base_signs <= SIGNS[">="] or exponent.constant is not None:
            factors = [(self.abs(f), m) for f, m in factors]
        elif not self.is_integer(exponent):
            self.open_questions.append(base)
            return self.opaque("power", (base, exponent), sp.Pow)
        return prod((self._factor_power(f, exponent * m) for f, m in factors), start=self.number(1))

    def _factor_power(self, base: Ratio, exponent: Ratio) -> Ratio:
        """A power whose base is not negative, or whose exponent is an integer."""
        signs = self.sign(base)
        if (whole := exponent.whole) is not None:
            return base**whole
        if signs <= SIGNS[">"]:
            return self.exp(exponent * self.log(base))
        if signs <= SIGNS["<"]:
            return self._parity(exponent) * self.exp(exponent * self.log(base))
        self.open_questions += [base, exponent]
        if (fraction := exponent.constant) is not None:
            args = (base, self.number(1 / fmpq(fraction.q)))
            if (root := self.find(sp.Pow, args)) is None:
                root = self.opaque(sp.Pow, args, sp.Pow)
                self.relate(len(self.atoms) - 1, int(fraction.q), base)
            return root ** int(fraction.p)
        for (known_base, known_exponent), value in self.applications.get(sp.Pow, ()):
            shift = (exponent - known_exponent).whole
            if shift is not None and 0 <= shift <= MAX_SHIFT and (base - known_base).is_zero:
                return value * base**shift
        lower = self.opaque(sp.Pow, (base, exponent), sp.Pow)
        for (known_base, known_exponent), value in self.applications[sp.Pow]:
            shift = (known_exponent - exponent).whole
            if value.atom is None or value.atom in self.rules:
                continue
            if shift is not None and 0 < shift <= MAX_SHIFT and (base - known_base).is_zero:
                self.relate(value.atom, 1, lower * base**shift)
        return lower

    def _parity(self, exponent: Ratio) -> Ratio:
        """(−1) to an integer power."""
        if (whole := exponent.whole) is not None:
            return self.number(-1 if whole % 2 else 1)
        for (known,), value in self.applications.get("parity", ()):
            if self.is_integer((exponent - known) / 2):
                return value.renewed()
        if self.is_integer(exponent / 2):
            return self.number(1)
        first = self.ratio(exponent.top.summands[0])
        if len(exponent.top) > 1 and self.is_integer(first):
            return self._parity(first) * self._parity(exponent - first)
        value = self.opaque("parity", (exponent,), partial(sp.Pow, -1))
        self.relate(len(self.atoms) - 1, 2, self.number(1))
        return value


def _agree(first: Ratio, second: Ratio) -> bool:
    return (first - second).is_zero


@remembered
def _last_from_the_rest(*columns: Poly) -> dict[int, fmpq] | None:
    monomials = set().union(*(column.terms for column in columns[:-1]))
    if not monomials.issuperset(columns[-1].terms):
        return None
    rows = [[column.terms.get(monomial, 0) for column in columns] for monomial in monomials]
    weights = {}
    for row in fmpq_mat(rows).rref()[0].tolist() if rows else ():
        pivot = next((position for position, entry in enumerate(row) if entry), None)
        if pivot == len(columns) - 1:
            return None
        if pivot is not None and row[-1]:
            weights[pivot] = row[-1]
    return weights
