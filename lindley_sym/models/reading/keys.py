"""A model from its keys: `parameters`, `data` or `likelihood`, `prior`, `null` and the rest."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import sympy as sp

from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim, integer
from lindley_sym.models.distributions import Interval
from lindley_sym.models.reading.fields import (
    Fields,
    read_formula,
    read_hypothesis,
    read_relations,
    read_variable,
    sympy_objects,
)
from lindley_sym.models.reading.laws import is_random, law_of, statement_of
from lindley_sym.models.reading.priors import PriorReader
from lindley_sym.models.reading.ranges import adopted, meeting, solved
from lindley_sym.models.reading.specification import Factor, Observation, Specification, forgetting
from lindley_sym.symbolic.guesses import evaluated
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Each, Element
from lindley_sym.symbolic.terms import free
from lindley_sym.syntax.statements import split_statement
from lindley_sym.syntax.toml_files import Section
from lindley_sym.tactics.guessing.algebra import plain
from lindley_sym.tactics.sampling.assumptions import Assumptions, Range

KEYS = ("parameters", "data", "likelihood", "prior", "null", "size", "assume", "conditions")
KEYS_OF_ONE_STATISTIC = (
    "parameter", "range", "statistic", "support", "discrete", "density", "prior", "null", "size",
    "assume", "conditions",
)  # fmt: skip
MAX_PARAMETERS = 8
MAX_STATEMENTS = 20


def read_specification(section: Section) -> Specification:
    keys = {str(key).strip().lower() for key in section.entries}
    if keys & {"statistic", "density", "support"} and not keys & {"data", "likelihood"}:
        return _OneStatisticReader(Fields(section, KEYS_OF_ONE_STATISTIC)).specification()
    return _Reader(Fields(section, KEYS)).specification()


def _listed(value: Any) -> list[Any]:
    items = list(value) if isinstance(value, list | tuple) else [value]
    if len(items) > MAX_STATEMENTS:
        raise InputError(f"the limit is {MAX_STATEMENTS} entries")
    return items


class _Reader:
    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        # What has been read under each key, to be checked once the declarations are known.
        self.formulas = defaultdict[str, list[sp.Expr]](list)
        self.given_ranges: dict[sp.Symbol, Interval] = {}
        self.data: dict[sp.Symbol, Observation] = {}
        self.likelihood: sp.Expr | None = None
        self.parameters = self.read_parameters()
        self.read_data()
        self.priors = PriorReader(fields, self.parameters)
        self.read_each("prior", self.priors.read)
        self.formulas["prior"] += self.priors.formulas

    def read_each(self, key: str, read: Callable[[Any], None]) -> None:
        if key in self.fields:
            with self.fields.reading(key) as value:
                for each in _listed(value):
                    if is_random(each):
                        self.fields.objects += sympy_objects(statement_of(each)[2])
                    read(each)

    def read_data(self) -> None:
        fields = self.fields
        if is_random(fields.entries.get("likelihood")) and "data" not in fields:
            fields.entries["data"] = fields.entries.pop("likelihood")
        if ("data" in fields) == ("likelihood" in fields):
            raise fields.section.error("give either data, as statements, or a likelihood")
        self.read_each("data", self.read_observation)
        if "likelihood" in fields:
            with fields.reading("likelihood") as value:
                self.likelihood = fields.finite(value)
            self.formulas["likelihood"].append(self.likelihood)

    def read_null(self, value: Any) -> Claim:
        return read_hypothesis(read_relations(value, self.fields.names), self.parameters)

    def read_parameters(self) -> list[sp.Symbol]:
        fields = self.fields
        if random := list(filter(is_random, _listed(fields.entries.get("prior")))):
            fields.entries.setdefault("parameters", random)
        with fields.reading("parameters") as value:
            parameters = list(
                map(read_variable, value if isinstance(value, Mapping) else _listed(value))
            )
            if not 0 < len(parameters) <= MAX_PARAMETERS:
                raise InputError(f"there must be from 1 to {MAX_PARAMETERS}")
            if len(set(parameters)) < len(parameters):
                raise InputError("a parameter is given twice")
            fields.declare(*parameters)
            if isinstance(value, Mapping):
                ranges = map(fields.interval, value.values())
                self.given_ranges = dict(zip(parameters, ranges, strict=True))
                self.formulas["parameters"] += chain(*self.given_ranges.values())
        return parameters

    def read_observation(self, value: Any) -> None:
        fields, index, count = self.fields, None, sp.S.One
        if is_random(value):
            subject, family, arguments = statement_of(value)
            name = read_variable(subject)
        elif isinstance(value, str):
            statement = split_statement(value)
            family, arguments = statement.family, statement.arguments
            base, _, bracket = statement.subject.replace(" ", "").partition("[")
            if bracket != (statement.index and f"{statement.index}]"):
                raise InputError("write a sample as y[i] ~ … for i in 1..n, and one value as y ~ …")
            name = read_variable(base)
            if statement.index:
                index, count = read_variable(statement.index), fields.finite(statement.count)
                fields.declare(index)
        else:
            raise InputError("each entry is a statement in quotes, such as y ~ poisson(r)")
        if name in (*self.parameters, index, *self.data):
            raise InputError(f"the name {name} is used twice")
        fields.declare(name)
        own = {} if index is None else {Element(name, index): name}
        read = [plain(read_formula(each, fields.names), own, inert) for each in arguments]
        law = law_of(family, read, name)
        if any(name in free(part) for part in (*law.arguments, *law.support, count)):
            raise InputError(f"the distribution of {name} cannot depend on {name}")
        observation = Observation(**vars(law), index=index, count=evaluated(count))
        for element in observation.covariates:
            if element.indices != (index,) or element.base in (*self.parameters, name):
                raise InputError(f"{element} must be a known list, with the index of its sample")
        self.data[name] = observation
        self.formulas["data"] += law.density, *law.support, count

    def specification(self) -> Specification:
        fields, parameters = self.fields, self.parameters
        null = None
        if "null" in fields:
            with fields.reading("null") as value:
                null = self.read_null(value)
            self.formulas["null"] += null.left, null.right
        size = fields.variable("size") if "size" in fields else None
        known, of_data = self.assumptions()
        try:
            wide = self.allowing(known)
        except InputError:
            wide = self.allowing(self.inside_prior(known)[0])
        known, prior = self.inside_prior(wide)
        # A density of the user's own, too, may be one only inside the prior's support.
        is_narrowed = known != wide and not self.are_densities(wide) and self.are_densities(known)
        allowed = self.ranges(known if is_narrowed else wide)
        constants, varying = forgetting(known, parameters), {*parameters, *self.data}
        for claim in (c for c in constants.claims if free(c) & varying):
            raise fields.error("assume", f"{claim} must be said as a range or a support")
        if null:
            with fields.reading("null"):
                null = solved(constants.context, allowed, null)
        model = Specification(
            parameters=self.ranges(known),
            allowed=allowed,
            data=tuple(self.data.values()),
            likelihood=self.likelihood and adopted(known.context, self.likelihood),
            prior=prior,
            hypothesis=null,
            size=size,
            constants=constants,
            of_data=of_data,
            place=fields.section.place,
            own_symbols=fields.own_symbols(),
        )
        _require_used(model)
        return replace(model, data=tuple(_tidied(model, each) for each in model.data))

    def assumptions(self) -> tuple[Assumptions, tuple[Claim, ...]]:
        """What is declared of the parameters and the constants, and what of the data."""
        fields, formulas, observed = self.fields, self.formulas, self.data
        indices = {each.index for each in observed.values()} - {None}
        # The place of a name in a distribution says all that there is to declare.
        arguments = (x for each in observed.values() for x in (each.count, *each.arguments))
        bare = [x for x in (*arguments, *self.priors.arguments) if x.is_Symbol]
        declared = fields.assumptions([*self.parameters, *observed, *indices, *bare])
        for key, parts in formulas.items():
            for part in parts:
                declared.require_declared(part, f"{fields.section.place}: {key}")
                for x in (
                    free(part) & {*observed, *indices} if key not in ("data", "density") else ()
                ):
                    raise fields.error(key, f"this cannot depend on the data's {x}")
        for each in observed.values():
            for x in each.symbols & {*observed, *indices} - {each.name, each.index}:
                raise fields.error("data", f"{each.name} must be independent of {x}")
            if free(each.count) & set(self.parameters):
                raise fields.error("data", "the size of a sample cannot be a parameter")

        lists = {e.base for parts in formulas.values() for f in parts for e in f.atoms(Element)}
        samples = {x for x, each in observed.items() if each.index is not None}
        declared = replace(declared, lists=frozenset(lists | samples))
        of_data = tuple(claim for claim in declared.claims if free(claim) & set(observed))
        for claim in of_data:
            if free(claim) & set(self.parameters) or (
                free(claim) & samples and type(claim.left) is not Each
            ):
                raise fields.error("assume", f"{claim} cannot be assumed of the data")
        known = Assumptions(
            {x: r for x, r in declared.ranges.items() if x not in (*observed, *indices)},
            tuple(claim for claim in declared.conditions if claim not in of_data),
            frozenset(lists),
        )
        for x, ends in self.given_ranges.items():
            known = known.declaring(x, Range(*(adopted(known.context, end) for end in ends)))
        for x in self.parameters:
            if known.ranges[x].whole:
                raise fields.error("assume", f"the parameter {x} must be continuous")
            known = known.declaring(x, Range(known.ranges[x].low, known.ranges[x].high))
        return known, of_data

    def allowing(self, known: Assumptions) -> Assumptions:
        """Narrowed until the data have their distributions."""
        statements = self.data.values() if "data" in self.fields else ()
        # One with fewer parameters comes first, as it may settle what another leaves open.
        for each in sorted(statements, key=lambda each: len(each.symbols & set(self.parameters))):
            rows = [] if each.index is None else each.indices.claims(each.index)
            size = [integer(each.count), Claim(each.count, ">=", 1)] * bool(rows)
            with self.fields.reading("data"):
                known = meeting(known, size, self.parameters)
                known = meeting(known, each.needs, self.parameters, rows)
        return known

    def inside_prior(self, known: Assumptions) -> tuple[Assumptions, tuple[Factor, ...] | None]:
        if "prior" not in self.fields:
            return known, None
        with self.fields.reading("prior"):
            return self.priors.factors(known)

    def are_densities(self, known: Assumptions) -> bool:
        return all(
            known.context.assume(*each.range.claims(x)).reasoner().holds(Claim(each.density, ">="))
            for x, each in self.data.items()
            if not each.family
        )

    def ranges(self, known: Assumptions) -> dict[sp.Symbol, Interval]:
        found = {x: (known.ranges[x].low, known.ranges[x].high) for x in self.parameters}
        for x, ends in found.items():
            if any(free(end) & set(found) for end in ends):
                raise self.fields.error("assume", f"the range of {x} depends on a parameter")
        return found


class _OneStatisticReader(_Reader):
    """The keys that give one statistic by its density, where the null is only a value."""

    def read_parameters(self) -> list[sp.Symbol]:
        theta = self.fields.variable("parameter")
        self.given_ranges[theta] = self.read_interval("range")
        return [theta]

    def read_interval(self, key: str) -> Interval:
        with self.fields.reading(key) as value:
            self.formulas[key] += (ends := self.fields.interval(value))
        return ends

    def read_data(self) -> None:
        fields = self.fields
        if (t := fields.variable("statistic")) in self.parameters:
            raise fields.error("statistic", f"{t} is already the parameter")
        with fields.reading("density") as value:
            self.formulas["density"].append(density := fields.finite(value))
        support, discrete = self.read_interval("support"), fields.section.flag("discrete", False)
        self.data[t] = Observation(t, density, support, discrete)

    def read_null(self, value: Any) -> Claim:
        return Claim(self.parameters[0], "<=", self.fields.finite(value))


def _tidied(model: Specification, observation: Observation) -> Observation:
    context = model.around(observation).context
    low, high = (adopted(context, end) for end in observation.support)
    return replace(observation, density=adopted(context, observation.density), support=(low, high))


def _require_used(model: Specification) -> None:
    sampling, factors = model.sampling_symbols, model.prior or ()
    # A parameter may also reach the data through the prior of another.
    tied = (free(each.density) for each in factors)
    above = {x for group in tied if len(group & set(model.parameters)) > 1 for x in group}
    for x in (x for x in model.parameters if x not in sampling and x not in above):
        message = f"the data cannot identify {x}: their distribution does not depend on it"
        raise model.error("parameters", message)
    if model.size is not None and (model.size not in sampling or model.size in model.parameters):
        raise model.error("size", f"the data's distribution does not depend on {model.size}")
