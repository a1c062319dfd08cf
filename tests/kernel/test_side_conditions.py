"""One misuse for each check that a rule makes, with all its other conditions met by assumption."""

from typing import get_type_hints

import pytest
from kernel.written import algebra, claim, given, refused, supposed, term

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Fact
from lindley_sym.symbolic.functions import variables
from lindley_sym.symbolic.notation import Limit

TRUE = "0 = 0"
UNIT = "Integral(1, (x, 0, 1))"
PRODUCT = "Product(k, (k, 1, 3))"
JUMP = "Derivative(abs(x), x) = 0"
WHOLE = "Integral(1, (x, -oo, oo)) = 1"

# The rule, what is assumed, its arguments, and what the refusal names.
MISUSES = [
    ("by_cases", "", ["x > 0", "x", TRUE], "x > 0"),
    ("by_induction", "n whole", ["n = 0", "n", "n", TRUE, TRUE], "cannot start"),
    ("by_induction", "n whole; n >= 0", ["n >= 0", "n", "0", "n > 5", TRUE], "n > 5"),
    ("by_induction", "n whole; n >= 0", ["n >= 0", "n", "0", TRUE, "n > 5"], "n > 5"),
    ("differentiate", "", [UNIT, "0"], "not a derivative"),
    ("reverse", "", ["Sum(k, (k, 0, 1))"], "not an integral"),
    ("write_out", "", ["x"], "not a definite integral or a sum"),
    ("split_range", "", ["Integral(1, (x, -oo, oo))", "1/y"], "y != 0"),
    ("change_variable", "", ["Sum(1, (x, 0, 1))", UNIT, "x"], "not an integral"),
    ("change_variable", "y >= 0", ["Integral(1, (x, 0, y))"] * 2 + ["x"], "0 < y"),
    ("change_index", "", [UNIT, UNIT, "x"], "not a sum"),
    ("change_index", "", ["Sum(1, (k, 1/2, 3/2))"] * 2 + ["k"], "1/2 is an integer"),
    ("change_index", "", ["Sum(0, (k, -oo, oo))"] * 2 + ["k + 1/2"], "1/2 is an integer"),
    ("by_continuity", "", ["x", "0"], "not a limit"),
    ("by_continuity", "", ["Limit(1, x, 1/y)", "1"], "y != 0"),
    ("by_continuity", "", ["Limit(1, x, oo)", "1"], "finite point"),
    ("by_continuity", "", ["Limit(x, x, 0)", "1"], "x = 1"),
    ("by_expansion", "", ["Limit(1, x, 0)", "y/y"], "y != 0"),
    ("by_expansion", "", ["Limit(x, x, oo)", "1"], "= 1"),
    ("squeeze", "Limit(0, x, 0) = 0", ["Limit(1, x, 0)", "0", TRUE, TRUE], "1 <= 0"),
    ("limit_of_sum", "", ["Limit(Sum(x, (k, 0, 1)), x, k)"], "depends on k"),
    ("limit_of_quotient", "", ["Limit(x/y, x, 0)", "y", "x"], "is not y over x"),
    ("limit_of_quotient", "", ["Limit(x/y, x, 0)", "x", "y"], "exists"),
    (
        "limit_of_quotient",
        "Limit(x, x, 0) = 0; Limit(y, x, 0) = y",
        ["Limit(y/x, x, 0)", "y", "x"],
        "!= 0",
    ),
    ("termwise", "", [f"{UNIT} != 0", TRUE], "does not compare"),
    ("termwise", "", ["Integral(1, (x, 1, 0)) >= 0", TRUE], "1 <= 0"),
    ("termwise", "", ["Sum(k, (k, 0, oo)) = Sum(k, (k, 0, oo))", TRUE], "exists"),
    ("termwise", "", ["Sum(0, (k, 0, oo)) <= Sum(1, (k, 0, oo))", TRUE], "exists"),
    ("termwise", "", ["Sum(0, (k, 0, 1)) = 0*Sum(1/k, (k, 0, 1))", TRUE], "k != 0"),
    ("termwise", "", ["Sum(0, (k, 1, 0)) = Sum(1, (k, 1, 0))/y", TRUE], "y != 0"),
    ("termwise", "", [f"{PRODUCT} < Product(k + 1, (k, 1, 3))", TRUE], "factor by factor"),
    ("termwise", "", [f"{PRODUCT} = Product(k, (k, 1, 4))", TRUE], "factor by factor"),
    ("termwise", "", [f"{PRODUCT} >= Product(k + 1, (k, 1, 3))", TRUE], "k >= k + 1"),
    ("termwise", "", ["Product(-2, (k, 1, 2)) <= Product(1, (k, 1, 2))", TRUE], "-2 >= 0"),
    ("termwise", "", ["Product(1, (k, 1, 2)) >= Product(-2, (k, 1, 2))", TRUE], "-2 >= 0"),
    ("termwise", "", ["Product(1, (k, 1, oo)) <= Product(2, (k, 1, oo))", TRUE], "exists"),
    ("termwise", "", ["Product(2, (k, 1, oo)) = Product(2, (k, 1, oo))", TRUE], "exists"),
    ("by_comparison", "", ["Limit(x, x, oo)", "1", TRUE], "not infinite"),
    ("by_expansion", "", ["Limit(polygamma(m, x), x, 1)", "0"], "of order m"),
    ("converges", "", ["Integral(1/x, (x, 1, oo))", "0", "1 + 1/x"], "depends on x"),
    ("scheffe", "", ["Limit(Sum(1, (x, 0, 1)), n, oo)", WHOLE, TRUE], "one other variable"),
    ("under_integral", "", [UNIT, TRUE], "not a derivative"),
    ("under_integral", "", [f"Derivative({UNIT}, x)", TRUE], "in a parameter"),
    ("under_integral", "", ["Derivative(Integral(1, (x, 0, a)), a)", TRUE], "move with a"),
    ("under_integral", "", [f"Derivative({UNIT}, a)", "0 <= a^2"], "one fixed bound"),
    ("write_out", "", ["Sum(k, (k, oo, 1))"], "must be in order"),
    ("termwise", "x = 0", ["Derivative(sign(x), x) = 0", "x > 0"], "x > 0"),
    ("termwise", "x = 0", [JUMP, "sign(x)^2 < 1/2"], "x != 0"),
    ("termwise", "x = 0", [JUMP, "1/2 > sign(x)^2"], "x != 0"),
    (
        "scheffe",
        f"{WHOLE}; Integral(-1, (x, -oo, oo)) = 1; Limit(-1, n, oo) = 1",
        ["Limit(Integral(-1, (x, 0, 1)), n, oo)", "Integral(-1, (x, -oo, oo)) = 1", "1 = 1"],
        "-1 >= 0",
    ),
    (
        "scheffe",
        f"{WHOLE}; {UNIT} = 1; Limit(1, n, oo) = 1",
        [f"Limit({UNIT}, n, oo)", f"{UNIT} = 1", "1 = 1"],
        "end 0 of the support",
    ),
    (
        "scheffe",
        f"{WHOLE}; Limit(1, n, oo) = 1",
        ["Limit(Integral(1, (x, 0, n)), n, oo)", WHOLE, "1 = 1"],
        "n must be an end of the support",
    ),
    (
        "scheffe",
        f"{WHOLE}; Limit(1, n, oo) = 1",
        ["Limit(Integral(1, (x, 1, 0)), n, oo)", WHOLE, "1 = 1"],
        "1 <= 0",
    ),
    (
        "scheffe",
        f"{WHOLE}; Limit(2, n, oo) = 1",
        ["Limit(Integral(2, (x, 0, 1)), n, oo)", WHOLE, "1 = 1"],
        "Integral(2",
    ),
    (
        "dominated_convergence",
        "Limit(1, n, oo) = 1",
        [f"Limit({UNIT}, n, oo)", TRUE, "1 = 1"],
        "= 0",
    ),
    (
        "dominated_convergence",
        "Limit(1, n, oo) = 1",
        [f"Limit({UNIT}, n, oo)", "1 = 1", TRUE],
        "1 <= 0",
    ),
]


@pytest.mark.parametrize(("name", "assumed", "texts", "naming"), MISUSES)
def test_a_misuse_is_refused_by_name(name, assumed, texts, naming):
    rule = getattr(kernel, name)
    _, *kinds, _ = get_type_hints(rule).values()
    readers = [{Claim: claim, Fact: supposed}.get(kind, term) for kind in kinds]
    arguments = [read(text) for read, text in zip(readers, texts, strict=False)]
    with refused(naming):
        rule(given(assumed), *arguments)


def test_products_of_factors_that_are_not_negative_keep_their_order():
    for text in (
        f"{PRODUCT} <= Product(k + 1, (k, 1, 3))",
        f"{PRODUCT} = Product(k^2/k, (k, 1, 3))",
    ):
        assert kernel.termwise(given(), claim(text), supposed(TRUE)).claim == claim(text)


def test_the_ends_of_an_antiderivative_give_the_value():
    ends = given("Limit(x, x, 0, above) = 0; Limit(x, x, 1, below) = 1")
    slope = kernel.differentiate(given(), term("Derivative(x, x)"), term("1"))
    kernel.by_antiderivative(ends, term(UNIT), term("1"), term("x"), slope)
    with refused("= 2"):
        kernel.by_antiderivative(ends, term(UNIT), term("2"), term("x"), slope)


def test_the_variables_of_a_joint_limit_move_independently():
    x, y = variables("x y")
    with refused("moves with the limit"):
        kernel.by_continuity(given(), Limit(x, (x, y, "both"), (y, 0, "both")), term("0"))
    node = Limit(abs(x - y) - x + y, (x, 0, "above"), (y, 0, "above"))
    with refused("ties together"):
        kernel.termwise(
            given("y < 0"), kernel.equal(node, 0), algebra("x > y", "abs(x - y) = x - y")
        )
