"""What a `Model` answers with: a formula, its conditions and its proof."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import mpmath
import sympy as sp

from lindley_sym.errors import InputError, Undecided
from lindley_sym.input_limits import SEARCH_SECONDS
from lindley_sym.kernel import Claim, Context, Fact, Rejected, Unshown
from lindley_sym.models.bayes.families import Shape, conditions_for
from lindley_sym.models.bayes.working import is_about_finiteness, strongest, without_lists
from lindley_sym.models.distributions import Distribution
from lindley_sym.models.limits.stages import Share, approach_to, limit_of
from lindley_sym.models.reading.fields import read_formula, read_variable
from lindley_sym.models.reading.validity import Doubt, recheck
from lindley_sym.models.statistics.reduction import Reduction
from lindley_sym.models.statistics.values import Form, numbers_of, read_values, values_at
from lindley_sym.numerics.program import time_limit
from lindley_sym.render.chains import Proof
from lindley_sym.render.display import Displayed
from lindley_sym.render.documents import conditions as phrasing
from lindley_sym.render.documents.document import Block, Paragraph
from lindley_sym.render.formulas import Row, Typesetter
from lindley_sym.symbolic.notation import Approach, Limit, Named
from lindley_sym.symbolic.terms import INFINITIES, free, literally
from lindley_sym.syntax.names import Names
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.groundwork.single_rules import binders, extended_limit
from lindley_sym.tails.exact import read_digits

_MOST_CONDITIONS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Quantity(Displayed):
    """`name` equals `formula` under the `conditions`, as the first result of `proof` says.

    `formula` and `conditions` are written in the sufficient `statistics`, and `expr` has the
    definition of each in it too. `shape` is that of the posterior which lies behind the result.
    """

    name: sp.Expr
    formula: sp.Expr | sp.ImmutableMatrix
    proof: Proof
    reduction: Reduction
    shape: Shape | None = None
    share: Share | None = None
    # Longer formulas for the same number, which need fewer conditions.
    earlier: tuple[Form, ...] = ()
    # What the model's own densities seem to satisfy, and the proof takes for granted.
    doubts: tuple[Doubt, ...] = ()

    @property
    def _fact(self) -> Fact:
        return self.proof.results[0]

    @property
    def statistics(self) -> dict[sp.Symbol, sp.Expr]:
        """Each statistic that the formula or a condition has, with its definition."""
        wanted = self.reduction.behind(self.formula.free_symbols.union(*map(free, self.conditions)))
        return {x: definition for x, definition in self.reduction.statistics.items() if x in wanted}

    @property
    def conditions(self) -> tuple[Claim, ...]:
        parameters, defined = set(self.reduction.model.parameters), self.reduction.of_data
        hidden = parameters - self.formula.free_symbols
        claims = (c for c in self._fact.assumptions if c not in defined or c.relation != "=")
        shown = strongest(claim for claim in claims if free(claim).isdisjoint(hidden))
        return *shown, *(doubt.claim for doubt in self.doubts)

    @cached_property
    def expr(self) -> sp.Expr:
        """The result in SymPy, with the caller's own symbols."""
        values = dict[sp.Symbol, sp.Expr](self.reduction.model.own_symbols)
        for x, definition in self.reduction.statistics.items():
            if x not in self.reduction.extremes.values():
                values[x] = Named(definition.xreplace(values), "#1", "#1", sp.Symbol(x.name))
        return self.formula.xreplace(values)

    def _sympy_(self) -> sp.Expr:
        return self.expr

    @property
    def family(self) -> Distribution | None:
        """The distribution of `variable`, if it has a name."""
        return self.shape.family if self.shape else None

    @property
    def variable(self) -> sp.Expr | None:
        """The parameter, or the function of it that has a named distribution: σ², say."""
        return self.shape and self.shape.variable

    def evaluate(
        self, values: Mapping[Any, Any] | None = None, digits: int = 15
    ) -> mpmath.mpf | mpmath.matrix:
        """The value at these data and constants, right to `digits` digits."""
        digits, own = read_digits(digits), sorted(self.formula.free_symbols, key=str)
        point = read_values(self.reduction, values or {}, digits, own)
        entries = list(self.formula) if self.formula.is_Matrix else [self.formula]
        forms = [(*self.earlier, Form(each, self._fact.assumptions)) for each in entries]
        numbers = values_at(self.reduction, forms, point, digits)
        for doubt in self.doubts:
            recheck(self.reduction.model, doubt, numbers_of(point), digits)
        if not self.formula.is_Matrix:
            return numbers[0]
        width = self.formula.cols
        return mpmath.matrix([numbers[row : row + width] for row in range(0, len(numbers), width)])

    def limit(self, variable: Any, point: Any) -> "Quantity":
        """The limit as a variable tends to a point, from the side that the conditions allow."""
        x, goal = read_variable(variable), read_formula(point, Names())
        if self.formula.is_Matrix:
            raise InputError("take the limit of one entry of the matrix")
        if x not in free(self._fact.claim).union(*map(free, self._fact.assumptions)):
            raise InputError(f"the result does not depend on {x}")
        approach, failure = approach_to(self._fact.assumptions, x, sp.sympify(goal).doit()), None
        with time_limit(SEARCH_SECONDS):
            for needed in dict.fromkeys(((), self._needs_at(approach))):
                try:
                    proof = self._limit(approach, (*self._fact.assumptions, *needed))
                except Rejected as error:
                    failure = failure or error
                else:
                    sides = proof.results[0].claim.sides
                    return Quantity(*sides, proof, self.reduction, doubts=self.doubts)
        raise Undecided(f"the limit was not found: {failure}")

    def _needs_at(self, approach: Approach) -> tuple[Claim, ...]:
        """The conditions under which the formula has a value at the point itself."""
        x, point, _ = approach
        context = Context(without_lists(self._fact.assumptions))
        context, needed = context.without([x]), list[Claim]()
        with suppress(Rejected):
            for _ in range(0 if point in INFINITIES else _MOST_CONDITIONS):
                try:
                    known = context.assume(*needed)
                    known.reasoner().require_defined(literally(self.formula, {x: point}))
                except Unshown as error:
                    needed += conditions_for(known, [error.condition.left - error.condition.right])
        return tuple(needed)

    def _limit(self, approach: Approach, claims: tuple[Claim, ...]) -> Proof:
        fact, title = self._fact, f"A limit: {self.proof.title[:1].lower()}{self.proof.title[1:]}"
        try:
            if any(approach[0] in free(claim) for claim in self.reduction.of_data):
                raise Rejected("the data would change with the limit")
            has_form = not self.formula.has(sp.Integral)
            closed_form = (lambda *_: fact) if has_form else None
            later = limit_of(claims, (approach,), closed_form, self.share)
            results = later.results
        except Rejected:
            if binders(self.formula):
                raise
            later = _limit_as_formula(self.formula, claims, approach)
            results = (*later.results, fact)
        chains = (*self.proof.chains, *later.chains)
        return replace(self.proof, title=title, chains=chains, results=results)

    def blocks(self) -> list[Block]:
        shown = [self.name, self.formula, *self.conditions, *self.statistics.values()]
        typesetter = Typesetter(shown)
        blocks: list[Block] = [typesetter.display(self.name, [Row("=", self.formula)])]
        names = sorted(self.formula.atoms(Named), key=str)
        defined = {**{name: name.body for name in names}, **self.statistics}
        if defined:
            blocks.append(Paragraph("where"))
            blocks += [typesetter.display(x, [Row("=", body)]) for x, body in defined.items()]
        if self.conditions:
            plain = [claim for claim in self.conditions if not is_about_finiteness(claim)]
            clauses = phrasing.phrases(plain, typesetter)
            for claim in filter(is_about_finiteness, self.conditions):
                positive = " and positive" * (claim.relation == ">")
                clauses.append((typesetter.math(claim.left), " is finite", positive))
            blocks.append(Paragraph(("provided that ", phrasing.sentence(clauses), ".")))
        return blocks

    @property
    def latex(self) -> str:
        return Typesetter([self.formula]).latex(self.formula)

    def _latex(self, _: Any) -> str:
        return self.latex

    def __repr__(self) -> str:
        return f"<{self.name} = {self.formula}>"


def _limit_as_formula(formula: sp.Expr, claims: tuple[Claim, ...], approach: Approach) -> Proof:
    """The limit of a closed form alone, which may be infinite, or have n grow."""
    light = Context(without_lists(claims)).without([approach[0]])
    proof = Argument("", light.assumptions)
    value = extended_limit(light, Limit(formula, approach))
    chain = proof.calc("Now take the limit of the closed form.", value.claim.left)
    return proof.proves(chain.eq(value.claim.right, "the limit", value).qed())
