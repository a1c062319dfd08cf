"""`derive`: how the p-value and the posterior probability relate in the user's own model."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import sympy as sp

from lindley_sym.engine.derive import summary
from lindley_sym.engine.derive.numbers import Formulas, Values
from lindley_sym.engine.derive.paradox import point_null
from lindley_sym.engine.derive.verdicts import Progress, Verdicts
from lindley_sym.errors import InputError, Undecided
from lindley_sym.input_limits import EVALUATION_SECONDS, SEARCH_SECONDS
from lindley_sym.kernel import Claim, Rejected
from lindley_sym.models.bayes.families import Shape
from lindley_sym.models.bayes.integration import Improper
from lindley_sym.models.model import Model
from lindley_sym.models.reading.specification import Specification
from lindley_sym.models.reading.validity import Doubt, doubts_about, in_words, recheck
from lindley_sym.models.statistics.reduction import reduction_of
from lindley_sym.models.statistics.values import Observed, read_lists, read_values
from lindley_sym.render.chains import Proof
from lindley_sym.render.display import Displayed
from lindley_sym.render.documents.document import Block
from lindley_sym.render.proofs import render
from lindley_sym.symbolic.notation import Approach
from lindley_sym.tactics.budget.searches import read_seconds, stream
from lindley_sym.tails.exact import read_digits

Verdict = Literal["exact", "limit", "asymptotic", "differs", "paradox", "derived", "undecided"]


@dataclass(frozen=True)
class Finding(Displayed):
    """The strongest verdict that was proved of a model, with the `conditions` that it needs.

    `prior` is the one that the verdict is about: the user's, or else the matching one. The last of
    `proofs` proves the verdict; the first is about the matching prior, or the Bayes factor.
    """

    model: Specification = field(repr=False)
    verdict: Verdict = "undecided"
    matching_prior: sp.Expr | None = None
    # The name of the exact test and its statistic, where the model does not give the statistic.
    test: str | None = None
    statistic: sp.Expr | None = None
    p_value: sp.Expr | None = field(default=None, repr=False)
    tail: Literal["upper", "lower"] | None = None
    bayes_factor_01: sp.Expr | None = None
    conditions: tuple[Claim, ...] = ()
    limit: tuple[Approach, ...] = ()
    prior: sp.Expr | None = None
    posterior: Shape | None = None
    counterexample: Values | None = None
    values: Values | None = None
    reason: str = ""
    notes: tuple[str, ...] = ()
    proofs: tuple[Proof, ...] = field(default=(), repr=False)
    formulas: Formulas | None = field(default=None, repr=False)
    doubts: tuple[Doubt, ...] = field(default=(), repr=False)

    @property
    def statistics(self) -> dict[sp.Symbol, sp.Expr]:
        """The sufficient statistics that the formulas have, with their definitions."""
        return self.formulas.reduction.statistics if self.formulas else {}

    def evaluate(
        self, at: Mapping[Any, Any], digits: int = 15, *, timeout: float = EVALUATION_SECONDS
    ) -> Values:
        """The two sides, or the Bayes factor, at these data and hyperparameters."""
        point = read_values(reduction_of(self.model), at, digits := read_digits(digits))
        return self._at(point, digits, read_seconds(timeout))

    def _at(self, point: Observed, digits: int, seconds: float) -> Values:
        if self.formulas is None:
            raise Undecided("the two sides cannot be evaluated without a prior and a tail")
        values = self.formulas.at(point, digits, seconds)
        for doubt in self.doubts:
            recheck(self.model, doubt, dict(values.point), digits)
        return values

    def to_json(self) -> dict[str, Any]:
        return summary.to_json(self)

    def blocks(self) -> list[Block]:
        return summary.summary(self) + [block for proof in self.proofs for block in proof.blocks()]

    def render(self, format: str = "text", **options: Any) -> Any:
        """The verdict and its proofs, with the options of `Proof.render`."""
        preface = summary.summary(self, options.get("rename"))
        return render(self.proofs, format, preface=preface, **options)


def search(given: Model) -> Iterator[Progress]:
    """The search for the strongest verdict. It reports as it goes, since its time may run out."""
    doubt = in_words(doubts := doubts_about(model := given.specification))
    yield {"doubts": doubts}
    try:
        if model.null.relation == "=":
            yield from point_null(given.bayes_factor_01(), doubt)
        else:
            yield from Verdicts(model, doubt).run()
    except Rejected as error:
        yield {"reason": str(error)}
    except Improper as error:
        raise error.of(model) from None


def derive(
    model: Model | str | os.PathLike[str] | Mapping[str, Any] | None = None,
    /,
    *,
    at: Mapping[Any, Any] | None = None,
    digits: int = 15,
    timeout: float = SEARCH_SECONDS,
    columns: Any = None,
    **keys: Any,
) -> Finding:
    """Prove the strongest verdict that holds of a model's null.

    The model is a `Model`, a TOML file, or its keys as a mapping or as keywords, which override the
    file's. With `at`, the two sides or the Bayes factor are evaluated there.
    `columns` is a table, or its file, with a column for each list that `at` does not give.
    """
    seconds, digits = read_seconds(timeout), read_digits(digits)
    if model is None or isinstance(model, Mapping):
        model = Model(model, **keys)
    elif isinstance(model, str | os.PathLike):
        model = Model.read(model, **keys)
    elif not isinstance(model, Model) or keys:
        raise InputError(
            f"a model is a file, a mapping or a Model alone, not {type(model).__name__}"
        )
    finding = Finding(read := model.specification)
    if read.null.relation != "=" and not read.data:
        raise read.error("likelihood", "a p-value needs the distribution of the data: give data")
    lists, missing = ({}, 0) if columns is None else read_lists(read, columns, at or {})
    given = None if at is None and columns is None else {**lists, **(at or {})}
    point = None if given is None else read_values(reduction_of(read), given, digits)
    try:
        with closing(stream(seconds, search, model)) as steps:
            for progress in steps:
                proofs = (*finding.proofs, *progress.pop("proofs", ()))
                finding = replace(finding, **progress, proofs=proofs)
    except Undecided as error:
        if finding.verdict == "undecided":
            finding = replace(finding, reason=str(error))
    if point is None or finding.formulas is None:
        return finding
    try:
        values = finding._at(point, digits, seconds)
        return replace(finding, values=replace(values, missing=missing))
    except Undecided as error:
        return replace(finding, notes=(*finding.notes, f"No values are given: {error}."))
