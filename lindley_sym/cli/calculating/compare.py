"""`lindley compare`: one command for each model, with the options that all of them take."""

from typing import Any

import typer
from typer.core import TyperCommand

from lindley_sym.analyses.catalogue import MODELS, SETTINGS
from lindley_sym.cli.calculating.table_options import table_command
from lindley_sym.cli.options import lazy_group, single_command
from lindley_sym.data.options import Option

_WORKED = Option("", "Show each formula, the numbers put in, and the result.")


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
    return single_command(model, command, help=help)


class _Listed(TyperCommand):
    """A model in the list of them. Its options are built only when its arguments are to be read."""

    def make_context(self, info_name: Any, args: list[str], *rest: Any, **settings: Any) -> Any:
        spelled: list[str] = []
        for word in args:
            # --predictors takes every word up to the next option.
            if spelled[-2:-1] == ["--predictors"] and not word.startswith("-"):
                spelled.append("--predictors")
            spelled.append(word)
        command = typer.main.get_command(_command(str(self.name)))
        return command.make_context(info_name, spelled, *rest, **settings)


def _listed(model: str) -> typer.Typer:
    return single_command(model, lambda: None, help=MODELS[model].help, cls=_Listed)


app = lazy_group(MODELS, _listed, name="compare", subcommand_metavar="MODEL [OPTIONS]")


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
