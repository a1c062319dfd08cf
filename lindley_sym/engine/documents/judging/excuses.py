"""Reasons why a step whose sides differ may claim no identity, or may not be read as meant."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain

import sympy as sp

from lindley_sym.engine.documents.judging.definitions import Definition, every_element, replaced
from lindley_sym.engine.documents.judging.trials import Result, counts_in, lists_in, parts_of
from lindley_sym.engine.documents.judging.versions import COUNTS, Version, Versions
from lindley_sym.engine.documents.judging.words import shown
from lindley_sym.engine.documents.reading.statements import Statement, name_of, names_in, stem
from lindley_sym.engine.documents.reading.steps import Step
from lindley_sym.symbolic.claims import Claim
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Element
from lindley_sym.symbolic.terms import DISCRETE, free
from lindley_sym.syntax.meaning.drafts import LENGTH, DeterminantOf, TraceOf, bound_by, scoped_parts
from lindley_sym.syntax.tokens import FormulaError

EQUATION = "an equation to be solved, or a condition"
_SPECIAL = {
    **dict.fromkeys(("i", "j"), "{} may be the imaginary unit"),
    **dict.fromkeys(("delta[]", "I[]"), "{} may be an indicator"),
    **dict.fromkeys(("const", "constant", "Const"), "a constant may take in other terms"),
}


class Defence:
    def __init__(self, versions: Versions) -> None:
        self.versions, self.step, self.trials = versions, versions.step, versions.trials
        self.version: Version = versions.expanded
        self.claim = self.version.claim

    def excuse(self) -> str:
        """The first reason for doubt, or "" if there is none. The cheap ones come first."""
        grounds = (
            self._by_words,
            self._by_form,
            self._by_names,
            self._by_statements,
            self._by_late_values,
            self._by_readings,
        )
        return next((reason for ground in grounds for reason in ground()), "")

    def is_no_identity(self, version: Version) -> str:
        """Why a step that was not proved is skipped, and not undecided; or ""."""
        is_true = version.claim.relation == "=" and (self.trials.holds(version.claim))
        return "" if is_true else next(chain(self._by_form(), self._by_words()), "")

    def _by_form(self) -> Iterator[str]:
        step = self.step
        yield from filter(None, [unknown_among(names_in(sp.Tuple(*self.version.drafts)))])
        yield from filter(None, [hidden_dependence(self.claim, step)])
        gone, new = self.one_sided
        if new or (gone and not self._may_have_been_dropped(gone)):
            equation = "be an equation, or " * (step.is_first or not free(self.claim.right))
            yield f"it may {equation}rest on a fact about {min(map(shown, new or gone))}"
        if step.is_unsure:
            yield "it is unclear on which line one of its sides ends"
        if self.is_named_last:
            yield EQUATION

    @property
    def is_named_last(self) -> bool:
        """Whether it may define its right side, as a + b = c does."""
        step = self.step
        return step.is_first and step.right.subject is not None and not self.versions.is_calculation

    @cached_property
    def one_sided(self) -> tuple[set[sp.Expr], set[sp.Expr]]:
        """What the left side depends on and the right does not hold; and the other way round."""
        left, right = _unknowns(self.claim.left), _unknowns(self.claim.right)
        gone = {x for x in left - right if self._matters(x, self.claim.left)}
        return gone, {x for x in right - left if self._matters(x, self.claim.right)}

    def _matters(self, x: sp.Expr, side: sp.Expr) -> bool:
        subject = every_element(x, self.claim)
        step = sp.S.One if x in counts_in(self.claim) else sp.Rational(1, 37)
        with suppress(FormulaError):
            moved = replaced(side, [Definition(subject, inert(sp.Add, subject, step))], {})
            return not self.trials.holds(Claim(side, "=", moved))
        return True

    def _may_have_been_dropped(self, gone: set[sp.Expr]) -> bool:
        """Whether nothing but a slip can explain that these are lost in the middle of a chain."""
        step = self.step
        is_ending = not free(self.claim.right) or step.right.subject is not None
        stated = {name for each in step.statements if each.relation == "=" for name in each.stems}
        scalars = {x.name for x in gone - lists_in(self.claim) if x.is_Symbol}
        are_plain = len(scalars) == len(gone) and all(stem(x) == x for x in scalars - stated)
        is_inside = not (is_ending or step.sign.note or (step.is_first and not step.cues.identity))
        return step.is_bare and is_inside and are_plain and not scalars & stated

    def _by_words(self) -> Iterator[str]:
        step, cues, variables = self.step, self.step.cues, free(self.claim)
        if cues.denying:
            yield "the text itself seems to call it wrong"
        if cues.approximating:
            yield "the text says that it holds only in part"
        if cues.qualified:
            yield "it is claimed only in a case that is given in words"
        if (
            variables
            and cues.solving
            and ((step.is_first and step.links < 3) or len(variables) == 1)
        ):
            yield EQUATION
        if variables and step.links == 1 and not cues.identity:
            is_lone = len(variables) == 1 and not self.versions.is_calculation
            if is_lone or (cues.supposing and not self.versions.is_calculation):
                yield EQUATION

    def _by_names(self) -> Iterator[str]:
        step, version = self.step, self.version
        names = {name_of(every_element(x, self.claim)) for x in free(self.claim)}
        free_indices = {
            i for part in parts_of(self.claim) if isinstance(part, Element) for i in part.indices
        }
        for name in sorted(names & _SPECIAL.keys() - set(map(str, free_indices))):
            yield _SPECIAL[name].format(name.rstrip("[]"))
        if step.has_differentials:
            yield "differentials are not read"
        if "Ncal" in step.left.letters | step.right.letters:
            yield "N(x; μ, v) may hold a variance or a standard deviation"
        parts = [part for draft in version.drafts for part, _ in scoped_parts(draft, {})]
        is_guessed = LENGTH in parts or any(
            None in version.names.lists.get(x.name, ())
            for x in lists_in(self.claim)
            if self._is_whole_list(x)
        )
        if is_guessed and names & {"m", "N", "k", "K", "T", "J", "M", "n1", "n2"}:
            yield "the length of a list is not given"
        is_sized = any(isinstance(part, DeterminantOf | TraceOf | sp.Abs) for part in parts)
        if version.matrices and is_sized and not names & set(COUNTS):
            yield "it may depend on the size of a matrix"

    def _is_whole_list(self, base: sp.Symbol) -> bool:
        return bool({base.name, f"{base}bar"} & (self.versions.used[0] | self.versions.used[1]))

    def _by_statements(self) -> Iterator[str]:
        """A statement that ties the step's variables together, and that could not be put in."""
        step = self.step
        stems = step.left.stems | step.right.stems | set("ijkn")
        for each in filter(step.may_rest_on, step.statements):
            is_premise = each.is_premise and each.passage < step.near.stop
            is_given = (is_premise or step.is_bare) and each.link[0] != step.link[0]
            if is_given and each.stems <= stems and self._may_tie(each):
                yield f"it may follow from line {each.place.line}"

    def _may_tie(self, statement: Statement) -> bool:
        """Whether it is neither an identity, nor a definition that has been tried."""
        left, right = statement.left.draft, statement.right.draft
        if left is None or right is None:
            return not statement.subjects
        if statement.subjects - (names_in(left) & names_in(right)):
            return False
        with suppress(FormulaError):
            stated = self.versions.in_full((left, right)).claim
            equation = Claim(stated.left, "=", stated.right)
            return not self.trials.holds(equation)
        return True

    def _by_late_values(self) -> Iterator[str]:
        """In ∂f/∂τ at B = τ², the value is put in only after the derivative is taken."""
        parts = parts_of(self.versions.plain.claim)
        for each in self.versions.definitions:
            if each.subject.is_Symbol and (
                each.is_near(self.step) or each in self.version.definitions
            ):
                for part in parts:
                    moves = type(part) not in DISCRETE and each.body.has(*bound_by(part))
                    if moves and bound_by(part) and part.args[0].has(each.subject):
                        yield f"{shown(each.name)} may be held fixed, and put in afterwards"

    def _by_readings(self) -> Iterator[str]:
        is_new = self.version is not self.versions.plain and not self.versions.is_declared
        if is_new and self.trials.holds_somewhere(self.claim):
            yield "it holds for some values only"
        for version in self.versions.other_readings(self.version):
            if self.trials.glance(version.claim) in (Result.HOLDS, Result.UNKNOWN):
                yield "it holds if the notation is read loosely, so brackets may be missing"
        smallest = self.versions.smallest
        if self.version.matrices and self.trials.glance(smallest) is not Result.FAILS:
            yield "it has no value for 1 × 1 matrices"


def unknown_among(names: frozenset[str]) -> str:
    """Why a step is skipped, if one of these names a function or a quantity."""
    unknown = min(
        (name for name in names if name.endswith("()")), key=lambda x: (len(x), x), default=""
    )
    return unknown and f"it depends on what {shown(unknown)} stands for"


def hidden_dependence(claim: Claim, step: Step) -> str:
    """Nobody differentiates in t what does not depend on t, or holds fixed what does."""
    for part in parts_of(claim):
        if isinstance(part, sp.Derivative) and (variables := free(part.args[0])):
            for x in bound_by(part):
                said = {y for y in variables - {x} if y.name in step.remarks["dependent"]}
                if hidden := said if x in variables else variables:
                    return f"it is not said how {min(map(shown, hidden))} depends on {shown(x)}"
    return ""


def _unknowns(side: sp.Expr) -> set[sp.Expr]:
    """Its variables and lists, and each element that is picked out by itself."""
    parts = scoped_parts(side, {})
    picked = (
        part
        for part, scope in parts
        if isinstance(part, Element) and not {x.name for x in free(part)} & scope.keys()
    )
    return {*free(side), *picked}
