"""What the user declares beyond the document's own words: in an option, or in a comment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from lindley_sym.errors import InputError
from lindley_sym.models.declarations import Declarations, read_range
from lindley_sym.symbolic.claims import Claim
from lindley_sym.syntax.formulas import parse_relations
from lindley_sym.syntax.names import Names
from lindley_sym.syntax.toml_files import Section
from lindley_sym.tactics.sampling.assumptions import Range

_USAGE = "write `lindley: skip`, or as in `lindley: assume a, b: positive; 0 < p < 1`"


@dataclass(frozen=True)
class Declared:
    ranges: Mapping[str, Range] = field(default_factory=dict)
    # The rows and columns of each vector or matrix.
    shapes: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    definite: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    conditions: tuple[Claim, ...] = ()
    # Conditions that are equations, as they were typed.
    equations: tuple[str, ...] = ()

    def adding(self, assume: Mapping[str, str], conditions: Iterable[str]) -> "Declared":
        own = Declarations(Section(assume, "assume"), [], [])
        for element in (x for x in own.kinds if not x.is_Symbol):
            raise InputError(f"declare the whole list {element.base}, and not {element}")
        kinds = {x: kind for x, kind in own.kinds.items() if x.name not in own.matrices}
        ranges = {**self.ranges, **{x.name: read_range(str(kind)) for x, kind in kinds.items()}}
        shapes = {name: (str(m.rows), str(m.cols)) for name, m in own.matrices.items()}
        names = Names(ranges.keys())
        claims = [(text, claim) for text in conditions for claim in parse_relations(text, names)]
        return Declared(
            ranges,
            {**self.shapes, **shapes},
            self.definite | {claim.left.name for claim in own.definite},
            self.functions.union(own.functions),
            (*self.conditions, *(claim for _, claim in claims if claim.relation != "=")),
            (*self.equations, *(text for text, claim in claims if claim.relation == "=")),
        )

    def with_comment(self, comment: str) -> "Declared":
        word, _, clauses = comment.partition(" ")
        if word.lower() != "assume" or not clauses.strip():
            raise InputError(f"the comment {comment[:40]!r} is not understood: {_USAGE}")
        assume, conditions = dict[str, str](), list[str]()
        for clause in filter(str.strip, clauses.split(";")):
            listed, colon, kind = clause.partition(":")
            assume |= dict.fromkeys(listed.split(","), kind) if colon else {}
            conditions += [clause] * (not colon)
        return self.adding(assume, conditions)
