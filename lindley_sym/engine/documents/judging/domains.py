"""What the variables of a claim must satisfy for both its sides to be defined."""

from collections.abc import Iterator

import sympy as sp
from sympy.core.function import AppliedUndef

from lindley_sym.kernel.algebra import domain
from lindley_sym.symbolic.claims import Claim
from lindley_sym.symbolic.inspection import factors
from lindley_sym.symbolic.literal import add, difference, multiply
from lindley_sym.symbolic.terms import DISCRETE, INFINITIES, free, instance
from lindley_sym.symbolic.vocabulary import FUNCTIONS
from lindley_sym.syntax.meaning.drafts import Scope, scoped_parts
from lindley_sym.syntax.names import variable

_POSITIVE = (sp.exp, sp.gamma, sp.beta, sp.factorial)


def domain_of(claim: Claim) -> list[Claim]:
    """Innermost first. These are only suggestions: the kernel finds out whether they are enough."""
    parts = scoped_parts(sp.Tuple(*claim.sides), {})
    needs = [
        each for part, scope in parts for need in _needs(part) for each in _outside(need, scope)
    ]
    own = (each for each in reversed(needs) if free(each) <= free(claim) and not _is_slow(each))
    return list(dict.fromkeys(map(as_written, own)))


def _is_slow(condition: Claim) -> bool:
    """Sampling an integral's sign takes long, and the kernel either shows it or asks for it."""
    return condition.left.has(sp.Integral) and not condition.left.has(AppliedUndef)


def _outside(condition: Claim, scope: Scope) -> Iterator[Claim]:
    """A condition on the variable of a sum or integral, at the two ends of its range."""
    moving = (x for x, binder in scope.items() if not isinstance(binder, sp.Derivative))
    bound = [x for x in moving if variable(x) in free(condition)]
    if not bound:
        yield from [condition] * bool(free(condition))
        return
    binder, rest = scope[bound[-1]], {x: node for x, node in scope.items() if x != bound[-1]}
    if type(binder) is sp.Integral and condition.relation == ">":
        condition = Claim(condition.left, ">=", condition.right)
    elif type(binder) not in DISCRETE:
        return
    index, *ends = binder.args[1]
    for end in ends if condition.left.is_polynomial() else ():
        if end not in INFINITIES:
            yield from _outside(instance(condition, {index: end}), rest)


def as_written(condition: Claim) -> Claim:
    """1 > p, for 1 − p > 0."""
    if condition.right != 0 or not condition.left.is_Add or not condition.left.is_polynomial():
        return condition
    terms = sp.Add.make_args(add(condition.left))
    is_negative = [bool(term.as_coeff_Mul()[0] < 0) for term in terms]
    plus = (term for term, negative in zip(terms, is_negative, strict=True) if not negative)
    minus = (
        multiply(-1, term) for term, negative in zip(terms, is_negative, strict=True) if negative
    )
    return Claim(add(*plus), condition.relation, add(*minus))


def _needs(part: sp.Basic) -> Iterator[Claim]:
    if isinstance(part, sp.binomial):
        yield from (Claim(part.args[1], ">="), Claim(difference(*part.args), ">="))
    elif isinstance(part, sp.factorial):
        yield Claim(part.args[0], ">=")
    elif part.is_Pow and part.exp.is_Integer:
        yield from _nonzero(part.base) if part.exp < 0 else ()
    elif part.is_Pow or type(part) in FUNCTIONS:
        for condition in next(iter(domain(part)), ()):
            is_sign = (condition.relation, condition.right) == (">", 0)
            yield from _positive(condition.left) if is_sign else [condition]


def _nonzero(term: sp.Expr) -> Iterator[Claim]:
    for factor, _ in factors(term):
        if factor.is_Pow:
            yield from _nonzero(factor.base) if factor.exp.is_Integer else ()
        elif not isinstance(factor, _POSITIVE):
            yield Claim(factor, "!=")


def _positive(term: sp.Expr) -> Iterator[Claim]:
    """That a product is positive, said of each of its factors."""
    unknown = []
    for factor, _ in factors(term):
        is_square = factor.is_Pow and factor.exp.is_Integer and factor.exp.is_even
        if is_square or isinstance(factor, sp.Abs):
            yield from _nonzero(factor.args[0])
        elif not (factor is sp.pi or (factor.is_Number and factor > 0)):
            unknown.append(factor)
    if any(factor.is_Number for factor in unknown):
        yield Claim(term, ">")
    else:
        yield from (Claim(factor, ">") for factor in unknown if not isinstance(factor, _POSITIVE))
