"""How inputs are described, for the command line and for claims files, and how they are passed."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from lindley_sym.choices import choose
from lindley_sym.errors import InputError

if TYPE_CHECKING:
    from lindley_sym.data.samples import RawData


class Option(NamedTuple):
    """`form` shows what is typed: nothing for a switch, "A B" for a pair, "A B ..." for a list.

    A paper prints an input that is `rounded` to fewer digits than it has. `flag` is the command's
    name for the input, where that is not its keyword.
    """

    form: str
    help: str
    rounded: bool = False
    required: bool = False
    flag: str = ""


DATA = Option("FILE", "Raw observations, as CSV or TSV; - is standard input.")
ONE_SAMPLE = {
    "data": DATA,
    "column": Option("NAME", "The column of the data that holds the observations."),
}
TWO_SAMPLES = ONE_SAMPLE | {
    "columns": Option("A B", "Two columns of the data, one for each group."),
    "group": Option("NAME", "The column whose labels split --column in two."),
    "groups": Option("A B", "The two labels, in order. By default, as they appear."),
}
ESTIMATE = {
    "estimate": Option("X", "The estimate of θ.", rounded=True),
    "se": Option("X", "Its standard error.", rounded=True),
}
TWO_MEANS = {
    "means": Option("A B", "The two groups' means.", rounded=True),
    "sds": Option("A B", "Their standard deviations.", rounded=True),
    "sizes": Option("A B", "Their sizes."),
    "pooled": Option("", "Assume equal variances."),
    "method": Option("t|z", "By default t, which is Welch's unless pooled."),
    **TWO_SAMPLES,
}
FIRST_MINUS_SECOND = "the first minus the second"


def call_with(
    function: Callable[..., Any], inputs: Mapping[str, Any], known: Mapping[str, Option], model: str
) -> Any:
    """Call a model's function, with a clear word on an input that is unknown or missing."""
    given = {name: value for name, value in inputs.items() if value is not None}
    if not given.keys() <= known.keys():
        given = {choose(name, known, f"{model} input"): value for name, value in given.items()}
    for name, option in known.items():
        if option.required and name not in given:
            raise InputError(f"{name} is missing")
    return function(**given)


def raw_data(raw: Mapping[str, Any], **summaries: Any) -> "RawData | None":
    """The data and the choice of their columns, or None where `summaries` stand in their place."""
    given = [name for name, value in summaries.items() if value is not None]
    if "data" not in raw:
        if raw:
            raise InputError("a column is named, but no data are given")
        if not given:
            raise InputError(f"give {' and '.join(summaries)}, or the data")
        return None
    if given:
        raise InputError(f"give either the data or {' and '.join(given)}, not both")
    # The readers need NumPy, which a call on summaries should not wait for.
    from lindley_sym.data.samples import RawData

    return RawData(**raw)
