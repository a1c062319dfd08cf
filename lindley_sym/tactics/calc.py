"""Notation for writing a proof as a textbook does: chains of steps, each with its reason."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, partial

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected
from lindley_sym.render.chains import Chain, Proof, Step
from lindley_sym.tactics.reasons import gist, grounds, require_borne_out
from lindley_sym.tactics.search import automatic
from lindley_sym.tactics.steps import Justification, Tactic, calculus, instance, show
from lindley_sym.tactics.working import working

Conditions = Iterable[Claim | sp.Rel]
_ROUTINE = ("algebra", "definition")


# The id of the theorem of the catalogue that each of these facts is a result of.
_CATALOGUED: dict[Fact, str] = {}
# Other proofs with an id, such as those about a user's model, are cited soon after they are made.
_RECENT: deque[Proof] = deque(maxlen=32)


class Calc:
    """A chain of relations. Each step is checked as it is written, and so is its reason.

    A step is given its justifications, after its reason if it has one. Without one, the reason is
    taken from the proof.
    """

    def __init__(self, context: Context, start: sp.Expr, prose: str, chains: list[Chain]) -> None:
        self._context, self._current, self._prose, self._chains = context, start, prose, chains
        self._steps: list[Step] = []

    def step(self, relation: str, target: sp.Expr | int, *given: str | Justification) -> "Calc":
        claim = Claim(self._current, relation, target)
        typed = next((each for each in given if isinstance(each, str)), "")
        by = tuple(each for each in given if not isinstance(each, str))
        try:
            self._steps.append(self._explained(show(self._context, claim, *by), typed, by))
        except Rejected as error:
            place = f"step {len(self._steps) + 1}" + f" ({typed})" * bool(typed)
            raise Rejected(f"{place}: {error}") from error
        self._current = claim.right
        return self

    def _explained(self, fact: Fact, typed: str, by: tuple[Justification, ...]) -> Step:
        used = set(grounds(fact, _CATALOGUED.__contains__))
        ids = {_CATALOGUED[each] for each in used if each in _CATALOGUED}
        ids |= {p.id for p in tuple(_RECENT) if any(chain.fact in used for chain in p.chains)}
        require_borne_out(typed, fact, ids)
        reason = typed or " and ".join(f"theorem {id}" for id in sorted(ids)) or gist(fact)
        # Bare algebra, or a step whose method the author names, is a line of a textbook already.
        is_automatic = by and set(by) <= {calculus, automatic}
        explain = partial(_between, fact) if is_automatic else tuple
        return Step(fact, reason, reason in _ROUTINE, by, explain)

    def eq(self, target: sp.Expr | int, *given: str | Justification) -> "Calc":
        return self.step("=", target, *given)

    def le(self, target: sp.Expr | int, *given: str | Justification) -> "Calc":
        return self.step("<=", target, *given)

    def ge(self, target: sp.Expr | int, *given: str | Justification) -> "Calc":
        return self.step(">=", target, *given)

    def qed(self) -> Fact:
        """The relation between the first line and the last."""
        facts = [step.fact for step in self._steps]
        fact = facts[0] if len(facts) == 1 else kernel.join(self._context, *facts)
        self._chains.append(Chain(fact, tuple(self._steps), self._prose))
        return fact


def _between(fact: Fact) -> tuple[Step, ...]:
    """A working of one line would only replace the author's reason."""
    steps = working(fact)
    return steps if len(steps) > 1 else ()


class Argument:
    """A proof in the making: the chains written so far, under the assumptions `given`."""

    def __init__(self, setting: str, given: Conditions = (), chains: Iterable[Chain] = ()) -> None:
        self.context = Context(tuple(given))
        if self.context.reasoner().is_absurd():
            raise Rejected("the assumptions contradict one another")
        self._setting = setting
        self._chains = list(chains)

    def calc(self, prose: str, start: sp.Expr, given: Conditions = ()) -> Calc:
        """Begin a chain, which may assume more than the theorem does."""
        return Calc(self.context.assume(*given), start, prose, self._chains)

    def proves(self, *results: Fact, id: str = "", title: str = "", source: str = "") -> Proof:
        proof = Proof(id, title, source, self._setting, tuple(self._chains), results)
        _RECENT.extend([proof] * bool(id))
        return proof


class Theorem:
    """A statement in the catalogue. Calling it has the kernel check its proof, once a process."""

    def __init__(self, id: str, title: str, source: str, write: Callable[[], Proof]) -> None:
        self.id, self.title, self.source = id, title, source
        self._write = write

    @cached_property
    def _proof(self) -> Proof:
        proof = replace(self._write(), id=self.id, title=self.title, source=self.source)
        _CATALOGUED.update(dict.fromkeys(proof.results, self.id))
        return proof

    def __call__(self) -> Proof:
        return self._proof

    def at(self, values: dict[sp.Symbol, sp.Expr | int] | None = None, result: int = 0) -> Tactic:
        """Justify a step by one of this theorem's results, at other values of its variables."""
        return instance(self().results[result], values or {})

    def __repr__(self) -> str:
        return f"<theorem {self.id}: {self.title}>"


def theorem(id: str, title: str, source: str = "") -> Callable[[Callable[[], Proof]], Theorem]:
    return lambda write: Theorem(id, title, source, write)
