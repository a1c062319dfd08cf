"""Evidence that a step was meant as an identity: one slip of the pen would account for it."""

from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from typing import Literal, NamedTuple

import sympy as sp
from flint import arb

from lindley_sym.engine.documents.judging.trials import SIZES, Trials, lists_in, parts_of
from lindley_sym.errors import InputError, Undecided
from lindley_sym.numerics.evaluate import compiled
from lindley_sym.numerics.program import check_time
from lindley_sym.symbolic.claims import Claim
from lindley_sym.symbolic.literal import inert, negative, reciprocal
from lindley_sym.symbolic.notation import Element, Named
from lindley_sym.symbolic.terms import RANGES, free
from lindley_sym.syntax.meaning.drafts import bound_by, rebuilt
from lindley_sym.tactics.sampling.writing_out import written_out
from lindley_sym.tails.precision import working_precision

_TWO = sp.S(2)
_OF_SHAPES = (sp.gamma, sp.factorial, sp.beta, sp.binomial)
# Where a part stands: as a factor of the whole side or of a logarithm's argument, in a power or
# a shape, where 1 more is never negligible, or anywhere else.
_Position = Literal["outer", "exact", "inner"]


class Change(IntEnum):
    """Only the first is never made on purpose."""

    # A sign, a number, a power, or a factor of one term.
    SLIP = 0
    # One letter for another.
    LETTER = 1
    # A factor of the whole, as when a constant is dropped.
    SCALE = 2
    # A small number added, as in n − 1 for n.
    OFFSET = 3


class Edit(NamedTuple):
    change: Change
    term: sp.Expr
    # The factor that it adds or removes; or the letter that it replaces, and the new one.
    letters: tuple[sp.Expr, ...] = ()


def mend_of(claim: Claim, trials: Trials) -> Edit | None:
    """One small change that makes the claim true, of the kind that is least likely to be meant."""
    found = trials.failure(claim)
    if found is None:
        return None
    assumptions, sizes, point = found

    def value(term: sp.Expr) -> arb:
        check_time()
        with suppress(InputError, Undecided, KeyError), working_precision(64):
            written = written_out(assumptions, Claim(term, "=", 0), sizes, 0)[0].claim.left
            return arb(compiled(written).enclose(point)[0])
        return arb("nan")

    targets = {side: value(side) for side in claim.sides}
    # Each edit of an integral costs a quadrature, so those come last.
    edits = sorted(_edits(claim), key=lambda each: (each[0].term.has(sp.Integral), each[0].change))
    for edit, other in edits:
        is_close = abs(value(edit.term) - targets[other]) < 1e-9 * abs(targets[other]) + 1e-30
        if is_close and trials.always_holds(Claim(edit.term, "=", other)):
            return edit
    return None


def are_one_edit_apart(claim: Claim) -> bool:
    """Whether its sides are written alike but for one change, so that it does no other work."""
    return any(_is_same(edit.term, other) for edit, other in _edits(claim))


def _edits(claim: Claim) -> Iterator[tuple[Edit, sp.Expr]]:
    """Each edit of a side, with the other side."""
    editor = _Editor(claim)
    for other, side in (claim.sides, claim.sides[::-1]):
        yield from ((edit, other) for edit in editor.edits(side, "outer", is_whole=True))


def _is_same(first: sp.Expr, second: sp.Expr) -> bool:
    """Whether two terms are written alike, but for order and for factors of 1."""
    sizes = [sum(1 for _ in sp.preorder_traversal(each)) for each in (first, second)]
    return abs(sizes[0] - sizes[1]) <= 4 and _tidy(first) == _tidy(second)


def _tidy(node: sp.Basic) -> sp.Basic:
    if isinstance(node, Named) or not node.args:
        return node
    args = [_tidy(part) for part in node.args]
    return node.func(*args) if node.is_Add or node.is_Mul or node.is_Pow else rebuilt(node, args)


def _is_letter(node: sp.Basic) -> bool:
    return bool(node.is_Symbol or isinstance(node, Element | Named))


class _Editor:
    """Every small change of a side, with the letters that the claim has."""

    def __init__(self, claim: Claim) -> None:
        parts = parts_of(claim)
        self.letters = sorted(free(claim) - lists_in(claim), key=str)
        self.letters += [part for part in parts if isinstance(part, Named)]
        squares = [p for p in parts if p.is_Pow and p.exp == 2 and p.base in self.letters]
        self.factors = [*self.letters, *squares]

    def edits(self, node: sp.Expr, at: _Position, is_whole: bool = False) -> Iterator[Edit]:
        """`is_whole` says that the node is no factor or base, so that a factor may be missing."""
        yield from self._replacements(node, at, is_whole)
        if bound_by(node):
            yield from self._of_binder(node, at)
        elif not _is_letter(node):
            for place in range(len(node.args)):
                for edit in self._of_part(node, place, at):
                    args = (*node.args[:place], edit.term, *node.args[place + 1 :])
                    yield edit._replace(term=rebuilt(node, args))

    def _replacements(self, node: sp.Expr, at: _Position, is_whole: bool) -> Iterator[Edit]:
        if node.is_Rational:
            others = node + 1, node - 1, node + 2, node - 2, 2 * node, node / 2, sp.sign(node)
            for other in filter(None, dict.fromkeys(others)):
                yield Edit(_scaling(at) if 1 in (abs(node), abs(other)) else Change.SLIP, other)
        if _is_letter(node):
            yield from (Edit(Change.LETTER, x, (node, x)) for x in self.letters if x != node)
            yield from (Edit(_shifting(at), inert(sp.Add, node, sp.S(d))) for d in (1, -1))
        if _is_letter(node) or node.is_Add:
            yield Edit(Change.SLIP, inert(sp.Pow, node, _TWO))
        if is_whole or node.is_Rational:
            yield Edit(Change.SLIP, negative(node))
        for factor in (_TWO, *self.factors) if is_whole else ():
            for each in (factor, reciprocal(factor)):
                yield Edit(_scaling(at), inert(sp.Mul, each, node), (factor,))

    def _of_binder(self, node: sp.Expr, at: _Position) -> Iterator[Edit]:
        body, *ranges = node.args
        for edit in self.edits(body, at):
            yield edit._replace(term=rebuilt(node, (edit.term, *ranges)))
        if isinstance(node, RANGES):
            x, low, high = ranges[0]
            for step in (1, -1):
                yield Edit(Change.SLIP, rebuilt(node, (body, sp.Tuple(x, low + step, high))))

    def _of_part(self, whole: sp.Expr, place: int, at: _Position) -> Iterator[Edit]:
        part = whole.args[place]
        if whole.is_Add and part.is_Rational:
            yield Edit(Change.SLIP, -part)
            yield from (Edit(_shifting(at), part + d) for d in (1, -1, 2, -2))
            yield from (Edit(Change.SLIP, inert(sp.Mul, part, each)) for each in self.factors)
        elif whole.is_Add:
            yield from self.edits(part, "exact" if at == "exact" else "inner", is_whole=True)
        elif whole.is_Mul:
            yield from self.edits(part, at)
            yield Edit(Change.SLIP, reciprocal(part))
            base = part.base if part.is_Pow and part.exp == -1 else part
            if base in self.factors or _is_letter(base):
                yield Edit(_scaling(at), sp.S.One, (base,))
        elif whole.is_Pow and place == 0:
            yield from self.edits(part, "outer" if at == "outer" else "inner")
        elif isinstance(whole, sp.log):
            yield from self.edits(part, "outer", is_whole=True)
        else:
            is_size = set() < {x.name for x in free(part)} <= set(SIZES)
            is_exact = (whole.is_Pow and not is_size) or isinstance(whole, _OF_SHAPES)
            yield from self.edits(part, "exact" if is_exact else "inner", not part.is_Number)


def _scaling(at: _Position) -> Change:
    return Change.SCALE if at == "outer" else Change.SLIP


def _shifting(at: _Position) -> Change:
    return Change.SLIP if at == "exact" else Change.OFFSET
