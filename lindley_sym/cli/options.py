"""What the commands share: options, output, progress and exit statuses."""

import json
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand, TyperGroup

from lindley_sym.errors import InputError
from lindley_sym.files import protecting_inputs, reserve_output, write_whole
from lindley_sym.input_limits import MAX_DIGITS

Item = TypeVar("Item")
# From here on, one step inside Arb can take seconds.
_SLOW_DIGITS = 5_000


class Status(IntEnum):
    """How the program ends. The last two are what a shell reports for the matching signal."""

    DONE = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def _reserved(output: Path | None) -> Path | None:
    if output is not None and str(output) != "-":
        reserve_output(output)
    return output


Digits = Annotated[
    int,
    typer.Option("--digits", min=1, max=MAX_DIGITS, metavar="N", help="Significant digits."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Output = Annotated[
    Path | None,
    typer.Option(
        "-o",
        "--output",
        metavar="FILE",
        callback=_reserved,
        help="Write here, not to standard output.",
    ),
]


def _new_app(**settings: Any) -> typer.Typer:
    """Plain help shows brackets as typed and starts quickly."""
    plain: dict[str, Any] = {
        "add_completion": False,
        "rich_markup_mode": None,
        "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 100},
    }
    return typer.Typer(**plain | settings)


def single_command(name: str, function: Callable[..., None], **settings: Any) -> typer.Typer:
    app = _new_app()
    app.command(name, **settings)(function)
    return app


def lazy_group(
    names: Collection[str], load: Callable[[str], typer.Typer], **settings: Any
) -> typer.Typer:
    """A group in which each command is loaded and built only when it is asked for."""

    class Group(TyperGroup):
        def __init__(self, **given: Any) -> None:
            super().__init__(**given)
            self.commands = dict.fromkeys(names)  # type: ignore[assignment]

        def get_command(self, ctx: Any, cmd_name: str) -> Any:
            return typer.main.get_command(load(cmd_name)) if cmd_name in names else None

        def invoke(self, ctx: Any) -> Any:
            with protecting_inputs():
                return super().invoke(ctx)

    return _new_app(cls=Group, **settings)


class FormulaCommand(TyperCommand):
    """A command whose argument may begin with a minus sign, as in `lindley eval -1/3`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = {name for parameter in self.get_params(ctx) for name in parameter.opts}

        def is_formula(word: str) -> bool:
            return word.startswith("-") and word[1:2] not in ("", "-") and word not in options

        return super().parse_args(ctx, [f" {word}" if is_formula(word) else word for word in args])


@contextmanager
def stoppable(digits: int) -> Iterator[None]:
    """For work that writes nothing: let Ctrl-C end the process where Python would not see it."""
    if digits < _SLOW_DIGITS or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, signal.SIG_DFL if callable(handler) else handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def emit(content: str | bytes, output: Path | None = None) -> None:
    """Write a command's result, whole, to `output` or to standard output."""
    if isinstance(content, str) and not content.endswith("\n"):
        content += "\n"
    if output is not None and str(output) != "-":
        write_whole(
            output, content.encode(errors="replace") if isinstance(content, str) else content
        )
        return
    if isinstance(content, bytes) and sys.stdout.isatty():
        raise InputError("this format is not text: name a file with -o")
    try:
        if isinstance(content, str):
            sys.stdout.write(content)
        else:
            sys.stdout.buffer.write(content)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from error


def emit_json(value: Any, output: Path | None = None) -> None:
    emit(json.dumps(value, indent=2, ensure_ascii=False), output)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, with a progress bar on standard error where that is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import track

    yield from track(items, description, total, console=Console(stderr=True), transient=True)


def assignments(
    texts: Sequence[str] | None, option: str, form: str = "NAME=VALUE"
) -> dict[str, str]:
    """The NAME=VALUE pairs of an option that is repeated, or that lists them with commas."""
    if not texts:
        return {}
    from lindley_sym.syntax.statements import split_list

    values: dict[str, str] = {}
    for pair in (pair for text in texts for pair in split_list(text)):
        name, _, value = (part.strip() for part in pair.partition("="))
        if not name or not value:
            raise InputError(f"{option} takes {form}, not {pair[:40]!r}")
        if values.setdefault(name, value) != value:
            raise InputError(f"{option} gives {name[:40]} twice")
    return values
