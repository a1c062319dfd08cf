"""`lindley difference`."""

from typing import Any

from lindley_sym.cli.calculating.input_options import with_inputs
from lindley_sym.cli.calculating.table_options import Format, table_printer
from lindley_sym.cli.options import Digits, Json, Output, stoppable
from lindley_sym.data.options import ESTIMATE, TWO_MEANS, Option


@with_inputs(
    **TWO_MEANS,
    **ESTIMATE,
    at=Option("LIST", "The values of b: 1,2,5 or 0..7 or 0,0.5..3. By default, round ones."),
    prior=Option("PRIOR", "On the difference. By default, flat."),
)
def command(
    digits: Digits = 15,
    format: Format = None,
    as_json: Json = False,
    output: Output = None,
    **inputs: Any,
) -> None:
    """Tabulate the probability that a difference is at least b.

    This is Lad's measure of practical significance. Give two groups, or an estimate of their
    difference with its standard error.

    \b
    Examples:
      lindley difference --means 59.2 55.2 --sds 17.2 16.5 --sizes 130 116 --at 0..7
      lindley difference --estimate 2 --se 1.5
    """
    show = table_printer(format, as_json, output)
    from lindley_sym.models.difference import difference

    with stoppable(digits):
        result = difference(digits=digits, **inputs)
    show(result)
