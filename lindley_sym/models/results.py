"""What the models return: frozen results that display themselves."""

from dataclasses import dataclass, field
from typing import Any, Literal

import sympy as sp
from mpmath import mpf

from lindley_sym.models.distributions import Distribution, Interval
from lindley_sym.models.inputs import proportion, show
from lindley_sym.models.terms import Term
from lindley_sym.symbolic.functions import variables
from lindley_sym.tails.precision import format_digits

Alternative = Literal["two-sided", "greater", "less"]
# A test rejects where its p-value is at most the level, which by default is this.
LEVEL = sp.Rational(1, 20)

_p, _level = variables("p level")


class Result:
    """Prints as a table: in a terminal, in Jupyter, or in a paper by way of `render`."""

    def to_json(self) -> Any:
        """Plain lists and dictionaries, with every number as a string."""
        raise NotImplementedError

    def render(self, format: str = "text", worked: bool = False) -> str:
        """The result as `text`, `markdown`, `latex` or `html`.

        With `worked`, a comparison adds each formula, the numbers put in, and the result.
        """
        from lindley_sym.render.results import render

        return render(self, format, worked)

    def __str__(self) -> str:
        return self.render()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.render())

    def _repr_html_(self) -> str:
        return self.render("html")


@dataclass(frozen=True)
class PointNull(Result):
    """The analysis in which the null has prior probability `mass`, and `prior` spreads the rest.

    Where `interval` is given, that interval is the null, in place of the point.
    """

    posterior_probability: mpf
    bayes_factor_01: mpf
    bayes_factor_10: mpf
    log_bayes_factor_10: mpf
    prior: Distribution
    mass: sp.Expr
    interval: Interval | None = None
    digits: int = 15

    def to_json(self) -> dict[str, Any]:
        names = "posterior_probability", "bayes_factor_01", "bayes_factor_10", "log_bayes_factor_10"
        return {name: format_digits(getattr(self, name), self.digits) for name in names} | {
            "prior": str(self.prior),
            "mass": show(self.mass, exactly=True),
            "interval": self.interval and [show(end, exactly=True) for end in self.interval],
        }


@dataclass(frozen=True)
class Link:
    """A theorem that covers this very tail, prior and test, and what it says about them."""

    theorem: str
    says: str


@dataclass(frozen=True)
class Quantity:
    """A further number: `name` is its key in JSON, and `label` what a reader sees."""

    name: str
    label: str
    value: mpf


@dataclass(frozen=True)
class Comparison(Result):
    """A p-value beside the posterior probability of the null, and the point-null analysis.

    Every number has `digits` right digits, except that where `posterior_error` is given the
    posterior probability is an estimate, with that estimated absolute error. The p-value is None
    where the test does not exist for these data. `terms` are the formulas behind the numbers,
    that of the p-value first.
    """

    model: str
    data: str
    parameter: str
    null: sp.Expr
    alternative: Alternative
    test: str
    prior: Distribution | str
    p_value: mpf | None
    posterior_probability: mpf
    bayes_factor_bound: mpf | None
    point_null: PointNull | None = None
    link: Link | None = None
    quantities: tuple[Quantity, ...] = ()
    notes: tuple[str, ...] = ()
    digits: int = 15
    posterior_error: mpf | None = None
    terms: tuple[Term, ...] = field(default=(), repr=False, compare=False)

    @property
    def theorem(self) -> str | None:
        """The id of the theorem that connects the two probabilities, where one does."""
        return self.link.theorem if self.link else None

    @property
    def posterior_digits(self) -> int:
        """The digits of the posterior probability that can be supported."""
        return self.digits

    def is_significant(self, level: Any = LEVEL) -> bool:
        """Whether p ≤ `level`, by the p-value's formula and not by its rounded digits."""
        if self.p_value is None:
            return False
        slack = Term(_level - _p, {_level: proportion(level, "the level"), _p: self.terms[0]})
        return bool(slack.value_or_bound(1)[0] >= 0)

    def __getitem__(self, name: str) -> mpf:
        """One of the further `quantities`, such as `result["standard_error"]`."""
        return {quantity.name: quantity.value for quantity in self.quantities}[name]

    def to_json(self) -> dict[str, Any]:
        error = self.posterior_error
        return {
            "model": self.model,
            "null": show(self.null, exactly=True),
            "alternative": self.alternative,
            "test": self.test,
            "prior": str(self.prior),
            "p_value": optional_digits(self.p_value, self.digits),
            "posterior_probability": format_digits(
                self.posterior_probability, self.posterior_digits
            ),
            **({} if error is None else {"posterior_error": format_digits(error, 2)}),
            "point_null": self.point_null and self.point_null.to_json(),
            "bayes_factor_bound": optional_digits(self.bayes_factor_bound, self.digits),
            "theorem": self.theorem,
            **{each.name: format_digits(each.value, self.digits) for each in self.quantities},
            "notes": list(self.notes),
        }


def optional_digits(value: mpf | None, digits: int) -> str | None:
    return None if value is None else format_digits(value, digits)
