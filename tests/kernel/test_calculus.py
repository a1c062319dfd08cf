"""Derivatives, limits, integrals and sums: true instances, and near misses."""

import pytest
import sympy as sp
from kernel.written import algebra, claim, given, refused, slope, supposed, term

from lindley_sym import kernel
from lindley_sym.kernel import Context
from lindley_sym.symbolic.functions import variables
from lindley_sym.symbolic.notation import Limit
from lindley_sym.symbolic.terms import derivative_of
from lindley_sym.tactics.groundwork.single_rules import from_antiderivative, limit

x, y, n, k, u = variables("x y n k u")
FREE = Context()


def expansion(assumed, node, value):
    return kernel.by_expansion(given(assumed), term(node), term(value))


def integrated(assumed, node, primitive):
    return from_antiderivative(given(assumed), term(node), term(primitive))


@pytest.mark.parametrize(
    ("function", "value", "enough", "weaker", "naming"),
    [
        ("abs(x)", "x/abs(x)", "x != 0", "", "x != 0"),
        ("sqrt(x)^2", "1", "x > 0", "x >= 0", "x > 0"),
        ("x^y", "y*x^(y - 1)", "x > 0", "y > 1", "x > 0"),
        ("y^x", "y^x*log(y)", "y > 0", "y < 0; x whole", "y > 0"),
        ("x/x", "0", "x < 0", "", "x != 0"),
        ("x^2", "0", "x = 0", "x >= 0", "= 0"),
        ("gamma_sf(x, 1)", "-exp(-x)", "x > 0", "x >= 0", "x > 0"),
        ("Integral(1/u, (u, 1, x))", "1/x", "x > 1", "x > -1", "1 <= x"),
        ("Sum(x*k, (k, 1, n))", "Sum(k, (k, 1, n))", "n whole; n > 0", "n > 0", "integer"),
    ],
)
def test_a_derivative_needs_room_on_both_sides(function, value, enough, weaker, naming):
    slope(enough, function, value)
    with refused(naming):
        slope(weaker, function, value)


def test_an_equation_at_a_point_says_nothing_of_a_slope():
    with refused("= 0"):
        slope("x = 0", "x", "0")
    with refused("both sides"):
        kernel.termwise(given("x = 0"), claim("Derivative(x, x) = 0"), supposed("x = 0"))
    with refused("does not pass"):
        step = algebra("x > 0", "-x <= 0")
        kernel.termwise(given("x > 0"), claim("Derivative(-x, x) <= 0"), step)
    with refused("term by term"):
        slope("x whole; x > 0", "Sum(1, (k, 1, x))", "0")


@pytest.mark.parametrize(
    ("assumed", "node", "value", "wrong"),
    [
        ("", "Limit(sin(x)/x, x, 0)", "1", "0"),
        ("", "Limit((1 + y/x)^x, x, oo)", "exp(y)", "1"),
        ("", "Limit((exp(x) - 1 - x - x^2/2)/x^3, x, 0)", "1/6", "0"),
        ("", "Limit(x*(sqrt(x^2 + 1) + x), x, -oo)", "-1/2", "1/2"),
        ("", "Limit(x^x, x, 0, above)", "1", "0"),
        ("", "Limit(sign(x), x, 0, below)", "-1", "0"),
        ("", "Limit(x*sin(1/x), x, 0)", "0", "1"),
        ("", "Limit(x*gamma(x), x, 0)", "1", "0"),
        ("", "Limit(x*(gamma(x + 1/2)/(gamma(x)*sqrt(x)) - 1), x, oo)", "-1/8", "0"),
        ("", "Limit(x^5*normal_sf(x), x, oo)", "0", "1"),
        ("", "Limit((-1)^n/n, n, oo, integers)", "0", "1"),
        ("y > 0", "Limit(log(x)/x^y, x, oo)", "0", "1"),
        ("x = 5", "Limit(x, x, 0)", "0", "5"),
        ("", "Limit(x*polygamma(0, x), x, 0, above)", "-1", "1"),
        ("", "Limit(x^2*polygamma(1, x), x, 0, above)", "1", "0"),
        ("", "Limit((polygamma(0, 1 + x) + EulerGamma)/x, x, 0)", "pi^2/6", "0"),
        ("", "Limit(sqrt(normal_sf(x)), x, oo)", "0", "1"),
        ("", "Limit(x^9*normal_sf(x), x, oo)", "0", "1"),
        ("", "Limit(x*student_sf(x, 2), x, oo)", "0", "1"),
        ("", "Limit(hyp2f1(1, 1, 2, 1/2 + x), x, 0)", "hyp2f1(1, 1, 2, 1/2)", "1"),
    ],
)
def test_a_limit_has_one_value(assumed, node, value, wrong):
    expansion(assumed, node, value)
    with refused():
        expansion(assumed, node, wrong)


@pytest.mark.parametrize(
    ("assumed", "node", "value"),
    [
        ("", "Limit(abs(x)/x, x, 0)", "1"),
        ("", "Limit(exp(-1/x), x, 0)", "0"),
        ("", "Limit(sqrt(x), x, 0)", "0"),
        ("", "Limit(sin(x), x, oo)", "0"),
        ("", "Limit(sin(1/x)/sin(1/x), x, 0)", "1"),
        ("", "Limit(0*log(-x), x, oo)", "0"),
        ("", "Limit((-1)^n, n, oo, integers)", "1"),
        ("", "Limit((-1)^x/x, x, oo)", "0"),
        ("", "Limit(x*exp(x^2/2)*normal_sf(x), x, oo)", "0"),
        ("", "Limit(x*student_sf(x, 1), x, oo)", "0"),
        ("", "Limit(gamma_cdf(x, x), x, oo)", "1"),
        ("", "Limit(gamma_cdf(x, x), x, 0, above)", "0"),
        ("y >= 0", "Limit(exp(-y*x), x, oo)", "0"),
        ("y >= 0", "Limit(y*x/(y*x + 1), x, oo)", "1"),
        ("y >= 0; y <= 1", "Limit(y^n, n, oo, integers)", "0"),
        ("Limit(sin(pi*x), x, oo, integers) = 0", "Limit(sin(pi*x), x, oo)", "0"),
    ],
)
def test_a_false_limit_is_refused(assumed, node, value):
    with refused():
        expansion(assumed, node, value)


def test_continuity_needs_an_interior_point():
    def jointly(body, value):
        node = Limit(term(body), (x, 0, "above"), (y, 0, "above"))
        return kernel.by_continuity(FREE, node, term(value))

    jointly("beta_cdf(1/2, 3 + x, 2 + y)", "beta_cdf(1/2, 3, 2)")
    for body, value, naming in [
        ("x^y", "1", "x > 0"),
        ("x/(x + y)", "0", "!= 0"),
        ("sign(x)", "0", "x != 0"),
        ("sqrt(-x)", "0", "> 0"),
        ("beta_cdf(1/2, x, y)", "1/2", "x > 0"),
        ("x", "x", "still depends"),
    ]:
        with refused(naming):
            jointly(body, value)
    f = sp.Function("f", real=True)
    with refused("continuous"):
        kernel.by_continuity(FREE, Limit(f(x), (x, 0, "both")), f(0))


def test_a_squeeze_holds_near_the_point():
    below, above = (algebra("x > 0", f"abs(x) {bound}") for bound in (">= 0", "<= x"))
    context = FREE.using(expansion("", "Limit(0, x, 0, above)", "0"))
    node = term("Limit(abs(x), x, 0, above)")
    with refused("Limit(x"):
        kernel.squeeze(context, node, sp.S(0), below, above)
    context = context.using(expansion("", "Limit(x, x, 0, above)", "0"))
    kernel.squeeze(context, node, sp.S(0), below, above)
    with refused("x > 0 as x → 0"):
        kernel.squeeze(context, term("Limit(abs(x), x, 0)"), sp.S(0), below, above)


def test_a_strict_inequality_does_not_survive_a_limit():
    context = FREE.using(expansion("", "Limit(1/x, x, oo)", "0"))
    pointwise = algebra("x > 0", "1/x > 0")
    kernel.termwise(context, claim("Limit(1/x, x, oo) >= 0"), pointwise)
    with refused("does not pass"):
        kernel.termwise(context, claim("Limit(1/x, x, oo) > 0"), pointwise)


def test_a_limit_enters_only_a_sum_of_fixed_length():
    each = expansion("", "Limit(1/x, x, oo)", "0")
    node = term("Limit(Sum(1/x, (k, 1, 3)), x, oo)")
    exchanged = term("Sum(Limit(1/x, x, oo), (k, 1, 3))")
    assert kernel.limit_of_sum(FREE.using(each), node).claim.right == exchanged
    with refused("exists"):
        kernel.limit_of_sum(FREE, node)
    for high in ("x", "oo"):
        with refused("fixed range"):
            kernel.limit_of_sum(FREE.using(each), term(f"Limit(Sum(1/x, (k, 1, {high})), x, oo)"))


def test_an_antiderivative_gives_the_integral():
    fact = integrated("y > 0", "Integral(x^(y - 1), (x, 0, 1))", "x^y/y")
    kernel.deduce(given("y > 0").using(fact), kernel.equal(fact.claim.left, 1 / y))


@pytest.mark.parametrize(
    ("assumed", "node", "primitive", "naming"),
    [
        ("", "Integral(1/x^2, (x, -1, 1))", "-1/x", "x != 0"),
        ("", "Integral(1/(1 + x^2), (x, -1, 1))", "-atan(1/x)", "x != 0"),
        ("x > 0", "Integral(1/x, (x, -1, 1))", "log(abs(x))", "Abs(x) > 0"),
        ("", "Integral(1/x, (x, 1, oo))", "log(x)", "infinite"),
        ("", "Integral(x, (x, -oo, oo))", "x^2/2", "infinite"),
        ("", "Integral(cos(x), (x, 0, oo))", "sin(x)", "remainder"),
        ("", "Integral(x, (x, 0, 1))", "x^2", "= x"),
        ("y != 0", "Integral(1/x^2, (x, 1, y))", "-1/x", "1 <= y"),
    ],
)
def test_a_bad_antiderivative_is_refused(assumed, node, primitive, naming):
    with refused(naming):
        integrated(assumed, node, primitive)


def test_a_slope_must_hold_on_the_whole_range():
    node, part = term("Integral(1, (x, -1, 1))"), slope("x > 0", "abs(x)", "1")
    with refused("x > 0"):
        kernel.by_antiderivative(given("x > 0"), node, sp.S(0), abs(x), part)


def test_a_function_with_no_slope_is_constant_on_one_interval_only():
    text = "atan(x) + atan(1/x)"
    flat, end = slope("x != 0", text, "0"), expansion("", f"Limit({text}, x, oo, below)", "pi/2")

    def constant(assumed, low, value):
        interval = term(f"Integral(1, (x, {low}, oo))")
        context = given(assumed).using(end)
        return kernel.by_zero_derivative(context, term(text), term(value), interval, flat)

    assert constant("x > 0", "0", "pi/2").claim == claim(f"{text} = pi/2")
    for assumed, low, value, naming in [
        ("x < 0", "0", "pi/2", "0 < x"),
        ("x < 0", "-oo", "pi/2", "x != 0"),
        ("x > 0", "0", "pi", "= pi"),
    ]:
        with refused(naming):
            constant(assumed, low, value)


@pytest.mark.parametrize(
    ("new", "path", "naming"),
    [
        ("Integral(2*u^3, (u, 0, 1))", "u^2", None),
        ("Integral(exp(-2*u), (u, 0, oo))", "exp(-u)", None),
        ("Integral(u^2, (u, 0, 1))", "u^2", "= u**2"),
        ("Integral(2*u^3, (u, 0, 2))", "u^2", "→ 1"),
        ("Integral(2*u^3, (u, -1, 1))", "u^2", "> 0"),
        ("Integral(-exp(-2*u), (u, 0, oo))", "exp(-u)", "cannot show"),
    ],
)
def test_a_change_of_variable_is_monotone_and_onto(new, path, naming):
    arguments = FREE, term("Integral(x, (x, 0, 1))"), term(new), term(path)
    if naming is None:
        assert kernel.change_variable(*arguments).claim.right == term(new)
    else:
        with refused(naming):
            kernel.change_variable(*arguments)


def test_a_new_variable_must_be_new():
    with refused("already occurs"):
        kernel.change_variable(
            FREE, term("Integral(u, (x, 0, 1))"), term("Integral(u, (u, 0, 1))"), u
        )
    with refused("new index"):
        kernel.change_index(FREE, term("Sum(n, (k, 0, 1))"), term("Sum(n, (n, 0, 1))"), n)
    with refused("new variable"):
        kernel.partial_sums(FREE, term("Sum(n^k, (k, 0, oo))"), n)


def test_what_diverges_is_not_split_reversed_or_cancelled():
    good, bad = term("Integral(x, (x, 0, 2))"), term("Integral(1/x, (x, 0, 2))")
    assert kernel.reverse(FREE, good).claim.right == -term("Integral(x, (x, 2, 0))")
    halves = {term("Integral(x, (x, 0, 1))"), term("Integral(x, (x, 1, 2))")}
    assert set(kernel.split_range(FREE, good, sp.S(1)).claim.right.args) == halves
    with refused("3 <= 2"):
        kernel.split_range(FREE, good, sp.S(3))
    with refused():
        kernel.reverse(FREE, bad)
    with refused("x != 0"):
        kernel.split_range(FREE, bad, sp.S(1))
    for node in ("Integral(1, (x, 0, oo))", "Sum(1, (k, 0, oo))", "Limit(x, x, oo)"):
        with refused("exists"):
            algebra("", f"{node} - {node} = 0")


def test_linearity_moves_only_constants_between_like_ranges():
    def linear(text):
        return kernel.termwise(FREE, claim(text), algebra("", "0 = 0"))

    linear("Integral(y*x + 1, (x, 0, 1)) = y*Integral(x, (x, 0, 1)) + Integral(1, (x, 0, 1))")
    for other in ("x*Integral(1, (x, 0, 1))", "Integral(x, (x, 0, 2))", "Sum(x, (x, 0, 1))"):
        with refused("ranges as"):
            linear(f"Integral(x, (x, 0, 1)) = {other}")
    with refused("exists"):
        linear("Sum(0, (k, 0, oo)) = Sum(k, (k, 0, oo)) + Sum(-k, (k, 0, oo))")


@pytest.mark.parametrize(
    ("node", "enough", "weaker"),
    [("Integral(1, (x, 0, n))", "n > 0", "n >= 0"), ("Sum(1, (k, 1, n))", "n >= 1", "n >= 0")],
)
def test_an_empty_range_has_no_positive_total(node, enough, weaker):
    arguments = claim(f"{node} > 0"), algebra("", "1 > 0")
    kernel.termwise(given(f"n whole; {enough}"), *arguments)
    with refused("n"):
        kernel.termwise(given(f"n whole; {weaker}"), *arguments)


def test_a_comparison_shows_convergence_only_between_zero_and_the_bound():
    bound = integrated("", "Integral(exp(-x), (x, 0, oo))", "-exp(-x)")

    def below(body):
        text = f"Integral({body}, (x, 0, oo)) <= Integral(exp(-x), (x, 0, oo))"
        return kernel.termwise(FREE.using(bound), claim(text), algebra("", "0 = 0"))

    below("exp(-x)/(1 + x)")
    with refused("exists"):
        below("-1")


def test_a_sum_is_written_out_term_by_term():
    for node, total in [
        ("Sum(k^2, (k, 1, 3))", 14),
        ("Sum(1/k, (k, 1, 0))", 0),
        ("Integral(x, (x, y, y))", 0),
    ]:
        assert kernel.write_out(FREE, term(node)).claim.right == total
    for node, naming in [
        ("Sum(k/k, (k, 0, 3))", "!= 0"),
        ("Sum(k, (k, 3, 0))", "3 <= 1"),
        ("Sum(k, (k, 1/2, 5/2))", "integer"),
        ("Sum(k, (k, 0, oo))", "cannot be written out"),
        ("Integral(x, (x, 0, 1))", "cannot be written out"),
    ]:
        with refused(naming):
            kernel.write_out(FREE, term(node))


def test_a_sum_telescopes_where_every_term_exists():
    step = algebra("k >= 1", "1/(k*(k + 1)) = 1/k - 1/(k + 1)")
    tail = limit(FREE, Limit(-1 / k, (k, sp.oo, "integers")))

    def telescope(context, ends, value):
        node = term(f"Sum(1/(k*(k + 1)), (k, {ends}))")
        return kernel.telescope(context, node, term(value), -1 / k, step)

    telescope(given("n whole; n >= 0"), "1, n", "n/(n + 1)")
    telescope(FREE.using(tail), "1, oo", "1")
    for context, ends, value, naming in [
        (FREE.using(tail), "1, oo", "2", "= 2"),
        (FREE, "1, oo", "1", "exists"),
        (given("k >= 1"), "-2, 1", "-1", "k >= 1"),
        (given("n >= 0"), "1, n", "n/(n + 1)", "integer"),
    ]:
        with refused(naming):
            telescope(context, ends, value)


def test_an_index_is_shifted_or_reflected():
    def reindex(new, path):
        return kernel.change_index(FREE, term("Sum(k^2, (k, 1, 5))"), term(new), term(path))

    reindex("Sum((n + 1)^2, (n, 0, 4))", "n + 1")
    reindex("Sum((5 - n)^2, (n, 0, 4))", "5 - n")
    for new, path, naming in [
        ("Sum((n + 1)^2, (n, 0, 5))", "n + 1", "6 = 5"),
        ("Sum(n^2, (n, 0, 4))", "n + 1", "= n**2"),
        ("Sum((2*n + 1)^2, (n, 0, 2))", "2*n + 1", "not a shift"),
        ("Sum((n + 1)^2, (n, 0, oo))", "n + 1", "same terms"),
    ]:
        with refused(naming):
            reindex(new, path)


def test_a_series_is_the_limit_of_its_partial_sums_if_either_exists():
    node = term("Sum(x^k, (k, 0, oo))")
    fact = kernel.partial_sums(given("Sum(x^k, (k, 0, oo)) = 2"), node, n)
    assert fact.claim.right == term("Limit(Sum(x^k, (k, 0, n)), n, oo, integers)")
    with refused("exists"):
        kernel.partial_sums(FREE, node, n)


def test_dominated_convergence_needs_one_integrable_bound():
    def exchange(body, envelope, *assumed):
        node = term(f"Limit(Integral({body}, (x, 0, oo)), n, oo)")
        pointwise = expansion("x > 0", f"Limit({body}, n, oo)", "0")
        bound = algebra("; ".join(("x > 0", *assumed)), f"{body} <= {envelope}")
        integrable = integrated("", "Integral(exp(-x), (x, 0, oo))", "-exp(-x)")
        return kernel.dominated_convergence(FREE.using(integrable), node, pointwise, bound)

    assert exchange("exp(-x)/n", "exp(-x)", "n > 1").claim.right == term("Integral(0, (x, 0, oo))")
    # Each of these has the integral 1, or none, for every n.
    for arguments, naming in [
        (("exp(-x/n)/n", "1", "n > 1"), "exists"),
        (("exp(-x/n)/n", "exp(-x/n)/n", "n > 1"), "one fixed bound"),
        (("exp(-x/n)/n", "exp(-x)", "n > 1", "n > exp(x)"), "one fixed bound"),
        (("-1/n", "exp(-x)", "n > 1"), ">= 0"),
    ]:
        with refused(naming):
            exchange(*arguments)


def test_scheffe_needs_a_density_in_the_limit():
    def mass(scale, value, known):
        body = f"1/(pi*{scale}*(1 + (x/{scale})^2))"
        total = integrated("n > 0", f"Integral({body}, (x, -oo, oo))", f"atan(x/{scale})/pi")
        total = kernel.deduce(given("n > 0").using(total), kernel.equal(total.claim.left, 1))
        pointwise = expansion("", f"Limit({body}, n, oo)", value)
        node = term(f"Limit(Integral({body}, (x, -oo, 0)), n, oo)")
        return kernel.scheffe(FREE.using(*known), node, total, pointwise)

    cauchy = "1/(pi*(1 + x^2))"
    whole = integrated("", f"Integral({cauchy}, (x, -oo, oo))", "atan(x)/pi")
    assert mass("(1 + 1/n)", cauchy, [whole]).claim.right == term(
        f"Integral({cauchy}, (x, -oo, 0))"
    )
    with refused("= 1"):
        mass("n", "0", [integrated("", "Integral(0, (x, -oo, oo))", "0")])


def test_the_product_rule_needs_the_derivative_of_each_arbitrary_factor():
    f, g = (sp.Function(name, real=True)(term("x")) for name in "fg")
    df, dg, whole = (derivative_of(body, term("x")) for body in (f, g, f * g))
    both = kernel.Context([kernel.equal(df, df), kernel.equal(dg, dg)])
    assert kernel.differentiate(both, whole, df * g + f * dg).claim.left == whole
    with refused():
        kernel.differentiate(both, whole, df * dg)
    with refused("has a derivative"):
        kernel.differentiate(kernel.Context([kernel.equal(df, df)]), whole, df * g)


def test_the_gamma_function_has_a_taylor_series_at_a_positive_point():
    node = term("Limit((log(gamma(a + d)) - log(gamma(a)))/d, d, 0)")
    assert kernel.by_expansion(given("a > 0"), node, term("polygamma(0, a)")).claim.left == node
    with refused():
        kernel.by_expansion(given("a > 0"), node, term("log(a)"))
