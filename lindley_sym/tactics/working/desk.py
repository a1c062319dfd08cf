"""What every move has at hand: the assumptions, the author's own spellings, and free letters."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import chain, count
from math import comb, prod
from typing import NamedTuple

import sympy as sp

from lindley_sym.kernel import Claim, Context, equal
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
remembered = lru_cache(maxsize=1 << 12)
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


@dataclass(frozen=True)
class Desk:
    """`goal` is the side that the lines are heading for. The desks of one step share a `ledger`."""

    ledger: Ledger
    context: Context
    goal: sp.Expr
    # Whether several binders are being worked at once, so that each should take a short route.
    is_crowded: bool = field(default=False, compare=False)
    _names: dict[sp.Expr, Named] = field(default_factory=dict, compare=False)

    @property
    def reasoner(self) -> Reasoner:
        return self.ledger.reasoner(self.context)

    def inside(self, node: sp.Expr) -> "Desk":
        return replace(self, context=self.ledger.inside(self.context, node))

    def holds(self, left: sp.Expr, relation: str, right: sp.Expr | int = 0) -> bool:
        return self.reasoner.holds(Claim(left, relation, right))

    def same(self, first: sp.Expr, second: sp.Expr | int) -> bool:
        if sp.oo in (first, second) or -sp.oo in (first, second):
            return first is second
        return self.reasoner.holds(equal(first, second))

    def value(self, node: sp.Expr) -> sp.Expr:
        return self.neat(self.ledger.value(self.context, node).claim.right)

    @remembered
    def limit(self, expr: sp.Expr, approach: Approach) -> sp.Expr | None:
        """It may be infinite, and is None where it is not known."""
        with suppress(*FAILURES):
            found = tends_to(self.reasoner, expr, approach)
            return self.neat(found.expr) if isinstance(found, Ratio) else found
        return None

    @remembered
    def neat(self, expr: sp.Expr) -> sp.Expr:
        """The author's way of writing this value, or else the shortest that is found."""
        if is_leaf(expr):
            return expr
        methods = [None] + [sp.expand] * (has_sum := any(part.is_Add for part in parts(expr)))
        # The normal form factorises too, and sooner, but it would rewrite names and functions.
        if has_sum and not all(part.is_Atom or is_arithmetic(part) for part in parts(expr)):
            methods.append(sp.factor)
        best = min((by_algebra(expr, method) for method in methods), key=length)
        with suppress(*FAILURES):
            if not is_leaf(best) and self.reasoner.is_defined(expr):
                best = min(self.oriented(best), tidy(self.reasoner, expr), key=length)
                return best if is_leaf(best) else self._as_in_the_goal(best, expr)
        return best

    def _as_in_the_goal(self, best: sp.Expr, expr: sp.Expr) -> sp.Expr:
        normal, longest = self.reasoner.normal, 2 * length(best)
        alike = (p for p in visible(self.goal) if free(p) == free(best) and length(p) <= longest)
        usable = (part for part in alike if _is_rational(part) and self.reasoner.is_defined(part))
        return next((part for part in usable if normal(part) == normal(expr)), best)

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

    def letter(self, choices: str) -> sp.Symbol:
        """The first of these letters that the step does not use."""
        claims = (self.ledger.claim, *self.context.assumptions)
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


@remembered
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
