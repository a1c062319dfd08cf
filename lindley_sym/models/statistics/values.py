"""Values for a model's variables: numbers, lists or columns, and the statistics that they give."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from operator import ge, gt, le, lt, ne
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, fmpq
from mpmath import mpf

from lindley_sym.data.inputs import number_text
from lindley_sym.errors import InputError
from lindley_sym.input_limits import EVALUATION_SECONDS
from lindley_sym.kernel import Claim, Fact
from lindley_sym.models.reading.specification import Specification
from lindley_sym.models.statistics.reduction import Reduction
from lindley_sym.numerics.convert import to_expression
from lindley_sym.numerics.evaluate import Undefined, compiled, name_of
from lindley_sym.numerics.lists import Data, is_list, read_list
from lindley_sym.numerics.program import as_rational
from lindley_sym.symbolic.chance import Extreme
from lindley_sym.symbolic.claims import INTEGER, SIGNS
from lindley_sym.symbolic.literal import difference, inert
from lindley_sym.symbolic.notation import Each
from lindley_sym.symbolic.terms import INFINITIES, free
from lindley_sym.syntax.writing import typed
from lindley_sym.tactics.sampling.assumptions import Assumptions
from lindley_sym.tactics.sampling.points import Point, Sampler, holds_at, sign_at
from lindley_sym.tails.exact import read_number
from lindley_sym.tails.precision import target_bits, working_precision

# Each value is exact, a list, or a ball round a statistic such as a sum of logarithms.
Observed = dict[sp.Symbol, sp.Expr | Data | arb]
_ORDERS = {"<": lt, "<=": le, ">": gt, ">=": ge, "!=": ne}
_SPARE_BITS = 256


class Form(NamedTuple):
    """A formula for a quantity, and the conditions under which it is one."""

    formula: sp.Expr
    conditions: tuple[Claim, ...] = ()

    @classmethod
    def of(cls, fact: Fact, *more: Claim) -> "Form":
        return cls(fact.claim.right, (*more, *fact.assumptions))


def ordinary_points(assumptions: Assumptions, most: int) -> list[Point]:
    return list(islice(Sampler(assumptions).ordinary(), most))


def numbers_of(point: Observed) -> Point:
    return {x: value for x, value in point.items() if isinstance(value, sp.Expr)}


def where(point: Observed) -> str:
    numbers = numbers_of(point)
    return " at " * bool(numbers) + ", ".join(f"{x} = {number_text(v)}" for x, v in numbers.items())


def written(claim: Claim) -> str:
    """A claim as a user could type it."""
    left, right = (f"{s.base}[i]" if type(s) is Each else typed(s) for s in claim.sides)
    said = "is an integer" if claim.relation == INTEGER else f"{claim.relation} {right}"
    return f"{left} {said}"


def defined(statistic: sp.Expr) -> str:
    is_extreme = isinstance(statistic, Extreme)
    return f"{statistic.word}({typed(statistic.args[0])})" if is_extreme else typed(statistic)


def lists_of(reduction: Reduction) -> list[sp.Symbol]:
    model = reduction.model
    samples = [each.name for each in model.data if each.index is not None]
    return samples + [x for x in model.constants.ranges if x in model.constants.lists]


def read_values(
    reduction: Reduction, values: Mapping[Any, Any], digits: int, also: Sequence[sp.Symbol] = ()
) -> Observed:
    """The user's data and constants, which must be possible. Statistics may stand for the lists."""
    if not isinstance(values, Mapping):
        raise InputError(f"values are given by name, in a mapping, not {type(values).__name__}")
    lists, point = lists_of(reduction), Observed()
    scalars = [x for x in (*reduction.known.ranges, *also) if x not in lists]
    by_name = {x.name: x for x in (*lists, *scalars)}
    for key, value in values.items():
        if (name := name_of(key)) not in by_name:
            names = (name for name, x in by_name.items() if x not in reduction.statistics)
            raise InputError(f"{name[:40]} takes no value: give {', '.join(names)}")
        if (x := by_name[name]) in point:
            raise InputError(f"{name} is given twice")
        point[x] = read_list(value, name, 1, _element) if x in lists else _number(value, name)
    _set_lengths(reduction, point)
    for claim in (*reduction.of_lists, *reduction.known.claims):
        _require(reduction, claim, point)
    for x, formula in reduction.statistics.items():
        if free(formula) <= set(point):
            if x in point:
                raise InputError(f"{x} is worked out from the data, and takes no value beside them")
            point[x] = _statistic(x, formula, point, digits)
            for claim in reduction.known.ranges[x].claims(x):
                _require(reduction, claim, point)
    return point


def _number(value: Any, name: str) -> sp.Expr:
    if is_list(value):
        raise InputError(f"{name} is one number, and not a list")
    if (number := to_expression(value)).free_symbols or number in INFINITIES:
        raise InputError(f"{name} must be a finite number")
    return number


def _element(value: Any, role: str) -> fmpq:
    if type(number := read_number(value, role)) is not fmpq:
        raise InputError(f"{role} must be a finite number, not {str(value)[:40]!r}")
    return number


def _set_lengths(reduction: Reduction, point: Observed) -> None:
    for each in (each for each in reduction.model.data if each.index is not None):
        own = (x for x in lists_of(reduction) if x in point and x in {*each.symbols, each.name})
        lengths = {x: len(point[x].items) for x in own}
        for x, length in lengths.items():
            if each.count.is_Symbol:
                point.setdefault(each.count, sp.Integer(length))
            if free(each.count) <= set(point) and (count := each.count.xreplace(point)) != length:
                raise InputError(
                    f"the lengths are unequal: {x} has {length:,} values, but "
                    + (f"{each.count} is {count}" if free(each.count) else f"the model has {count}")
                    + "".join(f", and {y} has {other:,}" for y, other in lengths.items() if y != x)
                )


def _statistic(x: sp.Symbol, formula: sp.Expr, point: Observed, digits: int) -> sp.Expr | arb:
    if isinstance(formula, Extreme):
        value = {"max": max, "min": min}[formula.word](point[formula.args[0].base].items)
        return as_rational(value)
    with working_precision(2 * target_bits(digits) + _SPARE_BITS):
        try:
            (value,) = compiled(formula).enclose(point)
        except Undefined as error:
            raise InputError(f"the statistic {x} has no value: {error}") from None
    return as_rational(value) if type(value) is fmpq else value


def _first_failure(claim: Claim, point: Observed) -> str | None:
    """Where a claim about every element of a list fails."""
    x, items = claim.left.base, point[claim.left.base].items
    if type(claim.right) is Each:
        bounds = point[claim.right.base].items
    else:
        bounds = [compiled(claim.right).enclose(point)[0]] * len(items)
    for place, (item, bound) in enumerate(zip(items, bounds, strict=True), 1):
        if not (item.q == 1 if claim.relation == INTEGER else _ORDERS[claim.relation](item, bound)):
            return f" at {x}[{place}] = {number_text(as_rational(item))}"
    return None


def _failure(claim: Claim, point: Observed) -> str | None:
    """Where a claim fails. A definition, or an integral's existence, is not for checking."""
    if not free(claim) <= set(point) or (
        claim.left.has(sp.Integral, sp.Product) or claim.right.has(sp.Sum, Extreme)
    ):
        return None
    if type(claim.left) is Each:
        return _first_failure(claim, point)
    own = {x: point[x] for x in sorted(free(claim), key=str)}
    if numbers_of(own) == own:
        holds = holds_at(claim, own)
    else:
        gap = difference(*claim.sides)
        holds = claim.relation == "=" or sign_at(gap, own) in SIGNS.get(claim.relation, ())
    return None if holds else where(own)


def _require(reduction: Reduction, claim: Claim, point: Observed) -> None:
    # A sum of squares is not negative, though a ball round an exact 0 could not show it.
    if type(point.get(claim.left)) is arb and claim in reduction.known.claims:
        return
    if (place := _failure(claim, point)) is not None:
        own = ((x, each) for x, each in reduction.statistics.items() if x in free(claim))
        meanings = "".join(f", where {x} = {defined(each)}" for x, each in own)
        raise InputError(f"the model needs {written(claim)}, which fails{place}{meanings}")


def _usable(forms: Sequence[Form], point: Observed) -> Form:
    holding = (f for f in forms[::-1] if all(_failure(c, point) is None for c in f.conditions))
    return next(holding, forms[0])


def values_at(
    reduction: Reduction,
    choices: Iterable[Sequence[Form]],
    point: Observed,
    digits: int,
    seconds: float = EVALUATION_SECONDS,
) -> tuple[mpf, ...]:
    """Of each list of forms, the last that holds at the point. The first needs the least."""
    forms = [_usable(each, point) for each in choices]
    needed = frozenset().union(*(free(form.formula) for form in forms))
    if missing := sorted(needed - set(point), key=str):
        raise InputError(f"no value is given for {', '.join(_sources(reduction, missing, point))}")
    try:
        for formula, conditions in forms:
            for claim in conditions:
                _require(reduction, claim, point)
                _require_finite(claim.left, formula, point, seconds)
        return compiled(*(form.formula for form in forms))(point, digits, seconds=seconds)
    except Undefined as error:
        raise Undefined(f"there is no value{where(point)}: {error}") from None


def _require_finite(node: sp.Expr, formula: sp.Expr, point: Observed, seconds: float) -> None:
    """An integral that was assumed to be finite has to be evaluated, if the formula lacks it."""
    if type(node) is sp.Integral and free(node) <= point.keys() and not formula.has(node):
        compiled(inert(sp.Add, inert(sp.Abs, node), sp.S.One))(point, 1, seconds=seconds)


def _sources(reduction: Reduction, missing: list[sp.Symbol], point: Observed) -> list[str]:
    """The names that the user should give, in the model's order."""
    wanted = reduction.behind(missing)
    lengths = {each.count for each in reduction.model.data if each.name in wanted}
    order = dict.fromkeys((*lists_of(reduction), *reduction.known.ranges, *missing))
    given = {*point, *reduction.statistics, *lengths}
    return [x.name for x in order if x in wanted and x not in given]


def read_lists(
    model: Specification, table: Any, given: Mapping[Any, Any]
) -> tuple[dict[str, list[Fraction]], int]:
    """The lists that are not `given`, and the number of rows that were left out as incomplete.

    The lists of one length are read together, so that they keep the same rows.
    """
    # NumPy is slow to load, and only a table needs it.
    from lindley_sym.data.observations import read_columns

    groups: dict[object, dict[str, None]] = {}
    for each in (each for each in model.data if each.index is not None):
        covariates = sorted(x.name for x in each.symbols & model.constants.lists)
        groups.setdefault(each.count, {}).update(dict.fromkeys((each.name.name, *covariates)))
    if not groups:
        raise InputError("the model has no sample to read from a table: give its values by name")
    lists, missing, known = dict[str, list[Fraction]](), 0, set(map(name_of, given))
    for names in groups.values():
        if wanted := [name for name in names if name not in known]:
            columns = read_columns(table, wanted)
            lists, missing = lists | columns.values, missing + columns.missing
    return lists, missing
