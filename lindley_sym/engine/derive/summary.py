"""What `derive` found: the verdict in words, and then its proofs."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import sympy as sp

from lindley_sym.data.inputs import number_text, several
from lindley_sym.kernel import Claim
from lindley_sym.models.bayes.families import Shape
from lindley_sym.models.bayes.working import is_about_finiteness
from lindley_sym.models.distributions import Truncated
from lindley_sym.models.statistics.values import defined, written
from lindley_sym.numerics.evaluate import evaluate
from lindley_sym.render import proofs
from lindley_sym.render.documents import conditions
from lindley_sym.render.documents.document import (
    Block,
    Inline,
    Items,
    Math,
    Paragraph,
    Strong,
    Table,
    Verbatim,
    joined,
)
from lindley_sym.render.formulas import Typesetter
from lindley_sym.syntax.writing import typed
from lindley_sym.tails.precision import format_digits

if TYPE_CHECKING:
    from lindley_sym.engine.derive.finding import Finding
    from lindley_sym.engine.derive.numbers import Values

_SIDES = {"above": ("^+", "⁺"), "below": ("^-", "⁻")}

_LABELS = {
    "p_value": "p-value",
    "posterior_probability": "posterior probability",
    "bayes_factor_01": "Bayes factor for the null",
}


class _Summary:
    def __init__(self, finding: "Finding", rename: Mapping[str, str] | None = None) -> None:
        self.finding, self.model = finding, finding.model
        shown = [
            *sorted(self.model.symbols, key=str),
            *finding.statistics,
            *finding.statistics.values(),
            *finding.conditions,
            *(finding.p_value, finding.prior, finding.matching_prior, finding.bayes_factor_01),
            finding.posterior and finding.posterior.kernel,
        ]
        self.typesetter = Typesetter([each for each in shown if each is not None], rename)
        self.math = self.typesetter.math

    def clauses(self, claims: tuple[Claim, ...]) -> Inline:
        return conditions.sentence(conditions.phrases(claims, self.typesetter))

    def towards(self, x: sp.Symbol, point: sp.Expr, side: str) -> Math:
        latex, text = _SIDES.get(side, ("", "")) if point.is_finite else ("", "")
        old, new = self.math(x), self.math(point)
        return Math(rf"{old.latex} \to {new.latex}{latex}", f"{old.text} → {new.text}{text}")

    def paradox(self) -> Inline:
        limits = [
            (self.towards(*approach), " at a fixed z" if approach[0] == self.model.size else "")
            for approach in self.finding.limit
        ]
        each = joined(limits, ", and as ", ", and as ")
        return "The Bayes factor for the null tends to ∞ as ", each

    def verdict(self) -> Inline:
        finding, size = self.finding, self.model.size
        given = "the matching prior" if self.model.prior is None else "this prior"
        if finding.verdict == "undecided":
            reason = Verbatim(finding.reason[:1].upper() + finding.reason[1:])
            return Strong("Verdict: undecided."), " ", reason, "."
        moves = joined([self.towards(*approach) for approach in finding.limit])
        says: dict[str, Inline] = {
            "exact": f"Under {given} the p-value equals the posterior probability",
            "limit": ("The posterior probability tends to the p-value as ", moves),
            "asymptotic": (
                "The p-value minus the posterior probability tends to 0 as ",
                self.towards(size, sp.oo, "") if size else "",
                ", with the statistic a fixed number of null standard deviations from its mean",
            ),
            "differs": "The p-value is not the posterior probability: a counterexample is below",
            "paradox": self.paradox(),
            "derived": "The Bayes factor is below, and was not shown to tend to ∞",
        }
        plain = tuple(claim for claim in finding.conditions if not is_about_finiteness(claim))
        provisos: list[Inline] = [self.clauses(plain)] * bool(plain)
        provisos += ["its integrals are finite"] * (plain != finding.conditions)
        provided = (", provided that ", joined(provisos)) if provisos else ""
        return Strong(f"Verdict: {finding.verdict}."), " ", says[finding.verdict], provided, "."

    def posterior(self, posterior: Shape) -> Inline:
        family = posterior.family
        said: list[Inline] = []
        if family is not None:
            base = posterior.untruncated
            numbers = joined([self.math(each) for each in base.parameters], ", ", ", ")
            if [posterior.variable] != list(self.model.parameters):
                said += [self.math(posterior.variable), " is "]
            said += [Verbatim(base.family), "(", numbers, ")"]
            if isinstance(family, Truncated):
                said += [", cut to (", self.math(family.low), ", ", self.math(family.high), ")"]
            if posterior.conditions:
                said += [" where ", self.clauses(posterior.conditions)]
            said.append("; ")
        said += ["the density of ", self.math(posterior.argument or posterior.variable)]
        return *said, " is proportional to ", self.math(posterior.kernel), "."

    def of_the_test(self) -> Iterator[Inline]:
        finding = self.finding
        if finding.test:
            yield f"The test: {finding.test}, on the statistic ", self.math(finding.statistic), "."
        if finding.tail:
            yield f"The p-value: the {finding.tail} tail, ", self.math(finding.p_value), "."
        if finding.matching_prior is None:
            yield "Matching prior: none was found."
        else:
            yield "Matching prior: ", self.math(finding.matching_prior), ", up to a constant."

    def facts(self) -> Iterator[Inline]:
        finding, null = self.finding, self.model.null
        yield "Null hypothesis: ", self.math(null), "."
        if finding.statistics:
            equations = [self.math(Claim(x, "=", each)) for x, each in finding.statistics.items()]
            yield "Statistics: ", joined(equations, "; ", "; "), "."
        if null.relation != "=":
            yield from self.of_the_test()
        if self.model.prior is not None:
            yield "Prior given: ", self.math(self.model.prior_density), "."
        if finding.posterior:
            yield "Posterior: ", self.posterior(finding.posterior)
        if finding.bayes_factor_01 is not None:
            yield "Bayes factor for the null: ", self.math(finding.bayes_factor_01), "."

    def values(self, label: str, values: "Values") -> list[Block]:
        texts = {x: number_text(value) for x, value in values.point.items()}
        for x in self.finding.statistics if values is self.finding.values else ():
            if "/" in texts.get(x, ""):
                texts[x] = "≈" + format_digits(evaluate(values.point[x], 6), 6)
        at = [(self.math(x), f" = {text}".replace("= ≈", "≈ ")) for x, text in texts.items()]
        rows = tuple(
            (_LABELS[name], format_digits(value, values.digits))
            for name, value in values.numbers.items()
        )
        left_out = several(sp.Integer(values.missing), "row")
        missing = f", leaving out {left_out} with a missing value" * bool(values.missing)
        return [Paragraph((label, joined(at), missing, ":")), Table((), rows, "lr")]

    def blocks(self) -> list[Block]:
        finding = self.finding
        blocks: list[Block] = [Paragraph(self.verdict()), Items(tuple(self.facts()))]
        if finding.counterexample:
            blocks += self.values("Certified to differ at ", finding.counterexample)
        if finding.values:
            blocks += self.values("At ", finding.values)
        return blocks + [Paragraph(Verbatim(note)) for note in finding.notes]


def summary(finding: "Finding", rename: Mapping[str, str] | None = None) -> list[Block]:
    return _Summary(finding, rename).blocks()


def _formula(formula: object) -> str | None:
    return None if formula is None else typed(formula)


def to_json(finding: "Finding", rename: Mapping[str, str] | None = None) -> dict[str, Any]:
    posterior = finding.posterior
    return {
        "verdict": finding.verdict,
        "matching_prior": _formula(finding.matching_prior),
        "test": finding.test,
        "statistic": _formula(finding.statistic),
        "statistics": {x.name: defined(each) for x, each in finding.statistics.items()},
        "tail": finding.tail,
        "bayes_factor_01": _formula(finding.bayes_factor_01),
        "conditions": list(map(written, finding.conditions)),
        "limit": {x.name: _formula(point) for x, point, _ in finding.limit} or None,
        "posterior": posterior
        and {
            "kernel": _formula(posterior.kernel),
            "kernel_of": _formula(posterior.argument or posterior.variable),
            "family": posterior.family and str(posterior.family),
            "variable": _formula(posterior.family and posterior.variable),
            "conditions": list(map(written, posterior.conditions)),
        },
        "counterexample": finding.counterexample and finding.counterexample.to_json(),
        "values": finding.values and finding.values.to_json(),
        "reason": finding.reason or None,
        "notes": list(finding.notes),
        "proofs": proofs.to_json(finding.proofs, rename),
    }
