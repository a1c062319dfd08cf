"""Rules that cite a general result of statistics, once its hypotheses are checked."""

from itertools import chain, combinations_with_replacement, product

import sympy as sp

from lindley_sym.kernel.claims import Unshown
from lindley_sym.kernel.context import _rule
from lindley_sym.kernel.deciders.derivatives import gradient_of, slope_of
from lindley_sym.kernel.deciders.domains import inside_range
from lindley_sym.kernel.deciders.matrices.explicit import determinant
from lindley_sym.kernel.deciders.ratios import Ratio
from lindley_sym.kernel.deciders.reasoner import Reasoner
from lindley_sym.kernel.facts import Fact
from lindley_sym.kernel.lemmas import sources
from lindley_sym.kernel.rules.limits import within
from lindley_sym.symbolic.claims import POSITIVE_DEFINITE, Claim, Rejected, equal
from lindley_sym.symbolic.functions import normal_cdf
from lindley_sym.symbolic.literal import inert, multiply, negative
from lindley_sym.symbolic.summaries import AsymptoticVariance, Form, HalfSpaceShare, dot
from lindley_sym.symbolic.terms import derivative_of, free, identity, range_of


def require_normal_weight(
    reasoner: Reasoner,
    weight: sp.Expr,
    vector: sp.MatrixExpr,
    mean: sp.MatrixExpr,
    precision: sp.MatrixExpr,
    scale: sp.Expr,
) -> None:
    """At every `vector`, the weight is `scale` times the kernel of this normal distribution."""
    if type(vector) is not sp.MatrixSymbol or vector.shape != mean.shape:
        raise Rejected(f"{vector} is not a variable of the same size as {mean}")
    if any(vector in free(part) for part in (mean, precision, scale)):
        raise Rejected(f"the mean, precision and constant must be free of {vector}")
    reasoner.require(Claim(precision, POSITIVE_DEFINITE))
    reasoner.require(Claim(scale, ">"))
    centred = sp.MatAdd(vector, sp.MatMul(-1, mean))
    kernel = inert(sp.exp, multiply(sp.Rational(-1, 2), Form(centred, precision, centred)))
    reasoner.inside([vector]).require(equal(weight, multiply(scale, kernel)))


@_rule("normal marginal")
def normal_half_space(
    reasoner: Reasoner, node: sp.Expr, quadratic: sp.Expr, scale: sp.Expr
) -> Claim:
    """The weight is `scale` times exp(−`quadratic`/2), a definite form in μ less its mean."""
    if type(node) is not HalfSpaceShare or type(quadratic) is not Form:
        raise Rejected(f"{node} is not the share of a half-space under a normal weight")
    weight, vector, normal = node.args
    precision = quadratic.args[1]
    # A guess, which the comparison with the weight checks.
    mean = (vector - quadratic.args[0]).doit()
    reasoner.require(Claim(dot(normal, normal), ">"))
    require_normal_weight(reasoner, weight, vector, mean, precision, scale)
    reasoner.lemmas.add(sources.NORMAL_MARGINAL)
    spread = inert(sp.Pow, Form(normal, sp.Inverse(precision), normal), sp.Rational(-1, 2))
    return equal(node, inert(normal_cdf, multiply(-1, dot(normal, mean), spread)))


def _bounds_one_variable(claim: Claim) -> bool:
    sides = claim.sides
    return (
        claim.relation != "!="
        and len(free(claim)) == 1
        and any(side.is_Symbol and not free(other) for side, other in (sides, sides[::-1]))
    )


def _is_triangular(rows: list[list[Ratio]]) -> bool:
    """In some order. On a box, a map with such a Jacobian, of full rank, is one to one."""
    for j in range(len(rows)):
        if len(used := [row for row in rows if not row[j].is_zero]) == 1:
            return _is_triangular([row[:j] + row[j + 1 :] for row in rows if row is not used[0]])
    return not rows


def is_inverse_form(
    reasoner: Reasoner, value: sp.Expr, information: list[list[Ratio]], gradient: list[Ratio]
) -> bool:
    """Whether `value` is gradientᵀ I⁻¹ gradient, for an invertible I. By Schur's formula."""
    bordered = [[*row, slope] for row, slope in zip(information, gradient, strict=True)]
    return reasoner.vanishes(determinant([*bordered, [*gradient, reasoner.normal(value)]]))


def _value_of(reasoner: Reasoner, term: sp.Expr, facts: tuple[Fact, ...]) -> sp.Expr:
    """What one of the facts, whose assumptions must hold here, says that `term` equals."""
    for fact in facts:
        if fact.claim.relation == "=" and identity(fact.claim.left) == identity(term):
            for assumption in fact.assumptions:
                reasoner.require(assumption)
            return fact.claim.right
    raise Rejected(f"no fact gives the value of {term}")


def _full_exponential_family(
    reasoner: Reasoner, node: sp.Expr, total: Fact, derivatives: tuple[Fact, ...]
) -> tuple[list[sp.Expr], list[Claim]]:
    """Check that the likelihood is one. Returns its scores, and the ranges of its statistics."""
    _, likelihood, parameters, statistics = node.args
    density = total.claim.left
    ranges: list[Claim] = []
    if total.claim != equal(density, 1):
        raise Rejected(f"{total.claim} does not say that a density integrates to 1")
    for parameter in parameters:
        within(reasoner, derivative_of(sp.S.One, parameter), total)
    for statistic in reversed(statistics):
        body, variable, low, high = range_of(density)
        moves = (free(low) | free(high)) & {*parameters, *statistics}
        if type(density) is not sp.Integral or variable != statistic or moves:
            raise Rejected(f"{total.claim} does not integrate over a fixed range of {statistic}")
        reasoner.require_ordered(density)
        density, ranges = body, ranges + inside_range(density)

    # It must be such a family all around the parameters, where only these open conditions hold.
    nearby = [c for c in total.assumptions if not free(c).isdisjoint(parameters)]
    if any(not free(c).isdisjoint(statistics) for c in nearby):
        raise Rejected("the range of the parameters must be free of the statistics")
    inner = reasoner.inside([*parameters, *statistics], [*nearby, *ranges])
    logarithm = inert(sp.log, likelihood)
    scores = [_value_of(inner, derivative_of(logarithm, p), derivatives) for p in parameters]
    for parameter, score in zip(parameters, scores, strict=True):
        inner.require(equal(slope_of(inner, inert(sp.log, density), parameter), score))
    slopes = [[slope_of(inner, score, t) for t in statistics] for score in scores]
    for slope, statistic in product(chain(*slopes), statistics):
        inner.require(equal(slope_of(inner, slope, statistic), 0))
    rows = [list(map(inner.normal, row)) for row in slopes]
    if len(parameters) != len(statistics) or 0 in inner.sign(determinant(rows)):
        raise Rejected("cannot show that the family has full rank")
    if not (all(map(_bounds_one_variable, nearby)) and _is_triangular(rows)):
        raise Rejected("cannot show that the parameters are identified")
    return scores, ranges


@_rule("maximum likelihood")
def by_information(
    reasoner: Reasoner,
    node: sp.Expr,
    value: sp.Expr,
    total: Fact,
    means: dict[sp.Symbol, sp.Expr],
    *derivatives: Fact,
) -> Claim:
    """The inverse Fisher information of a full exponential family, with the delta method.

    `total` shows that the likelihood, times a weight that is free of the parameters, integrates to
    1 over the statistics. The score is linear in the statistics and has mean 0, so the `means` at
    which it vanishes are their expectations. The `derivatives` give each score, and minus its
    derivative at the means in its own parameter and each later one.
    """
    if type(node) is not AsymptoticVariance or not means or set(means) != set(node.args[3]):
        raise Rejected(f"{node} is not an asymptotic variance, with a mean for each statistic")
    target, _, parameters, statistics = node.args
    letters = (*parameters, *statistics)
    if len(set(letters)) < len(letters) or not all(letter.is_Symbol for letter in letters):
        raise Rejected(f"each parameter and statistic of {node} needs a variable of its own")
    for part in (*means.values(), target, value):
        reasoner.require_defined(part)
        if not free(part).isdisjoint(statistics):
            raise Rejected(f"{part} must not depend on the statistics")
    scores, ranges = _full_exponential_family(reasoner, node, total, derivatives)
    centre = reasoner.inside(statistics, [equal(t, mean) for t, mean in means.items()])
    for condition in (*ranges, *(equal(score, 0) for score in scores)):
        centre.require(condition)
    size, entries = range(len(parameters)), {}
    for i, j in combinations_with_replacement(size, 2):
        curvature = negative(derivative_of(scores[i], parameters[j]))
        entries[i, j] = entries[j, i] = centre.normal(_value_of(centre, curvature, derivatives))
    information = [[entries[i, j] for j in size] for i in size]
    gradient = list(map(centre.normal, gradient_of(centre, target, parameters)))
    if not is_inverse_form(centre, value, information, gradient):
        raise Unshown(equal(node, value))
    reasoner.lemmas.add(sources.MAXIMUM_LIKELIHOOD)
    reasoner.lemmas |= set() if target in parameters else {sources.DELTA}
    return equal(node, value)
