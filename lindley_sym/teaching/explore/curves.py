"""The three curves of the interactive page. Each is a proved equation, lambdified."""

from functools import cache
from typing import Any

import sympy as sp

from lindley_sym.derivations.bayes_factors.point_null import point_null_posterior
from lindley_sym.derivations.one_sided.normal import normal_flat, normal_posterior
from lindley_sym.numerics.lambdify import lambdify
from lindley_sym.render.chains import Proof
from lindley_sym.symbolic.functions import variables

z, n, x, sigma = variables("z n x sigma")

# The page's data: the mean of n observations of variance 1, z standard errors above a null of 0.
SAMPLE = {x: z / sp.sqrt(n), sigma: 1 / sp.sqrt(n)}
_sample = lambdify((z, n), list(SAMPLE.values()))


class Curve:
    """`tails` is 2 where the proof's result is the smaller tail and the curve is two-sided."""

    def __init__(self, key: str, name: str, proof: Proof, result: int, tails: int) -> None:
        self.key, self.name, self.proof, self._tails = key, name, proof, tails
        self.fact = proof.results[result]
        self._function = lambdify("x sigma sigma0 rho theta0 mu0", self.fact)

    def __call__(self, z: Any, size: Any, width: Any, mass: Any) -> Any:
        """Doubles if any argument is an array, and otherwise a certified number."""
        return self._tails * self._function(*_sample(z, size), width, mass, 0, 0)


@cache
def curves() -> tuple[Curve, Curve, Curve]:
    return (
        Curve("p-value", "p-value", normal_flat(), -1, 2),
        Curve("smooth", "Posterior, no point mass", normal_posterior(), -1, 2),
        Curve("point", "Posterior, point null", point_null_posterior(), 0, 1),
    )
