"""The numbers in a claims file, recomputed from their inputs through the models of `compare`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import sympy as sp
from flint import fmpq

from lindley_sym import errors
from lindley_sym.analyses.catalogue import MODELS, SETTINGS
from lindley_sym.analyses.compare import compare
from lindley_sym.analyses.comparison.results import Comparison
from lindley_sym.choices import choose, plain_spelling
from lindley_sym.data.options import Option
from lindley_sym.errors import InputError, Undecided
from lindley_sym.numerics.evaluate import evaluate
from lindley_sym.numerics.program import as_rational
from lindley_sym.studies.verify.judging import Kind, judge
from lindley_sym.studies.verify.printed import Printed
from lindley_sym.studies.verify.results import CheckedNumber, Verification
from lindley_sym.studies.verify.rounding import Recipe, Span
from lindley_sym.syntax.toml_files import Section, read_toml
from lindley_sym.tails.precision import format_digits

_ABOUT = ("id", "printed", "where", "what", "cause")
_NOT_RESULTS = (*SETTINGS, "null", "mass", "level", "parameter", "notes", "prior_on")
_DECIMAL = re.compile(r"[-−+]?(?=\.?[0-9])[0-9]*\.?[0-9]*(?:[eE][-+]?[0-9]+)?")
# A statistic in a formula, such as the 2.05 of student_sf(2.05, 28).
_STATISTIC = re.compile(
    r"\b((?:normal|student|chi2|f)_(?:sf|cdf)\(\s*-?)([0-9]*\.[0-9]+)(?=\s*[,)])"
)


def check_claims(
    claims: str | os.PathLike[str] | Mapping[str, Any] | None,
    digits: int,
    level: sp.Expr,
    progress: Callable[[Sequence[Section]], Iterable[Section]],
) -> Verification:
    if isinstance(claims, Mapping):
        file, folder = Section(claims, "the claims"), Path()
    else:
        path = _papers() if claims is None else claims
        file, folder = read_toml(path), Path(path).parent
    file = file.only("title", "inputs", "claim")
    sections = file.sections("claim")
    if not sections:
        raise file.error("there are no claims: begin each with a line [[claim]]")
    checked: dict[str, CheckedNumber] = {}
    for number, section in enumerate(progress(sections), 1):
        claim = _check(section, str(number), file.section("inputs"), folder, digits, level)
        if checked.setdefault(claim.id, claim) is not claim:
            raise section.error(f"the id {claim.id!r} is used twice")
    return Verification(file.text("title", ""), tuple(checked.values()))


def _papers() -> Path:
    # Found and not imported, since the proofs beside the file are not needed here.
    from importlib.util import find_spec

    package = find_spec("lindley_sym.derivations")
    return Path(package.origin if package and package.origin else "").with_name("claims.toml")


def _check(
    section: Section, number: str, shared: Section, folder: Path, digits: int, level: sp.Expr
) -> CheckedNumber:
    section = _complete(section, shared)
    where, what, cause = (section.text(key, "") for key in ("where", "what", "cause"))
    printed = section.text("printed")
    is_formula = "formula" in section.entries
    inputs = _rounded_names(section) if is_formula else _model_inputs(section, folder)
    subject = section.text("formula") if is_formula else section.text("quantity", "p_value")
    try:
        recipe, kind = (_of_formula if is_formula else _of_model)(subject, inputs)
        row = judge(Printed.read(printed), recipe, kind, digits, level)
    except (InputError, Undecided) as error:
        fault = InputError if isinstance(error, InputError) else Undecided
        raise fault(f"{section.place}: {error}") from None
    cause = "" if row.agrees else cause
    # The cause that the file gives is better informed than a guess.
    slip = "" if cause else row.slip
    return replace(
        row, id=section.text("id", number), where=where, what=what, cause=cause, slip=slip
    )


def _complete(claim: Section, shared: Section) -> Section:
    """The claim with its keys checked, on top of the shared inputs that it names."""
    if (name := claim.peek("inputs")) is not None:
        if name not in shared.entries:
            raise claim.error(f"there is no table [inputs.{name}]")
        base = shared.section(name)
    else:
        base = Section({}, claim.place)
    model = claim.peek("model") or base.peek("model")
    if model is None:
        if not base.entries:
            claim = claim.only(*_ABOUT, "formula", "rounded", "model", "inputs")
        if "formula" not in claim.entries:
            raise claim.error("give a formula, or a model and its inputs")
        return claim
    with errors.at(claim.place):
        keys = {"model", "quantity", *SETTINGS, *_options(model)}
    own = claim.only(*_ABOUT, "inputs", *sorted(keys))
    return Section({**base.only("where", *sorted(keys)).entries, **own.entries}, claim.place)


def _rounded_names(claim: Section) -> dict[str, Any]:
    rounded = claim.section("rounded")
    return {name: rounded.text(name) for name in rounded.entries}


def _of_formula(formula: str, rounded: dict[str, Any]) -> tuple[Recipe, Kind]:
    statistics: dict[str, str] = {}

    def named(call: re.Match[str]) -> str:
        return call[1] + statistics.setdefault(call[2], f"statistic{len(statistics) + 1}")

    formula = _STATISTIC.sub(named, formula)
    typed = rounded | {name: text for text, name in statistics.items()}

    def compute(point: Mapping[str, fmpq], digits: int) -> str:
        values = {name: as_rational(value) for name, value in point.items()}
        return format_digits(evaluate(formula, digits, values), digits)

    recipe = Recipe(compute, {name: Span.of(Printed.read(text)) for name, text in typed.items()})
    tail = re.fullmatch(
        r"(2\*)?(normal|student|chi2|f)_(sf|cdf)\([^()]*\)", formula.replace(" ", "")
    )
    return recipe, "other" if not tail else "two-sided p" if tail[1] else "one-sided p"


def _model_inputs(claim: Section, folder: Path) -> dict[str, Any]:
    inputs: dict[str, Any] = {}
    forms = {key: option.form for key, option in _options(claim.text("model")).items()}
    for key, value in claim.entries.items():
        if isinstance(value, bool) and forms.get(key) == "":
            inputs[key] = value
        elif isinstance(value, list | tuple) and forms.get(key) != "NAME":
            inputs[key] = claim.texts(key)
        elif key not in (*_ABOUT, "inputs", "quantity"):
            inputs[key] = folder / claim.text(key) if forms.get(key) == "FILE" else claim.text(key)
    return inputs


def _options(model: str) -> dict[str, Option]:
    return MODELS[choose(model, MODELS, "model")].options


def _of_model(quantity: str, inputs: dict[str, Any]) -> tuple[Recipe, Kind]:
    spans = dict(_spans(inputs))

    def compute(point: Mapping[str, fmpq], digits: int) -> str:
        def moved(name: str, typed: Any) -> Any:
            if isinstance(typed, tuple):
                return [moved(f"{name}.{place}", each) for place, each in enumerate(typed)]
            return as_rational(point[name]) if name in point else typed

        result = compare(digits=digits, **{key: moved(key, typed) for key, typed in inputs.items()})
        key = plain_spelling(quantity.partition(".")[0]).replace("-", "_")
        # A comparison computes only what is asked of it; the rest serves to correct a misspelling.
        asked = result.to_json(only=[key]) if isinstance(result, Comparison) else {}
        numbers = dict(_numbers(asked)) or dict(_numbers(result.to_json()))
        return numbers[choose(quantity, numbers, "quantity")]

    is_two_sided = plain_spelling(inputs.get("alternative", "two-sided")) == "two-sided"
    kinds: dict[str, Kind] = {
        "p-value": "two-sided p" if is_two_sided else "one-sided p",
        "bayes-factor-10": "BF₁₀",
        "bayes-factor-01": "BF₀₁",
    }
    return Recipe(compute, spans), kinds.get(plain_spelling(quantity.rpartition(".")[2]), "other")


def _spans(inputs: dict[str, Any]) -> Iterator[tuple[str, Span]]:
    """The rounded inputs that are written as decimals. A formula such as 1/3 is exact."""
    options = _options(inputs["model"])
    for key, value in inputs.items():
        if key in options and (options[key].rounded or (key == "df" and "." in value)):
            items = enumerate(value) if isinstance(value, tuple) else [(None, value)]
            for place, text in items:
                if _DECIMAL.fullmatch(text):
                    yield key if place is None else f"{key}.{place}", Span.of(Printed.read(text))


def _numbers(value: Any, *path: str) -> Iterator[tuple[str, str]]:
    """The results in a comparison's JSON, each with its dotted path. Lists count from 1."""
    if isinstance(value, list) and path[-1].endswith("_interval"):
        value = {"low": value[0], "high": value[1], "1": value[0], "2": value[1]}
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
            if key not in _NOT_RESULTS:
                yield from _numbers(part, *path, str(key))
    elif isinstance(value, str) and value.lstrip("-")[:1].isdigit():
        yield ".".join(path), value
