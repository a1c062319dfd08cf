"""The three answers to one question: the p-value, the posterior probability and the point null.

Input is checked at once. Each number is computed when it is first asked for.
"""

from collections.abc import Callable
from functools import partial

from mpmath import mpf

from lindley_sym.analyses.comparison.intervals import Bounds, confidence_interval, credible_interval
from lindley_sym.analyses.comparison.p_values import Sided, no_more_likely, sided
from lindley_sym.analyses.comparison.point_null import PointNullAnalysis, cut_note
from lindley_sym.analyses.comparison.results import (
    Comparison,
    PointNull,
    Quantity,
    on_demand,
    quantities_of,
)
from lindley_sym.analyses.comparison.sample import Link, Sample
from lindley_sym.analyses.comparison.settings import Settings
from lindley_sym.data.inputs import less
from lindley_sym.errors import Undecided
from lindley_sym.models.observed.evaluations import Evaluation, ball_of
from lindley_sym.models.observed.posterior import Posterior
from lindley_sym.tails.precision import format_bound, target_bits, working_precision


class Analysis(Comparison):
    _sample: Sample
    _posterior: Posterior
    # Why each interval that is left out could not be certified.
    _left_out: dict[str, Undecided]

    def __init__(self, sample: Sample, settings: Settings) -> None:
        prior = sample.prior if settings.prior is None else sample.read_prior(settings.prior)
        posterior = sample.posterior(prior)
        super().__init__(
            settings,
            sample.test,
            model=sample.model,
            parameter=sample.parameter,
            null=sample.null,
            prior=posterior.description,
            prior_on=posterior.prior_on,
            missing=sample.missing,
            _sample=sample,
            _posterior=posterior,
            _left_out={},
        )
        if settings.point_prior is not None or settings.interval is not None:
            _ = self._point

    @on_demand
    def data(self) -> str:
        return str(self._sample.description)

    @on_demand
    def posterior_probability(self) -> mpf:
        return self._belief.probability.probability(self.digits)

    @on_demand
    def point_null(self) -> PointNull | None:
        return self._point.result(self.digits)

    @on_demand
    def covers_estimate(self) -> bool:
        hypotheses = self._point.hypotheses
        return hypotheses is not None and hypotheses.covers_estimate()

    @on_demand
    def confidence_interval(self) -> Bounds | None:
        return self._certified("confidence", confidence_interval)

    @on_demand
    def credible_interval(self) -> Bounds | None:
        return self._certified("credible", partial(credible_interval, posterior=self._posterior))

    @on_demand
    def interval_method(self) -> str:
        return test.name if (test := self._sample.interval_test()) else ""

    @on_demand
    def links(self) -> tuple[Link, ...]:
        if self._test.is_upper is None:
            return ()
        upper = bool(self._test.is_upper and self._belief.is_upper)
        return tuple(self._sample.links(self._posterior.prior, upper))

    @on_demand
    def quantities(self) -> tuple[Quantity, ...]:
        return quantities_of(self._reported, self.digits)

    @on_demand
    def exact_p_value(self) -> Evaluation:
        return self._test.probability

    @on_demand
    def evaluations(self) -> tuple[Evaluation, ...]:
        return self._test.probability, self._belief.probability, *self._point.evaluations

    @on_demand
    def notes(self) -> tuple[str, ...]:
        notes = [*self._sample.notes]
        if self._posterior.is_cut:
            notes.append(cut_note("prior", self._posterior))
        notes += self._point.notes
        low, high = self._posterior.region
        if not (less(low, self.null) and less(self.null, high)):
            notes.append(
                "The prior lies wholly on one side of the null, so the posterior probability is "
                "the same whatever the data."
            )
        logarithm = [self._point.logarithm] if self._point.hypotheses else []
        for each in (*logarithm, *self._reported.values()):
            if (bound := each.value_or_bound(self.digits)[1]) is not None:
                within = format_bound(bound)
                notes.append(f"The {each.label} is shown as 0: it is within {within} of 0.")
        intervals = {"confidence": self.confidence_interval, "credible": self.credible_interval}
        for kind in filter(self._left_out.get, intervals):
            notes.append(f"The {kind} interval is left out: {self._left_out[kind]}.")
        return tuple(notes)

    @on_demand
    def _test(self) -> Sided:
        test = self._sample.test
        if self.two_sided == "likelihood" and test.law:
            return no_more_likely(test, test.law, "p-value")
        return sided(test.tail, self.alternative, self.digits, "p-value", self._leans_up)

    @on_demand
    def _belief(self) -> Sided:
        def side(upper: bool) -> Evaluation:
            return self._posterior.side(above=not upper)

        return sided(side, self.alternative, self.digits, "posterior probability", self._leans_up)

    @on_demand
    def _leans_up(self) -> bool:
        if self.alternative != "two-sided":
            return self.alternative == "greater"
        if self._sample.leans_up is not None:
            return self._sample.leans_up
        with working_precision(target_bits(self.digits)):
            return not ball_of(self._sample.quantities["estimate"]) < ball_of(self.null)

    @on_demand
    def _point(self) -> PointNullAnalysis:
        return PointNullAnalysis(self._sample, self._posterior, self._settings)

    @on_demand
    def _reported(self) -> dict[str, Evaluation]:
        """The further quantities, with the gap if one tail decides both probabilities."""
        sample, (p_value, upper), (posterior, also_upper) = self._sample, self._test, self._belief
        pair, sides = (p_value, posterior), 2 if self.alternative == "two-sided" else 1
        # Twice a tail is cut off at 1, and then it no longer follows that tail's expansion.
        is_cut_off = sides == 2 and 1 in (self.p_value, self.posterior_probability)
        if upper is None or upper != also_upper or is_cut_off:
            return sample.quantities
        return sample.quantities | sample.gaps(self._posterior, pair, upper, sides)

    def _certified(self, kind: str, find: Callable[..., Bounds | None]) -> Bounds | None:
        """An interval that cannot be certified is left out, and does not take the rest with it."""
        try:
            return find(self._sample, self._settings)
        except Undecided as error:
            self._left_out[kind] = error
            return None
