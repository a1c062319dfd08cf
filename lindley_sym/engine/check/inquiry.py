"""Deciding one step: proof and refutation take turns within a budget."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial

import sympy as sp

from lindley_sym import kernel
from lindley_sym.engine.check.refutation.conventions import unnamed
from lindley_sym.engine.check.refutation.counterexamples import Counterexample
from lindley_sym.engine.check.refutation.refuter import Refuter
from lindley_sym.engine.check.refutation.second_look import confirm
from lindley_sym.errors import InternalError
from lindley_sym.kernel import Claim, Context, Fact, Rejected, Unshown, equal
from lindley_sym.kernel.algebra import checked_claim
from lindley_sym.numerics.program import OutOfTime, check_time
from lindley_sym.symbolic.claims import MIRRORED, SIGNS
from lindley_sym.symbolic.inspection import describe
from lindley_sym.symbolic.notation import Limit
from lindley_sym.symbolic.terms import INFINITIES, fresh, over, range_of
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.identities.large_counts import by_generalising
from lindley_sym.tactics.sampling.assumptions import Assumptions
from lindley_sym.tactics.search import Search

# Seconds of processor time for one step, unless the user asks for more.
STEP_SECONDS = 3.0
Method = Callable[[Context, Claim], Fact]
# It is told the seconds for the whole step.
Effort = Callable[[float], Fact | Counterexample | None]
# The part of its time that the hunt for a counterexample gets, however long the rest has taken.
_RESERVE = 0.15


class Inquiry:
    """A `generic` one counts only different values at an ordinary point against the claim.

    With `infinite_sums`, a divergent sum or integral may equal another. Inquiries that share a
    `search` share the closed forms that it finds.
    """

    def __init__(
        self,
        assumptions: Assumptions,
        claim: Claim,
        generic: bool = False,
        infinite_sums: bool = False,
        search: Search | None = None,
    ) -> None:
        self.assumptions, self.claim = assumptions, claim
        self.search = search or Search()
        self.refuter = Refuter(assumptions, claim, generic, infinite_sums)
        # The side conditions that the kernel could not show.
        self.wanted: list[Claim] = []
        self._doubts: list[sp.Expr] = []
        self._obstacle = "no proof was found"
        self._may_have_hole = False
        # What is still worth trying, with the most that each may have of the time.
        self._efforts: dict[Effort, float] = {
            self._in_letters: 0.6,
            self._routinely: 0.12,
            self._glance: 0.25,
            self._probe: 0.04,
            self._thoroughly: 0.75,
            self._hunt: 0.2,
        }

    @cached_property
    def context(self) -> Context:
        return self.assumptions.context

    def prove(self, seconds: float = STEP_SECONDS) -> Fact | str:
        found = self.pursue(seconds, self._in_letters, self._thoroughly)
        if not isinstance(found, Fact):
            return self._obstacle
        confirm(self.assumptions, found.claim)
        return found

    def refute(self, seconds: float = STEP_SECONDS) -> Counterexample | None:
        found = self.pursue(seconds, self._glance, self._hunt)
        return found if isinstance(found, Counterexample) else None

    @property
    def exhausted(self) -> bool:
        """Whether every method has failed, so that more time would not help."""
        return not self._efforts

    @property
    def why_undecided(self) -> str:
        if hole := self.refuter.excused:
            subject = f"only a convention gives the {hole.side} side a value"
            return f"{subject}{hole.place}: {hole.undefined}"
        late = self._thoroughly in self._efforts
        obstacle = "no proof was found in the time allowed" if late else self._obstacle
        return f"{obstacle}, and no counterexample was found"

    def pursue(self, seconds: float, *only: Effort) -> Fact | Counterexample | None:
        """Go on for about this long with what has not yet failed. A fact is yet to be confirmed."""
        end = time.process_time() + seconds
        for effort in [effort for effort in self._efforts if effort in only or not only]:
            refuting = effort in (self._glance, self._hunt)
            left = max(end - time.process_time(), seconds * _RESERVE * refuting)
            found = self._try(effort, seconds, min(left, seconds * self._efforts[effort]))
            if found is not None:
                return found
        return None

    def _try(self, effort: Effort, seconds: float, own: float) -> Fact | Counterexample | None:
        found = None
        try:
            with share(own):
                found = effort(seconds)
        except OutOfTime:
            check_time()
            if effort not in (self._routinely, self._probe):  # Later efforts repeat these.
                return None
        except InternalError:
            raise
        except MemoryError:
            self._obstacle = "the search ran out of memory"
        except Exception:  # The kernel refused, or SymPy failed, which only ever guesses.
            pass
        del self._efforts[effort]
        return found

    def _in_letters(self, _: float) -> Fact | None:
        return self.proof(partial(by_generalising, self.search))

    def _routinely(self, _: float) -> Fact | None:
        try:
            return self.proof(self.search.routine)
        except Rejected as error:
            self._may_have_hole = isinstance(error, Unshown) and error.needed_by is not None
            return None

    def _thoroughly(self, _: float) -> Fact | None:
        try:
            return None if self.refuter.excused else self.proof(self.search.prove)
        except Rejected as error:
            self._obstacle = _explained(error)
            if isinstance(error, Unshown) and error.needed_by is not None:
                self.wanted.append(error.condition)
            return None

    def proof(self, method: Method) -> Fact:
        """The claim, or a fact that implies it and has the rest of what is needed as premises."""
        failures = []
        for claims in _sufficient_claims(self.claim):
            try:
                return resting_on(*(self.shown(method, self.context, claim) for claim in claims))
            except Rejected as error:
                failures.append(error)
        raise failures[0] if failures else Rejected("no proof was found")

    def shown(self, method: Method, context: Context, claim: Claim) -> Fact:
        self.search.doubts = self._doubts
        fact = (kernel.deduce if claim.left.is_Matrix else method)(context, checked_claim(claim))
        if (fact.claim, fact.assumptions) != (claim, context.assumptions):
            raise Rejected("the search proved something else")
        return fact

    def prepare_refuter(self) -> None:
        values = self.search.known_values(self.context, *self.refuter.typed.sides)
        self.refuter.learn(self.context, values)

    def _glance(self, seconds: float) -> Counterexample | None:
        with suppress(Rejected):
            self.prepare_refuter()
        return self.refuter.vetted(self.refuter.glance(seconds / 6))

    def _probe(self, seconds: float) -> Counterexample | None:
        """Finding where a side is undefined is quicker than failing to prove that it is not."""
        return self._hunt(seconds) if self._may_have_hole else None

    def _hunt(self, seconds: float) -> Counterexample | None:
        return self.refuter.vetted(self.refuter.hunt(self._doubts, seconds / 6))


def resting_on(fact: Fact, *others: Fact) -> Fact:
    """`fact`, with `others` among its premises."""
    return kernel.specialise(Context(fact.assumptions).using(*others), fact) if others else fact


def _explained(error: Rejected) -> str:
    if not isinstance(error, Unshown):
        return str(error)[:200]
    condition = error.condition
    if condition == equal(condition.left, condition.left):
        return f"{describe(condition.left)} was not shown to exist"
    if error.needed_by is None:
        return "no proof was found"
    wanted = f"{describe(condition.left)} {condition.relation} {describe(condition.right)}"
    return f"{describe(error.needed_by)} needs {wanted}, which was not shown"


def _sufficient_claims(claim: Claim) -> Iterator[tuple[Claim, ...]]:
    """Each way to prove the step: claims in the kernel's language that together imply it."""
    left, signs, right = claim.left, SIGNS.get(claim.relation, frozenset()), claim.right
    if left in INFINITIES and right not in INFINITIES:
        yield from _sufficient_claims(Claim(right, MIRRORED[claim.relation], left))
    elif right in INFINITIES:
        if (-1 if right is sp.oo else 1) in signs:
            yield (equal(left, left),)
        if 0 in signs:
            yield (equal(_as_limit(left), right),)
    else:
        yield (claim,)
        if 0 in signs and type(unnamed(left)) is type(unnamed(right)) is Limit:
            yield from ((equal(left, end), equal(right, end)) for end in (sp.oo, -sp.oo))


def _as_limit(node: sp.Expr) -> sp.Expr:
    """A sum or an integral up to ∞, as the limit that defines it."""
    if type(node) not in (sp.Sum, sp.Integral) or range_of(node).high is not sp.oo:
        return node
    body, x, low, _ = range_of(node)
    end, side = (
        (fresh("N", node), "integers") if type(node) is sp.Sum else (fresh("T", node), "both")
    )
    return Limit(over(type(node), body, x, low, end), (end, sp.oo, side))
