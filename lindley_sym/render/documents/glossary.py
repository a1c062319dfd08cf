"""Which names a reader has yet to be told the meaning of, and what the standard signs mean."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise

import sympy as sp

from lindley_sym.render.chains import Step
from lindley_sym.render.documents.document import Inline, Math
from lindley_sym.render.documents.lines import formulas_of, is_same
from lindley_sym.render.mathematics.functions import by_its_law
from lindley_sym.render.mathematics.operators import is_between_ends
from lindley_sym.symbolic import functions
from lindley_sym.symbolic.notation import Element, Named
from lindley_sym.symbolic.summaries import AsymptoticVariance, Summary

SIGNS: dict[type, Inline] = {
    functions.normal_cdf: "‹Φ› is the standard normal distribution function",
    functions.normal_sf: "‹Φ̄ = 1 − Φ› is the standard normal upper tail",
    functions.beta_cdf: "‹I_x(a, b)› is the regularised incomplete beta function",
    functions.beta_sf: "‹Ī_x(a, b)› is the ‹Beta(a, b)› mass above ‹x›",
    functions.gamma_cdf: "‹P(a, x)› is the regularised lower incomplete gamma function",
    functions.gamma_sf: "‹Q(a, x)› is the regularised upper incomplete gamma function",
    functions.student_cdf: "‹T_ν› is Student's distribution function with ‹ν› degrees of freedom",
    functions.student_sf: "‹T̄_ν› is Student's upper tail with ‹ν› degrees of freedom",
    AsymptoticVariance: "‹avar(g)› is the variance of the normal limit of ‹√n (ĝ − g)›, where ‹ĝ› "
    "is the maximum-likelihood estimate of ‹g›",
    sp.polygamma: "‹ψ› is the digamma function, the derivative of ‹log Γ›",
    type(sp.EulerGamma): (Math(r"\gamma_{\mathrm{E}}", "γ_E"), " is Euler’s constant"),
    functions.hyp2f1: (Math("{}_2F_1", "₂F₁"), " is Gauss’s hypergeometric function"),
    sp.beta: (Math(r"\mathrm{B}", "B"), " is the beta function"),
}


@lru_cache(maxsize=1 << 13)
def visible(formula: sp.Basic) -> tuple[sp.Basic, ...]:
    """The names, functions and constants that are printed in `formula`: a name hides its body."""
    own = [formula] if isinstance(formula, Named | sp.Function | sp.NumberSymbol | Summary) else []
    if isinstance(formula, Summary):
        formula = formula.spelled
    inside = formula.shown if isinstance(formula, Named) else formula.args
    return tuple(dict.fromkeys(chain(own, *map(visible, inside))))


def names_in(formula: sp.Basic) -> list[Named]:
    return [part for part in visible(formula) if type(part) is Named and not is_between_ends(part)]


def signs_in(formulas: Iterable[sp.Basic], taken: Collection[str] = ()) -> list[Inline]:
    """`taken` are the letters that stand for something else."""
    used = {type(part) for formula in formulas for part in visible(formula)}
    if functions.normal_sf in used:
        used.add(functions.normal_cdf)
    laws = {head: law for head in sorted(used, key=str) if (law := by_its_law(head, taken))}
    standard = [meaning for head, meaning in SIGNS.items() if head in used - laws.keys()]
    return [*standard, *laws.values()]


def explained(steps: Sequence[Step]) -> list[Named]:
    """The names that need no definition, because a step or its reason shows what they mean."""
    formulas = formulas_of(steps)
    reasons = " ".join(step.reason for step in steps)
    defined = (name for name in names_in(sp.Tuple(*formulas)) if f"{name.text} =" in reasons)
    in_reasons = [n for n in defined if re.search(rf"(?<!\w){re.escape(n.text)} =", reasons)]
    return [*_unfolded(formulas), *in_reasons]


def _unfolded(formulas: Sequence[sp.Basic]) -> list[Named]:
    """The names whose meaning a step from one formula to the next spells out."""
    found = []
    for pair in pairwise(formulas):
        for named, spelt in (pair, pair[::-1]):
            gone = [name for name in names_in(named) if name not in names_in(spelt)]
            if gone and is_same(named, spelt):
                found += gone
    return found


def introduce(formulas: Iterable[sp.Basic], known: list[Named]) -> list[Named]:
    """The names to define after `formulas`, with those that they use. All become `known`."""
    found: list[Named] = []
    waiting = [name for formula in formulas for name in names_in(formula)]
    while waiting:
        name = waiting.pop(0)
        if name not in found and not any(_is_instance(name, each) for each in known):
            found.append(name)
            waiting += names_in(name.body)
    # Of L(θ₀) and L(θ), or p(y + 1) and p(y), only the plainer needs saying.
    fresh: list[Named] = []
    for name in sorted(found, key=_complexity):
        if not any(_is_instance(name, plainer) for plainer in fresh):
            fresh.append(name)
    known += found
    return [name for name in found if name in fresh]


def _complexity(name: Named) -> tuple[int, int]:
    parts = [part for shown in name.shown for part in sp.preorder_traversal(shown)]
    return len(parts), sum(part.name[-1].isdigit() for part in parts if part.is_Symbol)


def _is_instance(name: Named, known: Named) -> bool:
    """Whether `name` is `known` at other arguments, as f(y + 1) is of f(y)."""
    if name.latex != known.latex:
        return False
    if name.shown == known.shown and is_same(name, known):
        return True
    moved = {old: new for old, new in zip(known.shown, name.shown, strict=False) if old != new}
    if not all(isinstance(old, sp.Symbol | sp.MatrixSymbol | Named | Element) for old in moved):
        return False
    if _is_copy(name.body, known.body, moved):
        return True
    try:
        return bool(known.body.xreplace(moved) == name.body)
    except (ValueError, TypeError):  # SymPy refuses to put a value for a bound variable.
        return False


def _is_copy(term: sp.Basic, pattern: sp.Basic, moved: Mapping[sp.Basic, sp.Basic]) -> bool:
    """Whether `term` is `pattern` with the `moved` parts replaced, and nothing tidied."""
    if pattern in moved or not pattern.args:
        return bool(term == moved.get(pattern, pattern))
    alike = type(term) is type(pattern) and len(term.args) == len(pattern.args)
    return alike and all(
        _is_copy(*pair, moved) for pair in zip(term.args, pattern.args, strict=True)
    )
