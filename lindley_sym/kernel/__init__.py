"""Facts, rules and cited lemmas: all the code that must be trusted."""

from lindley_sym.kernel.claims import Claim, Rejected, equal, integer
from lindley_sym.kernel.facts import Fact, Lemma

__all__ = ["Claim", "Fact", "Lemma", "Rejected", "equal", "integer"]
