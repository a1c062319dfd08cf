"""Bayes' theorem over a list of hypotheses."""

from dataclasses import dataclass
from typing import Any

import sympy as sp
from mpmath import mpf

from lindley_sym.data.inputs import column_texts, less, listed, number
from lindley_sym.errors import InputError
from lindley_sym.models.observed.evaluations import Evaluation, total
from lindley_sym.models.observed.results import Result, json_of
from lindley_sym.numerics.evaluate import compiled
from lindley_sym.render.documents.document import Block, Paragraph, Table, Verbatim
from lindley_sym.symbolic.functions import variables
from lindley_sym.tails.exact import read_digits
from lindley_sym.tails.precision import format_digits

w, L, W, m = variables("w L W m")
_SHARE, _JOINT = w / W, w * L


def posterior_share(prior: sp.Expr, likelihood: sp.Expr, evidence: sp.Expr) -> sp.Expr:
    """P(H | D), where `evidence` is the sum of prior times likelihood over all the hypotheses."""
    return prior * likelihood / evidence


@dataclass(frozen=True)
class Hypothesis:
    name: str
    prior: mpf
    likelihood: mpf
    posterior: mpf


@dataclass(frozen=True)
class Update(Result):
    """The hypotheses before and after the data. `evidence` is the prior probability of the data."""

    hypotheses: tuple[Hypothesis, ...]
    evidence: mpf
    digits: int

    def to_json(self) -> list[dict[str, str]]:
        return [
            {"hypothesis": each.name} | json_of(each, "prior likelihood posterior", self.digits)
            for each in self.hypotheses
        ]

    def blocks(self) -> list[Block]:
        rows = tuple(
            (Verbatim(row["hypothesis"]), row["prior"], row["likelihood"], row["posterior"])
            for row in self.to_json()
        )
        evidence = format_digits(self.evidence, self.digits)
        return [
            Table(("Hypothesis", "Prior", "Likelihood", "Posterior"), rows),
            Paragraph(f"The prior probability of the data is {evidence}."),
        ]


def update(
    likelihood: Any, prior: Any = None, hypotheses: Any = None, *, digits: int = 15
) -> Update:
    """The posterior over N hypotheses. The prior weights, equal by default, are scaled to sum to 1.

    `likelihood` and `prior` are each a list with a number for each hypothesis, or one formula in a
    variable that runs over the `hypotheses`. Those are otherwise just names. A constant is a
    formula too, so a prior of 1 is uniform.
    """
    digits = read_digits(digits)
    names = None if hypotheses is None else listed(hypotheses, "hypotheses")
    likelihoods = _column(likelihood, "likelihood", names)
    names = names or [f"H{k}" for k in range(1, len(likelihoods) + 1)]
    weights = _column([1] * len(names) if prior is None else prior, "prior", names)
    whole = total(weights)
    if not any(weight.value(1) for weight in weights):
        raise InputError("the prior gives no hypothesis any weight")
    priors = [Evaluation(_SHARE, {w: weight, W: whole}) for weight in weights]
    pairs = [{w: each, L: chance} for each, chance in zip(priors, likelihoods, strict=True)]
    evidence = total([Evaluation(_JOINT, values) for values in pairs])
    if not evidence.value(1):
        raise InputError("the data are impossible under every hypothesis that has prior weight")
    bayes = posterior_share(w, L, m)
    rows = (
        Hypothesis(
            name,
            values[w].probability(digits),
            values[L].value(digits),
            Evaluation(bayes, {**values, m: evidence}).probability(digits),
        )
        for name, values in zip(column_texts(names), pairs, strict=True)
    )
    return Update(tuple(rows), evidence.value(digits), digits)


def _constant(given: Any, role: str, hypotheses: int) -> sp.Expr:
    """One number for all. With two hypotheses, a probability is more likely meant for the first."""
    value = number(given, f"the {role}")
    if hypotheses == 2 and value != sp.S.Half and less(sp.S.Zero, value) and less(value, sp.S.One):
        raise InputError(f"there are 2 hypotheses, but the {role} has 1 number: give both")
    return value


def _column(given: Any, role: str, names: list[Any] | None) -> list[Evaluation]:
    items = listed(given, role)
    try:
        formula = compiled(items[0]) if len(items) == 1 else None
    except InputError as error:
        raise InputError(
            f"the {role} is neither a list with commas nor a formula: {error}"
        ) from None
    if formula is not None and formula.variables:
        if len(formula.variables) > 1 or names is None:
            raise InputError(
                f"a formula for the {role} must have one variable, and hypotheses as its values"
            )
        (variable,) = formula.variables
        points = (number(name, "a hypothesis") for name in names)
        terms = [Evaluation(formula.exprs[0], {variable: point}) for point in points]
    elif formula is not None and names is not None:
        terms = [Evaluation(w, {w: _constant(items[0], role, len(names))})] * len(names)
    else:
        terms = [Evaluation(w, {w: number(item, f"a {role}")}) for item in items]
    if names is not None and len(terms) != len(names):
        raise InputError(f"there are {len(names)} hypotheses, but the {role} has {len(terms)}")
    for place, term in enumerate(terms):
        name = names[place] if names else place + 1
        try:
            if term.value(1) < 0:
                raise InputError("it is negative")
        except InputError as error:
            raise InputError(f"the {role} of hypothesis {name}: {error}") from None
    return terms
