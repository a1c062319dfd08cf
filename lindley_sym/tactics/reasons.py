"""The reason for a step, as its own proof gives it."""

import re
from collections.abc import Callable, Collection, Iterator

import sympy as sp

from lindley_sym.kernel import Fact, Rejected
from lindley_sym.render.formulas import text
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.terms import range_of
from lindley_sym.tactics.identities.large_counts import is_generalised
from lindley_sym.tactics.inequalities.data import is_by_convexity

_TILTING = "differentiation in an exponential family"
# The kernel's rules in a student's words, the most telling first.
_WORDS = {
    "induction": "induction",
    _TILTING: "differentiate under the integral sign",
    "differentiation under the integral": "differentiate under the integral sign",
    "Scheffé's lemma": "the densities converge, and by Scheffé's lemma so do the tails",
    "change of order": "change the order",
    "change of variable": "a substitution",
    "citation": "a standard identity",
    "telescoping": "the terms cancel in pairs",
    "fundamental theorem of calculus": "an antiderivative",
    "change of index": "shift the index",
    "additivity": "split the range",
    "writing out": "write out the terms",
    "differentiation": "differentiate",
    "expansion": "compare the leading terms",
    "continuity": "continuity",
    "termwise": "term by term",
    "instance": "laws of the functions",
    "cases": "take each sign in turn",
}
# The theorems that are built into a rule.
_THEOREMS = {
    "expansion": "Taylor's theorem",
    "fundamental theorem of calculus": "the fundamental theorem of calculus",
    "differentiation": "the fundamental theorem of calculus",
    "squeeze": "the squeeze theorem",
}
# Bayes' theorem is how a posterior is defined, so no rule stands behind it.
_DEFINITIONS = r"Bayes'(?:s)? (?:theorem|rule)"
_THEOREM_ID = r"[a-z]+(?:-[a-z]+)+"
_NAMED_RESULT = re.compile(r"\b(?:theorem|lemma)s?\b|\b[A-Z][\w–-]+(?:'s|s') [a-z]+", re.UNICODE)


def _applies_a_law(fact: Fact) -> bool:
    if fact.rule != "instance":
        return False
    law = fact.premises[-1]
    # A logarithmic moment is an instance of a fact that was proved for this step alone.
    return law.rule != "citation" and not any(p.rule == _TILTING for p in law.premises)


def grounds(fact: Fact, is_last: Callable[[Fact], bool] = _applies_a_law) -> Iterator[Fact]:
    """The fact and those beneath it. How a general law was proved says nothing of its use here."""
    seen, pending = {fact}, [fact]
    while pending:
        yield (current := pending.pop(0))
        if not is_last(current):
            pending += [premise for premise in current.premises if premise not in seen]
            seen.update(current.premises)


def require_borne_out(reason: str, fact: Fact, theorems: Collection[str]) -> None:
    """A reason may name only the fact's own lemmas, and these `theorems` by their ids."""
    words = re.sub(_DEFINITIONS, "", reason.replace("’", "'"))
    for cited in re.findall(rf"\b[Tt]heorems? {_THEOREM_ID}(?:(?:,| and) {_THEOREM_ID})*", words):
        if set(re.findall(_THEOREM_ID, cited)).issubset(theorems):
            words = words.replace(cited, "")
    names = [lemma.name.removeprefix("The ") for lemma in fact.lemmas]
    names += [_THEOREMS[each.rule] for each in grounds(fact) if each.rule in _THEOREMS]
    for name in names:
        words = re.sub(re.escape(name), "", words, flags=re.IGNORECASE)
    # "Stirling's series" is also "Stirling's formula".
    for owner in re.findall(
        r"\w+'s", " ".join(lemma.name + " " + lemma.statement for lemma in fact.lemmas)
    ):
        words = re.sub(rf"{owner} (?:formula|series|approximation)", "", words)
    if _NAMED_RESULT.search(words.replace("Student's", "")):
        raise Rejected("the reason names a result that the proof of the step does not use")


def _substitution(change: Fact) -> str:
    """The witness of a change of variable, unless both variables have one name."""
    if change.origin is None:
        return ""
    _, old, new, path = change.origin[1]
    x, u = range_of(old).variable, range_of(new).variable
    return "" if x in (u, path) else f"substitute ‹{text(x)} = {text(path)}›"


def gist(fact: Fact) -> str:
    """The main idea of a fact's proof, in a few words. It takes no search."""
    if is_generalised(fact):
        return "the same identity in letters"
    if any(map(is_by_convexity, grounds(fact))):
        return "Jensen's inequality, from the tangent at the mean"
    rules = {each.rule: each for each in grounds(fact)}
    rule = next((rule for rule in _WORDS if rule in rules), None)
    if "telescoping" in rules and fact.claim.right.has(Tail) and rule == "citation":
        return "each term is a difference of two tails, and these cancel in pairs"
    if rule == "citation":
        (lemma,) = rules[rule].lemmas
        return lemma.name.replace("The ", "the ", 1)
    if rule == "change of variable":
        return _substitution(rules[rule]) or _WORDS[rule]
    integrates = fact.claim.left.has(sp.Integral) or fact.claim.right.has(sp.Integral)
    if rule == "fundamental theorem of calculus" and not integrates:
        return "the sign of a derivative"
    return _WORDS[rule] if rule else "algebra"
