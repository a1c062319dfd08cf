"""The result of a comparison: frozen, and computed a number at a time as it is read."""

import pickle
from collections.abc import Callable, Collection, Sequence
from dataclasses import FrozenInstanceError, dataclass
from typing import Any, NamedTuple, TypeVar, cast

import sympy as sp
from mpmath import mpf

from lindley_sym.analyses.comparison.p_values import TailTest, TwoSided, at_most, bayes_factor_bound
from lindley_sym.analyses.comparison.sample import Link
from lindley_sym.analyses.comparison.settings import Settings
from lindley_sym.data.inputs import proportion
from lindley_sym.models.distributions import Distribution, Interval
from lindley_sym.models.observed.evaluations import Evaluation
from lindley_sym.models.observed.results import LEVEL, Alternative, Result, json_of
from lindley_sym.render.documents.document import Block, Table
from lindley_sym.tails.precision import format_digits

T = TypeVar("T")
# Below this BF₀₁, by Jeffreys's scale, the evidence for the null is not worth a mention.
_SUBSTANTIAL = 3


class _OnDemand:
    """`cached_property`, whose lock in Python 3.11 can deadlock with that on FLINT's precision."""

    def __init__(self, compute: Callable[[Any], Any]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, result: object, owner: type) -> Any:
        if result is None:
            return self
        value = result.__dict__[self._name] = self._compute(result)
        return value


def on_demand(compute: Callable[[Any], T]) -> T:
    """An attribute that is worked out when it is first read."""
    return cast(T, _OnDemand(compute))


@dataclass(frozen=True)
class PointNull(Result):
    """The analysis in which the null has prior probability `mass`, and `prior` spreads the rest.

    Where `interval` is given, that interval is the null, in place of the point. `prior_on` says
    what the prior is on, where that is not θ.
    """

    posterior_probability: mpf
    bayes_factor_01: mpf
    bayes_factor_10: mpf
    log_bayes_factor_10: mpf
    prior: Distribution | str
    mass: sp.Expr
    interval: Interval | None = None
    digits: int = 15
    prior_on: str = ""

    def blocks(self) -> Sequence[Block]:
        from lindley_sym.analyses.comparison.tables import point_rows

        return [Table((), tuple(point_rows(self, "Probability of the null")), "lll")]

    def to_json(self) -> dict[str, Any]:
        factors = "bayes_factor_01 bayes_factor_10 log_bayes_factor_10"
        names = f"posterior_probability {factors} prior prior_on mass interval"
        return json_of(self, names, self.digits)


class Quantity(NamedTuple):
    """A further number: `name` is its key in JSON, and `label` what a reader sees."""

    name: str
    label: str
    value: mpf


def quantities_of(evaluations: dict[str, Evaluation], digits: int) -> tuple[Quantity, ...]:
    return tuple(
        Quantity(name, each.label, each.value_or_bound(digits)[0])
        for name, each in evaluations.items()
    )


class Comparison(Result):
    """A p-value beside the posterior probability of the null, and the point-null analysis.

    Every number has `digits` right digits, except that where `posterior_error` is given the
    posterior is an estimate: its probability has that estimated absolute error and only
    `posterior_digits` digits, and its interval `credible_digits`. A number is None where it does
    not exist for these data. `missing` counts the values that were left out.
    `is_liberal` says that the test is known to reject too often with data of this design.
    An analysis is a subclass, which works each number out when it is first read.
    """

    model: str
    data: str
    null: sp.Expr
    alternative: Alternative
    test: str
    prior: Distribution | str | None
    parameter: str = "θ"
    two_sided: TwoSided | None
    prior_on: str = ""
    missing: int = 0
    digits: int
    confidence: sp.Expr
    posterior_error: mpf | None = None
    is_liberal: bool = False
    posterior_probability: mpf | None = None
    point_null: PointNull | None = None
    confidence_interval: tuple[mpf, mpf] | None = None
    credible_interval: tuple[mpf, mpf] | None = None
    interval_method: str = ""
    links: tuple[Link, ...] = ()
    quantities: tuple[Quantity, ...] = ()
    notes: tuple[str, ...] = ()
    # The formula behind the p-value, and those that the worked example shows.
    exact_p_value: Evaluation | None = None
    evaluations: tuple[Evaluation, ...] = ()
    # Whether the point prior expects an estimate like the one found.
    covers_estimate: bool = False

    _settings: Settings
    _error_digits = 2

    def __init__(self, settings: Settings, test: TailTest, **known: Any) -> None:
        vars(self).update(
            known,
            _settings=settings,
            test=test.name,
            two_sided=settings.rule(test),
            alternative=settings.alternative,
            confidence=settings.confidence,
            digits=settings.digits,
        )

    @on_demand
    def p_value(self) -> mpf | None:
        return self.exact_p_value and self.exact_p_value.probability(self.digits)

    @on_demand
    def bayes_factor_bound(self) -> mpf | None:
        return self.exact_p_value and bayes_factor_bound(self.exact_p_value, self.digits)

    @on_demand
    def posterior_digits(self) -> int:
        return self.digits

    @on_demand
    def credible_digits(self) -> int:
        return self.digits

    def __setattr__(self, name: str, value: Any = None) -> None:
        raise FrozenInstanceError(f"cannot change {name!r}")

    __delattr__ = __setattr__

    def __reduce__(self) -> tuple[Any, ...]:
        """The workings cannot be pickled, but all the numbers can, and each formula as it is."""
        from lindley_sym.tactics.budget.transport import pack

        return object.__new__, (type(self),), pack({name: getattr(self, name) for name in _FIELDS})

    def __setstate__(self, packed: bytes) -> None:
        vars(self).update(pickle.loads(packed))

    @property
    def theorems(self) -> tuple[str, ...]:
        """Those that connect the two probabilities, the closest first."""
        return tuple(link.theorem for link in self.links)

    @property
    def theorem(self) -> str | None:
        return next(iter(self.theorems), None)

    @property
    def is_paradox(self) -> bool:
        """Whether the test rejects a point null that the data support against a wide prior."""
        point = self.point_null
        if point is None or point.interval or point.bayes_factor_01 < _SUBSTANTIAL:
            return False
        return self.is_significant() and self.covers_estimate and not self.is_liberal

    def is_significant(self, level: Any = LEVEL) -> bool:
        """Whether p ≤ `level`, by the p-value's formula and not by its rounded digits."""
        p_value = self.exact_p_value
        return p_value is not None and at_most(p_value, proportion(level, "the level"))

    def __getitem__(self, name: str) -> mpf:
        """One of the further `quantities`, such as `result["standard_error"]`."""
        return {quantity.name: quantity.value for quantity in self.quantities}[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Comparison) and self._shown() == other._shown()

    def __hash__(self) -> int:
        return hash((self.model, self.data, self.null))

    def __repr__(self) -> str:
        numbers = self.to_json(only=("p_value", "posterior_probability"))
        listed = ", ".join(f"{name}={value}" for name, value in numbers.items())
        return f"Comparison(model={self.model!r}, {listed})"

    def _shown(self) -> list[Any]:
        return [self.data, self.parameter, self.to_json()]

    def blocks(self) -> Sequence[Block]:
        from lindley_sym.analyses.comparison.tables import comparison_blocks

        return comparison_blocks(self)

    def worked_example(self) -> Sequence[Block]:
        from lindley_sym.analyses.comparison.worked import worked_example

        return worked_example(self)

    def to_json(self, only: Collection[str] | None = None) -> dict[str, Any]:
        """With `only`, just those keys, and nothing else is computed."""
        found: dict[str, Any] = {}
        for key in _JSON:
            if only is None or key in only:
                found |= json_of(self, key, getattr(self, _OWN_DIGITS.get(key, "digits")))
        if found.get("posterior_error", "") is None:
            del found["posterior_error"]
        if only is None or not found.keys() >= set(only):
            for each in self.quantities:
                if only is None or each.name in only:
                    found[each.name] = format_digits(each.value, self.digits)
        return found


_JSON = (
    *("model", "null", "alternative", "test", "is_liberal", "two_sided", "prior", "prior_on"),
    *("missing", "p_value", "posterior_probability", "posterior_error", "confidence"),
    *("confidence_interval", "credible_interval", "point_null", "bayes_factor_bound"),
    *("theorem", "theorems", "notes"),
)
_OWN_DIGITS = {
    "posterior_probability": "posterior_digits",
    "posterior_error": "_error_digits",
    "credible_interval": "credible_digits",
}
_DERIVED = "p_value", "bayes_factor_bound", "posterior_digits", "credible_digits"
_FIELDS = (*Comparison.__annotations__, *_DERIVED)
