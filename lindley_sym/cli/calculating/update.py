"""`lindley update`."""

from typing import Any

from lindley_sym.cli.calculating.input_options import with_inputs
from lindley_sym.cli.calculating.table_options import Format, table_printer
from lindley_sym.cli.options import Digits, Json, Output, stoppable
from lindley_sym.data.options import Option

_WEIGHTS = "LIST|FORMULA"


@with_inputs(
    likelihood=Option(_WEIGHTS, "The chance of the data under each hypothesis.", required=True),
    prior=Option(_WEIGHTS, "The hypotheses' weights beforehand. By default, equal."),
    hypotheses=Option("LIST", "Their names; or numbers, such as 0..20, for a formula's variable."),
)
def command(
    digits: Digits = 15,
    format: Format = None,
    as_json: Json = False,
    output: Output = None,
    **inputs: Any,
) -> None:
    """Apply Bayes' theorem to a list of hypotheses.

    The second example is an auditor's: k of 100 entries are wrong, and 1 of the 10 examined is.

    \b
    Examples:
      lindley update --hypotheses fair,loaded --prior 0.9,0.1 --likelihood 1/6,1/2
      lindley update --hypotheses 0..12 --prior "(4/5)^k" \\
        --likelihood "k * binomial(100 - k, 9) / binomial(100, 10)"
    """
    show = table_printer(format, as_json, output)
    from lindley_sym.models.update import update

    with stoppable(digits):
        result = update(digits=digits, **inputs)
    show(result)
