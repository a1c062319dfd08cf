"""A formula, or what a proof shows it to equal, as a Python function."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import mpmath
import sympy as sp

from lindley_sym.errors import InputError
from lindley_sym.input_limits import EVALUATION_SECONDS
from lindley_sym.numerics.evaluate import Conditions, compiled, evaluate, name_of
from lindley_sym.numerics.lists import Data
from lindley_sym.symbolic.claims import POSITIVE_DEFINITE, Claim
from lindley_sym.symbolic.inspection import describe
from lindley_sym.symbolic.terms import BINDERS, free, instance, nodes
from lindley_sym.syntax.names import variable
from lindley_sym.tails.exact import read_digits
from lindley_sym.tails.precision import to_mpf


def lambdify(
    variables: Any, expr: Any, modules: Any = None, *, digits: int | None = None
) -> "Lambdified":
    """A function of `variables` whose every digit is right.

    `expr` is a formula, a list or tuple of them, a model's result, or a proved fact or proof. Of a
    proved equation the closed side is evaluated, and arguments outside its assumptions are refused.

    On numbers the function returns an `mpmath.mpf` with `digits` right digits: by default mpmath's
    current number, and at least 15. On arrays it returns doubles, by NumPy and SciPy. With
    `modules="mpmath"` arrays give arrays of `mpf`; with `"numpy"` numbers give doubles.
    """
    if isinstance(modules, int):
        raise InputError(f"the third argument is the modules: write digits={modules}")
    if hasattr(expr, "results"):
        facts = [fact for fact in expr.results if fact.claim.relation == "="]
        if not facts:
            raise InputError("the proof has no equation among its results")
        expr = facts[0] if len(facts) == 1 else tuple(facts)
    return Lambdified(_names(variables), expr, _module(modules), digits)


class Lambdified:
    """What `lambdify` returns. Arguments may be given by position or by name."""

    def __init__(self, names: list[str], expr: Any, module: str | None, digits: int | None) -> None:
        self._names, self._module = names, module
        self._container = next((kind for kind in (list, tuple) if isinstance(expr, kind)), None)
        items = list(expr) if self._container else [expr]
        assumptions = [c for item in items if hasattr(item, "claim") for c in item.assumptions]
        domain = [c for item in items if hasattr(item, "statistics") for c in _domain(item)]
        formulas = (_closed_side(item) if hasattr(item, "claim") else item for item in items)
        self._evaluator = compiled(*formulas, given=dict.fromkeys(map(variable, names)))
        self._digits = None if digits is None else read_digits(digits)
        known = {*self._names, *self._evaluator.lengths}
        if missing := [name for name in self._evaluator.names if name not in known]:
            raise InputError(f"the formula also depends on {', '.join(missing)}")
        # A claim about a variable that the value does not depend on cannot be checked, or fail.
        self._hypotheses = set(assumptions)
        self._conditions = Conditions(
            claim
            for claim in dict.fromkeys([*assumptions, *domain])
            if claim.relation != POSITIVE_DEFINITE and known.issuperset(map(name_of, free(claim)))
        )

    def __repr__(self) -> str:
        formulas = ", ".join(map(describe, self._evaluator.exprs))
        return f"<lambdified ({', '.join(self._names)}) ↦ {formulas}>"

    def __call__(self, *args: Any, digits: int | None = None, **named: Any) -> Any:
        if named or len(args) != len(self._names):
            rest = self._names[len(args) :]
            named = {name_of(name): value for name, value in named.items()}
            if len(args) > len(self._names) or named.keys() != set(rest):
                raise InputError(f"the function takes the arguments ({', '.join(self._names)})")
            args = (*args, *(named[name] for name in rest))
        if digits is None:
            digits = self._digits
        given = dict(zip(self._names, args, strict=True))
        if self._evaluator.lists:
            self._evaluator.read_lists(given)
        if self._module != "numpy" and not any(map(_is_array, given.values())):
            results = self._on_numbers(given, digits)
        # A request for more digits than a double holds is never answered with doubles.
        elif self._module == "mpmath" or (digits is not None and read_digits(digits) > 15):
            results = self._at_each_point(given, digits)
        else:
            results = self._on_doubles(given)
        return self._container(results) if self._container else results[0]

    def _on_numbers(self, given: dict[str, Any], digits: int | None) -> Sequence[Any]:
        if self._conditions.each:
            self._conditions.require(given)
        digits = max(mpmath.mp.dps, 15) if digits is None else digits
        args = self._evaluator.read_named(given)
        return [*map(to_mpf, self._evaluator.certify(args, digits, EVALUATION_SECONDS))]

    def _at_each_point(self, given: dict[str, Any], digits: int | None) -> Sequence[Any]:
        import numpy as np

        def at(*point: Any) -> Any:
            results = self._on_numbers(dict(zip(given, point, strict=True)), digits)
            return tuple(results) if len(results) > 1 else results[0]

        try:
            arrays = np.broadcast_arrays(*(np.asarray(arg, dtype=object) for arg in given.values()))
        except ValueError:
            raise InputError("the arguments' shapes do not match") from None
        count = len(self._evaluator.exprs)
        found = np.frompyfunc(at, len(given), count)(*arrays)
        return found if count > 1 else [found]

    def _on_doubles(self, given: dict[str, Any]) -> Sequence[Any]:
        import numpy as np

        from lindley_sym.numerics.arrays.blocks import on_arrays

        doubles = {name: _doubles(value, name) for name, value in given.items()}
        results = on_arrays(self._evaluator.exprs, doubles)
        for condition in (*self._conditions.each, *self._evaluator.conditions.each):
            if condition.lists:
                condition.require(given)
                continue
            (gap,) = on_arrays(compiled(condition.gap).exprs, doubles)
            if np.all(holds := np.isin(np.sign(gap), list(condition.signs))):
                continue
            if (claim := condition.claim) in self._hypotheses:
                raise InputError(f"some arguments are outside the assumption that {claim}")
            results = [np.where(holds, result, np.nan)[()] for result in results]
        return results


def _domain(result: Any) -> list[Claim]:
    """The conditions of a model's result, in terms of the data."""
    claims = list(result.conditions)
    for statistic, definition in reversed(result.statistics.items()):
        claims = [instance(claim, {statistic: definition}) for claim in claims]
    return claims


def _is_array(value: Any) -> bool:
    return isinstance(value, (list, tuple, range)) or getattr(value, "ndim", 0) > 0


def _doubles(value: Any, name: str) -> Any:
    import numpy as np

    def double(number: Any) -> float:
        return float(evaluate("x", values={"x": number}))

    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None
    if type(value) is Data:
        return array
    if array.dtype.kind in "biuf":
        return array.astype(float, copy=False)
    return np.vectorize(double, otypes=[float])(array.astype(object))


def _names(variables: Any) -> list[str]:
    if isinstance(variables, str):
        variables = variables.replace(",", " ").split()
    elif isinstance(variables, set | frozenset):
        raise InputError("the variables need an order: give a list, not a set")
    elif not isinstance(variables, list | tuple | sp.Tuple):
        variables = [variables]
    names = [*map(name_of, variables)]
    if len(set(names)) < len(names):
        raise InputError(f"a variable is named twice in ({', '.join(names)})")
    return names


def _module(modules: Any) -> str | None:
    listed = modules if isinstance(modules, list | tuple) else [] if modules is None else [modules]
    names = [str(getattr(module, "__name__", module)) for module in listed]
    if unknown := set(names) - {"mpmath", "numpy", "scipy", "math"}:
        raise InputError(f"modules must be mpmath or numpy, not {min(unknown)[:40]}")
    return None if not names else "mpmath" if names[0] == "mpmath" else "numpy"


def _closed_side(fact: Any) -> sp.Expr:
    """The plainest of the expressions that the fact, or its premises, show its sides to equal."""
    if fact.claim.relation != "=":
        raise InputError(f"only an equation has a value, and this fact says that {fact.claim}")
    links = defaultdict(list)
    seen, stack = {id(fact)}, [fact]
    while stack:
        step = stack.pop()
        if step.claim.relation == "=" and set(step.assumptions) <= set(fact.assumptions):
            links[step.claim.left].append(step.claim.right)
            links[step.claim.right].append(step.claim.left)
        fresh = {id(premise): premise for premise in step.premises if id(premise) not in seen}
        seen.update(fresh)
        stack.extend(fresh.values())
    equals = [fact.claim.right]
    for side in equals:
        equals.extend(dict.fromkeys(other for other in links[side] if other not in equals))
    stated = free(fact.claim)

    def openness(side: sp.Expr) -> int:
        return sum(isinstance(node, BINDERS) for node in nodes(side))

    return min((side for side in equals if free(side) <= stated), key=openness)
