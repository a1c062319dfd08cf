"""Writing the kernel's normal form back as a formula that a person would write."""

from collections.abc import Collection, Iterable
from contextlib import suppress

import sympy as sp

from lindley_sym.kernel import Rejected
from lindley_sym.kernel.algebra import GENERATORS, Ratio, Reasoner
from lindley_sym.symbolic.terms import free


def tidy(reasoner: Reasoner, value: Ratio | sp.Expr) -> sp.Expr:
    """A short formula for a defined value. It is a guess until the kernel has compared the two."""
    ratio = value if isinstance(value, Ratio) else reasoner.normal(value)
    content, factors = _rationalised(reasoner, ratio).factors()
    exponent, parts = reasoner.number(0), []
    for factor, power in factors:
        if factor.atom in reasoner.logarithms:
            exponent += reasoner.logarithms[factor.atom] * power
        elif len(factor.top) == 2 and reasoner.evident_sign(factor) == {-1}:
            content *= (-1) ** abs(power)
            parts.append(_polynomial(reasoner, -factor) ** power)
        else:
            parts.append(_polynomial(reasoner, factor) ** power)
    for index in exponent.top.atoms:
        atom, line = reasoner.atoms[index], exponent.top.coefficients(index)
        if atom.kind is sp.log and len(line) == 2 and index not in exponent.bottom.atoms:
            weight = reasoner.ratio(line[1], exponent.bottom)
            if all(reasoner.atoms[i].kind is not sp.log for i in weight.top.atoms):
                parts.append(_polynomial(reasoner, atom.args[0]) ** tidy(reasoner, weight))
                exponent -= weight * reasoner.ratio(GENERATORS[index])
    if not exponent.is_zero:
        parts.append(sp.exp(tidy(reasoner, exponent)))
    return merged([reasoner.number(content).expr, *parts])


def constant(reasoner: Reasoner, value: Ratio, variables: Collection[sp.Symbol]) -> sp.Expr:
    """A formula for `value` without the variables, or `Rejected`."""
    atoms = (reasoner.atoms[index] for index in value.top.atoms + value.bottom.atoms)
    # Only exponentials, as in exp(x + a)/exp(x), can hold a variable and yet not depend on it.
    is_possible = all(a.kind is sp.exp or a.variables.isdisjoint(variables) for a in atoms)
    if is_possible and free(formula := tidy(reasoner, value)).isdisjoint(variables):
        return formula
    raise Rejected("the quantity is not constant")


def constant_ratio(
    reasoner: Reasoner, top: sp.Expr, bottom: sp.Expr, *variables: sp.Symbol
) -> sp.Expr:
    reasoner.require_defined(top)
    reasoner.require_defined(bottom)
    return constant(reasoner, reasoner.normal(top) / reasoner.normal(bottom), variables)


def _rationalised(reasoner: Reasoner, value: Ratio) -> Ratio:
    """Clear square roots from the denominator, where that shows a common factor."""
    for index in value.bottom.atoms:
        parts = value.bottom.coefficients(index)
        if reasoner.rules.get(index, (0,))[0] == 2 and len(parts) == 2 and parts[0]:
            conjugate = parts[0] - parts[1] * GENERATORS[index]
            with suppress(Rejected):
                other = reasoner.ratio(value.top * conjugate) / reasoner.ratio(
                    value.bottom * conjugate
                )
                if len(other.top) + len(other.bottom) < len(value.top) + len(value.bottom):
                    value = other
    return value


def _polynomial(reasoner: Reasoner, value: Ratio) -> sp.Expr:
    if value.atom is not None:
        atom = reasoner.atoms[value.atom]
        return atom.write(*(tidy(reasoner, arg) for arg in atom.args))
    if len(value.top) == 1 or value.bottom.atoms:
        return value.expr
    return sp.Add(*(tidy(reasoner, reasoner.ratio(term)) for term in value.top.summands))


def merged(parts: Iterable[sp.Expr]) -> sp.Expr:
    """One power for each base."""
    exponents: dict[sp.Expr, sp.Expr] = {}
    for part in parts:
        base, exponent = part.as_base_exp()
        exponents[base] = exponents.get(base, sp.S.Zero) + exponent
    return sp.Mul(*(base**exponent for base, exponent in exponents.items()))
