"""`lindley compare`: one command for each model, with the options that all of them take."""

from typing import Any

import typer
from typer.core import TyperCommand

from lindley_sym.analyses.catalogue import MODELS, SETTINGS
from lindley_sym.cli.calculating.table_options import table_command
from lindley_sym.cli.options import lazy_group, single_command
from lindley_sym.data.options import Option

_WORKED = Option("", "Show each formula, the numbers put in, and the result.")


class _Model(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """--predictors takes every word up to the next option."""
        spelled: list[str] = []
        for word in args:
            if spelled[-2:-1] == ["--predictors"] and not word.startswith("-"):
                spelled.append("--predictors")
            spelled.append(word)
        return super().parse_args(ctx, spelled)


def _command(model: str) -> typer.Typer:
    entry = MODELS[model]

    @table_command(**entry.options, **SETTINGS, worked=_WORKED)
    def command(**inputs: Any) -> Any:
        from lindley_sym.analyses.compare import compare

        result = compare(model, **inputs)
        result.to_json()  # Numbers are computed when first read, and here Ctrl-C can stop that.
        return result

    # The mark keeps the example's lines as they are.
    help = f"{entry.help}\n\n\b\nExample:\n  lindley compare {model} {entry.example}"
    return single_command(model, command, help=help, cls=_Model)


app = lazy_group(MODELS, _command, name="compare", subcommand_metavar="MODEL [OPTIONS]")


@app.callback(invoke_without_command=True)
def _group(context: typer.Context) -> None:
    """Set a p-value beside the Bayesian answers.

    Numbers are exact, and may be formulas such as 1/3. Every digit printed is right.

    \b
    Examples:
      lindley compare binomial --successes 28298 --trials 56099
      lindley compare two-means --data trial.csv --column score --group arm
      lindley compare binomial --help
    """
    if context.invoked_subcommand is None:
        context.fail(f"name a model: {', '.join(MODELS)}")
