"""The verdict on a step. Numbers suggest a reading; the kernel or a counterexample decides."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import sympy as sp
from sympy.core.function import AppliedUndef

from lindley_sym.engine.check.explicit import explicit_claim
from lindley_sym.engine.check.inquiry import Inquiry
from lindley_sym.engine.check.refutation.counterexamples import Counterexample
from lindley_sym.engine.check.report import exact_texts
from lindley_sym.engine.documents.judging import conditions
from lindley_sym.engine.documents.judging.conditions import Conditions, Proved
from lindley_sym.engine.documents.judging.evidence import Evidence
from lindley_sym.engine.documents.judging.excuses import (
    EQUATION,
    Defence,
    hidden_dependence,
    unknown_among,
)
from lindley_sym.engine.documents.judging.quantities import has_moments
from lindley_sym.engine.documents.judging.trials import Result
from lindley_sym.engine.documents.judging.versions import Version, Versions
from lindley_sym.engine.documents.judging.words import given, proof, reading, refutation, shown
from lindley_sym.engine.documents.reading.statements import name_of, names_in, stem
from lindley_sym.engine.documents.reading.steps import BOUNDS, Step
from lindley_sym.engine.documents.reading.units import DEFINES
from lindley_sym.errors import InputError, Undecided
from lindley_sym.symbolic.claims import RELATION, SIGNS, Claim
from lindley_sym.symbolic.literal import difference, inert
from lindley_sym.symbolic.terms import free
from lindley_sym.syntax.meaning.drafts import Quantity
from lindley_sym.syntax.names import GREEK
from lindley_sym.syntax.tokens import FormulaError
from lindley_sym.tactics.sampling.assumptions import Assumptions

Verdict = Literal["proved", "refuted", "undecided", "skipped"]
_NOT_AN_EQUALITY = re.compile(
    r"\W*(?:\\(?:math\w+|text\w*|rm)\W*)?(?:d|D|def|df|\\Delta|law|set|H_?\W*\d)\W*|\s*[!?]\s*"
)
_LOG = re.compile(r"\\log(?!\s*_)")
_NATURAL = re.compile(r"\be\b|\\(?:exp|ln|int|partial|frac\W*(?:mathrm\W*)?d)")
_DECIMAL = re.compile(r"\d*(?:\.|\{,\})(\d+)")
# Where a step has decimals, sides that are this close may differ by rounding alone.
_ROUNDING = 0.05
_DATA = ("x", "y", "X", "Y", "D", "Dcal", "data")
_ROUNDED = "its numbers may be rounded"
_BOUND = "an inequality that may hold for some values only"


@dataclass(frozen=True)
class DocumentStep:
    """`line` is that of the step's relation sign, and `reading` the step as a plain formula."""

    file: str
    line: int
    verdict: Verdict
    reason: str
    reading: str = ""
    counterexample: Mapping[str, Any] | None = None


def by_form(step: Step) -> DocumentStep | None:
    """Why a step is skipped, if that shows without any calculation."""
    reason = next(_reasons_by_form(step), None)
    return None if reason is None else DocumentStep(*step.place, "skipped", reason)


def _reasons_by_form(step: Step) -> Iterator[str]:
    subject = step.left.subject
    if step.is_waived:
        yield "a comment asks for this"
    if step.sign.text == DEFINES:
        yield "a definition"
    names_itself = subject is not None and name_of(subject) in names_in(step.right.draft)
    is_naming = step.is_first and subject is not None and not names_itself
    if is_naming and step.sign.text == "=" and not _is_a_law(step):
        yield "a definition"
    if step.sign.text == "∝" and is_naming:
        yield "a definition, up to a constant"
    if step.sign.text == "∝" and not _varying_in(step):
        yield "a proportion, whose variable is not named"
    used = names_in(step.left.draft) | names_in(step.right.draft)
    for name in sorted(used & step.remarks["no real number"]):
        yield f"the text says that {shown(name)} is no real number"
    written = step.left.text + step.right.text
    if "other logarithms" in step.topics and _LOG.search(written) and _NATURAL.search(written):
        yield "it depends on the base of its logarithms"
    if _NOT_AN_EQUALITY.fullmatch(step.sign.note):
        yield "the mark over its sign says that it is no identity"
    yield from (side.problem for side in (step.left, step.right) if side.draft is None)


def _is_a_law(step: Step) -> bool:
    """Whether it may be a law of expectations, as E(aX) = a E(X) is."""
    sides = step.left.draft, step.right.draft
    return all(side is not None and has_moments(side) for side in sides)


def _varying_in(step: Step) -> tuple[sp.Symbol, ...]:
    """θ, in a chain that starts with p(θ | y), p(y | θ) or L(θ)."""
    head = step.head.draft
    if isinstance(head, Quantity):
        first = head.parts[: re.split("[|;]", head.template)[0].count("#")]
        groups = first, head.parts[len(first) :]
    else:
        groups = (head.args if isinstance(head, AppliedUndef) else ()), ()
    own, given = (sorted(sp.Tuple(*group).atoms(sp.Symbol), key=str) for group in groups)
    is_likelihood = all(stem(x.name) in _DATA for x in own)
    return tuple([x for x in given if is_likelihood and stem(x.name) in GREEK] or own)


def judge(job: tuple[Step, float]) -> DocumentStep:
    step, seconds = job
    try:
        return _Judge(step, seconds).finding()
    except InputError as error:
        return DocumentStep(*step.place, "skipped", str(error))
    except Undecided:
        raise
    except Exception as error:  # SymPy fails in many ways, and one step must not stop the rest.
        reason = f"it could not be examined ({type(error).__name__}: {error})"
        return DocumentStep(*step.place, "undecided", reason)


class _Judge:
    def __init__(self, step: Step, seconds: float) -> None:
        self.step, self.seconds = step, seconds
        self.versions = Versions(step, _varying_in(step) if step.sign.text == "∝" else ())
        self.trials = self.versions.trials
        # Whether numbers have left it open if some version of the step holds.
        self.is_doubtful = False
        self.ambiguity = step.left.problem or step.right.problem

    def found(self, verdict: Verdict, reason: str, **more: Any) -> DocumentStep:
        written = reading(self.versions.version([]), self.step)
        return DocumentStep(*self.step.place, verdict, reason, written, **more)

    def finding(self) -> DocumentStep:
        step, versions, plain = self.step, self.versions, self.versions.plain
        if step.sign.text == "≈":
            return self.rounded(plain.claim) or self.approximation(plain.claim)
        first = self.trials.glance(plain.claim)
        if first is Result.HOLDS:
            return self.proved(self.leanest(plain))
        if first is Result.UNKNOWN and not versions.unshared:
            return self.proved(versions.expanded)
        self.is_doubtful = first is not Result.FAILS
        if found := self.explained(versions.explanations(versions.firm)):
            return found
        if unknown := unknown_among(versions.unshared):
            return self.found("skipped", unknown)
        loose = versions.explanations(versions.definitions)
        if self.is_doubtful and not plain.matrices:
            # Definitions that are not in force can only excuse it, and are slow to try here.
            found = self.proved(plain)
            return (found.verdict == "undecided" and self.explained(loose)) or found
        if found := self.explained(loose):
            return found
        if plain.matrices and self.trials.holds(versions.smallest):
            return self.proved(versions.expanded)
        if self.is_doubtful or self.trials.holds_somewhere(plain.claim):
            return self.proved(plain)
        return self.accused() or self.found("undecided", "its sides differ, but not certainly")

    def explained(self, versions: Iterable[Version]) -> DocumentStep | None:
        """The verdict from the first of them that numbers bear out."""
        for version in versions:
            self.is_doubtful |= self.trials.glance(version.claim) is Result.UNKNOWN
            if self.trials.holds(version.claim):
                version, step = self.leanest(version), self.step
                if all(each.is_firm for each in version.definitions):
                    return self.proved(version)
                is_equation = step.is_first and (step.cues.solving or step.links == 1)
                excuse = f"it may hold {given(version.definitions)}"
                return self.found("skipped", EQUATION if is_equation else excuse)
        return None

    def leanest(self, version: Version) -> Version:
        """Without the definitions that it does not need."""
        for definition in sorted(version.definitions, key=lambda each: each.is_firm):
            with suppress(FormulaError):
                fewer = self.versions.version(
                    [d for d in version.definitions if d is not definition]
                )
                if self.trials.holds(fewer.claim):
                    version = fewer
        return version

    def proved(self, version: Version) -> DocumentStep:
        step = self.step
        if self.ambiguity:
            return self.found("skipped", self.ambiguity)
        if hidden := hidden_dependence(version.claim, step):
            return self.found("skipped", hidden)
        is_bound = step.sign.text in BOUNDS
        is_condition = is_bound and any(draft.is_Atom for draft in self.versions.drafts)
        if version.matrices:
            found = conditions.proof_for_matrices(version, self.versions, self.seconds / 2)
            if not isinstance(found, Proved) and self.versions.in_full().drafts != version.drafts:
                version = self.versions.in_full()
                found = conditions.proof_for_matrices(version, self.versions, self.seconds / 2)
        else:
            generous = not (is_condition and step.is_first)
            found = Conditions(version.claim, self.versions).proof(self.seconds, generous)
        if isinstance(found, Proved):
            return self.found(
                "proved", proof(found.assumptions, found.fact.claim, version, self.versions.varying)
            )
        defence = Defence(self.versions)
        if self.versions.is_declared and (accusation := self.accused()):
            return accusation
        if excuse := defence.is_no_identity(version):
            return self.found("skipped", excuse)
        if defence.is_named_last:
            return self.found("skipped", EQUATION)
        if is_bound and (is_condition or found == conditions.SOMETIMES):
            return self.found("skipped", _BOUND)
        return self.found("undecided", found)

    def accused(self) -> DocumentStep | None:
        defence = Defence(self.versions)
        if self.versions.varying:
            names = ", ".join(map(shown, self.versions.varying))
            is_rounded = _DECIMAL.search(self.step.left.text + self.step.right.text)
            excuse = defence.is_no_identity(defence.version) or (_ROUNDED if is_rounded else "")
            verdict: Verdict = "skipped" if excuse else "undecided"
            return self.found(verdict, excuse or f"as written, it is no proportion in {names}")
        if rounded := self.rounded(defence.claim):
            return rounded
        if excuse := defence.excuse():
            return self.found("skipped", self.ambiguity or excuse)
        claim, evidence = self.versions.smallest, Evidence(self.versions)
        if evidence.may_be_an_equation:
            return self.found("skipped", self.ambiguity or EQUATION)
        if claim.relation in BOUNDS and not self.versions.is_declared:
            signs = frozenset({-1, 0, 1}) - SIGNS[claim.relation] | {0}
            opposite = Claim(claim.left, RELATION[signs], claim.right)
            denial = Conditions(opposite, self.versions, is_denial=True)
            if not isinstance(denial.proof(self.seconds / 2), Proved):
                return self.found("skipped", _BOUND)
        found = self.counterexample(claim)
        if found is None:
            return None
        if self.is_near(found):
            return self.found("skipped", _ROUNDED)
        reason = refutation(found, defence.version)
        if doubt := evidence.doubt():
            return self.found("undecided", f"{doubt}, but it fails in general: {reason}")
        point = {name: exact_texts(value) for name, value in found.point.items()}
        return self.found("refuted", reason, counterexample=point)

    def counterexample(self, claim: Claim) -> Counterexample | None:
        for assumptions in Conditions(claim, self.versions).for_counterexamples():
            with suppress(InputError):
                made = explicit_claim(conditions.with_limits(claim, assumptions), claim)
                if found := Inquiry(assumptions, made, generic=True).refute(self.seconds / 3):
                    return found
        return None

    def is_near(self, found: Counterexample) -> bool:
        """Whether rounding explains it: of a decimal, a percentage, or a number such as 1000/3."""
        text = self.step.left.text + self.step.right.text
        places = [len(digits) for digits in _DECIMAL.findall(text)]
        if found.left is None or found.right is None:
            return False
        gap, is_number = abs(found.left - found.right), not found.settings
        is_whole = is_number and self.versions.drafts[1].is_Integer and found.left % 1 and gap < 1
        if places and is_number and gap <= 10.0 ** -max(places) * len(places):
            return True
        return bool(places or "%" in text or is_whole) and gap <= _ROUNDING * abs(found.left)

    def approximation(self, claim: Claim) -> DocumentStep:
        """Only the writer knows how rough a figure may be, but one that is far out is reported."""
        found = None if free(claim) or not claim.right.is_Number else self.counterexample(claim)
        if (
            found is None
            or self.ambiguity
            or abs(found.difference or 0) <= _ROUNDING * abs(claim.right)
        ):
            return self.found("skipped", "an approximation")
        return self.found("undecided", f"a rough figure: {refutation(found, self.versions.plain)}")

    def rounded(self, claim: Claim) -> DocumentStep | None:
        """A proof that a number rounds to the decimal on the right, if it does."""
        decimal = re.fullmatch(
            r"\s*-?\s*\d*\.?((?<=\.)\d+|(?<=\d))(?:[\s\\;,.]|q?quad)*", self.step.right.text
        )
        if not decimal or free(claim) or self.ambiguity or self.step.sign.text in BOUNDS:
            return None
        if not decimal[1] and self.step.sign.text != "≈":
            return None
        gap = inert(sp.Abs, difference(claim.left, claim.right))
        within = Claim(gap, "<=", sp.Rational(1, 2 * 10 ** len(decimal[1])))
        if self.trials.holds(within):
            found, _ = conditions.attempt(within, Assumptions(), self.seconds / 2)
            if isinstance(found, Proved):
                return self.found("proved", "proved to the digits shown")
        return None
