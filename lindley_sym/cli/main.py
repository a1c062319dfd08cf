"""The entry point: find the command, run it, and turn how it ended into an exit status."""

import gc
import io
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from lindley_sym.cli.options import Status, lazy_group, single_command
from lindley_sym.errors import InputError, Undecided

# Each is a module, in the folder named, that holds a function `command` or a group `app`.
COMMANDS = {
    "compare": "calculating",
    "prove": "proving",
    "list": "proving",
    "eval": "calculating",
    "verify": "calculating",
    "derive": "proving",
    "check": "proving",
    "difference": "calculating",
    "update": "calculating",
    "figure": "teaching",
    "book": "teaching",
    "worksheet": "teaching",
    "explore": "teaching",
}


# The status of sysexits.h for a fault in the program itself.
_INTERNAL_ERROR = 70


def _load(name: str) -> typer.Typer:
    module = import_module(f"lindley_sym.cli.{COMMANDS[name]}.{name}")
    if hasattr(module, "app"):
        return module.app
    return single_command(name, module.command, **getattr(module, "SETTINGS", {}))


app = lazy_group(COMMANDS, _load, add_completion=True)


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

    Exit status: 0 done, 1 refuted, 2 bad input, 3 undecided, 70 a fault of ours.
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
    except (BrokenPipeError, SystemExit) as error:
        # Typer answers a closed pipe with status 1, which here would mean "refuted".
        if isinstance(error, SystemExit) and not isinstance(error.__context__, BrokenPipeError):
            raise
        return Status.CLOSED_PIPE
    except Exception as error:
        # Python would end with status 1, which here means "refuted".
        traceback.print_exc()
        return _complain(f"internal error, and no verdict: {error}", _INTERNAL_ERROR)
    return status if isinstance(status, int) else Status.DONE


def _complain(message: str, status: int) -> int:
    print("lindley:", " ".join(message.split()), file=sys.stderr)
    return status


def _after_loading(*_: object) -> None:
    gc.callbacks.remove(_after_loading)
    gc.freeze()
    # What outlives one collection is nearly all remembered terms, so it is seldom looked at again.
    gc.set_threshold(10_000, 500)


def run() -> None:
    """The `lindley` program."""
    # Loading SymPy makes many objects and no garbage; looking for some costs a tenth of the start.
    gc.set_threshold(400_000)
    gc.callbacks.append(_after_loading)
    # A proof uses far more terms than the 1,000 that SymPy remembers.
    os.environ.setdefault("SYMPY_CACHE_SIZE", "50000")
    # Python gives None for a stream that was closed before it started.
    for name, mode in (("stdin", "r"), ("stdout", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    status = main()
    if status in (Status.CLOSED_PIPE, Status.BAD_INPUT):
        # Python flushes once more as it exits, and would report the same failure to write.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.freeze()
    sys.exit(status)
