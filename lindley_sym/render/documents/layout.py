"""A checked proof as the blocks of a document. Every formula here is a side of a kernel fact."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import sympy as sp

from lindley_sym.kernel import Claim, Fact
from lindley_sym.render.chains import Chain, Proof, Reading, Step, lemmas_beneath
from lindley_sym.render.documents import conditions, glossary, hypotheses, lines, prose
from lindley_sym.render.documents import document as doc
from lindley_sym.render.documents.document import Block, Inline, Paragraph, joined
from lindley_sym.render.documents.lines import is_relation, shown
from lindley_sym.render.documents.printed import Printed, describe_lemma, link_to, with_footers
from lindley_sym.render.documents.renaming import renaming
from lindley_sym.render.formulas import PAGE_WIDTH, Row, Typesetter, sides
from lindley_sym.symbolic.notation import Named

DETAILS = ("sketch", "lecture", "full")

_ID = "[a-z0-9]+(?:-[a-z0-9]+)+"
_LINK = re.compile(rf"\b[Tt]heorems? ({_ID}(?:(?:,| and) {_ID})*)|@([\w-]*\w)")


@dataclass(frozen=True)
class Style:
    """`rename` maps old names of variables to new ones. `width` is that of a line, in ems.

    The `working` of a step is written out, folded away for a click to open, or omitted.
    With None, each step is one line and none is numbered, as a worksheet needs.
    Without a `footer`, nothing says that an author's reasons are unchecked, so none is quoted.
    """

    detail: str = "lecture"
    rename: Mapping[str, str] = field(default_factory=dict)
    width: float = PAGE_WIDTH
    working: Literal["written", "folded", "omitted"] | None = None
    footer: bool = True
    # Whether the document has a list of lemmas, to which a proof need only link.
    lists_lemmas: bool = False
    # The one format that is wanted, if that is known.
    format: str = ""


class Layout:
    """One proof on its way to the page. It remembers which names and facts it has shown.

    Its `place` in the document tells its lines from those of other proofs that have no id.
    """

    def __init__(self, proof: Proof, style: Style, place: int = 0) -> None:
        self.proof, self.style, self._name = proof, style, proof.id or place
        self.lines = [self._lines(chain) for chain in proof.chains]
        if style.working:
            self.lines = lines.numbered(proof.chains, self.lines)
        steps = [step for steps in self.lines for step in steps]
        self._labels = {step.label for step in steps} if style.working else set()
        steps += [line for step in steps for line in self._folded(step)]
        self.facts = facts = [*proof.facts, *(step.fact for step in steps)]
        self._shown = set(map(lines.key_of, facts))
        if style.detail == "full":
            seen = set(self._shown)
            facts = facts + [premise for fact in facts for premise in lines.beneath(fact, seen)]
        claims = dict.fromkeys(c for fact in facts for c in (fact.claim, *fact.assumptions))
        readings = (part.reading for part in proof.parts if part.reading)
        formulas = [*claims, *(side for left, _, right in readings for side in (left, right))]
        self.letters, self.renamed = renaming(style.rename, proof, claims)
        self.typesetter = Typesetter(
            formulas,
            style.rename,
            style.width,
            self.letters,
            proof.notation,
            map(shown, proof.parts) if proof.as_typed else (),
            style.format,
        )
        self.variables = {variable.name for variable in self.typesetter.names}
        self._known: list[Named] = []
        self._printed: list[sp.Basic] = []

    def _lines(self, chain: Chain) -> list[Step]:
        if self.style.detail == "sketch":
            return lines.sketched(chain.steps)
        if self.style.working in (None, "omitted"):
            return list(chain.steps)
        return [line for step in chain.steps for line in self._written(step)]

    def _written(self, step: Step) -> list[Step]:
        if step.remark and self.style.detail != "full":
            return [step]
        *working, last = lines.worked(step)
        if working and self.style.working == "folded" and not self._is_one_step():
            return [step]
        return [*working, replace(last, remark=step.remark, explain=tuple)]

    def _folded(self, step: Step) -> list[Step]:
        if self.style.working != "folded" or self.style.detail == "sketch":
            return []
        return [line for line in lines.worked(step) if line is not step]

    def _is_one_step(self) -> bool:
        return sum(len(chain.steps) for chain in self.proof.chains) == 1

    def blocks(self) -> list[Block]:
        return list(with_footers([self.printed()]))

    def printed(self, apart: bool = False) -> Printed:
        """The proof follows its theorem at once, or stands `apart`, as in an appendix."""
        proof = self.proof
        status = "Proved." + f" Source: {proof.source}." * bool(proof.source)
        if any(step.remark for steps in self.lines for step in steps):
            status += " A reason in quotation marks is the author’s, and was not checked."
        theorem, theorem_signs = self._theorem(), self.signs
        return Printed(
            theorem,
            self._argument(apart),
            status,
            self._assumed(),
            hypotheses.letters(self.typesetter),
            theorem_signs,
            self.signs,
            lemmas_beneath(self.facts),
            self.variables,
            self.renamed,
        )

    def _theorem(self) -> doc.Theorem:
        proof = self.proof
        body: list[Block] = []
        opening: list[Inline] = [self.linked(proof.setting)] * bool(proof.setting)
        statistics = hypotheses.statistics(proof)
        if assumed := self._assumed(but=statistics):
            opening.append(("Suppose that ", assumed, "."))
        before: tuple[Claim, ...] | None = None
        for fact in proof.results:
            said = *proof.assumptions, self.stated(fact).left
            extra = tuple(claim for claim in fact.assumptions if claim not in said)
            if extra and extra != before:
                clauses = conditions.phrases(extra, self.typesetter)
                opening.append(("If ", conditions.sentence(clauses), ", then"))
            elif extra != before and (opening or before is not None):
                opening.append("Then" if before is None else "Also,")
            if opening:
                body.append(Paragraph(joined(opening, " ", " ")))
            body.append(self.claim(self.stated(fact)))
            opening, before = [], extra
        assumptions = (side for fact in proof.results for side in sides(fact.assumptions))
        body += self.definitions([*self._printed, *assumptions], statistics)
        return doc.Theorem(self.words(proof.title), proof.id, tuple(body))

    def stated(self, fact: Fact) -> Claim | Reading:
        """A result as the chain that reaches it reads."""
        parts = self.proof.parts
        return next((p.reading for p in parts if p.reading and p.fact is fact), fact.claim)

    def _assumed(self, but: Sequence[Claim] = ()) -> Inline:
        """What every result assumes; empty if nothing."""
        return conditions.sentence(hypotheses.clauses(self.proof, self.typesetter, but))

    def _argument(self, apart: bool) -> doc.Argument:
        self._known += self.unfolded()
        if self.style.working and not apart and self._repeats_theorem():
            body = self._in_words(self.proof.chains[0], self.lines[0][0])
        else:
            pairs = zip(self.proof.chains, self.lines, strict=True)
            body = [block for chain, steps in pairs for block in self.chain(chain, steps)]
        heading: Inline = ("Proof of ", doc.Reference(self.proof.id)) if apart else "Proof"
        if self.style.detail == "sketch":
            heading = heading, " (sketch)"
        return doc.Argument(heading, tuple(body))

    def _repeats_theorem(self) -> bool:
        if list(map(len, self.lines)) != [1] or self.proof.chains[0].prose[-1:] not in ".":
            return False
        (step,), (chain,) = self.lines[0], self.proof.chains
        is_result = [chain.fact.claim] == [fact.claim for fact in self.proof.results]
        plain = not step.label and not self._folded(step)
        return self._is_one_step() and is_result and plain and bool(step.remark or step.reason)

    def _in_words(self, chain: Chain, step: Step) -> list[Block]:
        opening = (self.linked(chain.prose), " ") if chain.prose else ()
        said = Paragraph((opening, "This takes one step: ", self._reason(step), "."))
        return [said, *self._kernel_facts(chain, [step])]

    def unfolded(self) -> list[Named]:
        """The names that need no definition."""
        runs = (run for steps in self.lines for run in lines.calculations(steps))
        return [name for run in runs for name in glossary.explained(run)]

    def words(self, text: str) -> str:
        return prose.rename(text, self.letters)

    def linked(self, text: str) -> Inline:
        """The words, with links in place of "theorems a-b and c-d", and of a line's @label."""
        parts: list[Inline] = []
        end = 0
        for found in _LINK.finditer(text):
            if found[1] or found[2] in self._labels:
                labels = re.findall(_ID, found[1]) if found[1] else [self._label(found[2])]
                parts += (
                    self.words(text[end : found.start()]),
                    joined([*map(doc.Reference, labels)]),
                )
                end = found.end()
        return (*parts, self.words(text[end:]))

    def _label(self, label: str) -> str:
        return f"{self._name}:{label}" if label and label in self._labels else ""

    def _range(self, claims: Iterable[Claim]) -> Inline:
        return conditions.sentence(conditions.phrases(claims, self.typesetter, nouns=True))

    def claim(self, claim: Claim | Reading, reason: Inline = "") -> doc.Display:
        self._printed += *sides(claim.left), *sides(claim.right)
        if isinstance(claim, Claim) and (not is_relation(claim) or conditions.is_of_list(claim)):
            return self.typesetter.display(claim, [])
        return self.typesetter.display(claim.left, [Row(claim.relation, claim.right, reason)])

    def definitions(self, formulas: Iterable[sp.Basic], given: Sequence[Claim] = ()) -> list[Block]:
        names = glossary.introduce(formulas, self._known)
        self._printed += (name.body for name in names)
        groups = self.typesetter.packed([*(Claim(name, "=", name.body) for name in names), *given])
        displays = [self.typesetter.display(g, []) if g[1:] else self.claim(g[0]) for g in groups]
        return [Paragraph("where"), *displays] if groups else []

    def chain(self, chain: Chain, steps: Sequence[Step]) -> list[Block]:
        opening: Inline = self.linked(chain.prose)
        if extra := hypotheses.beyond(_assumed_by(chain), self.proof.assumptions):
            if chain.prose[-1:] in ".":
                opening = opening, " " * bool(chain.prose), "For ", self._range(extra), ","
            else:
                opening = self.linked(chain.prose.rstrip(",:")), ", for ", self._range(extra), ","
        blocks: list[Block] = [Paragraph(opening)] * bool(chain.prose or extra)
        start = len(self._printed)
        blocks += self._displays(steps, chain.fact) if steps else [self.claim(shown(chain))]
        blocks += self.definitions(self._printed[start:])
        return blocks + self._kernel_facts(chain, steps)

    def _displays(self, steps: Sequence[Step], whole: Fact) -> list[Block]:
        """The steps, each with whatever it assumes beyond the `whole` that they prove."""
        displays: list[Block] = []
        for run in lines.calculations(steps):
            if not is_relation(shown(run[0])):
                displays.append(self.claim(shown(run[0])))
                continue
            self._printed += lines.formulas_of(run)
            rows = [self._under(self.row(shown(step), step), step, whole) for step in run]
            displays.append(self.typesetter.display(shown(run[0]).left, rows))
        return displays

    def _under(self, row: Row, step: Step, whole: Fact) -> Row:
        extra = hypotheses.beyond(_assumed_by(step), whole.assumptions)
        return row._replace(reason=(row.reason, ", for ", self._range(extra))) if extra else row

    def row(self, claim: Claim | Reading, step: Step) -> Row:
        details = self._details(step) if self.style.working == "folded" else ()
        return Row(
            claim.relation, claim.right, self._reason(step), details, self._label(step.label)
        )

    def _reason(self, step: Step) -> Inline:
        if step.remark:
            remark = self.linked(step.remark)
            return ("“", remark, "”") if self.style.footer else remark
        # The formulas in a reason were written with no knowledge of the author's notation.
        reason = prose.rename(step.reason, self.typesetter.alphabet.respelt(step.fact.claim.sides))
        return self.linked(reason) if reason else ""

    def _details(self, step: Step) -> tuple[Block, ...]:
        """What a reader finds on opening a step: its working, and the lemmas that it rests on."""
        if not (working := self._folded(step)):
            return ()
        # A name that is defined only here may never be seen.
        outer, visible = self._known, glossary.names_in(sp.Tuple(*lines.formulas_of([step])))
        self._known = [*outer, *visible, *glossary.explained(working)]
        plain = [replace(line, explain=tuple, label="") for line in working]
        blocks = [*self._displays(plain, step.fact), *self.definitions(lines.formulas_of(working))]
        self._known = outer
        if lemmas := lemmas_beneath(line.fact for line in working):
            describe = link_to if self.style.lists_lemmas else describe_lemma
            blocks += Paragraph("This rests on:"), doc.Items(tuple(map(describe, lemmas)))
        return tuple(blocks)

    def _kernel_facts(self, chain: Chain, steps: Sequence[Step]) -> list[Block]:
        blocks: list[Block] = []
        for number, step in enumerate(steps if self.style.detail == "full" else (), 1):
            rule = doc.Emphasis(doc.Verbatim(step.fact.rule))
            premises = list(lines.beneath(step.fact, self._shown))
            ending = ", from these kernel facts:" if premises else "."
            blocks.append(Paragraph((f"Step {number} is by ", rule, ending)))
            for premise in premises:
                reason: Inline = doc.Verbatim(premise.rule)
                if extra := [c for c in premise.assumptions if c not in chain.fact.assumptions]:
                    reason = reason, ", for ", self._range(extra)
                blocks.append(self.claim(premise.claim, reason))
            blocks += self.definitions(sides(tuple(premise.claim for premise in premises)))
        return [doc.Notes(tuple(blocks))] if blocks else []

    @property
    def signs(self) -> list[Inline]:
        """The meanings of the standard signs that have been printed so far."""
        return glossary.signs_in(self._printed, self.typesetter.alphabet.texts)


def _assumed_by(part: Chain | Step) -> list[Claim]:
    """Not the A of "A ⇒ B", which the line itself shows."""
    return [claim for claim in part.fact.assumptions if claim != shown(part).left]
