"""What `verify` finds, and how it is printed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import arb
from mpmath import mpf

from lindley_sym.models.observed.results import Result, json_of
from lindley_sym.render.documents.document import Block, Items, Paragraph, Table, Verbatim
from lindley_sym.tails.precision import format_digits, to_ball, working_precision

# The ends of a range are found by search, which leaves them fewer digits than a value has.
_RANGE_DIGITS = 8


@dataclass(frozen=True)
class CheckedNumber:
    """A printed number beside the right one, which has `digits` right digits.

    It `agrees` if the right value rounds to it, and is `within_rounding` if that holds for some
    inputs that round to the printed ones; `range` spans their results. `within_rounding` is None
    where the text does not say enough to tell, and `value` where there is none.
    """

    id: str
    printed: str
    value: mpf | None
    agrees: bool
    within_rounding: bool | None
    digits: int
    range: tuple[mpf, mpf] | None = None
    changes_decision: bool = False
    slip: str = ""
    where: str = ""
    what: str = ""
    cause: str = ""
    file: str | None = None
    line: int | None = None
    bayes_factor_bound: mpf | None = None

    @property
    def verdict(self) -> str:
        if self.within_rounding is None:
            return "cannot tell"
        return "agrees" if self.agrees else "within rounding" if self.within_rounding else "wrong"

    def in_doubt(self, cause: str) -> "CheckedNumber":
        """The row, with its accusation withdrawn."""
        doubted = replace(self, within_rounding=None, cause=cause)
        return replace(doubted, slip="", changes_decision=False, bayes_factor_bound=None)

    def to_json(self) -> dict[str, Any]:
        names = (
            "id printed value agrees within_rounding verdict range changes_decision slip where what"
            " cause file line bayes_factor_bound"
        )
        rough = min(self.digits, _RANGE_DIGITS)
        return json_of(self, names, self.digits) | json_of(self, "range", rough)


@dataclass(frozen=True)
class Verification(Result):
    """The numbers in their order. `remarks` are about the paper as a whole."""

    title: str
    claims: tuple[CheckedNumber, ...]
    remarks: tuple[str, ...] = ()
    # A paper's page has no room for ranges, for long values, or for both an id and a place.
    is_narrow: bool = False

    @property
    def disagreements(self) -> tuple[CheckedNumber, ...]:
        return tuple(claim for claim in self.claims if not claim.agrees)

    @property
    def errors(self) -> tuple[CheckedNumber, ...]:
        """The disagreements that no rounding of the inputs explains."""
        return tuple(claim for claim in self.claims if claim.verdict == "wrong")

    def __iter__(self) -> Iterator[CheckedNumber]:
        return iter(self.claims)

    def __len__(self) -> int:
        return len(self.claims)

    def __getitem__(self, key: int | str) -> CheckedNumber:
        """A claim by its place or its id."""
        return self.claims[key] if isinstance(key, int) else {c.id: c for c in self.claims}[key]

    def to_json(self) -> list[dict[str, Any]]:
        return [claim.to_json() for claim in self.claims]

    def render(self, format: str = "text", worked: bool = False) -> str:
        return Result.render(replace(self, is_narrow=format == "latex"), format)

    def blocks(self) -> Sequence[Block]:
        notes = list(dict.fromkeys(filter(None, map(_note, self))))
        parts: list[Block] = [Paragraph(Verbatim(self.title))] if self.title else []
        if self.claims:
            parts += _table(self.claims, notes, self.is_narrow), Paragraph(self._summary())
        if notes:
            parts.append(
                Items(tuple((f"({n}) ", Verbatim(note)) for n, note in enumerate(notes, 1)))
            )
        return [*parts, *(Paragraph(Verbatim(remark)) for remark in self.remarks)]

    def _summary(self) -> str:
        counts = Counter(claim.verdict for claim in self)
        changed = sum(claim.changes_decision for claim in self)
        return (
            f"Checked: {len(self)}. Agree: {counts['agrees']}."
            f" Within rounding: {counts['within rounding']}. Wrong: {counts['wrong']}"
            + f", of which {changed} would change the decision" * bool(changed)
            + "."
            + f" Cannot tell: {counts['cannot tell']}." * bool(counts["cannot tell"])
        )


def _note(claim: CheckedNumber) -> str:
    parts = "The decision changes." * claim.changes_decision, claim.cause, claim.slip
    return " ".join(filter(None, parts))


def _table(claims: Sequence[CheckedNumber], notes: list[str], is_narrow: bool) -> Table:
    """One row for each number. A column in which nothing stands is left out."""
    numbers = {note: f" ({number})" for number, note in enumerate(notes, 1)}
    is_numbered = all(claim.id.isdigit() for claim in claims)
    columns = {
        "Claim": [(claim.what if is_numbered else "") or claim.id for claim in claims],
        **_places(claims if is_numbered or not is_narrow else ()),
        "Printed": [claim.printed for claim in claims],
        "Right": [_value(claim, is_narrow) for claim in claims],
        "With rounding": [] if is_narrow else list(map(_range, claims)),
        "Verdict": [claim.verdict + numbers.get(_note(claim), "") for claim in claims],
        "‹BF₁₀› at most": list(map(_greatest_factor, claims)),
    }
    shown = {name: map(Verbatim, cells) for name, cells in columns.items() if any(cells)}
    return Table(tuple(shown), tuple(zip(*shown.values(), strict=True)))


def _places(claims: Sequence[CheckedNumber]) -> dict[str, list[str]]:
    if len({claim.file for claim in claims}) == 1 and claims[0].file:
        return {"Line": [str(claim.line) for claim in claims]}
    return {"Where": [claim.where for claim in claims]}


def _value(claim: CheckedNumber, is_short: bool) -> str:
    enough = max(len(claim.printed.lstrip("<>≤≥-0.")) + 1, 4) if is_short else claim.digits
    return "none" if claim.value is None else format_digits(claim.value, min(claim.digits, enough))


def _range(claim: CheckedNumber) -> str:
    """With just enough digits to tell the ends apart."""
    if claim.range is None:
        return ""
    for digits in range(3, _RANGE_DIGITS + 1):
        low, high = (format_digits(end, digits) for end in claim.range)
        if low != high:
            return f"{low} to {high}" if low.startswith("-") else f"{low}–{high}"
    return ""


def _greatest_factor(claim: CheckedNumber) -> str:
    if not claim.bayes_factor_bound:
        return ""
    with working_precision(64):
        return format_digits(arb(1) / to_ball(claim.bayes_factor_bound), min(claim.digits, 3))
