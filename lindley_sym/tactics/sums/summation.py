"""A sum or a product either telescopes, or differs from a standard sum by one that does."""

from collections.abc import Iterator
from itertools import combinations

import sympy as sp
from sympy.core.function import AppliedUndef

from lindley_sym import kernel
from lindley_sym.kernel import Context, Fact, Rejected, equal, integer
from lindley_sym.kernel.algebra import Reasoner, telescoped
from lindley_sym.symbolic.guesses import substitute
from lindley_sym.symbolic.literal import difference, quotient
from lindley_sym.symbolic.notation import Element
from lindley_sym.symbolic.terms import DISCRETE, INFINITIES, free, fresh, over, range_of, with_body
from lindley_sym.tactics.groundwork.prover import Prover, chained, resolved
from lindley_sym.tactics.groundwork.single_rules import binders, under
from lindley_sym.tactics.guessing.algebra import apart_from, line, plain, rewritten_by, terms_in
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.integrals.definite import split
from lindley_sym.tactics.sums.hypergeometric import Term
from lindley_sym.tactics.sums.standard import Standard, standards

# A sum of no more terms than this is simply written out.
SHORT = 30


def length(reasoner: Reasoner, node: sp.Expr) -> int | None:
    """The number of terms, if it is a number."""
    _, _, low, high = range_of(node)
    if low in INFINITIES or high in INFINITIES:
        return None
    return (reasoner.normal(high) - reasoner.normal(low) + 1).whole


def is_short(reasoner: Reasoner, node: sp.Expr) -> bool:
    return (terms := length(reasoner, node)) is not None and terms <= SHORT


def is_about_data(node: sp.Expr) -> bool:
    """Whether it is a sum or product of elements of a list, or values of an arbitrary function."""
    return type(node) in DISCRETE and has_arbitrary_body(node)


def has_arbitrary_body(node: sp.Expr) -> bool:
    body, k, _, _ = range_of(node)
    return any(k in free(p) for p in body.atoms(Element, AppliedUndef))


def by_telescoping(search: Prover, context: Context, node: sp.Expr, running: sp.Expr) -> Fact:
    following, start, finish = telescoped(node, running)
    change = difference if type(node) is sp.Sum else quotient
    rise = equal(range_of(node).body, change(following, running))
    step = search.routine(under(context, node), rise)
    ends = [search.value(context, end) for end in binders(start, finish)]
    value = rewritten_by(change(finish, start), ends)
    return kernel.telescope(context.using(*ends), node, value, running, step)


def sum_value(search: Prover, context: Context, node: sp.Expr) -> Fact:
    body, k, low, _ = range_of(node)
    if low is -sp.oo:
        return _reflected(search, context, node)
    reasoner, body = under(context, node).reasoner(), plain(body)
    reasoner.require_defined(body)
    with search.attempt():
        return _hypergeometric(search, context, node, Term(reasoner, body, k))
    with search.attempt():
        if (tidied := tidy(reasoner, body)) != body:
            return _hypergeometric(search, context, node, Term(reasoner, tidied, k))
    with search.attempt():
        terms = terms_in(body, k)
        if len(terms) == 1 and (terms := _partial_fractions(body, k)) == [body]:
            raise Rejected("there is only one term")
        parts = (apart_from(term, k) for term in terms)
        values = [(c, search.value(context, with_body(node, rest))) for c, rest in parts]
        return search.linear(context, node, values)
    for running in _runnings(reasoner, body, k):
        with search.attempt():
            return by_telescoping(search, context, node, running)
    return kernel.write_out(context, node)


def _partial_fractions(body: sp.Expr, k: sp.Symbol) -> list[sp.Expr]:
    factors = sp.Mul.make_args(body)
    rational = sp.Mul(*(f for f in factors if k in free(f) and f.is_rational_function(k)))
    if rational.as_numer_denom()[1].is_Atom:
        return [body]
    return [body / rational * part for part in sp.Add.make_args(sp.apart(rational, k))]


def _runnings(reasoner: Reasoner, body: sp.Expr, k: sp.Symbol) -> Iterator[sp.Expr]:
    """Parts of the term whose rise from k to k + 1 is the whole of it."""
    target = reasoner.normal(body)
    spellings = [body, tidy(reasoner, body), *([sp.radsimp(body)] if body.has(sp.S.Half) else [])]
    for terms in dict.fromkeys(tuple(terms_in(each, k)) for each in spellings):
        pieces = [*terms, *(term / 2 for term in terms)] if 1 < len(terms) <= 4 else []
        for size in (1, 2):
            for chosen in combinations(pieces, size):
                running = -sp.Add(*chosen)
                rise = plain(running, {k: k + 1}) - running
                if reasoner.is_defined(rise) and (reasoner.normal(rise) - target).is_zero:
                    yield running


def _reflected(search: Prover, context: Context, node: sp.Expr) -> Fact:
    body, k, _, high = range_of(node)
    if high is sp.oo:
        return split(search, context, node, sp.S.NegativeOne)
    mirror = over(sp.Sum, substitute(body, {k: -k}), k, -high, sp.oo)
    return _reindexed(context, node, search.value(context, mirror), -k)


def _reindexed(context: Context, node: sp.Expr, value: Fact, path: sp.Expr) -> Fact:
    """`node` has the `value` of another sum, in whose index its own is `path`."""
    same = kernel.change_index(context.using(value), node, value.claim.left, path)
    return chained(context, same, value)


def _hypergeometric(search: Prover, context: Context, node: sp.Expr, term: Term) -> Fact:
    k, polynomial = term.k, term.polynomial * term.hidden
    with search.attempt():
        recurrence = term.recurrence()
        factor, _ = recurrence.reduce(term.reasoner, k, polynomial, remainder=False)
        running = tidy(term.reasoner, factor * recurrence.below / term.hidden) * term.written
        return _telescoped_but_for_the_end(search, context, node, running)
    for standard in standards(term):
        context.reasoner().require(integer(standard.shift))
        index = k + standard.shift
        factor, constant = standard.recurrence(index).reduce(term.reasoner, k, polynomial, True)
        base = _shifted(search, context, with_body(node, standard.term(index)), standard)
        parts = [(standard.weight * constant, base)]
        if factor != 0:
            running = factor * standard.flow(index)
            rise = with_body(node, difference(telescoped(node, running)[0], running))
            parts.append((standard.weight, by_telescoping(search, context, rise, running)))
        return search.linear(context, node, parts)
    raise Rejected("the sum is not a standard one")


def _telescoped_but_for_the_end(
    search: Prover, context: Context, node: sp.Expr, running: sp.Expr
) -> Fact:
    """`running` may have no value after the last term, which is then taken apart."""
    high = range_of(node).high
    if high is sp.oo or context.reasoner().is_defined(telescoped(node, running)[2]):
        return by_telescoping(search, context, node, running)
    halves = kernel.split_range(context, node, high - 1)
    most, last = halves.claim.right.args
    values = by_telescoping(search, context, most, running), kernel.write_out(context, last)
    return resolved(context, halves, values)


def _shifted(search: Prover, context: Context, node: sp.Expr, standard: Standard) -> Fact:
    """The value of a sum of the standard term, at the index k + shift."""
    _, _, low, high = range_of(node)
    whole = kernel.instantiate(context, standard.identity, standard.values)
    j = fresh("j", node, whole.claim.left)
    ends = (sp.expand(plain(end) + standard.shift) for end in (low, high))
    moved = over(sp.Sum, standard.term(j), j, *ends)
    value = _Stretches(search, context, standard, whole, j).between(*range_of(moved)[2:])
    return _reindexed(context, node, value, j - standard.shift)


class _Stretches:
    """The values of a standard sum over parts of its range."""

    def __init__(
        self, search: Prover, context: Context, standard: Standard, whole: Fact, j: sp.Symbol
    ) -> None:
        self.search, self.context, self.standard, self.whole = search, context, standard, whole
        self.j, self.reasoner = j, context.reasoner()
        _, self.index, self.first, self.last = range_of(whole.claim.left)

    def node(self, low: sp.Expr, high: sp.Expr) -> sp.Expr:
        return over(sp.Sum, self.standard.term(self.j), self.j, low, high)

    def same(self, a: sp.Expr, b: sp.Expr) -> bool:
        return a is b if sp.oo in (a, b) else self.reasoner.holds(equal(a, b))

    def between(self, low: sp.Expr, high: sp.Expr) -> Fact:
        node = self.node(low, high)
        if is_short(self.reasoner, node):
            return kernel.write_out(self.context, node)
        if not self.same(low, self.first):
            return self._rest(node, self.between(self.first, high), self.first, low - 1)
        if self.same(high, self.last):
            return _reindexed(self.context, node, self.whole, self.index)
        if is_short(self.reasoner, self.node(high + 1, self.last)):
            return self._rest(node, self.between(low, self.last), high + 1, self.last)
        return self._head(node)

    def _rest(self, node: sp.Expr, longer: Fact, low: sp.Expr, high: sp.Expr) -> Fact:
        """What is left of a longer sum without the terms from `low` to `high`."""
        middle = high if low == self.first else low - 1
        halves = kernel.split_range(self.context.using(longer), longer.claim.left, middle)
        other = self.between(low, high)
        (rest,) = [half for half in halves.claim.right.args if half != other.claim.left]
        known = self.context.using(longer, other, halves)
        value = kernel.deduce(known, equal(rest, longer.claim.right - other.claim.right))
        return value if rest == node else _reindexed(self.context, node, value, self.j)

    def _head(self, node: sp.Expr) -> Fact:
        """The first terms, through the distribution function."""
        running = self.whole.claim.right * self.standard.share(self.j)
        halves = kernel.split_range(self.context, node, sp.S.Zero)
        first, others = halves.claim.right.args
        values = (
            kernel.write_out(self.context, first),
            by_telescoping(self.search, self.context, others, running),
        )
        both = resolved(self.context, halves, values)
        short = plain(running, {self.j: range_of(node).high + 1})
        last = self.search.routine(self.context, equal(both.claim.right, short))
        return chained(self.context, both, last)


def product_value(search: Prover, context: Context, node: sp.Expr) -> Fact:
    """It telescopes, through gamma functions if need be."""
    body, k, _, _ = range_of(node)
    reasoner = under(context, node).reasoner()
    reasoner.require_defined(body)
    with search.attempt():
        factors = sp.Mul.make_args(plain(tidy(reasoner, body)))
        running = sp.Mul(*(_running_product(factor, k) for factor in factors))
        return by_telescoping(search, context, node, running)
    return kernel.write_out(context, node)


def _running_product(factor: sp.Expr, k: sp.Symbol) -> sp.Expr:
    """What is multiplied by `factor` as k goes up by 1."""
    base, exponent = factor.as_base_exp()
    if k not in free(base):
        gradient, level = line(exponent, k)
        return base ** (gradient * k * (k - 1) / 2 + level * k)
    gradient, level = line(base, k)
    if gradient.could_extract_minus_sign():
        return ((-gradient) ** k / sp.gamma(1 - k - level / gradient)) ** exponent
    return (gradient**k * sp.gamma(k + level / gradient)) ** exponent
