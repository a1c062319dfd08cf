"""The chains that show a gamma, beta or Student tail to tend to a normal one."""

import sympy as sp

from lindley_sym.kernel import Fact
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.notation import Approach, Limit
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.limits.growing_shapes import towards_normal


def normal_limit(proof: Argument, tail: Tail, approach: Approach, name: str = "g") -> Fact:
    """Write into `proof` that the tail tends to Φ of something. Its density is called `name`."""
    family = type(tail).__name__.partition("_")[0].replace("student", "Student")

    def pointwise(limit: sp.Expr, stirling: Fact) -> Fact:
        return (
            proof.calc(
                f"Measure the variable from the point of the tail, in units of the {family} "
                f"distribution's standard deviation to first order. Its density is ‹{name}›.",
                limit,
            )
            .eq(stirling.claim.left, "definition", stirling)
            .eq(stirling.claim.right, "Stirling's series", stirling)
            .qed()
        )

    found = towards_normal(proof.context, tail, approach, name, pointwise)
    return (
        proof.calc("The limit is a density too, so probabilities converge.", Limit(tail, approach))
        .eq(found.scheffe.claim.left, "change of variable", found.as_integral)
        .eq(found.area.claim.left, "Scheffé's lemma", found.scheffe)
        .eq(found.value, "the normal integral", found.area)
        .qed()
    )
