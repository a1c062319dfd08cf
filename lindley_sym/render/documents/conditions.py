"""Assumptions as a person states them: 0 < θ < 1; a, b > 0; n and y are integers."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import sympy as sp

from lindley_sym.render.documents.document import Inline, Math, joined
from lindley_sym.render.formulas import Typesetter
from lindley_sym.render.mathematics.glyphs import outside_brackets
from lindley_sym.render.mathematics.printer import relation_sign
from lindley_sym.symbolic.claims import INTEGER, MIRRORED, POSITIVE_DEFINITE, Claim
from lindley_sym.symbolic.notation import Each

# Expressions with a relation between each two, such as [0, "<", θ, "<", 1].
Run: TypeAlias = list[Any]

_PROPERTIES = {
    INTEGER: (" is an integer", " are integers"),
    POSITIVE_DEFINITE: (" is positive definite", " are positive definite"),
}


def phrases(claims: Iterable[Claim], typesetter: Typesetter, nouns: bool = False) -> list[Inline]:
    """Clauses that together say exactly what `claims` say; or `nouns`, to follow "for"."""
    claims = list(dict.fromkeys(claims))
    said: list[Inline] = []
    about_lists = [c for c in claims if is_of_list(c)]
    existences = [c for c in claims if c.relation == "=" and c.left == c.right]
    claims = [claim for claim in claims if claim not in (*about_lists, *existences)]
    for relation, (one, several) in _PROPERTIES.items():
        if subjects := [typesetter.math(c.left) for c in claims if c.relation == relation]:
            clause = joined(subjects), several if len(subjects) > 1 else one
            said.append((f"{relation} ", joined(subjects)) if nouns else clause)
    # Each entry is the subjects that share a bound, or else one run.
    groups: dict[tuple, list[sp.Expr]] = {}
    for run in _runs([claim for claim in claims if claim.relation not in _PROPERTIES]):
        if len(run) == 3 and run[0].is_number and not run[2].is_number:
            run = [run[2], MIRRORED[run[1]], run[0]]
        shareable = len(run) == 3 and run[0].is_Symbol and run[2].is_number and run[1] != "="
        groups.setdefault((None if shareable else run[0], *run[1:]), []).append(run[0])
    for (_, *rest), starts in groups.items():
        parts = [typesetter.math(start) for start in starts]
        written = [Math(", ".join(p.latex for p in parts), ", ".join(p.text for p in parts))]
        written += (relation_sign(p) if isinstance(p, str) else typesetter.math(p) for p in rest)
        said.append(Math(" ".join(w.latex for w in written), " ".join(w.text for w in written)))
    said += (typesetter.math(c if isinstance(c.left, Each) else _mirrored(c)) for c in about_lists)
    said += ((typesetter.math(c.left), " finite" if nouns else " exists") for c in existences)
    return said


def is_of_list(claim: Claim) -> bool:
    return isinstance(claim.left, Each) or isinstance(claim.right, Each)


def _mirrored(claim: Claim) -> Claim:
    return Claim(claim.right, MIRRORED[claim.relation], claim.left)


def rising(claim: Claim) -> Claim:
    """The claim with < or ≤ in place of > or ≥."""
    return _mirrored(claim) if claim.relation in (">", ">=") else claim


def _runs(claims: list[Claim]) -> list[Run]:
    """Join x < y and y < z into x < y < z, wherever y is not a number."""
    runs: list[Run] = [[c.left, c.relation, c.right] for c in map(rising, claims)]
    while pair := next(
        ((a, b) for a in runs for b in runs if a is not b and _continues(a, b)), None
    ):
        before, after = pair
        runs = [run for run in runs if run is not after]
        before.extend(after[1:])
    return runs


def _continues(before: Run, after: Run) -> bool:
    both_rise = all(run[1] in ("<", "<=") for run in (before, after))
    return both_rise and before[-1] == after[0] and not after[0].is_number


def sentence(clauses: list[Inline]) -> Inline:
    if len(clauses) <= 2:
        return joined(clauses)
    # With commas alone, "y ≤ n, a, b > 0" would say that n > 0.
    listing = any(map(_has_comma, clauses[1:-1]))
    return joined(clauses, "; ", "; and ") if listing else joined(clauses, last=", and ")


def _has_comma(clause: Inline) -> bool:
    if isinstance(clause, tuple):
        return any(map(_has_comma, clause))
    text = clause.text if isinstance(clause, Math) else clause
    return isinstance(text, str) and "," in outside_brackets(text)
