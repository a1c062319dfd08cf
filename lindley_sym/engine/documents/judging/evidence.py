"""Whether there is evidence enough to call a step false, given that its sides differ.

A false accusation is as grave as a false proof, and any sentence may state a fact. So in a text
with sentences a step is refuted only on positive evidence of a slip, and only if no fact that a
writer could have meant would make it true.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import sympy as sp

from lindley_sym.engine.documents.judging import facts
from lindley_sym.engine.documents.judging.slips import Change, Edit, are_one_edit_apart, mend_of
from lindley_sym.engine.documents.judging.trials import parts_of
from lindley_sym.engine.documents.judging.versions import Versions
from lindley_sym.engine.documents.judging.words import shown
from lindley_sym.engine.documents.reading.statements import name_of
from lindley_sym.render.formulas import text
from lindley_sym.symbolic.claims import Claim
from lindley_sym.symbolic.literal import negative
from lindley_sym.symbolic.notation import Element
from lindley_sym.symbolic.terms import BINDERS, free
from lindley_sym.syntax.tokens import FormulaError

_UNSTATED = "it may rest on what the text says in words"
_IN_UNITS = sp.log, sp.sin, sp.cos, sp.tan
_ESTIMATE = re.compile(r"hat|tilde|star|bar")


class Evidence:
    def __init__(self, versions: Versions) -> None:
        self.versions, self.step, self.claim = versions, versions.step, versions.smallest
        self.trials = versions.trials

    def doubt(self) -> str:
        """What may make the step right after all, or "" if it is to be refuted."""
        return "" if self._is_self_contained() else next(self._doubts(), "")

    @property
    def may_be_an_equation(self) -> bool:
        """Whether it stands alone, may have a solution, and is not nearly an identity."""
        step, claim = self.step, self.claim
        is_evaluated = self.versions.is_calculation and not claim.right.has(*BINDERS)
        if step.links > 1 or step.cues.identity or is_evaluated or self.versions.is_declared:
            return False
        orders = (Claim(claim.left, sign, claim.right) for sign in "<>")
        return (
            claim.relation == "="
            and bool(free(self.versions.plain.claim))
            and not any(self.trials.always_holds(each) for each in orders)
            and self.mend is None
        )

    def _is_self_contained(self) -> bool:
        """Whether nothing could bear on the step but the formulas, which are understood."""
        step, variables = self.step, free(self.claim)
        has_estimate = any(_ESTIMATE.search(x.name) for x in variables)
        # Logarithms may be to base 2, and angles in degrees.
        has_unit = any(isinstance(x, _IN_UNITS) and not free(x) for x in parts_of(self.claim))
        has_unread = any(None in (each.left.draft, each.right.draft) for each in step.statements)
        is_plain = step.is_bare and not (has_estimate or has_unit or has_unread)
        if self.versions.is_declared or is_plain:
            return True
        # A whole number may be a remainder, or written in another base.
        is_arithmetic = not (
            free(self.versions.plain.claim) or self.claim.right.is_Integer or has_unit
        )
        return (is_arithmetic or self.claim.relation != "=") and not self._may_be_loose

    @property
    def _may_be_loose(self) -> bool:
        """Whether the words may say that a constant is dropped, or a figure converted."""
        return not self.step.cues.narrating or "looseness" in self.step.topics

    def _doubts(self) -> Iterator[str]:
        step, claim, version = self.step, self.claim, self.versions.expanded
        if claim.relation != "=" or "other numbers" in step.topics:
            yield _UNSTATED
        yield from facts.special_ranges(claim)
        yield from facts.special_values(claim, version.matrices, step, self.trials)
        if self.is_outlier and self.mend:
            return
        yield from facts.conditions_for(claim, version.whole_matrices(step))
        if self.is_outlier:
            return
        if self.mend is None or (step.cues.reasoning and step.link[1] < 2):
            yield _UNSTATED
        else:
            yield from self._redefinitions()
            yield from self._purposes(self.mend)

    def _redefinitions(self) -> Iterator[str]:
        """Words may give a letter a new meaning. That cannot explain a slip that shows without
        the old one."""
        step = self.step
        since = step.near.start + (not step.cues.narrating)
        for each in () if self._written_mend else self.versions.expanded.definitions:
            if each.source and each.source.passage not in range(since, step.near.stop):
                yield f"{shown(each.name)} may no longer be as on line {each.source.place.line}"

    @cached_property
    def is_outlier(self) -> bool:
        """Whether the lines on both sides of one of its own agree. What is dropped on purpose
        does not come back."""
        step, definitions = self.step, self.versions.expanded.definitions
        for first, last in ((step.before, step.right), (step.left, step.after)):
            if first and last and first.draft is not None and last.draft is not None:
                with suppress(FormulaError):
                    claim = self.versions.version(definitions, (first.draft, last.draft)).claim
                    if first.subject is last.subject is None and (self.trials.holds(claim)):
                        return True
        return False

    @cached_property
    def mend(self) -> Edit | None:
        """In the step as it is written, or with its definitions put in."""
        plain = self.versions.plain
        if self._written_mend or (self.claim == plain.claim and not plain.matrices):
            return self._written_mend
        return mend_of(self.claim, self.trials)

    @cached_property
    def _written_mend(self) -> Edit | None:
        plain = self.versions.plain
        return None if plain.matrices else mend_of(plain.claim, self.trials)

    def _purposes(self, edit: Edit) -> Iterator[str]:
        """Why a writer may have made this change on purpose."""
        versions, claim = self.versions, self.claim
        is_closed = not free(versions.plain.claim)
        if is_closed and claim.right.is_Number and not versions.is_calculation:
            yield "the figure may be rounded, or in other units"
        if edit.change is Change.LETTER and self._may_stand_for(*edit.letters):
            yield "one {} would have to be {}".format(*map(text, edit.letters))
        for x in edit.letters:
            if x.is_Symbol and x.name.istitle() and x.name in self.step.described - {"N"}:
                yield f"{text(x)} may be an operator that leaves this unchanged"
        if edit.change is Change.OFFSET:
            yield "it may be an approximation"
        is_constant = is_closed or free(sp.Tuple(*edit.letters)) != free(claim)
        if edit.change is Change.SCALE and is_constant and self._may_be_loose:
            yield "a constant factor may have been dropped"
        opposite = Claim(negative(claim.left), "=", claim.right)
        is_early = self.step.link[1] < 2 and not claim.left.has(sp.Derivative, sp.Integral)
        may_be_turned = is_early and self._may_be_loose
        if may_be_turned and self.trials.holds(opposite):
            yield "the sides have opposite signs, which the text may allow"
        is_rewritten = versions.expanded.drafts != versions.plain.drafts or (
            len({draft.has(sp.Sum) for draft in versions.drafts}) > 1
        )
        if not is_rewritten and are_one_edit_apart(claim):
            yield "it makes just one change, which may be meant"

    def _may_stand_for(self, first: sp.Expr, second: sp.Expr) -> bool:
        """Whether one letter may be put for the other on purpose, as an estimate is."""
        defined = {each.name for each in self.versions.definitions if each.source}
        if isinstance(first, Element) and not isinstance(second, Element):
            return name_of(first) not in defined
        if not all(x.is_Symbol and not _ESTIMATE.search(x.name) for x in (first, second)):
            return True
        return self._may_be_loose and not {name_of(first), name_of(second)} & defined
