"""A comparison as a table, with the remarks that are true of it."""

from mpmath import mpf

from lindley_sym.analyses.comparison.results import Comparison, PointNull
from lindley_sym.data.inputs import number_text
from lindley_sym.models.observed.results import capitalised
from lindley_sym.render.documents.document import (
    Block,
    Code,
    Inline,
    Items,
    Paragraph,
    Table,
    Verbatim,
)
from lindley_sym.tails.precision import format_bound, format_digits

Row = tuple[Inline, ...]
HEADER = "Quantity", "Value", "From"
RELATIONS = {"two-sided": ("=", "≠"), "greater": ("≤", ">"), "less": ("≥", "<")}
_RULES = {"doubled": ", doubled tail", "likelihood": ", likelihood rule", None: ""}


def cell(value: mpf | None, digits: int) -> str:
    return "undefined" if value is None else format_digits(value, digits)


def comparison_blocks(result: Comparison) -> list[Block]:
    digits, null = result.digits, number_text(result.null)
    under_null, under_alternative = RELATIONS[result.alternative]

    def about(relation: str, before: str = "", after: str = "") -> Inline:
        if result.parameter == "θ":
            return f"‹{before}θ {relation} {null}{after}›"
        return before, Verbatim(result.parameter), f" ‹{relation} {null}›{after}"

    two_sided = result.alternative == "two-sided"
    test = result.test + _RULES[result.two_sided] + "; can be too small here" * result.is_liberal
    rows: list[Row] = [("p-value", cell(result.p_value, digits), test)]
    if result.posterior_probability is not None:
        basis = f"prior {_prior(result)}" + ", two-sided" * two_sided
        if result.posterior_error is not None:
            basis += f"; an estimate, to about ±{format_bound(result.posterior_error)}"
        label = (
            "Posterior probability" if two_sided else ("Posterior ", about(under_null, "P(", ")"))
        )
        rows.append((label, cell(result.posterior_probability, result.posterior_digits), basis))
    if point := result.point_null:
        label = "Interval null" if point.interval else ("Point null ", about("=", "P(", ")"))
        rows += point_rows(point, label, "" if two_sided else ", cut to ‹H₁›")
    if result.bayes_factor_bound is not None:
        rows.append(bound_row(result))
    rows += ((capitalised(q.label), cell(q.value, digits), "") for q in result.quantities)
    hypotheses = "‹H₀›: ", about(under_null), " against ‹H₁›: ", about(under_alternative), "."
    intervals = interval_rows(result)
    return [
        Paragraph(Verbatim(f"{capitalised(result.model)}: {result.data}.")),
        Paragraph(hypotheses),
        Table(HEADER, tuple(rows)),
        *([Table(interval_header(result), tuple(intervals))] if intervals else ()),
        *remarks([*_point_remarks(result), *citations(result), *map(Verbatim, result.notes)]),
    ]


def _prior(result: Comparison | PointNull) -> str:
    return f"{result.prior} on {result.prior_on}" if result.prior_on else str(result.prior)


def point_rows(point: PointNull, label: Inline, side: str = "") -> list[Row]:
    place = " on [{}, {}]".format(*map(number_text, point.interval)) if point.interval else ""
    basis = f"mass {number_text(point.mass)}{place} against {_prior(point)}{side}"
    return [
        (label, cell(point.posterior_probability, point.digits), basis),
        ("‹BF₀₁›", cell(point.bayes_factor_01, point.digits), "evidence for the null"),
        ("‹BF₁₀›", cell(point.bayes_factor_10, point.digits), "evidence against it"),
        ("‹ln BF₁₀›", cell(point.log_bayes_factor_10, point.digits), ""),
    ]


def bound_row(result: Comparison) -> Row:
    bound = cell(result.bayes_factor_bound, result.digits)
    return "Bound on ‹BF₀₁›", bound, "‹−e p ln p›, or 1 where ‹p ≥ 1/e›"


def interval_header(result: Comparison) -> Row:
    return f"{number_text(100 * result.confidence)}% interval", "Low", "High", "From"


def interval_rows(result: Comparison) -> list[Row]:
    test = result.interval_method + "; can be too short here" * result.is_liberal
    kinds = (
        ("Confidence", result.confidence_interval, result.digits, test),
        ("Credible", result.credible_interval, result.credible_digits, "posterior"),
    )
    return [
        (kind, *(cell(end, digits).replace("inf", "∞") for end in bounds), source)
        for kind, bounds, digits, source in kinds
        if bounds
    ]


def citations(result: Comparison) -> list[Inline]:
    return [("Theorem ", Code(link.theorem), f": {link.says}.") for link in result.links]


def remarks(items: list[Inline]) -> list[Block]:
    return [Items(tuple(items))] if items else []


def _point_remarks(result: Comparison) -> list[Inline]:
    point, bound = result.point_null, result.bayes_factor_bound
    if result.is_paradox:
        return [
            "Lindley's paradox: the test rejects the null at the 5% level, yet the data have made "
            "the point null more probable."
        ]
    # The margin keeps rounding from passing for a difference.
    if point and bound is not None and point.bayes_factor_01 / bound < 0.99:
        return [
            "‹BF₀₁› is below the bound, which holds for a class of alternatives on the p-value, "
            "and not for every prior."
        ]
    return []
