"""Priors as users write them, such as `beta(1, 1)`."""

import re
from dataclasses import fields
from functools import lru_cache
from typing import Any

import sympy as sp

from lindley_sym.choices import choose
from lindley_sym.data.inputs import less, number, positive
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import (
    Beta,
    Cauchy,
    Distribution,
    Flat,
    Gamma,
    InverseGamma,
    Normal,
    PointMass,
    Uniform,
)
from lindley_sym.symbolic.functions import variables
from lindley_sym.syntax.statements import split_list


class StretchedBeta(Beta):
    """The distribution of 2X − 1, where X is beta. It is the usual prior for a correlation."""

    family = "stretched-beta"
    support = sp.S.NegativeOne, sp.S.One

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return super().kernel((1 + x) / 2) / 2

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return super().cdf((1 + x) / 2)


# Each family that a prior may come from, with the symbols for its parameters. No likelihood
# may use these symbols.
HYPERPARAMETERS: dict[type[Distribution], tuple[sp.Symbol, ...]] = {
    Flat: (),
    Beta: variables("a b"),
    StretchedBeta: variables("a b"),
    Normal: variables("mu0 sigma0"),
    Uniform: variables("l u"),
    Gamma: variables("a b"),
    InverseGamma: variables("a b"),
    Cauchy: variables("mu0 s0"),
    PointMass: variables("theta1"),
}
_FAMILIES = {family.family: family for family in HYPERPARAMETERS}
# In these families a parameter of zero means the improper limit.
_WITH_LIMITS = (Beta, StretchedBeta, Gamma, InverseGamma)
_WRITTEN = re.compile(r"([^()]*)(?:\((.*)\))?", re.DOTALL)


def read_prior(prior: Any, null: sp.Expr | None = None) -> Distribution:
    """A prior with exact, checked parameters, in which `null` may be used by name."""
    if isinstance(prior, str):
        return _parse(prior.strip(), null if "null" in prior else None)
    if type(prior) not in HYPERPARAMETERS:
        raise InputError(f"a prior is text such as 'beta(1, 1)', not {type(prior).__name__}")
    return _build(type(prior), prior.parameters)


@lru_cache(maxsize=256)
def _parse(text: str, null: sp.Expr | None) -> Distribution:
    written = _WRITTEN.fullmatch(text)
    if written is None:
        raise InputError(f"cannot read the prior {text[:60]!r}: write one such as beta(1, 1)")
    if "jeffrey" in written[1].lower():
        raise InputError(
            "Jeffreys's prior depends on the model, so write it out: beta(1/2,1/2) for binomial "
            "data, gamma(1/2,0) for Poisson, inverse-gamma(0,0) for exponential, flat for normal"
        )
    family = _FAMILIES[choose(written[1], _FAMILIES, "prior")]
    arguments = written[2] or ""
    if null is not None:
        arguments = re.sub(r"\bnull\b", lambda _: f"({null})", arguments)
    return _build(family, split_list(arguments))


def _build(family: type[Distribution], given: Any) -> Distribution:
    names = [field.name for field in fields(family)]
    if len(given) != len(names):
        written = f"{family.family}({', '.join(names)})".removesuffix("()")
        raise InputError(f"write the prior as {written}, with {len(names)} numbers in it")
    parameters = []
    for name, value in zip(names, given, strict=True):
        role = f"the {family.family} prior's {name}"
        if family in _WITH_LIMITS or name in ("sd", "scale"):
            parameters.append(positive(value, role, or_zero=family in _WITH_LIMITS))
        else:
            parameters.append(number(value, role))
    if family is Uniform and not less(*parameters):
        raise InputError("the uniform prior's low end must be below its high end")
    return family(*parameters)


def is_proper(prior: Distribution) -> bool:
    """Whether a prior from `read_prior` integrates to 1."""
    if isinstance(prior, _WITH_LIMITS):
        return all(less(sp.S.Zero, parameter) for parameter in prior.parameters)
    return not isinstance(prior, Flat)


@lru_cache(maxsize=256)
def in_symbols(prior: Distribution) -> tuple[Distribution, dict[sp.Symbol, sp.Expr]]:
    """The prior with a symbol for each parameter, and the symbols' values.

    An improper limit keeps its zeros, since they change the family of the posterior.
    """
    family = type(prior)
    values = dict(zip(HYPERPARAMETERS[family], prior.parameters, strict=True))
    limits = family in _WITH_LIMITS
    parameters = (
        sp.S.Zero if limits and not less(sp.S.Zero, value) else symbol
        for symbol, value in values.items()
    )
    return family(*parameters), values
