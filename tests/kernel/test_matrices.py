"""Matrix algebra at symbolic size, and the rules that cite results of statistics."""

import pytest
import sympy as sp
from kernel.written import given, refused, term

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, equal, integer
from lindley_sym.kernel.algebra import inside_range
from lindley_sym.symbolic.claims import POSITIVE_DEFINITE
from lindley_sym.symbolic.functions import normal_cdf, variables
from lindley_sym.symbolic.literal import inert, negative
from lindley_sym.symbolic.notation import Limit
from lindley_sym.symbolic.summaries import AsymptoticVariance, Form, HalfSpaceShare, dot
from lindley_sym.syntax.formulas import parse_relations
from lindley_sym.syntax.names import Names
from lindley_sym.tactics.groundwork.single_rules import derivative, from_antiderivative

x, t, theta = variables("x t theta")
p = sp.Symbol("p", integer=True, positive=True)
A, B, M = (sp.MatrixSymbol(name, p, p) for name in "ABM")
c, m, mu = (sp.MatrixSymbol(name, p, 1) for name in ("c", "m", "mu"))
ONE, ZERO = sp.Identity(p), sp.ZeroMatrix(p, p)
DEFINITE = Context((Claim(A, POSITIVE_DEFINITE), Claim(B, POSITIVE_DEFINITE)))
NONZERO = Claim(dot(c, c), ">")
inverse = sp.Inverse


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (equal(sp.Transpose(A * M), M.T * A), equal(sp.Transpose(A * M), M * A)),
        (equal(sp.Transpose(A * B), B * A), equal(A * B, B * A)),
        (equal(sp.MatMul(A, inverse(A)), ONE), equal(sp.MatMul(M, inverse(M)), ONE)),
        (equal(sp.MatMul(ZERO, inverse(A)), ZERO), equal(sp.MatMul(ZERO, inverse(M)), ZERO)),
        (
            equal(inverse(A.I + B.I), A * inverse(A + B) * B),
            equal(inverse(A.I + B.I), A * B * inverse(A + B)),
        ),
        (Claim(A + 2 * B.I, POSITIVE_DEFINITE), Claim(A - B, POSITIVE_DEFINITE)),
        (Claim(A + ONE, POSITIVE_DEFINITE), Claim(A * B, POSITIVE_DEFINITE)),
        (Claim((x**2 + 1) * A, POSITIVE_DEFINITE), Claim(x**2 * A, POSITIVE_DEFINITE)),
        (equal(Form(c, M, m), Form(m, M.T, c)), equal(Form(c, M, m), Form(m, M, c))),
    ],
    ids=str,
)
def test_matrices_do_not_commute_and_need_not_be_invertible(true, false):
    kernel.deduce(DEFINITE, true)
    with refused("cannot show"):
        kernel.deduce(DEFINITE, false)


def test_a_definite_form_is_positive_only_away_from_zero():
    kernel.deduce(DEFINITE.assume(NONZERO), Claim(Form(c, A, c), ">"))
    with refused("> 0"):
        kernel.deduce(DEFINITE, Claim(Form(c, A, c), ">"))
    for form in (Form(c, M, c), Form(c, A, m)):
        with refused("> 0"):
            kernel.deduce(DEFINITE.assume(NONZERO), Claim(form, ">"))


@pytest.mark.parametrize(
    "nonsense",
    [
        equal(ONE, sp.Identity(2)),
        equal(ZERO, sp.ZeroMatrix(p, 1)),
        equal(ZERO, 0),
        Claim(A, ">"),
        Claim(c, POSITIVE_DEFINITE),
        Claim(sp.MatrixSymbol("E", 0, 0), POSITIVE_DEFINITE),
        Claim(Form(A, A, A), ">"),
        Claim(Form(x, x, x), ">"),
        Claim(HalfSpaceShare(x, x, x), ">"),
        Claim(AsymptoticVariance(x, x, x, x), ">"),
        Claim(Limit(x, (x, A, "above")), ">"),
    ],
)
def test_sizes_and_kinds_must_agree(nonsense):
    with refused():
        Context((nonsense,))


def test_a_form_is_continuous_in_a_matrix_only_where_its_scalars_are():
    def at_zero(middle, value):
        node = Limit(Form(c, middle, c), (B, ZERO, "above"))
        return kernel.by_continuity(DEFINITE.assume(NONZERO), node, value)

    at_zero(inverse(A + B), Form(c, A.I, c))
    with refused("!= 0"):
        at_zero(sp.MatMul(B, inverse(B)), dot(c, c))
    with refused("continuous"):
        at_zero(sp.MatMul(sp.sign(Form(c, B, c)), ONE), sp.S(0))


def test_the_share_of_a_half_space_needs_a_normal_weight():
    def share(context, weight, precision=A):
        node = HalfSpaceShare(weight, mu, c)
        return kernel.normal_half_space(context, node, Form(mu - m, precision, mu - m), sp.S(3))

    context, quadratic = DEFINITE.assume(NONZERO), Form(mu - m, A, mu - m)
    weight = 3 * sp.exp(-quadratic / 2)
    assert share(context, weight).claim.right == normal_cdf(-dot(c, m) / sp.sqrt(Form(c, A.I, c)))
    with refused("> 0"):
        share(DEFINITE, weight)
    with refused("positive definite"):
        share(context, weight, M)
    with refused("no meaning"):
        kernel.normal_half_space(context, HalfSpaceShare(weight, mu, mu), quadratic, sp.S(3))
    with refused("cannot show"):
        share(context.assume(equal(mu, m)), 3 * sp.exp(-quadratic))


def model(assumed, density, high, primitive):
    context, node = given(assumed), term(f"Integral({density}, (t, 0, {high}))")
    total = from_antiderivative(context, node, term(primitive))
    return kernel.deduce(context.using(total), equal(node, 1))


def information(assumed, total, value, mean, target=theta, likelihood=None):
    density = likelihood or total.claim.left.args[0]
    inside = Context(total.assumptions).assume(*inside_range(total.claim.left))
    score = derivative(inside, inert(sp.log, density), theta)
    slope = derivative(inside, score.claim.right, theta)
    curvature = equal(negative(slope.claim.left), -slope.claim.right)
    facts = score, kernel.deduce(inside.using(slope), curvature)
    node = AsymptoticVariance(target, density, (theta,), (t,))
    return kernel.by_information(given(assumed), node, sp.S(value), total, {t: sp.S(mean)}, *facts)


def test_the_inverse_information_of_an_exponential_family():
    total = model("theta > 0", "theta*exp(-theta*t)", "oo", "-exp(-theta*t)")
    information("theta > 0", total, theta**2, 1 / theta)
    information("theta > 0", total, 1, 1 / theta, sp.log(theta))
    with refused("= theta"):
        information("theta > 0", total, theta, 1 / theta)
    with refused("= 0"):
        information("theta > 0", total, theta**2, theta)
    with refused("theta > 0"):
        information("theta != 0", total, theta**2, 1 / theta)
    with refused("must not depend"):
        information("theta > 0", total, theta**2, t)
    with refused("x != 0"):
        information("theta > 0", total, term("theta^2*x/x"), 1 / theta)
    other = theta**2 * sp.exp(-theta * t)
    with refused("cannot show"):
        information("theta > 0", total, theta**2 / 2, 2 / theta, likelihood=other)
    node = AsymptoticVariance(theta, total.claim.left.args[0], (theta,), (t,))
    with refused("no fact gives"):
        kernel.by_information(given("theta > 0"), node, theta**2, total, {t: 1 / theta}, total)


def test_the_statistic_must_be_sufficient_and_informative():
    squared = model("theta > 0", "2*theta*t*exp(-theta*t^2)", "oo", "-exp(-theta*t^2)")
    with refused("= 0"):
        information("theta > 0", squared, theta**2, 1 / sp.sqrt(theta))
    with refused("full rank"):
        information("", model("", "1", "1", "t"), 5, sp.S.Half, sp.S(0))


def test_a_support_that_moves_is_no_exponential_family():
    with refused("fixed range"):
        information("theta > 0", model("theta > 0", "1/theta", "theta", "t/theta"), 1, theta / 2)


def test_a_score_that_is_linear_at_one_parameter_only_is_no_exponential_family():
    # At θ = 0 the score is 2t − 1, so the variance is 3; the curvature at the mean would give 1.
    density = "1 + theta*(2*t - 1) + theta^2*(6*t^2 - 6*t + 1)"
    total = model("", density, "1", "t + theta*(t^2 - t) + theta^2*(2*t^3 - 3*t^2 + t)")
    with refused():
        information("theta = 0", total, 1, sp.S.Half)


n, k = variables("n k")
X, y, coefficients = (sp.MatrixSymbol(*each) for each in (("X", n, k), ("y", n, 1), ("b", k, 1)))
NAMES = Names(
    variables={"n", "k", "s"},
    matrices={"X": X, "y": y, "b": coefficients} | {v: sp.MatrixSymbol(v, n, n) for v in "PMN"},
)
HAT = "X*(X^T*X)^-1*X^T"


def in_regression(text, *assumed):
    sizes = [integer(n), n > 0, integer(k), k > 0, Claim(NAMES.matrices["P"], POSITIVE_DEFINITE)]
    conditions = (claim for each in assumed for claim in parse_relations(each, NAMES))
    return kernel.deduce(Context((*sizes, *conditions)), *parse_relations(text, NAMES))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (f"({HAT})*({HAT}) = {HAT}", f"{HAT} = I_n"),
        (f"({HAT})^T = {HAT}", "M^T = M"),
        (f"tr({HAT}) = k", f"tr({HAT}) = n"),
        (f"X^T*(y - {HAT}*y) = 0*b", f"y - {HAT}*y = 0*y"),
        ("tr(M*N*P) = tr(P*M*N)", "tr(M*N*P) = tr(N*M*P)"),
        ("tr(y*y^T*M) = y^T*M*y", "tr(M*N) = tr(M)*tr(N)"),
        ("det(M*N^T) = det(M)*det(N)", "det(M + N) = det(M) + det(N)"),
        ("det(s*P^-1) = s^n/det(P)", "det(s*P) = s*det(P)"),
        ("det(P + X*X^T) > 0", "det(X*X^T) > 0"),
        ("det(P^-1) > 0", "det(X*X^T) = det(X^T*X)"),
        ("(y - X*b)^T*P*(y - X*b) >= 0", "(y - X*b)^T*M*(y - X*b) >= 0"),
        (r"(I_n - 1_n 1_n^\top/n)^2 = I_n - 1_n 1_n^\top/n", r"(1_n 1_n^\top)^2 = 1_n 1_n^\top"),
        ("det(P + y*y^T) = det(P)*(1 + y^T*P^-1*y)", "det(P + y*y^T) = det(P)*(1 + y^T*P*y)"),
        ("det(I_n + s*X*X^T) = det(I_k + s*X^T*X)", "det(s*I_n + X*X^T) = det(s*I_k + X^T*X)"),
        ("det(I_n + M*N*P) = det(I_n + P*M*N)", "det(I_n + M*N*P) = det(I_n + N*M*P)"),
        ("det(P + M) = det(P)*det(I_n + P^-1*M)", "det(P + M) = det(P)*det(I_n + P*M)"),
        ("det(n*P + n*M) = n^n*det(P + M)", "det(n*P + M) = n^n*det(P + M)"),
        ("det(P - M) = det(P)*det(I_n - M*P^-1)", "det(P - M) = det(M - P)"),
        (r"1_n^\top P^{-1} 1_n > 0", r"1_n^\top M 1_n > 0"),
        (r"1_n^\top P 1_n > 0", r"1_n^\top P y > 0"),
        ("tr(P*P) > 0", "tr(P*M) >= 0"),
        (f"y^T*(I_n - {HAT})*y >= 0", f"y^T*({HAT} - I_n)*y >= 0"),
        ("det([[s, 1], [2, n]]) = s*n - 2", "det([[s, 1], [2, n]]) = s*n + 2"),
        (
            "[[n, 0], [s, 1]]^-1 = [[1/n, 0], [-s/n, 1]]",
            "[[s, 0], [0, 1]]^-1*[[s, 0], [0, 1]] = [[1, 0], [0, 1]]",
        ),
    ],
)
def test_traces_determinants_and_projections(true, false):
    in_regression(true, "det(X^T*X) > 0")
    with refused("cannot show"):
        in_regression(false, "det(X^T*X) > 0")


def test_an_inverse_needs_a_determinant_that_is_not_zero():
    for text, needed in ((f"tr({HAT}) = k", "X^T*X"), ("((M*N)^-1)^T = (M^T)^-1*(N^T)^-1", "M*N")):
        in_regression(text, f"det({needed}) != 0")
        with refused("!= 0"):
            in_regression(text)


@pytest.mark.parametrize(
    ("assumed", "true", "false"),
    [
        ("M^T = M", "y^T*M*X*b = b^T*X^T*M*y", "M*P = P*M"),
        ("M = M^T", "(M*N)^T = N^T*M", "y^T*M*y >= 0"),
        ("M*M = M", "(I_n - M)*(I_n - M) = I_n - M", "y^T*M*y >= 0"),
        ("M^T*M = M", "y^T*M*y >= 0", "y^T*M*y > 0"),
        ("X^T*X = I_k", "(X*b)^T*(X*b) = b^T*b", "X*X^T = I_n"),
        ("X^T*X*b = X^T*y", "(y - X*b)^T*(y - X*b) = y^T*y - b^T*X^T*y", "X*b = y"),
        ("M*N = N*M", "(M + N)^2 = M^2 + 2*M*N + N^2", "M^T*N = N*M^T"),
        ("s*M*N = s*N*M", "s*M*N = s*N*M", "M*N = N*M"),
    ],
)
def test_a_known_equation_rewrites_products_and_nothing_more(assumed, true, false):
    in_regression(true, assumed)
    with refused("cannot show"):
        in_regression(false, assumed)


def test_a_limit_through_definite_matrices_needs_some():
    def limit(matrix):
        return Limit(sp.S.One, (matrix, sp.ZeroMatrix(matrix.rows, matrix.rows), "above"))

    assert kernel.by_continuity(Context(), limit(A), sp.S.One).claim.right == 1
    for matrix in (sp.MatrixSymbol("u", 3, 1), sp.MatrixSymbol("M", x, x)):
        with refused():
            kernel.by_continuity(given("x = -1/2"), limit(matrix), sp.S.One)


WRITTEN = sp.ImmutableMatrix([[1, x], [t, 3]])
OTHER = sp.ImmutableMatrix([[0, 1], [2, x]])


@pytest.mark.parametrize(
    "written_out",
    [
        sp.Transpose(WRITTEN),
        sp.MatAdd(WRITTEN, sp.Identity(2), sp.OneMatrix(2, 2), sp.ZeroMatrix(2, 2)),
        sp.MatMul(theta, WRITTEN, OTHER),
        sp.MatMul(inverse(OTHER), WRITTEN),
    ],
    ids=str,
)
def test_matrices_that_are_written_out_agree_with_sympy(written_out):
    value = sp.ImmutableMatrix(written_out.as_explicit().doit())
    kernel.deduce(Context(), equal(written_out, value))
    kernel.deduce(Context(), equal(inert(sp.Trace, written_out), value.trace()))
    with refused("cannot show"):
        kernel.deduce(Context(), equal(written_out, value.T))


def test_a_written_matrix_needs_all_its_entries():
    with refused("are not known"):
        kernel.deduce(Context(), equal(WRITTEN, sp.MatrixSymbol("N", 2, 2)))
    with refused("too large"):
        kernel.deduce(Context(), equal(sp.ImmutableMatrix(sp.eye(7)), sp.Identity(7)))


def test_the_inverse_of_a_form_is_its_reciprocal():
    inverted = inert(sp.Trace, inverse(c.T * A * c))
    kernel.deduce(DEFINITE.assume(Claim(inert(sp.Trace, c.T * A * c), ">")), Claim(inverted, ">"))
    with refused("!= 0"):
        kernel.deduce(DEFINITE, equal(inverted, inverted))


def test_the_determinant_of_the_inverse_of_a_sum():
    whole, inverted = inert(sp.Determinant, A + B), inert(sp.Determinant, inverse(A + B))
    kernel.deduce(DEFINITE, equal(inverted, 1 / whole))
    with refused("cannot show"):
        kernel.deduce(DEFINITE, equal(inverted, whole))
