"""Facts that would make a failing step true, and that a text could have given in words.

The words are not understood, so the evidence is in the step. Whoever uses a fact gets rid of
something by it. So a quantity that only one side has may be the subject of a fact, but nobody
relies on λ = 1 and goes on writing λ.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import sympy as sp

from lindley_sym.engine.documents.judging.definitions import Definition, every_element, with_values
from lindley_sym.engine.documents.judging.domains import as_written
from lindley_sym.engine.documents.judging.trials import Trials, counts_in, lists_in, parts_of
from lindley_sym.engine.documents.judging.words import shown
from lindley_sym.engine.documents.reading.statements import stem
from lindley_sym.engine.documents.reading.steps import Step
from lindley_sym.render.formulas import text
from lindley_sym.symbolic.claims import Claim
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Element, Named
from lindley_sym.symbolic.terms import BINDERS, DISCRETE, free, nodes
from lindley_sym.syntax.meaning.drafts import bound_by
from lindley_sym.syntax.names import variable
from lindley_sym.syntax.tokens import FormulaError

# A condition with more terms than this is not one that anybody imposes.
_MOST_TERMS = 4
_PIECEWISE = sp.Abs, sp.Min, sp.Max, sp.floor, sp.ceiling, sp.Piecewise, sp.atan, sp.asin, sp.acos
_MEASURED = re.compile(r"[npN]\d*|(var)?epsilonhat|.*bar")
_PARAMETER = re.compile(r"(k|alpha|beta|theta|lambda|mu|sigma|tau)(hat)?(\d*|_[^ijkt].*)")


def special_ranges(claim: Claim) -> Iterator[str]:
    """Other formulas fail almost everywhere if they fail somewhere, but |x − 18| has two forms."""
    left, right = (set(filter(_has_cases, nodes(side))) for side in claim.sides)
    if left != right:
        yield "it may hold in the range that the text means"


def _has_cases(part: sp.Expr) -> bool:
    is_root = part.is_Pow and not part.exp.is_Integer and part.base.is_Pow and part.base.base.is_Add
    return bool(is_root or isinstance(part, _PIECEWISE)) and bool(free(part))


def special_values(
    claim: Claim, matrices: frozenset[str], step: Step, trials: Trials
) -> Iterator[str]:
    for fact, cases in (*_parities(claim), *_codes(claim, matrices, step)):
        with suppress(FormulaError):
            made = (with_values(claim, case) for case in cases)
            if all(trials.holds(case) for case in made):
                yield f"it {'may hold' if matrices else 'holds'} if {fact}"


def _parities(claim: Claim) -> Iterator[tuple[str, list[Definition]]]:
    powers = (free(part.exp) for part in parts_of(claim) if part.is_Pow)
    for x in sorted(frozenset().union(*powers) & free(claim) - lists_in(claim), key=str):
        for kind, values in (("even", (2, 4, 6)), ("odd", (3, 5, 7))):
            yield f"{shown(x)} is {kind}", [Definition(x, sp.S(value)) for value in values]


def _codes(
    claim: Claim, matrices: frozenset[str], step: Step
) -> Iterator[tuple[str, list[Definition]]]:
    """Each variable that may be an indicator or a sign, with the values that it would take.

    A projection is 0 or 1 if it is 1 × 1, and a rotation is ±1.
    """
    fixed = counts_in(claim).union(*map(_continuous_in, parts_of(claim)))
    for x in sorted(free(claim) - fixed, key=str):
        subject = every_element(x, claim)
        is_usual = "codes" not in step.topics and stem(x.name) not in step.described
        if _is_measured(x, matrices) or (
            is_usual and subject == x and _PARAMETER.fullmatch(x.name)
        ):
            continue
        for low, kind in ((0, "a projection"), (-1, "orthogonal")):
            what = kind if x.name in matrices else f"{low} or 1"
            yield f"{shown(x)} is {what}", [Definition(subject, v) for v in _values(subject, low)]


def _continuous_in(part: sp.Expr) -> Iterable[sp.Basic]:
    """The letters that a part shows to range over an interval."""
    if isinstance(part, sp.Derivative | sp.Integral):
        return part.args[1]
    if part.is_Pow:
        return () if part.exp.is_Number else [part.base]
    return part.args if part.is_Function and not isinstance(part, sp.exp | sp.factorial) else ()


def _is_measured(x: sp.Symbol, matrices: frozenset[str]) -> bool:
    """Whether its name shows that it is no code, so that x² and x differ. A design is not one."""
    return bool(_MEASURED.fullmatch(x.name)) or (x.name == "X" and x.name in matrices)


def _values(subject: sp.Expr, low: int) -> Iterator[sp.Expr]:
    """A list also takes them in turn, since a constant list hides every deviation from its mean."""
    yield from (sp.S(low), sp.S.One)
    if isinstance(subject, Element):
        swing = inert(sp.Pow, sp.S.NegativeOne, subject.indices[0])
        half = inert(sp.Mul, sp.Rational(1 - low, 2), swing)
        yield inert(sp.Add, sp.Rational(1 + low, 2), half)


def conditions_for(claim: Claim, matrices: frozenset[str]) -> Iterator[str]:
    """Each short equation under which the claim holds, then each total that only one side has."""
    totals = _Totals()
    left, right = totals.of(claim.left), totals.of(claim.right)
    before, after = (totals.quantities(side, matrices) for side in (left, right))
    if before.keys() == after.keys() and before != after:
        return  # Only the power of a measurement differs.
    written = sp.Tuple(right, *map(totals.of, _summands(claim.right)))
    visible = {each for part in written.atoms(sp.Add) for each in _factors(part)}
    kept = right.free_symbols | free(claim.right)
    for factor in () if matrices else _factors(left - right):
        if factor not in visible and _may_be_imposed(factor, kept):
            condition = as_written(Claim(factor, "=", sp.S.Zero))
            yield f"it holds if {totals.shown(condition.left)} = {totals.shown(condition.right)}"
    for key in sorted(before.keys() ^ after.keys(), key=str):
        what = "its matrices" if matrices else totals.shown((before | after)[key])
        yield f"it may use a fact about {what}"


def _summands(side: sp.Expr) -> Iterator[sp.Expr]:
    """The sum of each term of each of its sums."""
    for total in side.atoms(sp.Sum):
        for term in sp.Add.make_args(total.args[0]):
            yield inert(sp.Sum, term, total.args[1])


def _factors(expr: sp.Expr) -> list[sp.Expr]:
    """The polynomial factors of its numerator."""
    stand_ins = {
        part: sp.Dummy()
        for part in expr.atoms(sp.Function, sp.Pow, *BINDERS)
        if not (part.is_Pow and part.exp.is_Integer)
    }
    top = sp.together(expr.xreplace(stand_ins)).as_numer_denom()[0]
    with suppress(sp.PolynomialError):
        found = (factor for factor, _ in sp.factor_list(top)[1])
        return [factor for factor in found if not factor.has(*stand_ins.values())]
    return []


def _may_be_imposed(factor: sp.Expr, kept: set[sp.Symbol]) -> bool:
    terms, variables = sp.Add.make_args(factor), factor.free_symbols
    if len(terms) > _MOST_TERMS or not variables:
        return False
    if not variables <= kept:
        return len(terms) == 1 or _has_both_signs(terms)
    # After x = 0, x = 1 or x = y, one would not write x.
    is_plain = len(terms) <= 2 and all(term.is_Atom or (-term).is_Atom for term in terms)
    return not is_plain and _has_both_signs(terms)


def _has_both_signs(terms: tuple[sp.Expr, ...]) -> bool:
    return len({term.could_extract_minus_sign() for term in terms}) > 1


class _Totals:
    """Terms in which each sum over data is multiplied out, with a symbol for each total."""

    def __init__(self) -> None:
        self.symbols: dict[sp.Expr, sp.Dummy] = {}

    def of(self, term: sp.Expr) -> sp.Expr:
        expanded = _multiplied_out(term)
        for part in expanded.atoms(sp.Sum, Element):
            if part.has(Element):
                self.symbols.setdefault(part, sp.Dummy(positive=True))
        return expanded.xreplace(self.symbols)

    def quantities(self, side: sp.Expr, matrices: frozenset[str]) -> dict[sp.Expr, sp.Expr]:
        """Its totals and its products of matrices, by what no fact about codes could change."""
        expanded, meanings = sp.expand(side), {x: part for part, x in self.symbols.items()}
        found = {x: meanings[x] for x in expanded.free_symbols & meanings.keys()}
        own = [x for x in expanded.free_symbols if x.name in matrices]
        for term in sp.Add.make_args(expanded) if own else ():
            product = term.as_independent(*own, as_Add=False)[1]
            found[product] = product
        return {_without_powers(meaning, matrices): x for x, meaning in found.items()}

    def shown(self, expr: sp.Expr) -> str:
        meant = expr.xreplace({x: part for part, x in self.symbols.items()})
        spare = (variable(name) for name in "ijklm" if not meant.has(variable(name)))
        indices = sorted((x for x in meant.atoms(sp.Symbol) if x.name[0] == "#"), key=str)
        return text(meant.xreplace(dict(zip(indices, spare, strict=False))))


def _without_powers(quantity: sp.Expr, matrices: frozenset[str]) -> sp.Expr:
    def is_measured(part: sp.Basic) -> bool:
        base = part.base if part.is_Pow and part.exp.is_positive else sp.S.One
        name = base.base if isinstance(base, Element) else base
        return name.is_Symbol and _is_measured(name, matrices)

    return quantity.replace(is_measured, lambda part: part.base)


def _multiplied_out(node: sp.Expr) -> sp.Expr:
    """As SymPy evaluates it, with what does not vary taken out of each sum and product."""
    if isinstance(node, Named):
        return _multiplied_out(node.body)
    if not node.args or isinstance(node, Element):
        return node
    if not bound_by(node):
        return node.func(*map(_multiplied_out, node.args))
    body = _multiplied_out(node.args[0])
    if isinstance(node, sp.Derivative):
        return sp.diff(body, *node.args[1:])
    if not isinstance(node, DISCRETE) or not body.has(Element):
        return node
    if isinstance(node, sp.Product):
        return sp.exp(_summed(sp.log(body), *node.args[1]))
    return _summed(body, *node.args[1])


def _summed(body: sp.Expr, index: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    total = sp.S.Zero
    for term in sp.Add.make_args(sp.expand(body, force=True)):
        constant, varying = term.as_independent(index, as_Add=False)
        own = variable(f"#{len(varying.atoms(sp.Sum))}")
        each = sp.Sum(varying.xreplace({index: own}), (own, low, high))
        total += constant * (high - low + 1 if varying == 1 else each)
    return total
