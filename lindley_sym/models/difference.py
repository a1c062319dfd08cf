"""Lad's table: the posterior probability that a difference is at least b, over a range of b."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import sympy as sp
from mpmath import mpf

from lindley_sym.data.inputs import column_texts, listed, number, number_text
from lindley_sym.data.options import ESTIMATE, ONE_SAMPLE, TWO_MEANS, call_with
from lindley_sym.models.distributions import Distribution, Flat
from lindley_sym.models.observed.estimates import Estimate, one_mean, two_means
from lindley_sym.models.observed.posterior import Posterior
from lindley_sym.models.observed.priors import read_prior
from lindley_sym.models.observed.results import Result, capitalised
from lindley_sym.render.documents.document import Block, Items, Paragraph, Table, Verbatim
from lindley_sym.tails.exact import read_digits
from lindley_sym.tails.precision import format_digits


@dataclass(frozen=True)
class Differences(Result):
    """`probabilities[k]` is P(θ ≥ `at[k]` | data)."""

    data: str
    prior: Distribution
    at: tuple[sp.Expr, ...]
    probabilities: tuple[mpf, ...]
    digits: int
    notes: tuple[str, ...] = ()

    def blocks(self) -> list[Block]:
        rows = tuple(
            (b, format_digits(probability, self.digits))
            for b, probability in zip(column_texts(self.at), self.probabilities, strict=True)
        )
        return [
            Paragraph((Verbatim(f"{capitalised(self.data)}. "), f"The prior is {self.prior}.")),
            Table(("‹b›", "‹P(θ ≥ b | data)›"), rows, "rl"),
            *([Items(tuple(map(Verbatim, self.notes)))] if self.notes else ()),
        ]

    def to_json(self) -> list[dict[str, str]]:
        return [
            {
                "b": number_text(b, exactly=True),
                "probability": format_digits(probability, self.digits),
            }
            for b, probability in zip(self.at, self.probabilities, strict=True)
        ]


def difference(
    at: Any = None, *, prior: Any = None, digits: int = 15, **inputs: Any
) -> Differences:
    """P(θ ≥ b | data) for each b in `at`, by default round numbers that span the posterior.

    The `inputs` are those of `compare` for "two-means", or an `estimate` of θ and its `se`.
    """
    digits = read_digits(digits)
    is_stated = any(inputs.get(name) is not None for name in ("estimate", "se"))
    read, known = (one_mean, ESTIMATE | ONE_SAMPLE) if is_stated else (two_means, TWO_MEANS)
    estimate = call_with(read, inputs, known, "difference")
    prior = Flat() if prior is None else read_prior(prior, sp.S.Zero)
    points = _round_numbers(estimate) if at is None else [number(b, "b") for b in listed(at, "at")]
    posteriors = (Posterior(estimate.likelihood(null=b), prior) for b in points)
    probabilities = tuple(each.side(above=True).probability(digits) for each in posteriors)
    return Differences(
        str(estimate.description), prior, tuple(points), probabilities, digits, estimate.notes
    )


def _round_numbers(estimate: Estimate) -> list[sp.Expr]:
    """Steps of 1, 2 or 5 times a power of ten, to about three standard errors on either side."""
    se = _decimal(estimate, "standard_error", 2)
    steps = (number(Decimal((0, (k,), se.adjusted())), "se") for k in (1, 2, 5))
    step = max(each for each in steps if each <= number(se, "se"))
    places = max(_decimal(estimate, "estimate", 2).adjusted() - se.adjusted(), 0) + 3
    middle = int(number(_decimal(estimate, "estimate", places), "estimate") / step)
    reach = int(3 * number(se, "se") / step) + 1
    return [(middle + k) * step for k in range(-reach, reach + 1)]


def _decimal(estimate: Estimate, name: str, digits: int) -> Decimal:
    return Decimal(format_digits(estimate.quantities[name].value_or_bound(digits)[0], digits))
