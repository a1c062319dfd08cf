"""What a theorem assumes, and what its reader must be told about its letters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import sympy as sp
from sympy.core.function import UndefinedFunction

from lindley_sym.kernel import Claim, Context
from lindley_sym.render.chains import Proof
from lindley_sym.render.documents import conditions
from lindley_sym.render.documents.document import Code, Inline, joined
from lindley_sym.render.formulas import Typesetter, sides
from lindley_sym.symbolic.terms import free


def beyond(claims: Sequence[Claim], given: tuple[Claim, ...]) -> list[Claim]:
    """Those of the `claims` that do not follow from what is `given`."""
    variables = frozenset().union(*map(free, given))
    extra = (claim for claim in claims if claim not in given)
    return [c for c in extra if not (free(c) <= variables and Context(given).reasoner().holds(c))]


def statistics(proof: Proof) -> list[Claim]:
    """The assumptions that only give a name to a sum or a product of the data."""
    equations = (c for c in proof.assumptions if c.relation == "=" and c.left.is_Symbol)
    return [claim for claim in equations if claim.right.has(sp.Sum, sp.Product)]


def clauses(proof: Proof, typesetter: Typesetter, but: Sequence[Claim] = ()) -> list[Inline]:
    """What every result assumes, with the sizes of its matrices and its arbitrary functions."""
    return [
        *_shapes(proof, typesetter),
        *conditions.phrases((c for c in proof.assumptions if c not in but), typesetter),
        *(
            (joined(names), f" are any {kind}s" if names[1:] else f" is any {kind}")
            for kind, names in functions(proof, typesetter).items()
        ),
    ]


def functions(proof: Proof, typesetter: Typesetter) -> dict[str, list]:
    """The names of the arbitrary functions in the results, by their kind."""
    kinds = defaultdict(list)
    for variable in _stated(proof, typesetter, UndefinedFunction):
        kind = "non-negative function" if variable.is_nonnegative is True else "function"
        kinds[kind].append(typesetter.names[variable])
    return kinds


def letters(typesetter: Typesetter) -> list[Inline]:
    """What to say of the variables that look like constants, or that had to be marked."""
    alphabet, names = typesetter.alphabet, typesetter.names
    said: list[Inline] = [(names[v], " is a variable") for v in alphabet.like_constants()]
    marked = (v for v in alphabet.marked if v not in alphabet.bound)
    return said + [(names[variable], " stands for ", Code(variable.name)) for variable in marked]


def _stated(proof: Proof, typesetter: Typesetter, kind: type) -> list[sp.Basic]:
    stated = sp.Tuple(*sides(tuple(fact.claim for fact in proof.results)))
    return [each for each in typesetter.names if isinstance(each, kind) and stated.has(each)]


def _shapes(proof: Proof, typesetter: Typesetter) -> Iterator[Inline]:
    """Nothing else tells a matrix from a number."""
    by_shape = defaultdict(list)
    for variable in _stated(proof, typesetter, sp.MatrixSymbol):
        by_shape[variable.shape].append(typesetter.names[variable])
    for (rows, columns), names in by_shape.items():
        verb = " are " if names[1:] else " is "
        if columns == 1:
            kind = "vectors" if names[1:] else "a vector"
            yield joined(names), verb, kind, " of length ", typesetter.math(rows)
        else:
            yield joined(names), verb, typesetter.math(rows), " ‹×› ", typesetter.math(columns)
