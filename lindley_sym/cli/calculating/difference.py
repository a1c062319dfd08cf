"""`lindley difference`."""

from typing import Any

from lindley_sym.cli.calculating.table_options import table_command
from lindley_sym.data.options import ESTIMATE, TWO_MEANS, Option


@table_command(
    **TWO_MEANS,
    **ESTIMATE,
    at=Option("LIST", "The values of b: 1,2,5 or 0..7 or 0,0.5..3. By default, round ones."),
    prior=Option("PRIOR", "On the difference. By default, flat."),
)
def command(**inputs: Any) -> Any:
    """Tabulate the probability that a difference is at least b.

    This is Lad's measure of practical significance. Give two groups, or an estimate of their
    difference with its standard error.

    \b
    Examples:
      lindley difference --means 59.2 55.2 --sds 17.2 16.5 --sizes 130 116 --at 0..7
      lindley difference --estimate 2 --se 1.5
    """
    from lindley_sym.models.difference import difference

    return difference(**inputs)
