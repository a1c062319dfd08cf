"""The distribution that a statement or a `sympy.stats` variable names, as a density."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import sympy as sp

from lindley_sym.choices import choose, plain_spelling
from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim, equal, integer
from lindley_sym.models.distributions import FAMILIES, Count
from lindley_sym.models.reading.specification import Law
from lindley_sym.symbolic.terms import instance, literally

_OWN = ("density", "mass")


def is_family(name: str) -> bool:
    return plain_spelling(name) in FAMILIES


def law_of(name: str, arguments: list[sp.Expr], x: sp.Expr) -> Law:
    """The density at x, with every argument exactly as it was written."""
    name = choose(name, (*FAMILIES, *_OWN), "distribution")
    roles = ["formula", "low", "high"] if name in _OWN else [f.name for f in fields(FAMILIES[name])]
    if len(arguments) != len(roles):
        raise InputError(f"write {name}({', '.join(roles)}): {len(arguments)} arguments are given")
    if name in _OWN:
        formula, low, high = arguments
        return Law(x, formula, (low, high), name == "mass")
    point, *slots = (sp.Dummy(real=True) for _ in (x, *arguments))
    general, values = FAMILIES[name](*slots), dict(zip(slots, arguments, strict=True))
    low, high = (literally(end, values) for end in general.support)
    needs = [Claim(condition, ">") for condition in general.conditions]
    needs += *map(integer, general.integers), *(equal(slot, slot) for slot in slots)
    density = literally(general.density(point), {point: x, **values})
    needed = tuple(instance(claim, values) for claim in needs)
    return Law(x, density, (low, high), isinstance(general, Count), name, tuple(arguments), needed)


# Our name for each of SymPy's families, and our arguments in terms of theirs.
_FROM_SYMPY: dict[str, tuple[str, Callable[..., tuple[sp.Expr, ...]]]] = {
    "Normal": ("normal", lambda mean, sd: (mean, sd)),
    "LogNormal": ("lognormal", lambda mu, sigma: (mu, sigma)),
    "StudentT": ("student", lambda df: (df, sp.S.Zero, sp.S.One)),
    "Cauchy": ("cauchy", lambda location, scale: (location, scale)),
    "Uniform": ("uniform", lambda low, high: (low, high)),
    "Beta": ("beta", lambda a, b: (a, b)),
    "Exponential": ("exponential", lambda rate: (rate,)),
    "Gamma": ("gamma", lambda shape, scale: (shape, 1 / scale)),
    "GammaInverse": ("inverse-gamma", lambda shape, scale: (shape, scale)),
    "Weibull": ("weibull", lambda scale, shape: (shape, scale)),
    "Pareto": ("pareto", lambda minimum, shape: (shape, minimum)),
    "Poisson": ("poisson", lambda mean: (mean,)),
    "NegativeBinomial": ("negative-binomial", lambda r, p: (r, 1 - p)),
    "Bernoulli": ("bernoulli", lambda p: (p,)),
    "Binomial": ("binomial", lambda n, p: (n, p)),
}


def is_random(value: object) -> bool:
    """Known by its attribute, since `sympy.stats` is slow to import."""
    return isinstance(value, sp.Basic) and hasattr(value, "pspace")


def without_randomness(value: Any) -> Any:
    """The same formula, with each random variable's symbol in its place."""
    return value.replace(is_random, lambda x: x.symbol) if isinstance(value, sp.Basic) else value


def statement_of(variable: Any) -> tuple[sp.Symbol, str, tuple[sp.Expr, ...]]:
    """The variable's symbol, and the name and the arguments of its distribution."""
    x = variable.symbol
    law: Any = getattr(variable.pspace, "distribution", None)
    # SymPy wraps a distribution whose arguments are random too.
    law = law.args[0] if type(law).__name__ == "CompoundDistribution" else law
    kind = type(law).__name__.removesuffix("Distribution")
    arguments = tuple(map(without_randomness, getattr(law, "args", ())))
    if kind in ("Bernoulli", "Binomial"):
        if arguments[-2:] != (1, 0):
            raise InputError(f"{x} must count a success as 1 and a failure as 0")
        arguments = arguments[:-2]
    if kind in _FROM_SYMPY:
        name, convert = _FROM_SYMPY[kind]
        return x, name, convert(*arguments)
    support: Any = getattr(law, "set", None)
    counts = support in (sp.S.Naturals, sp.S.Naturals0)
    if not counts and not isinstance(support, sp.Interval):
        raise InputError(f"the distribution of {x} must be on an interval, or on the counts")
    formula = without_randomness(law.pdf(x))
    return x, "mass" if counts else "density", (formula, support.inf, support.sup)
