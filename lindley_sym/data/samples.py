"""Raw observations in the place of a model's summaries: one sample, pairs, or two samples."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from lindley_sym.choices import choose
from lindley_sym.data import observations
from lindley_sym.data.inputs import listing, pair
from lindley_sym.data.observations import MAX_GROUPS, CrossProducts, Summary, summarise
from lindley_sym.data.options import FIRST_MINUS_SECOND
from lindley_sym.data.table import Kind
from lindley_sym.errors import InputError

# Fewer values than these may be two codes, or the numbers 1 to n, by chance.
_FEWEST_CODES, _FEWEST_ROW_NUMBERS = 6, 10


class TwoSamples(NamedTuple):
    first: Summary
    second: Summary
    notes: tuple[str, ...] = ()
    unlabelled: int = 0

    @property
    def missing(self) -> int:
        return self.first.missing + self.second.missing + self.unlabelled

    @property
    def left_out(self) -> str:
        """What follows the two sizes in a description."""
        counts = self.first.missing, self.second.missing
        parts = ["{:,} and {:,} missing".format(*counts)] * any(counts)
        parts += [f"{self.unlabelled:,} with the group missing"] * bool(self.unlabelled)
        return f" ({', and '.join(parts)})" if parts else ""

    @property
    def difference(self) -> str:
        names = self.first.name, self.second.name
        return " minus ".join(names) if all(names) and names[0] != names[1] else FIRST_MINUS_SECOND


class RawData(NamedTuple):
    """The data, and the names that choose among their columns and groups."""

    data: Any
    column: str | None = None
    columns: Any = None
    group: str | None = None
    groups: Any = None

    @property
    def is_two_samples(self) -> bool:
        """Whether the data are a pair or a dictionary of two samples, and no table."""
        samples = list(self.data.values()) if isinstance(self.data, Mapping) else self.data
        return (
            isinstance(samples, tuple | list)
            and len(samples) == 2
            and all(hasattr(each, "__len__") and not isinstance(each, str) for each in samples)
        )

    def one_sample(self, kind: Kind = "real") -> Summary:
        return summarise(self.data, self.column, kind=kind)

    def pairs(self) -> CrossProducts:
        """Two measurements of each unit, from two columns or from a pair of samples."""
        data, names = self.data, None if self.columns is None else pair(self.columns, "columns")
        if names is None and self.is_two_samples and not isinstance(data, Mapping):
            data = dict(zip(("the first", "the second"), data, strict=True))
        return observations.summarise_rows(data, names)

    def two_samples(self, kind: Kind = "real") -> TwoSamples:
        """Two columns side by side, one split by the labels in another, or a pair of samples."""
        data, column, columns, group, groups = self
        if (column is None) != (group is None) or (groups is not None and group is None):
            raise InputError("name two columns, or one column and the group column that splits it")
        if column is not None and group is not None:
            if columns is not None:
                raise InputError("name two columns or a group column, not both")
            return _two_groups(data, column, group, groups, kind)
        if columns is None and self.is_two_samples:
            both = [dict([item]) for item in data.items()] if isinstance(data, Mapping) else data
            return TwoSamples(summarise(both[0], kind=kind), summarise(both[1], kind=kind))
        names = None if columns is None else pair(columns, "columns")
        first, second = observations.summarise_columns(data, names, kind=kind)
        if columns is None and (kind == "binary" or _holds_labels(first) or _holds_labels(second)):
            raise InputError(
                f"are {first.name[:40]!r} and {second.name[:40]!r} two samples, or a group and its "
                "outcome? Say which is meant: name both with --columns, or one with --group and "
                "the other with --column"
            )
        return TwoSamples(first, second)


def _two_groups(data: Any, column: str, group: str, groups: Any, kind: Kind) -> TwoSamples:
    most = 2 if groups is None else MAX_GROUPS
    found = observations.summarise_groups(data, column, group, kind=kind, most=most)
    labels = list(found)
    if groups is not None:
        labels = [choose(label, found, "group") for label in pair(groups, "groups")]
    if len(set(labels)) < 2:
        raise InputError(f"two groups are needed, not 1 ({listing(labels[:1])}): name the two")
    others = [label for label in found if label not in labels]
    rows = sum(found[label].size + found[label].missing for label in others)
    notes = (f"Rows of other groups are left out: {rows:,} of {listing(others)}.",) * bool(others)
    return TwoSamples(found[labels[0]], found[labels[1]], notes, found.unlabelled)


def _holds_labels(sample: Summary) -> bool:
    """Whether its sums are those of a column of the codes 0 and 1, or 1 and 2, or of 1 to n."""
    n, total, squares = sample.size, sample.total, sample.squares
    if n >= _FEWEST_CODES and squares * n != total**2 and squares in (total, 3 * total - 2 * n):
        return True
    counting = Fraction(n * (n + 1), 2), Fraction(n * (n + 1) * (2 * n + 1), 6)
    return n >= _FEWEST_ROW_NUMBERS and (total, squares) == counting
