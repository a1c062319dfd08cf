"""The limits in which a prior may come to match: guesses, for the kernel to check."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import product

import sympy as sp

from lindley_sym.errors import InputError
from lindley_sym.kernel import Context, Rejected
from lindley_sym.models.bayes.families import end_of
from lindley_sym.models.limits.stages import Boundary, approach_to, in_the_limit
from lindley_sym.models.matching.guesses import Slopes
from lindley_sym.models.reading.specification import Specification, between, in_ranges
from lindley_sym.symbolic.notation import Approach
from lindley_sym.symbolic.terms import INFINITIES, free
from lindley_sym.tactics.guessing.tidy import tidy

_MOST_HYPERPARAMETERS = 6


def ends_of(model: Specification, x: sp.Symbol) -> list[Approach]:
    ends = model.constants.ranges[x].low, model.constants.ranges[x].high
    return [approach for end in ends if (approach := _towards(model, x, end))]


def _towards(model: Specification, x: sp.Symbol, value: sp.Expr) -> Approach | None:
    """The approach to a number, if the variable can come close to it."""
    with suppress(InputError):
        if value.is_number and value.is_extended_real:
            return approach_to(model.constants.ranges[x].claims(x), x, value)
    return None


def boundaries(model: Specification, matching: sp.Expr | None) -> Iterator[Boundary]:
    """A prior's support may have to widen, its shape to flatten, or both."""
    widenings = list(_widenings(model))
    for flattening in () if matching is None else _flattenings(model, matching):
        moving = {approach[0] for approach in flattening}
        for widening in (each for each in widenings if moving.isdisjoint(a[0] for a in each)):
            yield _in_order((*widening, *flattening))
        yield flattening
    yield from widenings


def _in_order(approaches: Iterable[Approach]) -> Boundary:
    """The limits at infinity are taken first."""
    return tuple(sorted(approaches, key=lambda approach: approach[1] not in INFINITIES))


def _gaps(model: Specification, context: Context, matching: sp.Expr) -> list[sp.Expr]:
    """The log-derivatives of the prior over the matching one."""
    slopes = Slopes(context, model.prior_density)
    ratio = slopes.normal(model.prior_density / matching)
    return [tidy(slopes.reasoner, slopes.score(ratio, x)) for x in model.parameters]


def _flattenings(model: Specification, matching: sp.Expr) -> Iterator[Boundary]:
    """Where the prior's log-derivatives tend to the matching prior's."""
    context = model.constants.context.assume(*in_ranges(model.parameters))
    try:
        gaps = _gaps(model, context, matching)
    except Rejected:
        return
    moving = frozenset().union(*map(free, gaps))
    own = [x for x in model.hyperparameters if x in moving][:_MOST_HYPERPARAMETERS]
    choices = product(*([None, *ends_of(model, x)] for x in own))
    tried = [_in_order(filter(None, each)) for each in choices]

    @cache
    def limit(gap: sp.Expr, moves: Boundary) -> sp.Expr | None:
        if not moves:
            return gap
        if (before := limit(gap, moves[:-1])) is None or moves[-1][0] not in free(before):
            return before
        with suppress(Rejected):
            return in_the_limit(context, before, moves[-1:])
        return None

    unsolved = []
    for moves in sorted(tried, key=len):
        rests = [limit(gap, moves) for gap in gaps]
        if None not in rests and any(rest != 0 for rest in rests):
            unsolved.append((moves, rests))
        elif moves and None not in rests:
            yield moves
    # What no end removes, a value inside the range may: Beta(a, b) matches at a = 0 and b = 1.
    for moves, rests in unsolved:
        tops = (sp.expand(sp.numer(sp.together(rest))) for rest in rests if rest != 0)
        terms = [t for top in tops for t in top.as_coefficients_dict(*model.parameters).values()]
        unknown = [x for x in own if any(x in free(term) for term in terms)]
        if all(free(term) & set(unknown) for term in terms):
            with suppress(NotImplementedError):
                for solution in sp.solve(terms, unknown, dict=True):
                    more = [_towards(model, x, value) for x, value in solution.items()]
                    if more and all(more):
                        yield (*moves, *filter(None, more))


def _widenings(model: Specification) -> Iterator[Boundary]:
    """Where a range such as (−c, c) has ends that only bound the prior, their limits."""
    ends = {x: list(interval) for x, interval in model.parameters.items()}
    moving = frozenset().union(*(free(end) for interval in ends.values() for end in interval))
    own = [x for x in model.hyperparameters if x in moving]
    for boundary in product(*(ends_of(model, x) for x in own)) if own else ():
        with suppress(Rejected):
            reached = dict(ends)
            for approach in boundary:
                reasoner = model.constants.context.without([approach[0]]).reasoner()
                for x, interval in reached.items():
                    reached[x] = [end_of(reasoner, end, approach) for end in interval]
            inside = between(model.null.right, reached[model.null.left])
            around = model.constants.context.assume(*inside)
            is_open = not any(a in (sp.oo, b) or b is -sp.oo for a, b in reached.values())
            if is_open and not around.reasoner().is_absurd():
                yield _in_order(boundary)
