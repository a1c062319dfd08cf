"""Results as tables, in every format."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mpmath import mpf

from lindley_sym.models.inputs import show
from lindley_sym.models.results import Comparison, PointNull, Result
from lindley_sym.render.document import Block, Code, Inline, Items, Paragraph, Table, Verbatim
from lindley_sym.render.formats import write
from lindley_sym.tails.precision import format_bound, format_digits

if TYPE_CHECKING:
    from lindley_sym.models.difference import Differences
    from lindley_sym.models.multivariate import MultivariateComparison
    from lindley_sym.models.update import Update
    from lindley_sym.studies.verify import Verification

Row = tuple[Inline, ...]
_RELATIONS = {"two-sided": ("=", "≠"), "greater": ("≤", ">"), "less": ("≥", "<")}


def render(result: Result, format: str = "text", worked: bool = False) -> str:
    parts = blocks(result)
    if worked:
        from lindley_sym.render.worked import worked_example

        for comparison in getattr(result, "contrasts", [result]):
            parts += worked_example(comparison) if isinstance(comparison, Comparison) else ()
    return write(parts, format)


def blocks(result: Result) -> list[Block]:
    """A result as parts of a document."""
    # By name, so that printing one kind of result does not load every other model.
    names = (kind.__name__ for kind in type(result).__mro__)
    return next(_LAYOUTS[name] for name in names if name in _LAYOUTS)(result)


def _number(value: mpf | None, digits: int) -> str:
    return "undefined" if value is None else format_digits(value, digits)


def _comparison(result: Comparison) -> list[Block]:
    digits, null = result.digits, show(result.null)
    name = result.parameter if len(result.parameter) <= 2 else Verbatim(result.parameter)
    under_null, under_alternative = _RELATIONS[result.alternative]

    def about(before: str, relation: str, after: str = "") -> Inline:
        parts = before, name, f" {relation} {null}{after}"
        return "".join(map(str, parts)) if isinstance(name, str) else parts

    two_sided = result.alternative == "two-sided"
    basis = f"prior {result.prior}" + ", two-sided" * two_sided
    if result.posterior_error is not None:
        basis += f"; an estimate, to about ±{format_bound(result.posterior_error)}"
    rows: list[Row] = [
        ("p-value", _number(result.p_value, digits), result.test),
        (
            "Posterior probability" if two_sided else about("Posterior P(", under_null, ")"),
            _number(result.posterior_probability, result.posterior_digits),
            basis,
        ),
    ]
    if point := result.point_null:
        label = "Interval null" if point.interval else about("Point null P(", "=", ")")
        side = "" if two_sided else " on H₁"
        rows += _point_rows(point, label, side)
    if result.bayes_factor_bound is not None:
        bound = _number(result.bayes_factor_bound, digits)
        rows.append(("Bound on BF₀₁", bound, "−e p ln p, or 1 where p ≥ 1/e"))
    rows += ((_capital(q.label), _number(q.value, digits), "") for q in result.quantities)
    hypotheses = (about("H₀: ", under_null), " against ", about("H₁: ", under_alternative, "."))
    return [
        Paragraph(Verbatim(f"{_capital(result.model)}: {result.data}.")),
        Paragraph(hypotheses),
        Table(("Quantity", "Value", "From"), tuple(rows), "lll"),
        *_remarks(result),
    ]


def _point_rows(point: PointNull, label: Inline, side: str = "") -> list[Row]:
    place = " on [{}, {}]".format(*map(show, point.interval)) if point.interval else ""
    basis = f"mass {show(point.mass)}{place} against {point.prior}{side}"
    return [
        (label, _number(point.posterior_probability, point.digits), basis),
        ("BF₀₁", _number(point.bayes_factor_01, point.digits), "evidence for the null"),
        ("BF₁₀", _number(point.bayes_factor_10, point.digits), "evidence against it"),
        ("ln BF₁₀", _number(point.log_bayes_factor_10, point.digits), ""),
    ]


def _point_null(point: PointNull) -> list[Block]:
    return [Table((), tuple(_point_rows(point, "Probability of the null")), "lll")]


def _remarks(result: Comparison) -> list[Block]:
    remarks: list[Inline] = []
    point, p = result.point_null, result.p_value
    if point and p is not None and p < 0.05 and point.bayes_factor_01 > 1:
        remarks.append(
            "Lindley's paradox: the test rejects the null at the 5% level, yet the data have made "
            f"the {'interval' if point.interval else 'point'} null more probable."
        )
    if result.link:
        remarks.append(("Theorem ", Code(result.link.theorem), f": {result.link.says}."))
    remarks += map(Verbatim, result.notes)
    return [Items(tuple(remarks))] if remarks else []


def _capital(text: str) -> str:
    return text if text[1:2] in ("", " ", "-") else text[0].upper() + text[1:]


def _multivariate(result: "MultivariateComparison") -> list[Block]:
    first = result.contrasts[0]
    points = all(each.point_null for each in result.contrasts)
    header = ("Contrast", "p-value", "Posterior probability", *("Point null", "BF₀₁") * points)

    def row(each: Comparison) -> Row:
        numbers = [each.p_value, each.posterior_probability]
        if points and each.point_null:
            numbers += each.point_null.posterior_probability, each.point_null.bayes_factor_01
        return Verbatim(each.parameter), *(_number(value, result.digits) for value in numbers)

    under_null, under_alternative = _RELATIONS[result.alternative]
    null = show(first.null)
    verdict = "rejects" if result.rejects else "does not reject"
    priors = f"The prior is {first.prior}."
    if first.point_null:
        mass, prior = show(first.point_null.mass), first.point_null.prior
        priors += f" The point null has mass {mass}, and the rest is {prior}."
    return [
        Paragraph(
            (
                Verbatim(f"Multivariate: {result.data}. "),
                f"For each contrast θ, H₀: θ {under_null} {null} against "
                f"H₁: θ {under_alternative} {null}. {priors}",
            )
        ),
        Table(header, tuple(map(row, result.contrasts))),
        Paragraph(
            f"The intersection-union test has the p-value {_number(result.p_value, result.digits)}"
            f", and {verdict} at the level {show(result.level)}."
        ),
        *_remarks(
            replace(first, point_null=None, notes=(*dict.fromkeys((*result.notes, *first.notes)),))
        ),
    ]


def _differences(result: "Differences") -> list[Block]:
    rows = zip(result.at, result.probabilities, strict=True)
    return [
        Paragraph((Verbatim(f"{_capital(result.data)}. "), f"The prior is {result.prior}.")),
        Table(
            ("b", "P(θ ≥ b | data)"),
            tuple((show(b), _number(probability, result.digits)) for b, probability in rows),
            "rl",
        ),
    ]


def _update(result: "Update") -> list[Block]:
    rows: Iterable[Row] = (
        (
            Verbatim(each.name),
            *(_number(x, result.digits) for x in (each.prior, each.likelihood, each.posterior)),
        )
        for each in result.hypotheses
    )
    return [
        Table(("Hypothesis", "Prior", "Likelihood", "Posterior"), tuple(rows)),
        Paragraph(
            f"The prior probability of the data is {_number(result.evidence, result.digits)}."
        ),
    ]


def _verification(result: "Verification") -> list[Block]:
    causes = list(dict.fromkeys(claim.cause for claim in result.disagreements if claim.cause))
    marks = {cause: f"no ({number})" for number, cause in enumerate(causes, 1)}
    placed = any(claim.where for claim in result)
    rows: Iterable[Row] = (
        (
            Verbatim(claim.id),
            *[Verbatim(claim.where)] * placed,
            Verbatim(claim.printed),
            _number(claim.value, claim.digits),
            "yes" if claim.agrees else marks.get(claim.cause, "no"),
        )
        for claim in result
    )
    wrong, unexplained = len(result.disagreements), any(not c.cause for c in result.disagreements)
    summary = f"Of {len(result)} checked, {len(result) - wrong} agree with the right value"
    summary += f" and {wrong} do not." if wrong else "."
    if causes:
        summary += " The likely causes" + (", where one was found:" if unexplained else ":")
    return [
        *([Paragraph(Verbatim(result.title))] if result.title else ()),
        Table(("Claim", *["Where"] * placed, "Printed", "Right", "Agrees"), tuple(rows)),
        Paragraph(summary),
        *(
            [Items(tuple((f"({n}) ", Verbatim(c)) for n, c in enumerate(causes, 1)))]
            if causes
            else ()
        ),
    ]


_LAYOUTS: dict[str, Callable[[Any], list[Block]]] = {
    "Comparison": _comparison,
    "PointNull": _point_null,
    "MultivariateComparison": _multivariate,
    "Differences": _differences,
    "Update": _update,
    "Verification": _verification,
}
