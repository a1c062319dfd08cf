"""Checked proofs and exact digits for p-values, posterior probabilities and Lindley's paradox."""

from importlib import import_module
from typing import Any

# Each name loads on first use, so that `lindley --help` and the tails never wait for SymPy.
_HOMES = {
    "InputError": "errors",
    "Undecided": "errors",
    "book": "teaching.book",
    "check": "engine.check",
    "compare": "models.compare",
    "derive": "engine.derive",
    "difference": "models.difference",
    "evaluate": "symbolic.evaluate",
    "lambdify": "symbolic.lambdify",
    "parse": "symbolic.parser",
    "prove": "derivations",
    "theorems": "derivations",
    "update": "models.update",
    "verify": "studies.verify",
    "worksheet": "teaching.worksheet",
}


def __getattr__(name: str) -> Any:
    if name == "tails":
        return import_module(f"{__name__}.tails")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
