"""Command-line options, made from the inputs that an analysis describes."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer

from lindley_sym.data.options import Option


def with_inputs(**options: Option) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options ahead of its own. It takes them as keywords, None if absent."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        *own, _keywords = signature(command).parameters.values()
        parameters = [*map(_parameter, options, options.values())]
        parameters += (each.replace(kind=Parameter.KEYWORD_ONLY) for each in own)
        command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate


def _parameter(name: str, option: Option) -> Parameter:
    flag, words = option.flag or "--" + name.replace("_", "-"), option.form.split()
    kind: Any = list[str] if "..." in words else (bool, str, tuple[str, str])[len(words)]
    return Parameter(
        name,
        Parameter.KEYWORD_ONLY,
        default=Parameter.empty if option.required else None,
        annotation=Annotated[kind, typer.Option(flag, metavar=option.form, help=option.help)],
    )
