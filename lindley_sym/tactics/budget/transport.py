"""Values on their way between two of our own processes.

A fact travels as the rule applications that made it, so the receiver's kernel checks it afresh. A
formula travels exactly as typed: SymPy's own pickling would turn x/x into 1.
"""

import io
import pickle
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import sympy as sp

from lindley_sym.kernel import Claim, Context, Fact
from lindley_sym.kernel.lemmas import identities
from lindley_sym.numerics.program import check_time
from lindley_sym.render.chains import Step
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Limit
from lindley_sym.symbolic.vocabulary import ARITY

_LITERAL = {sp.Add, sp.Mul, sp.Pow, sp.Integral, sp.Sum, sp.Product, sp.Derivative, Limit, *ARITY}


def _replay(rule: Callable[..., Fact], args: tuple[Any, ...], named: dict[str, Any]) -> Fact:
    check_time()
    return rule(*args, **named)


def _citation(claim: Claim) -> Fact:
    return next(f for f in vars(identities).values() if type(f) is Fact and f.claim == claim)


class _Packer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is Fact:
            return (_replay, value.origin) if value.origin else (_citation, (value.claim,))
        if kind is Context:
            return Context, (value.assumptions, value.facts)
        if kind is Step and value.method:
            return replace(value, method=()).__reduce_ex__(pickle.DEFAULT_PROTOCOL)
        return (inert, (kind, *value.args)) if kind in _LITERAL else NotImplemented


def pack(value: Any) -> bytes:
    packed = io.BytesIO()
    _Packer(packed).dump(value)
    return packed.getvalue()


def unpack(packed: bytes) -> Any:
    """Raises `Rejected` if the kernel does not accept a fact in it."""
    return pickle.loads(packed)
