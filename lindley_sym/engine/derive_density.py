"""Checking that the model is one: a density that is not negative, and integrates to 1."""

from contextlib import suppress
from itertools import islice

import sympy as sp

from lindley_sym import kernel
from lindley_sym.derivations.one_sided import between
from lindley_sym.engine.assumptions import Assumptions, Range
from lindley_sym.engine.budget import share
from lindley_sym.engine.derive_forms import closed
from lindley_sym.engine.derive_model import Model, ordinary_points, where
from lindley_sym.engine.points import sample_points, sign_at
from lindley_sym.errors import InputError, Undecided
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal, integer
from lindley_sym.kernel.terms import INFINITIES, free, subterms
from lindley_sym.symbolic.evaluate import Undefined, evaluate
from lindley_sym.tactics.search import prove_claim
from lindley_sym.tactics.tidy import tidy
from lindley_sym.tails.precision import format_digits

_SAMPLING_SECONDS = 4
_POINTS = 120
_DIGITS = 30


def _holds(context: Context, claim: Claim) -> bool:
    return context.reasoner().holds(claim)


def check_ranges(model: Model) -> None:
    """Refuse a model that nothing satisfies, of which anything could be proved."""
    test, constants = model.test, model.constants.context
    if not ordinary_points(model.constants, 1):
        raise model.error("assume", "no values were found that satisfy all of the assumptions")
    for key, (low, high) in (("range", test.range), ("support", test.support)):
        if low not in INFINITIES and high not in INFINITIES:
            if _holds(constants.assume(*test.in_range * (key == "support")), Claim(high, "<", low)):
                raise model.error(key, "the lower end must come first, and be below the upper")
    for end in (end for end in test.support if test.discrete and end not in INFINITIES):
        if not _holds(constants, integer(end)):
            raise model.error("support", f"the end {end} of a count must be known to be an integer")
    inside = between(test.range[0], test.null, test.range[1])
    if not ordinary_points(model.constants.given(*inside), 1):
        raise model.error("null", f"{test.null} is not inside the range of {test.parameter}")
    if not ordinary_points(model.observed, 1):
        raise model.error("support", f"no possible value of {test.statistic} was found")


def check_sign(model: Model, key: str, formula: sp.Expr, known: Assumptions) -> bool:
    """Whether the density or the prior is shown not to be negative. If it is, that is refused."""
    if formula == 0:
        raise model.error(key, "this is 0 everywhere")
    if _holds(known.context, Claim(formula, ">=")):
        return True
    known = known.about(formula.free_symbols)
    sums = [part for part in dict.fromkeys(subterms(formula)) if part.is_Add]
    with suppress(Undecided), share(_SAMPLING_SECONDS):
        for point in ordinary_points(known, 4):
            try:
                evaluate(formula, 3, point, seconds=1)
            except Undefined as error:
                raise model.error(key, f"this has no value{where(point)}: {error}") from None
        for point in islice(sample_points(known, sums[:3]), _POINTS):
            if sign_at(formula, point) == -1:
                raise model.error(key, f"this is negative{where(point)}")
    return False


def check_prior(model: Model) -> bool:
    known = model.constants.declaring(model.test.parameter, Range(*model.test.range))
    return model.prior is None or check_sign(model, "prior", model.prior, known)


def check_total(model: Model) -> Fact | None:
    """The fact that the density integrates to 1, or None if it only seems to."""
    test, family = model.test, model.family
    ranges = {x: values for x, values in family.ranges.items() if x != test.statistic}
    known, total = Assumptions(ranges, family.conditions), test.total(test.parameter)
    verb = "sum" if test.discrete else "integrate"
    with suppress(Rejected):
        value = closed(known.context, total)
        with suppress(Rejected, Undecided), share(_SAMPLING_SECONDS):
            one = prove_claim(known.context, equal(value.claim.right, 1))
            return kernel.join(known.context, value, one)
        amount = tidy(known.context.reasoner(), value.claim.right)
        with suppress(Undecided), share(_SAMPLING_SECONDS):
            for point in islice(sample_points(known.about(free(amount))), _POINTS):
                if sign_at(amount - 1, point):
                    shown = str(amount).replace("**", "^")
                    raise model.error("density", f"this {verb}s to {shown}, not to 1")
    for point in ordinary_points(known, 4):
        try:
            with share(_SAMPLING_SECONDS):
                amount = evaluate(total, _DIGITS, point)
        except Undefined as error:
            message = f"this does not {verb} to 1{where(point)}: {error}"
            raise model.error("density", message) from None
        except (Undecided, InputError):
            break
        if abs(amount - 1) > 10.0 ** (2 - _DIGITS):
            shown = format_digits(amount, 6 if abs(amount - 1) > 1e-4 else _DIGITS, True)
            raise model.error("density", f"this {verb}s to {shown}{where(point)}, not to 1")
    return None
