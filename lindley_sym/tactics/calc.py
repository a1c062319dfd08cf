"""Notation for writing a proof as a textbook does: chains of steps, each with its reason."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected
from lindley_sym.tactics.proof import Chain, Proof, Step
from lindley_sym.tactics.steps import Justification, Tactic, instance, show

Conditions = Iterable[Claim | sp.Rel]
_ROUTINE = ("algebra", "definition")


class Calc:
    """A chain of relations. Each step is checked as it is written."""

    def __init__(self, context: Context, start: sp.Expr, prose: str, chains: list[Chain]) -> None:
        self._context, self._current, self._prose, self._chains = context, start, prose, chains
        self._steps: list[Step] = []

    def step(self, relation: str, target: sp.Expr | int, reason: str, *by: Justification) -> "Calc":
        claim = Claim(self._current, relation, target)
        try:
            fact = show(self._context, claim, *by)
        except Rejected as error:
            raise Rejected(f"step {len(self._steps) + 1} ({reason}): {error}") from error
        self._steps.append(Step(fact, reason, reason in _ROUTINE, by))
        self._current = claim.right
        return self

    def eq(self, target: sp.Expr | int, reason: str = "algebra", *by: Justification) -> "Calc":
        return self.step("=", target, reason, *by)

    def le(self, target: sp.Expr | int, reason: str = "algebra", *by: Justification) -> "Calc":
        return self.step("<=", target, reason, *by)

    def ge(self, target: sp.Expr | int, reason: str = "algebra", *by: Justification) -> "Calc":
        return self.step(">=", target, reason, *by)

    def qed(self) -> Fact:
        """The relation between the first line and the last."""
        facts = [step.fact for step in self._steps]
        fact = facts[0] if len(facts) == 1 else kernel.join(self._context, *facts)
        self._chains.append(Chain(fact, tuple(self._steps), self._prose))
        return fact


class Argument:
    """A proof in the making: the chains written so far, under the assumptions `given`."""

    def __init__(self, setting: str, given: Conditions = ()) -> None:
        self.context = Context(tuple(given))
        if self.context.reasoner().is_absurd():
            raise Rejected("the assumptions contradict one another")
        self._setting = setting
        self._chains: list[Chain] = []

    def calc(self, prose: str, start: sp.Expr, given: Conditions = ()) -> Calc:
        """Begin a chain, which may assume more than the theorem does."""
        return Calc(self.context.assume(*given), start, prose, self._chains)

    def proves(self, *results: Fact, id: str = "", title: str = "", source: str = "") -> Proof:
        return Proof(id, title, source, self._setting, tuple(self._chains), results)


class Theorem:
    """A statement in the catalogue. Calling it has the kernel check its proof, once a process."""

    def __init__(self, id: str, title: str, source: str, write: Callable[[], Proof]) -> None:
        self.id, self.title, self.source = id, title, source
        self._proof = cache(lambda: replace(write(), id=id, title=title, source=source))

    def __call__(self) -> Proof:
        return self._proof()

    def at(self, values: dict[sp.Symbol, sp.Expr | int] | None = None, result: int = 0) -> Tactic:
        """Justify a step by one of this theorem's results, at other values of its variables."""
        return instance(self().results[result], values or {})

    def __repr__(self) -> str:
        return f"<theorem {self.id}: {self.title}>"


def theorem(id: str, title: str, source: str = "") -> Callable[[Callable[[], Proof]], Theorem]:
    return lambda write: Theorem(id, title, source, write)
