"""`Model`: a likelihood and a prior, and all that follows from them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import sympy as sp

from lindley_sym.errors import InputError, Undecided
from lindley_sym.input_limits import SEARCH_SECONDS
from lindley_sym.kernel import Claim, Rejected
from lindley_sym.models.agreement import comparison_of
from lindley_sym.models.bayes.evidence import bayes_factor, marginal_likelihood, posterior_mean
from lindley_sym.models.bayes.families import shape_of
from lindley_sym.models.bayes.information import as_matrix, information, jeffreys
from lindley_sym.models.bayes.integration import Improper, integral
from lindley_sym.models.bayes.probability import Found, posterior_density, probability
from lindley_sym.models.bayes.working import Working
from lindley_sym.models.declarations import read_assumptions
from lindley_sym.models.frequentist.exact_tests import ExactTest
from lindley_sym.models.quantities import as_label, named
from lindley_sym.models.quantity import Quantity
from lindley_sym.models.reading.fields import (
    read_formula,
    read_hypothesis,
    read_relations,
    read_variable,
    sympy_objects,
)
from lindley_sym.models.reading.keys import read_specification
from lindley_sym.models.reading.ranges import adopted, solved
from lindley_sym.models.reading.specification import Factor, Observation, Specification
from lindley_sym.models.reading.validity import doubts_about
from lindley_sym.models.statistics.reduction import reduction_of
from lindley_sym.numerics.convert import plain_variable
from lindley_sym.numerics.program import time_limit
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import free
from lindley_sym.syntax.names import Names
from lindley_sym.syntax.toml_files import Section, read_toml
from lindley_sym.tactics.guessing.algebra import plain


class Model:
    """A statistical model, from the keys of a model file or from a `likelihood`.

    Formulas are text or SymPy expressions, and distributions are statements or `sympy.stats`
    variables. Each method returns a `Quantity`, or raises `Undecided` if it has no proof.
    """

    def __init__(self, keys: Mapping[str, Any] | Section | None = None, /, **more: Any) -> None:
        if not isinstance(keys, Mapping | Section | None):
            raise InputError("a model takes keywords or a mapping; for a file, use Model.read")
        section = keys if isinstance(keys, Section) else Section(keys or {}, "the model")
        self.specification = read_specification(Section({**section.entries, **more}, section.place))

    @classmethod
    def read(cls, path: str | os.PathLike[str], **more: Any) -> "Model":
        """The model in a TOML file. Keywords override the file's keys."""
        return cls(read_toml(path), **more)

    def __repr__(self) -> str:
        model = self.specification
        data = ", ".join(each.name.name for each in model.data)
        return f"<Model of {data or 'a likelihood'} in {', '.join(map(str, model.parameters))}>"

    def posterior(self, parameter: Any = None) -> Quantity:
        """The posterior density of one parameter, with the others integrated out."""
        x = self._parameter(parameter)
        with self._working(model := self._with_prior) as work:
            found = posterior_density(work, model.prior_density, x)
            return self._quantity(work, found, "The posterior density")

    def probability(self, hypothesis: Any = None) -> Quantity:
        """The posterior probability that a parameter is beyond a formula, or between two."""
        model, bounds = self._bounds(self._with_prior, hypothesis)
        if any(bound.relation == "=" for bound in bounds):
            raise InputError("a point has no probability under a density: ask for bayes_factor_01")
        with self._working(model, *(bound.right for bound in bounds)) as work:
            found = probability(work, model.prior_density, *bounds)
            return self._quantity(work, found, "The posterior probability")

    def p_value(self, null: Any = None) -> Quantity:
        """The p-value of the exact one-sided test."""
        model = self._about(self.specification, null)
        if model.null.relation == "=" or not model.data:
            raise InputError("a p-value needs data as statements, and a null with <= or >=")
        with self._searching():
            comparison = comparison_of(replace(model, parameters=model.allowed))
            work, earlier, fact = comparison.p_values()
            test = comparison.test
            title = f"The p-value of {test.name}" if isinstance(test, ExactTest) else "The p-value"
            return replace(self._quantity(work, Found(fact), title), earlier=tuple(earlier))

    def expectation(self, function: Any = None) -> Quantity:
        """The posterior mean of a parameter, or of a formula in the parameters."""
        formula = self._parameter() if function is None else read_formula(function, self._names())
        model = _declaring(self._with_prior, formula, function)
        with self._working(model, formula) as work:
            formula = adopted(work.within(model.parameters), formula)
            shown = as_label(formula, model.parameters), work.reduction.shown_data
            name = Named(0, r"\operatorname{E}(#1 \mid #2)", "E(#1 | #2)", *shown)
            return self._quantity(work, posterior_mean(work, formula, name), "The posterior mean")

    def predictive(self, observation: Any = None) -> Quantity:
        """The density, or the mass function, of a new observation: `y_new` for the data `y`."""
        model, new = _with_new(self._with_prior, self._observation(observation))
        with self._working(model, new.density, new.name) as work:
            template = "Pr(#1 | #2)" if new.discrete else "f(#1 | #2)"
            name = named(0, template, new.name, work.reduction.shown_data)
            found = posterior_mean(work, new.density, name)
            if not new.discrete:
                node = integral(found.fact.claim.right, new.name, new.support)
                found = replace(found, shape=shape_of(work.context.without([new.name]), node))
            return self._quantity(work, found, "The predictive distribution")

    def marginal_likelihood(self) -> Quantity:
        """The likelihood averaged over the prior."""
        with self._working(self._with_prior) as work:
            return self._quantity(work, marginal_likelihood(work), "The marginal likelihood")

    def bayes_factor_01(self, null: Any = None) -> Quantity:
        """The evidence for a point null such as `mu = mu0`, against the prior."""
        model = self._about(self._with_prior, null)
        if model.null.relation != "=":
            raise InputError("a Bayes factor needs a point null, such as mu = mu0")
        with self._working(model, model.null.right) as work:
            return self._quantity(work, bayes_factor(work, model.null), "The Bayes factor")

    def fisher_information(self, parameter: Any = None) -> Quantity:
        """The information in all the data: a matrix, but for one parameter or a named one."""
        model = self.specification
        parameters = list(model.parameters) if parameter is None else [self._parameter(parameter)]
        with self._working(model) as work:
            entries = information(work, parameters)
            first, *work.beside = entries.values()
            found = self._quantity(work, Found(first), "The Fisher information")
            if len(parameters) == 1:
                return found
            values = {pair: fact.claim.right for pair, fact in entries.items()}
            return replace(found, name=sp.Symbol("I"), formula=as_matrix(values, parameters))

    def jeffreys_prior(self) -> Quantity:
        """The root of the determinant of the Fisher information."""
        with self._working(self.specification) as work:
            return self._quantity(work, Found(jeffreys(work)), "Jeffreys' prior")

    def _names(self) -> Names:
        return Names({x.name for x in self.specification.symbols})

    def _parameter(self, name: Any = None) -> sp.Symbol:
        return _one_of("parameter", list(self.specification.parameters), name)

    def _observation(self, name: Any) -> Observation:
        if not (data := {each.name: each for each in self.specification.data}):
            raise InputError("a prediction needs data as statements, not a likelihood")
        return data[_one_of("observation", list(data), name)]

    def _bounds(self, model: Specification, given: Any) -> tuple[Specification, list[Claim]]:
        """The model with a hypothesis's variables, and each of its relations, solved."""
        if given is None:
            if model.hypothesis is None:
                raise InputError("give a hypothesis such as mu <= 0, here or as the model's null")
            return model, [model.hypothesis]
        relations = read_relations(given, self._names())
        claims = [read_hypothesis([each], model.parameters) for each in relations]
        model = _declaring(model, inert(sp.Add, *(s for c in claims for s in c.sides)), given)
        return model, [solved(model.constants.context, model.allowed, c) for c in claims]

    def _about(self, model: Specification, given: Any) -> Specification:
        """The model with this hypothesis as its null."""
        model, bounds = self._bounds(model, given)
        return replace(model, hypothesis=read_hypothesis(bounds, model.parameters))

    @cached_property
    def _with_prior(self) -> Specification:
        """With the prior given; or else the one that matches the null's test; or a flat one."""
        model = self.specification
        if model.prior is not None:
            return model
        if not model.data or model.hypothesis is None or model.null.relation == "=":
            return replace(model, prior=())
        with self._searching("give a prior, as no matching one was found"):
            if not (comparison := comparison_of(model)).find_match():
                raise Undecided(f"give a prior, as {comparison.why_no_match}")
            return replace(model, prior=(Factor(comparison.prior),))

    @contextmanager
    def _searching(self, failure: str = "no proof was found") -> Iterator[None]:
        try:
            with time_limit(SEARCH_SECONDS):
                doubts_about(self.specification)
                yield
        except Rejected as error:
            raise Undecided(f"{failure}: {error}") from None
        except Improper as error:
            raise error.of(self.specification) from None

    @contextmanager
    def _working(self, model: Specification, *formulas: sp.Expr) -> Iterator[Working]:
        with self._searching():
            yield Working(reduction_of(model), model.prior_density or sp.S.One, *formulas)

    def _quantity(self, work: Working, found: Found, title: str) -> Quantity:
        sides, doubts = found.fact.claim.sides, doubts_about(self.specification)
        id = "-".join(title.lower().replace("'", "").split()[:3]).removeprefix("the-")
        proof = work.theorem(found.fact, id, title, dict.fromkeys(doubt.words for doubt in doubts))
        return Quantity(*sides, proof, work.reduction, found.shape, found.share, doubts=doubts)


def _one_of(role: str, known: list[sp.Symbol], name: Any) -> sp.Symbol:
    names = ", ".join(map(str, known))
    if name is None and len(known) > 1:
        raise InputError(f"name the {role}: {names}")
    if (x := known[0] if name is None else read_variable(name)) not in known:
        raise InputError(f"{x} is not the {role}: choose from {names}")
    return x


def _declaring(model: Specification, formula: sp.Expr, given: Any) -> Specification:
    """The model with any new variable of a question: real, or as its SymPy symbol says."""
    for each in (each for each in model.data if each.name in free(formula)):
        raise InputError(f"this cannot depend on the data's {each.name}")
    if not (new := free(formula) - model.symbols):
        return model
    own = {plain_variable(x): x for each in sympy_objects(given) for x in each.atoms(sp.Symbol)}
    own = {x: own.get(x, x) for x in sorted(new, key=str)}
    declared = read_assumptions(Section({}, model.place), (), own.values())
    constants = replace(model.constants, ranges={**model.constants.ranges, **declared.ranges})
    symbols = {**model.own_symbols, **own}
    return replace(model, constants=constants.given(*declared.conditions), own_symbols=symbols)


def _with_new(model: Specification, old: Observation) -> tuple[Specification, Observation]:
    """One more observation, with new values of any covariates, as constants of the model."""
    if model.moves(old):
        raise Undecided(f"the support of {old.name} moves with a parameter")
    names = {element: model.fresh(f"{element.base}_new") for element in old.covariates}
    y, constants = model.fresh(f"{old.name}_new"), model.constants
    density, low, high = (plain(part, names) for part in (old.at(y), *old.support))
    new = Observation(y, density, (low, high), old.discrete)
    for element, x in names.items():
        constants = constants.declaring(x, constants.ranges[element.base])
    return replace(model, constants=constants.declaring(y, new.range)), new
