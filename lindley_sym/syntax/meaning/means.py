"""Means and totals of lists: ȳ, ȳ_{i·}, n_{+j}, and a bar over a formula."""

import sympy as sp

from lindley_sym.symbolic.literal import inert, quotient
from lindley_sym.symbolic.notation import Element, Named
from lindley_sym.symbolic.terms import free, fresh, literally
from lindley_sym.syntax.meaning.drafts import Mean, Scope, swapped
from lindley_sym.syntax.meaning.lists import DOT, DOTTED, PLACES, length_of
from lindley_sym.syntax.meaning.matrices import fresh_index
from lindley_sym.syntax.names import Names, letters_of, split_subscript, variable
from lindley_sym.syntax.tokens import FormulaError


def summary(name: str, scope: Scope, names: Names) -> sp.Expr | None:
    """The mean or the total that a name stands for, if it stands for one."""
    stem, subscript = split_subscript(name.replace("_bar", "bar"))
    base, is_mean = names.as_declared(stem.removesuffix("bar")), stem.endswith("bar")
    is_dotted = bool(DOTTED.fullmatch(subscript))
    is_own = names.declares(name) and not (is_dotted and set(subscript) & scope.keys())
    if is_own or not (is_dotted or (is_mean and not names.declares(stem))):
        return None
    lengths = names.lists.get(base)
    if lengths is not None and len(lengths) < 2 and not subscript:
        i = fresh_index(names, *scope)
        mean = _over(Element(variable(base), i), {i: length_of(base, names)}, is_mean)
        return Named(mean, r"\bar{#1}", "#1\u0304", variable(base))
    letters = letters_of(subscript.replace("+", DOT))
    if not is_dotted and (not lengths or len(letters) > 1):
        return None
    if not is_mean and DOT in subscript and base not in ("n", "N"):
        raise FormulaError(f"{name} is ambiguous: it may be a total or a mean. Write a bar, or a +")
    lengths = lengths or ()
    letters = letters if is_dotted else _with_dots(subscript, lengths, scope)
    ranges = {
        at: n for at, n, letter in zip(PLACES, lengths, letters, strict=False) if letter == DOT
    }
    if len(letters) != len(lengths) or None in ranges.values():
        raise FormulaError(f"the sums do not show what {name} runs over: write it as a sum")
    return _of_places(variable(base), letters, ranges, is_mean, scope)


def _with_dots(index: str, lengths: tuple[sp.Expr | None, ...], scope: Scope) -> list[str]:
    """ȳ_i keeps the one index of y that runs as far as i does."""
    binder = scope.get(index)
    end = binder.args[1][2] if isinstance(binder, sp.Sum | sp.Product) else sp.nan
    letters = [index if length == end else DOT for length in lengths]
    return letters if letters.count(index) == bool(index) else []


def _of_places(
    base: sp.Symbol, letters: list[str], ranges: dict, is_mean: bool, scope: Scope
) -> sp.Expr:
    indices: dict[sp.Symbol, sp.Expr] = {}
    taken = [*map(variable, (*scope, *letters)), *ranges.values()]
    for place, usual, letter in zip(PLACES, "ijklmrstu", letters, strict=False):
        given = sp.Integer(letter) if letter.isdecimal() else variable(letter)
        indices[place] = fresh(usual, *taken, *indices.values()) if letter == DOT else given
    # A range such as 1..n_i lies within the one over i.
    order = sorted(ranges, key=lambda place: -len(free(ranges[place]) & ranges.keys()))
    if any(free(ranges[at]) & set(order[: count + 1]) for count, at in enumerate(order)):
        raise FormulaError(f"the ranges of the indices of {base} depend on each other")
    ends = {indices[place]: literally(ranges[place], indices) for place in order}
    return _over(Element(base, *indices.values()), ends, is_mean)


def _over(body: sp.Expr, ends: dict[sp.Symbol, sp.Expr], is_mean: bool) -> sp.Expr:
    """The total or the mean over these ranges, of which the first is the innermost."""
    count = None
    for index, end in ends.items():
        body = inert(sp.Sum, body, sp.Tuple(index, 1, end))
        count = end if count is None else inert(sp.Sum, count, sp.Tuple(index, 1, end))
    return quotient(body, count) if is_mean else body


def barred(node: Mean, scope: Scope, names: Names) -> sp.Expr:
    """The draft of a formula's mean, taken element by element."""
    (body,), i = node.args, fresh(fresh_index(names, *scope).name, node)
    lists = [x for x in body.atoms(sp.Symbol) if names.as_declared(x.name) in names.lists]
    lengths = {length_of(names.as_declared(x.name), names) for x in lists}
    if len(lengths) != 1 or body.has(Mean, Element):
        raise FormulaError("a bar is read only on a name, or on a formula in lists of one length")
    body = swapped(body, {x: Element(x, i) for x in lists})
    return _over(body, {i: lengths.pop()}, is_mean=True)
