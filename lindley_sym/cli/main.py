"""The entry point: find the command, run it, and turn how it ended into an exit status."""

import gc
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from lindley_sym.cli.options import Status, new_group
from lindley_sym.errors import InputError, Undecided

# Each is a module of this package that holds a function `command` or a group `app`.
COMMANDS = (
    "compare",
    "prove",
    "list",
    "eval",
    "verify",
    "derive",
    "check",
    "difference",
    "update",
    "figure",
    "book",
    "worksheet",
    "explore",
)


class _Commands(Mapping[str, Any]):
    """The commands by name, each built only when it is asked for."""

    def __getitem__(self, name: str) -> Any:
        if name not in COMMANDS:
            raise KeyError(name)
        try:
            module = import_module(f"lindley_sym.cli.{name}")
        except ModuleNotFoundError as error:  # UNTIL-ALL-EXIST
            raise KeyError(name) from error
        group = getattr(module, "app", None)
        if group is None:
            group = new_group()
            group.command(name, **getattr(module, "SETTINGS", {}))(module.command)
        return typer.main.get_command(group)

    def __iter__(self) -> Iterator[str]:
        return iter(COMMANDS)

    def __len__(self) -> int:
        return len(COMMANDS)


class _Lindley(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _Commands()  # type: ignore[assignment]

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)


app = new_group(cls=_Lindley, add_completion=True)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"lindley {version('lindley-sym')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _lindley(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Checked proofs and exact digits for p-values, posterior probabilities and Lindley's paradox.

    \b
    Examples:
      lindley compare binomial --successes 28298 --trials 56099
      lindley prove binomial-limit

    Exit status: 0 done, 1 refuted, 2 bad input, 3 undecided.
    """
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line in this process and return its exit status."""
    try:
        status = typer.main.get_command(app).main(arguments, "lindley", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        return _complain(error.format_message(), Status.BAD_INPUT)
    except InputError as error:
        return _complain(str(error), Status.BAD_INPUT)
    except Undecided as error:
        return _complain(f"undecided: {error}", Status.UNDECIDED)
    except MemoryError:
        return _complain("undecided: out of memory", Status.UNDECIDED)
    except (KeyboardInterrupt, typer.Abort):
        return Status.INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would report the same closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.CLOSED_PIPE
    return status if isinstance(status, int) else Status.DONE


def _complain(message: str, status: Status) -> Status:
    print("lindley:", " ".join(message.split()), file=sys.stderr)
    return status


def run() -> None:
    """The `lindley` program."""
    # Loading SymPy makes many objects and no garbage; looking for some costs a fifth of the start.
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    sys.exit(status)
