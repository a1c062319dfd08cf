"""The options of every command that prints a table of results."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from lindley_sym.cli.options import Digits, Json, Output, emit, emit_json, stoppable
from lindley_sym.cli.proving.proof_options import chosen_format
from lindley_sym.data.options import Option
from lindley_sym.errors import InputError

_FORMATS = ("text", "markdown", "latex", "html")

Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="|".join(_FORMATS),
        help="By default the one that the name after -o suggests, and otherwise text.",
    ),
]


def table_printer(format: str | None, as_json: bool, output: Path | None) -> Callable[..., None]:
    """A call that prints a result as asked. Bad options fail here, before the work."""
    if as_json and format is not None:
        raise InputError("give either --json or --format, not both")
    if as_json or (format is None and output is not None and output.suffix.lower() == ".json"):
        return lambda result, **_: emit_json(result.to_json(), output)
    chosen = chosen_format(format, output, among=_FORMATS)
    return lambda result, **settings: emit(result.render(chosen, **settings), output)


def table_command(**options: Option) -> Callable[[Callable[..., Any]], Callable[..., None]]:
    """Make a command of a function, which gets `digits` and those options that are given."""

    def decorate(compute: Callable[..., Any]) -> Callable[..., None]:
        def command(
            *,
            digits: Digits = 15,
            format: Format = None,
            as_json: Json = False,
            output: Output = None,
            **inputs: Any,
        ) -> None:
            show, worked = table_printer(format, as_json, output), inputs.pop("worked", False)
            given = {name: value for name, value in inputs.items() if value is not None}
            with stoppable(digits):
                result = compute(digits=digits, **given)
            show(result, worked=worked)

        *shared, _inputs = signature(command).parameters.values()
        parameters = [*map(_parameter, options, options.values()), *shared]
        command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        command.__doc__ = compute.__doc__
        return command

    return decorate


def _parameter(name: str, option: Option) -> Parameter:
    flag, words = option.flag or "--" + name.replace("_", "-"), option.form.split()
    kind: Any = list[str] if "..." in words else (bool, str, tuple[str, str])[len(words)]
    typed = Annotated[kind, typer.Option(flag, metavar=option.form, help=option.help)]
    default = Parameter.empty if option.required else None
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=typed)
