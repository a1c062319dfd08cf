"""Which family an integrand belongs to, in its own variable or in a function of it."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import sympy as sp

from lindley_sym.kernel import Claim, Context, Rejected, integer
from lindley_sym.kernel.algebra import Ratio, Reasoner, end_approaches, same_point, tends_to
from lindley_sym.models import distributions as named
from lindley_sym.models.bayes.squares import (
    completed,
    constant_and_kernel,
    neat,
    root,
    shortest,
    signed,
    strict_sign,
    varying_part,
)
from lindley_sym.models.distributions import Distribution, Interval, Truncated
from lindley_sym.symbolic.literal import multiply, quotient
from lindley_sym.symbolic.terms import INFINITIES, RANGES, free, range_of, subterms
from lindley_sym.tactics.groundwork.single_rules import under
from lindley_sym.tactics.guessing.algebra import (
    apart_from,
    degree,
    is_polynomial_in,
    plain,
    terms_in,
)
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.integrals.antiderivatives import InNormalForm

Guess = tuple[sp.Expr, Distribution]


@dataclass(frozen=True)
class Shape:
    """A density that is proportional to `kernel`.

    If it has a name, `family` is the distribution of `variable`: the kernel's own, or a function
    that rises (`direction` 1) or falls (−1) with it. It is proper under the `conditions`. The
    integrand is then `mass` times the density of the family, before any truncation.
    """

    kernel: sp.Expr
    variable: sp.Expr
    family: Distribution | None = None
    conditions: tuple[Claim, ...] = ()
    direction: int = 1
    mass: sp.Expr = sp.S.One
    # What `kernel` is a density of, where that is not `variable`.
    argument: sp.Expr | None = None

    @property
    def untruncated(self) -> Distribution:
        if self.family is None:
            raise Rejected("the integrand is of no known family")
        return self.family.base if isinstance(self.family, Truncated) else self.family

    def image(self, context: Context, node: sp.Expr) -> Interval:
        """The range of `variable` in an integral. An end of the support is written as that."""
        reasoner, ends, edges = context.reasoner(), [], self.untruncated.support
        for approach, edge in zip(end_approaches(node)[:: self.direction], edges, strict=True):
            (x, point, _), end = approach, end_of(reasoner, self.variable, approach)
            if same_point(reasoner, end, edge):
                end = edge
            elif point not in INFINITIES and end not in INFINITIES:
                end = self.variable.xreplace({x: point})
            ends.append(end)
        return tuple(ends)

    def at(self, values: dict[sp.Symbol, sp.Expr]) -> "Shape":
        kernel, variable = self.kernel.xreplace(values), self.variable.xreplace(values)
        argument = self.argument and self.argument.xreplace(values)
        variable = min(variable, sp.factor(variable), key=sp.count_ops)
        return replace(self, kernel=kernel, variable=variable, argument=argument)


def kernel_of(context: Context, node: sp.Expr) -> sp.Expr:
    """The shortest form of an integrand, without its constant factor."""
    body, x, _, _ = range_of(node)
    reasoner, forms = under(context, node).reasoner(), [plain(body)]
    with suppress(Rejected):
        forms += [sp.powsimp(forms[0]), tidy(reasoner, body)] * (not body.has(sp.Product))
    kernels = (constant_and_kernel(form, [x])[1] for form in forms)
    kernel = min(kernels, key=lambda each: (each.count(x), sp.count_ops(each)))
    return varying_part(reasoner, kernel, [x])


def is_mixed(body: sp.Expr, x: sp.Symbol) -> bool:
    """Whether it is an exponential times a quadratic's root or reciprocal, as no family is."""
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(plain(body))]
    return any(x in free(power) for _, power in powers) and any(
        base.is_Add and is_polynomial_in(base, x) and degree(base, x) > 1
        for base, power in powers
        if not (power.is_Integer and power > 0)
    )


@lru_cache(maxsize=256)
def shape_of(context: Context, node: sp.Expr, outer: tuple[sp.Symbol, ...] = ()) -> Shape:
    """`outer` are the variables of integrals around this one, which no condition may have."""
    body, x, _, _ = range_of(node)
    body, truncated = plain(body), None
    kernel = constant_and_kernel(body, [x])[1]
    if not kernel.has(*RANGES, sp.Abs, sp.Min, sp.Max, sp.sign) and not is_mixed(kernel, x):
        for guess in _Guesser(under(context, node).reasoner(), kernel, node, outer).guesses():
            with suppress(Rejected):
                shape = _checked(context, node, body, *guess(), outer)
                if shape.variable == x or not isinstance(shape.family, Truncated):
                    return shape
                truncated = truncated or shape
    return truncated or Shape(kernel, x)


class _Guesser:
    def __init__(
        self, reasoner: Reasoner, kernel: sp.Expr, node: sp.Expr, outer: tuple[sp.Symbol, ...]
    ) -> None:
        _, self.x, self.low, self.high = range_of(node)
        self.reasoner, self.kernel = reasoner, kernel
        self.completed = partial(completed, reasoner, first=outer)
        self.recogniser = InNormalForm(reasoner, kernel, self.x)

    def normal(self, w: sp.Expr) -> Guess:
        mean, variance = self.recogniser.normal(w)
        self.reasoner.require(Claim(variance, ">"))
        return w, named.Normal(mean, root(self.reasoner, variance))

    def gamma(self, w: sp.Expr) -> Guess:
        shape, rate = self.recogniser.gamma(w)
        if w.is_Pow and w.exp.could_extract_minus_sign():
            return 1 / w, named.InverseGamma(shape, self.completed(rate))
        return w, named.Gamma(shape, self.completed(rate))

    def beta(self, w: sp.Expr) -> Guess:
        return w, named.Beta(*self.recogniser.beta(w))

    def student(self, quadratic: sp.Expr) -> Guess:
        df, location, square = self.recogniser.student(quadratic)
        if square.has(sp.Add):
            forms = (factor.as_base_exp() for factor in sp.Mul.make_args(square))
            square = sp.Mul(*(self.completed(base) ** power for base, power in forms))
            scale = signed(self.reasoner, sp.sqrt(square))
        else:
            scale = root(self.reasoner, square)
        family = named.Cauchy(location, scale) if df == 1 else named.Student(df, location, scale)
        return self.x, family

    def power(self, x: sp.Expr) -> Guess:
        exponent = self.recogniser.constant(self.recogniser.score(x) * x)
        if exponent == 0 and not {self.low, self.high} & set(INFINITIES):
            return x, named.Uniform(self.low, self.high)
        if self.high is not sp.oo or self.low in INFINITIES:
            raise Rejected("this is not the range of Pareto's distribution")
        return x, named.Pareto(-exponent - 1, self.low)

    def guesses(self) -> Iterator[Callable[[], Guess]]:
        x, low, high = self.x, self.low, self.high
        parts = [part for part in dict.fromkeys(subterms(self.kernel)) if x in free(part)]
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(self.kernel)]
        exponents = [power for _, power in powers if x in free(power)]
        sums = [base for base, _ in powers if base.is_Add and x in free(base)]
        logarithms = [part for part in parts if type(part) is sp.log]
        terms = (t for power in exponents for t in terms_in(power, x, polynomials=True))
        varying = [apart_from(term, x)[1] for term in terms if x in free(term)]
        tries: list[tuple[Callable[[sp.Expr], Guess], sp.Expr]] = []
        if exponents:
            tries += [(self.normal, x)] * (low is -sp.oo)
            tries += [(self.gamma, w) for w in varying[:1] if len(set(varying)) == 1]
            tries += [(self.normal, w) for w in (x, *logarithms)]
        else:
            tries += [(self.student, base) for base in sums if low is -sp.oo]
            tries += [(self.beta, x)] * ((low, high) == (0, 1)) + [(self.power, x)]
        if not {low, high} & set(INFINITIES):
            tries += [(self.beta, (x - low) / (high - low)), (self.beta, x)]
        for base in sums:
            fixed, moving = base.as_independent(x, as_Add=True)
            tries += [(self.beta, moving / base), (self.beta, -moving / fixed)] if fixed else []
        distances = [x - low] * (low not in INFINITIES) + [high - x] * (high not in INFINITIES)
        negated = [-each for each in logarithms]
        tries += [(self.gamma, w) for w in (*varying, *distances, *logarithms, *negated)]
        tries += [(self.student, base) for base in sums]
        return (partial(read, w) for read, w in dict.fromkeys(tries))


def _checked(
    context: Context,
    node: sp.Expr,
    body: sp.Expr,
    variable: sp.Expr,
    family: Distribution,
    outer: tuple[sp.Symbol, ...],
) -> Shape:
    """Refuse a guess that cannot be proper, or whose variable leaves the family's support."""
    x = range_of(node).variable
    needed = conditions_for(context, family.conditions, outer)
    context = context.assume(*needed)
    inside = under(context, node).reasoner()
    slope = variable.diff(x)
    if not (sign := strict_sign(inside, slope)):
        raise Rejected(f"{variable} is not shown to rise or fall")
    kernel, argument = constant_and_kernel(body, [x])[1], None if variable == x else x
    shape = Shape(kernel, variable, family, tuple(needed), sign, argument=argument)
    ends = shape.image(context, node)
    for end, edge, side in zip(ends, family.support, "><", strict=True):
        if edge not in (end, *INFINITIES):
            context.reasoner().require(Claim(end, side, edge))
    constant = quotient(body, multiply(family.kernel(variable), slope, sign))
    if isinstance(family, named.Beta | named.Pareto):
        # The neat form would write out a beta function, or a minimum such as max(M, k).
        mass = shortest(inside, tidy(inside, constant) * family.normaliser, outer)
    else:
        mass = neat(inside, multiply(constant, family.normaliser), outer)
    if x in free(mass):
        raise Rejected("the integrand is not of this family")
    restricted = family if ends == family.support else Truncated(family, *ends)
    return replace(shape, family=restricted, mass=mass)


def end_of(reasoner: Reasoner, function: sp.Expr, approach: tuple) -> sp.Expr:
    if function == approach[0]:
        return approach[1]
    value = tends_to(reasoner, function, approach)
    return tidy(reasoner, value) if isinstance(value, Ratio) else value


def conditions_for(
    context: Context, positives: Collection[sp.Expr], outer: Collection[sp.Symbol] = ()
) -> list[Claim]:
    """Plain conditions, free of the `outer` variables, that make each formula positive."""
    needed: list[Claim] = []
    for formula in positives:
        formula = formula.base if formula.is_Pow and formula.exp is sp.S.Half else formula
        reasoner = context.assume(*needed).reasoner()
        if not reasoner.holds(Claim(formula, ">")):
            # Squares can only help, so the condition is on what is left without them.
            squares = (t for t in formula.atoms(sp.Pow) if t.exp == 2)
            vanishing = (square for square in squares if 0 in reasoner.sign_of(square.base))
            rest = formula.xreplace(dict.fromkeys(vanishing, sp.S.Zero))
            found = _plainly(reasoner, formula if rest == 0 else rest)
            if any(free(claim) & set(outer) for claim in found):
                symbols = sorted(free(formula), key=str)
                found = [Claim(x, ">") for x in symbols if reasoner.sign_of(x) == {0, 1}]
            needed += found
            reasoner = context.assume(*needed).reasoner()
            if reasoner.is_absurd():
                raise Rejected(f"{formula} cannot be made positive")
            reasoner.require(Claim(formula, ">"))
    return needed


def _plainly(reasoner: Reasoner, positive: sp.Expr) -> list[Claim]:
    """That a formula is positive, said of the factors whose sign is open: n ≥ 2, say."""
    content, factors = reasoner.normal(positive).factors()
    sign, unknown = sp.sign(reasoner.number(content).expr), []
    for factor, power in factors:
        if (signs := reasoner.sign(factor)) in ({1}, {-1}):
            sign *= min(signs) ** abs(power)
        else:
            unknown.append(factor.expr ** abs(power))
    if not unknown:
        raise Rejected(f"{positive} is not positive")
    level, rest = (sign * sp.Mul(*unknown)).as_coeff_Add()
    terms = sp.Add.make_args(rest)
    above = sp.Add(*(term for term in terms if not term.could_extract_minus_sign()))
    weight, x = rest.as_coeff_Mul()
    if above == rest and reasoner.holds(integer(x)):
        return [Claim(x, ">=", sp.floor(-level / weight) + 1)]
    return [Claim(above, ">", -level) if above == rest else Claim(above - rest, "<", above + level)]
