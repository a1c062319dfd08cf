"""A proof about one model, which takes on the conditions that it finds it needs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import lru_cache

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.models.reading.specification import Ranges, Specification, in_ranges, unimplied
from lindley_sym.models.statistics.reduction import Reduction, reached
from lindley_sym.render.chains import Chain, Proof
from lindley_sym.symbolic.claims import INTEGER
from lindley_sym.symbolic.notation import Each, Element
from lindley_sym.symbolic.terms import free
from lindley_sym.tactics.calc import Argument, Calc


def strongest(claims: Iterable[Claim]) -> tuple[Claim, ...]:
    """The claims by their subjects, without repeats or a bound that another improves."""
    kept = list(dict.fromkeys(claims))
    subjects = [claim.left for claim in kept]
    for claim in [c for c in kept if c.relation not in ("=", INTEGER) and c.right.is_Rational]:
        if _follows(claim, *(c for c in kept if c.left == claim.left and c != claim)):
            kept.remove(claim)
    return tuple(sorted(kept, key=lambda claim: subjects.index(claim.left)))


@lru_cache(maxsize=256)
def _follows(claim: Claim, *others: Claim) -> bool:
    return bool(others) and Context(others).reasoner().holds(claim)


def is_about_lists(claim: Claim) -> bool:
    return claim.left.has(Each, Element) or claim.right.has(Each, Element)


def without_lists(claims: Iterable[Claim]) -> tuple[Claim, ...]:
    """What is assumed of the constants and the statistics, which keeps the algebra quick."""
    return tuple(claim for claim in claims if not is_about_lists(claim))


def is_about_finiteness(claim: Claim) -> bool:
    """Whether it was assumed of an integral for want of a closed form."""
    return claim.left.has(sp.Integral) and claim.right in (0, claim.left)


def plain_conditions(claims: Iterable[Claim]) -> tuple[Claim, ...]:
    """Those of them that a search for values can use."""
    return tuple(claim for claim in without_lists(claims) if not is_about_finiteness(claim))


def spelled(family: str) -> str:
    """A family's name in a sentence, where a person's has its capital."""
    people = ("bernoulli", "cauchy", "pareto", "poisson", "student", "weibull")
    return family.capitalize() if family in people else family


def setting_of(model: Specification) -> str:
    """The model in words. Names are the user's own text, and are left to the formulas."""
    if not model.data:
        return "The likelihood is ‹L›, and the prior is ‹π›."
    families = dict.fromkeys(each.family for each in model.data)
    law = f" {spelled(next(iter(families)))}" * (len(families) == 1 and "" not in families)
    if len(model.data) > 1:
        kind = "samples" if any(each.index is not None for each in model.data) else "observations"
        count = {2: "two", 3: "three"}.get(len(model.data), len(model.data))
        data = f"The data are {count} independent{law} {kind}"
    elif model.data[0].index is None:
        data = f"The data are one{law} observation"
    else:
        data = f"The data are independent{law} observations"
    return f"{data}, with the likelihood ‹L›. The prior is ‹π›."


class Working(Argument):
    """Its `context` is about the statistics alone, which keeps the algebra small and quick."""

    def __init__(self, reduction: Reduction, *formulas: sp.Expr) -> None:
        self.reduction, self.model = reduction, reduction.model
        ends = (end for interval in self.model.parameters.values() for end in interval)
        mentioned = {x for each in (reduction.kernel, *formulas, *ends) for x in free(each)}
        known = reduction.known.about(
            {*mentioned, *reduction.statistics, *self.model.sampling_symbols}
        )
        of_lists = reduction.of_lists * reduction.kernel.has(sp.Product)
        super().__init__(setting_of(self.model), (*known.claims, *of_lists))
        # Facts that the result does not follow from in the kernel, and that are stated beside it.
        self.beside: list[Fact] = []

    def within(self, ranges: Ranges) -> Context:
        return self.context.assume(*in_ranges(ranges))

    def reached(self, ranges: Ranges) -> Ranges:
        """The ranges, less the values under which the data are impossible."""
        return reached(self.model, ranges, self.context, self.reduction.extremes)

    def with_data(self, *claims: Claim) -> Context:
        """The context in which the statistics are those of the raw data."""
        return Context(strongest((*self.context.assumptions, *self.reduction.of_data, *claims)))

    def follows(self, claim: Claim, *facts: Fact, given: Iterable[Claim] = ()) -> Fact:
        """A claim about the raw data, by algebra from the `facts`.

        The algebra takes their claims for granted, and so never meets the statistics' definitions.
        """
        given = tuple(given)
        light = self.context.assume(*self.reduction.of_lists, *given)
        algebra = kernel.deduce(light.assume(*(fact.claim for fact in facts)), claim)
        return kernel.specialise(self.with_data(*given).using(*facts), algebra)

    def require(self, *claims: Claim) -> None:
        needed = unimplied(self.context, claims)
        if needed and self.context.assume(*needed).reasoner().is_absurd():
            raise Rejected(f"the assumptions do not allow {', '.join(map(str, needed))}")
        self.context = Context(strongest((*self.context.assumptions, *needed)))

    def line(self, prose: str, fact: Fact, reason: str) -> Fact:
        """Display a fact that is already proved."""
        chain = Calc(Context(fact.assumptions), fact.claim.left, prose, self._chains)
        return chain.eq(fact.claim.right, reason, fact).qed()

    @property
    def chains(self) -> tuple[Chain, ...]:
        return tuple(self._chains)

    def theorem(self, result: Fact, id: str, title: str, granted: Iterable[str]) -> Proof:
        """Its setting names all that is taken for granted: each of those begins with "that"."""
        finite = any(map(is_about_finiteness, result.assumptions))
        finiteness = ["that the integrals without a closed form are finite"] * finite
        words, id = " and ".join([*granted, *finiteness]), self.model.theorem_id(id)
        proof = self.proves(result, *dict.fromkeys(self.beside), id=id, title=title)
        premise = words and f" It is assumed, and not proved, {words}."
        return replace(proof, setting=proof.setting + premise)

    def assume_finite(self, node: sp.Expr, positive: bool = True) -> Fact:
        """Make it a condition of the result that an integral with no closed form is finite."""
        claim = Claim(node, ">") if positive else equal(node, node)
        self.context = self.context.assume(claim)
        return kernel.deduce(self.context, equal(node, node))

    def but_for_its_conclusion(self) -> "Working":
        """A copy without the last chain."""
        other = copy(self)
        other._chains = self._chains[:-1]
        return other

    def bring_forward(self, places: int) -> None:
        """Have the last chain read before some that it does not need."""
        last = self._chains.pop()
        self._chains.insert(len(self._chains) - places, last)

    def conclusion(self, prose: str, start: sp.Expr, *claims: Claim) -> Calc:
        """Begin a chain about the raw data."""
        return Calc(self.with_data(*claims), start, prose, self._chains)

    @contextmanager
    def assuming(self, *claims: Claim) -> Iterator[None]:
        """Assume more for a while. The conditions that are found meanwhile are kept."""
        added = [claim for claim in claims if claim not in self.context.assumptions]
        self.context = self.context.assume(*added)
        try:
            yield
        finally:
            self.context = Context(tuple(c for c in self.context.assumptions if c not in added))

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Work that leaves its conditions behind, and no lines."""
        written, stated = len(self._chains), len(self.beside)
        yield
        del self._chains[written:], self.beside[stated:]

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Try a method. If it fails, it leaves neither lines nor conditions behind."""
        context, written = self.context, len(self._chains)
        try:
            yield
        except Rejected:
            self.context = context
            del self._chains[written:]
