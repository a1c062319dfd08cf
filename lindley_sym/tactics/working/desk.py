"""What every move has at hand: the assumptions, the author's own spellings, and free letters."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cache, lru_cache
from itertools import chain, count
from math import comb, prod
from typing import NamedTuple

import sympy as sp

from lindley_sym.kernel import Claim, Context, Fact, equal
from lindley_sym.kernel.algebra import Ratio, Reasoner, tends_to
from lindley_sym.render.formulas import text
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Approach, Named
from lindley_sym.symbolic.terms import free, literally, nodes
from lindley_sym.tactics.groundwork.prover import FAILURES
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.working.ledger import Ledger
from lindley_sym.tactics.working.writing import (
    as_power,
    divided,
    fraction,
    is_arithmetic,
    is_leaf,
    length,
    parts,
    power,
    times,
    visible,
)

# A quantity that takes more signs than this to write gets a letter.
_LONG = 9
_MAX_EXPANDED = 300
WRITE_OUT, BY_DEFINITION = "write out {}", "by the definition of {}"


class Line(NamedTuple):
    """A guess at the next line. Its reason is `move`, with the `details` in place of `{}`."""

    formula: sp.Expr
    move: str
    details: tuple[str, ...] = ()
    # The next line's reason can be followed without this line.
    optional: bool = False
    relation: str = "="
    # The move, as it is put if the line before is not shown.
    unaided: str = ""

    @property
    def reason(self) -> str:
        *others, last = self.details or ("",)
        return self.move.replace("{}", f"{', '.join(others)} and {last}" if others else last)


def without_optional(lines: list[Line]) -> list[Line]:
    return [line._replace(move=line.unaided or line.move) for line in lines if not line.optional]


def say(template: str, *formulas: sp.Expr) -> tuple[str]:
    """The detail of a reason. A template that marks no mathematics is all mathematics."""
    marked = template if "‹" in template else f"‹{template}›"
    return (marked.format(*map(text, formulas)),)


class Desk:
    """`goal` is the side that the lines are heading for."""

    def __init__(self, step: Fact) -> None:
        self.ledger = Ledger(step)
        self.search = self.ledger.search
        self.context = Context(step.assumptions)
        self.claim, self.goal = step.claim, step.claim.right
        # Whether several binders are being worked at once, so that each should take a short route.
        self.is_crowded = False
        self._names: dict[sp.Expr, Named] = {}
        # Desks at other places in the same step share these.
        self._neat: dict[tuple[Context, sp.Expr, sp.Expr], sp.Expr] = {}
        self._limits: dict[tuple[Context, sp.Expr, Approach], sp.Expr | None] = {}
        self._spellings = cache(self._spellings_in)

    @property
    def reasoner(self) -> Reasoner:
        return self.ledger.reasoner(self.context)

    def inside(self, node: sp.Expr) -> "Desk":
        return self.but(context=self.ledger.inside(self.context, node))

    def but(self, **changes: object) -> "Desk":
        """A desk with another `context` or `goal`, or one that `is_crowded`."""
        other = copy(self)
        vars(other).update(changes)
        return other

    def holds(self, left: sp.Expr, relation: str, right: sp.Expr | int = 0) -> bool:
        return self.reasoner.holds(Claim(left, relation, right))

    def same(self, first: sp.Expr, second: sp.Expr | int) -> bool:
        if sp.oo in (first, second) or -sp.oo in (first, second):
            return first is second
        return self.reasoner.holds(equal(first, second))

    def value(self, node: sp.Expr) -> sp.Expr:
        return self.neat(self.ledger.value(self.context, node).claim.right)

    def limit(self, expr: sp.Expr, approach: Approach) -> sp.Expr | None:
        """It may be infinite, and is None where it is not known."""
        if (key := (self.context, expr, approach)) not in self._limits:
            self._limits[key] = None
            with suppress(*FAILURES):
                found = tends_to(self.reasoner, expr, approach)
                self._limits[key] = self.neat(found.expr) if isinstance(found, Ratio) else found
        return self._limits[key]

    def neat(self, expr: sp.Expr) -> sp.Expr:
        """The author's way of writing this value, or else the shortest that is found."""
        if is_leaf(expr):
            return expr
        if (key := (self.context, self.goal, expr)) not in self._neat:
            # The normal form factorises too, and sooner, but it would rewrite names and functions.
            is_plain = all(part.is_Atom or is_arithmetic(part) for part in parts(expr))
            methods = [None, sp.expand] + [sp.factor] * (not is_plain)
            methods = methods if any(part.is_Add for part in parts(expr)) else [None]
            best = min((by_algebra(expr, method) for method in methods), key=length)
            with suppress(*FAILURES):
                if not is_leaf(best) and self.reasoner.is_defined(expr):
                    value = self.reasoner.normal(expr)
                    best = min(self.oriented(best), tidy(self.reasoner, value), key=length)
                    authors = self._spellings(self.context, self.goal).get(value, best)
                    if not is_leaf(best) and length(authors) <= 2 * length(best):
                        best = authors
            self._neat[key] = best
        return self._neat[key]

    def oriented(self, product: sp.Expr) -> sp.Expr:
        """1/(1 − u) rather than −1/(u − 1), where u is below 1."""
        number, top, bottom = fraction(product)
        sides = top[:], bottom[:]
        turned = False
        for factors in sides if not product.is_Add else ():
            for place, (base, exponent) in enumerate(map(as_power, factors)):
                if base.is_Add and exponent.is_Integer and self.holds(base, "<"):
                    factors[place] = power(by_algebra(-base, sp.expand), exponent)
                    number, turned = number * (-1) ** exponent, True
        return divided(times(number, *sides[0]), times(*sides[1])) if turned else product

    def shorter(self, expr: sp.Expr) -> sp.Expr:
        """`expr` as it is written, unless it can be made much shorter."""
        return min(expr, self.neat(expr), key=lambda form: length(form) + 2 * (form is not expr))

    def at(self, expr: sp.Expr, x: sp.Symbol, value: sp.Expr | int) -> sp.Expr:
        return self.neat(literally(expr, {x: sp.sympify(value)}))

    def root(self, square: sp.Expr) -> sp.Expr:
        written = power(square, sp.S.Half)
        return min(written, self.neat(written), key=length)

    def _spellings_in(self, context: Context, goal: sp.Expr) -> dict[Ratio, sp.Expr]:
        found: dict[Ratio, sp.Expr] = {}
        reasoner = self.ledger.reasoner(context)
        for part in visible(goal):
            with suppress(*FAILURES):
                if _is_rational(part) and reasoner.is_defined(part):
                    found.setdefault(reasoner.normal(part), part)
        return found

    def letter(self, choices: str) -> sp.Symbol:
        """The first of these letters that the step does not use."""
        claims = (self.claim, *self.context.assumptions)
        seen = set(nodes(sp.Tuple(*(side for claim in claims for side in claim.sides))))
        taken = {part.name for part in seen if part.is_Symbol}
        taken |= {name.text for name in (*seen, *self._names.values()) if type(name) is Named}
        letters = chain(choices, (f"{choices[0]}{number}" for number in count(1)))
        return sp.Symbol(next(letter for letter in letters if letter not in taken), real=True)

    def named(self, value: sp.Expr, choices: str, longest: int = _LONG) -> sp.Expr:
        """`value`, or a letter for it if it is long."""
        if length(value) > longest and value not in self._names:
            letter = self.letter(choices).name
            self._names[value] = Named(value, letter, letter)
        return self._names.get(value, value)


def _is_rational(expr: sp.Expr) -> bool:
    return bool(free(expr)) and all(is_leaf(p) or is_arithmetic(p) for p in parts(expr))


def _expanded_terms(expr: sp.Expr) -> int:
    """Roughly the number of terms that it has when it is multiplied out."""
    counts = [_expanded_terms(arg) for arg in expr.args]
    if expr.is_Pow:
        return comb(counts[0] + abs(int(expr.exp)) - 1, counts[0] - 1)
    return sum(counts) if expr.is_Add else prod(counts)


@cache
def _stand_in(place: int) -> sp.Dummy:
    """The same ones serve every formula, so that SymPy's own cache does too."""
    return sp.Dummy(real=True)


@lru_cache(maxsize=1 << 12)
def by_algebra(expr: sp.Expr, method: Callable[[sp.Expr], sp.Expr] | None = None) -> sp.Expr:
    """SymPy's `method` on the sums and products of `expr`, with all else left as written."""
    stand_ins: dict[sp.Expr, sp.Expr] = {}

    def hidden(node: sp.Expr) -> sp.Expr:
        if is_arithmetic(node) and not (node.is_Pow and abs(node.exp) > 12):
            return type(node)(*map(hidden, node.args))
        return stand_ins.setdefault(node, _stand_in(len(stand_ins))) if node.args else node

    def shown(node: sp.Expr) -> sp.Expr:
        if not node.args:
            return originals.get(node, node)
        args = [shown(arg) for arg in node.args]
        if not node.is_Add and roots and not roots.isdisjoint(parts(node)):
            # SymPy would take apart a root such as √(2πσ²).
            return times(*args) if node.is_Mul else inert(sp.Pow, *args)
        # It would also spread the number of (n + 1)/2 over the sum.
        kept = node.is_Mul and len(args) == 2 and args[0].is_Rational and args[1].is_Add
        return inert(sp.Mul, *args) if kept else type(node)(*args)

    result = hidden(expr)
    if method and _expanded_terms(result) <= _MAX_EXPANDED:
        result = method(result)
    originals = {stand_in: node for node, stand_in in stand_ins.items()}
    roots = {stand_in for stand_in, node in originals.items() if node.is_Pow}
    return shown(result)
