"""`lindley update`."""

from typing import Any

from lindley_sym.cli.calculating.table_options import table_command
from lindley_sym.data.options import Option

_WEIGHTS = "LIST|FORMULA"


@table_command(
    likelihood=Option(_WEIGHTS, "The chance of the data under each hypothesis.", required=True),
    prior=Option(_WEIGHTS, "The hypotheses' weights beforehand. By default, equal."),
    hypotheses=Option("LIST", "Their names; or numbers, such as 0..20, for a formula's variable."),
)
def command(**inputs: Any) -> Any:
    """Apply Bayes' theorem to a list of hypotheses.

    The second example is an auditor's: k of 100 entries are wrong, and 1 of the 10 examined is.

    \b
    Examples:
      lindley update --hypotheses fair,loaded --prior 0.9,0.1 --likelihood 1/6,1/2
      lindley update --hypotheses 0..12 --prior "(4/5)^k" \\
        --likelihood "k * binomial(100 - k, 9) / binomial(100, 10)"
    """
    from lindley_sym.models.update import update

    return update(**inputs)
