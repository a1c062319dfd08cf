"""The steps of a document, each with all that is needed to judge it by itself."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, product

from lindley_sym import errors
from lindley_sym.engine.documents.reading import wording
from lindley_sym.engine.documents.reading.chains import Chain, Display, display_of
from lindley_sym.engine.documents.reading.declared import Declared
from lindley_sym.engine.documents.reading.notation import Notation, uses_in
from lindley_sym.engine.documents.reading.passages import Passage, passages
from lindley_sym.engine.documents.reading.remarks import (
    NAME,
    Remark,
    by_kind,
    redefined,
    remarks_in,
)
from lindley_sym.engine.documents.reading.sources import Place, Source
from lindley_sym.engine.documents.reading.statements import Formula, Index, Statement, stem
from lindley_sym.engine.documents.reading.units import DEFINES, Unit
from lindley_sym.engine.documents.reading.wording import words_of
from lindley_sym.render.formulas import latex
from lindley_sym.syntax.formulas import parse_relations
from lindley_sym.syntax.latex.macros import pieces_of

BOUNDS = ("<", "<=", ">", ">=")
_STEPS = ("=", DEFINES, "≈", "∝", *BOUNDS)
_LONGEST_PAIRED = 12
# Passages that a topic is taken to last for.
_SECTION = 30
_LOCAL_TOPICS = frozenset({"several dimensions", "other numbers"})
# Stands for every letter that has been given a special value.
SPECIAL_CASES = ""


@dataclass(frozen=True)
class Step:
    place: Place
    left: Formula
    sign: Unit
    right: Formula
    # Which chain it is in, and which link of how many.
    link: tuple[int, int]
    links: int
    passage: int
    # The passages whose statements are plainly meant for it.
    near: range
    cues: wording.Cues
    # The letters that the whole document, and the text just before it, speak of.
    remarks: Mapping[str, frozenset[str]]
    own_remarks: Mapping[str, frozenset[str]]
    # The last passage before it that took each letter's earlier meaning away.
    lapses: Mapping[str, int]
    # The other formulas of its chain that come before it.
    earlier: tuple[Formula, ...]
    # The first formula of its chain.
    head: Formula
    # The formulas that its chain equates to it, just before and just after.
    before: Formula | None
    after: Formula | None
    # Whether it is unclear where one of its sides starts or ends.
    is_unsure: bool
    # Whether a comment asks for it to be skipped.
    is_waived: bool
    has_differentials: bool
    # Whether the words of the whole document only narrate, and so state no fact.
    is_bare: bool
    topics: frozenset[str]
    notation: Notation
    declared: Declared
    statements: tuple[Statement, ...] = ()

    @property
    def is_first(self) -> bool:
        return self.link[1] == 0

    @property
    def described(self) -> frozenset[str]:
        """The letters of which the document says something that is not understood."""
        return frozenset(map(stem, self.remarks["all"] - self.remarks["measure"]))

    def may_rest_on(self, statement: Statement) -> bool:
        """Whether it is an equation, and neither this step nor drawn from it by its chain."""
        is_own = statement.link[0] == self.link[0] and statement.link >= self.link
        return statement.relation == "=" and not is_own


@dataclass
class _Walk:
    source: Source
    declared: Declared
    parts: list[Passage]
    displays: dict[int, Display]
    notation: Notation
    remarks: dict[int, Remark]
    is_bare: bool
    lapses: dict[str, int] = field(default_factory=dict)
    index: Index = field(default_factory=Index)
    chains: int = 0
    # The last display, its last formula, and what was said round it.
    last: tuple[int, str, wording.Cues] = (-1, "", wording.Cues())

    def steps(self) -> Iterator[Step]:
        is_waived = False
        self.state(_as_latex(self.declared.equations), 0, 0)
        for number, part in enumerate(self.parts):
            if part.kind == "directive":
                is_waived |= self.obey(part, number)
            elif part.kind == "inline":
                self.record(self.displays[number], number)
                self.record_remark(number)
            elif part.kind == "display":
                yield from self.displayed(number, is_waived)
                is_waived = False
            elif wording.TURN.search(part.text):
                self.lapses[SPECIAL_CASES] = number

    @cached_property
    def all_remarks(self) -> Mapping[str, frozenset[str]]:
        return by_kind(self.remarks.values())

    def obey(self, directive: Passage, number: int) -> bool:
        """Take in a comment. Returns whether it asks to skip the next display."""
        comment, start = directive.pieces[0].text[1:], directive.pieces[0].start
        if comment.lower() == "skip":
            return True
        known = len(self.declared.equations)
        with errors.at(str(self.source.place(start))):
            self.declared = self.declared.with_comment(comment)
        self.state(_as_latex(self.declared.equations[known:]), number, start)
        return False

    def state(self, formula: str, number: int, start: int) -> None:
        """Take in a formula that is not written as such in the document."""
        pieces = [piece._replace(start=start) for piece in pieces_of(formula)]
        self.record(display_of(pieces), number)

    def formulas(self, chain: Chain) -> list[Formula]:
        names = self.notation.names_for(uses_in(chain.sides, self.notation.words), self.declared)
        return [Formula.read(side, names) for side in chain.sides]

    def record(self, display: Display, number: int) -> None:
        for chain in display.chains:
            if chain.signs:
                self.chains += 1
                self.file(chain, self.formulas(chain), number, is_inline=True)

    def record_remark(self, number: int) -> None:
        """Take "let w be negative" as w < 0, and as the end of what w was before.

        The value in "if p = 1/2, the coin is fair" ends with its sentence.
        """
        if remark := self.remarks.get(number):
            for name, sign in product(remark.written, remark.kinds & {*BOUNDS}):
                self.state(f"{name} {sign} 0", number, self.parts[number].pieces[0].start)
            if "renamed" in remark.kinds:
                self.lapses |= dict.fromkeys(remark.letters, number)
            is_over = "=" in self.parts[number].text and "." in self.parts[number + 1].text
            if "supposed" in remark.kinds and is_over:
                self.lapses |= dict.fromkeys(remark.letters, number + 1)

    def file(self, chain: Chain, sides: list[Formula], number: int, is_inline: bool) -> None:
        """A name equals each side that equations join it to. Other links stand as they are."""
        counts = "dots" in self.parts[number].text and sides[-1].text.strip().isdigit()
        signs = [{DEFINES: "="}.get(sign.text, sign.text) for sign in chain.signs]
        places, cues = range(len(sides)), self.last[2]
        is_declared = self.parts[number].kind not in ("inline", "display")
        standing = is_inline, is_inline or cues.defining, is_declared
        pairs = combinations(places, 2) if len(sides) <= _LONGEST_PAIRED else ()
        ends = ((a, b) for b in places[1:] for a in (0, b - 1))
        for a, b in dict.fromkeys((*pairs, *ends)):
            left, right = sides[a], sides[b]
            is_named = left.subject is not None or right.subject is not None
            is_value = right.draft is not None and right.draft.is_Number
            if set(signs[a:b]) == {"="}:
                is_claim = left.unknowns == right.unknowns and not (is_inline or cues.solving)
                is_own = b == 1 and not is_claim
                wanted = not (counts and is_named) and (is_named or is_own or (is_value and a == 0))
            else:
                wanted = is_inline and b == a + 1 and signs[a] in (*BOUNDS, "∈")
            if wanted:
                place, link = self.source.place(chain.signs[b - 1].start), (self.chains, b - 1)
                self.index.add(Statement(left, signs[a], right, place, number, link, *standing))

    def displayed(self, number: int, is_waived: bool) -> Iterator[Step]:
        display, (previous, carried, earlier_cues) = self.displays[number], self.last
        main = [chain for chain in display.chains if chain.signs and not _is_remark(chain)]
        cues, reach = self.cues(number, previous, main)
        if earlier_cues.solving and all(len(chain.signs) == 1 for chain in main):
            cues = replace(cues, supposing=True)
        self.last = number, main[-1].sides[-1] if main else "", cues
        lead = range(max(previous + 1, number - _SECTION), number)
        own_remarks = by_kind(self.remarks[at] for at in lead if at in self.remarks)
        # A long paper may speak of matrices in one section only.
        around = words_of(self.parts[max(0, number - _SECTION) : number + 4])
        topics = self.notation.topics - (_LOCAL_TOPICS - wording.topics_of(around))
        for remark in (*display.words, *display.remarks):
            for part in passages(pieces_of(remark, 0)):
                if part.kind == "inline" and self.parts[number].pieces:
                    self.state(part.text, number, self.parts[number].pieces[0].start)
        for chain in filter(lambda chain: chain.signs, display.chains):
            self.chains += 1
            goes_on = chain is display.chains[0] and not chain.sides[0].strip() and carried
            chain.sides[0] = carried if goes_on else chain.sides[0]
            sides = self.formulas(chain)
            self.file(chain, sides, number, is_inline=chain not in main)
            equates = [*(sign.text == "=" for sign in chain.signs), False]
            for place, sign in enumerate(chain.signs if chain in main else ()):
                if sign.text in _STEPS and sides[place].text.strip():
                    pair = chain.sides[place : place + 2]
                    yield Step(
                        place=self.source.place(sign.start),
                        left=sides[place],
                        sign=sign,
                        right=sides[place + 1],
                        link=(self.chains, place + bool(goes_on)),
                        links=len(chain.signs) + bool(goes_on),
                        passage=number,
                        near=range(previous, reach + 1),
                        cues=cues,
                        remarks=self.all_remarks,
                        own_remarks=own_remarks,
                        lapses=dict(self.lapses),
                        earlier=tuple(sides[max(0, place - _LONGEST_PAIRED) : place]),
                        head=sides[0],
                        before=sides[place - 1] if equates[place - 1] else None,
                        after=sides[place + 2] if equates[place + 1] else None,
                        is_unsure=bool(chain.unsure & {place, place + 1}),
                        is_waived=is_waived,
                        has_differentials=uses_in(pair, self.notation.words).differentials,
                        is_bare=self.is_bare and cues.narrating,
                        topics=topics,
                        notation=self.notation,
                        declared=self.declared,
                    )

    def cues(self, number: int, previous: int, main: list[Chain]) -> tuple[wording.Cues, int]:
        """What is said round a display, and the last passage that is about it."""
        display, following = self.displays[number], []
        for part in self.parts[number + 1 : number + 40]:
            if part.kind == "display":
                break
            following.append(part)
        before = words_of(self.parts[max(previous + 1, number - 40) : number])
        after = words_of(following)
        asides = (chain for chain in display.chains if chain not in main)
        is_bounded = any(sign.text in (*BOUNDS, "∈") for chain in asides for sign in chain.signs)
        is_single = all(len(chain.signs) == 1 for chain in main)
        cues = wording.cues_of(before, display, after, is_bounded, is_single)
        is_system = is_single and len(main) > 1 and not cues.identity
        cues = replace(
            cues, solving=cues.solving or display.implies, supposing=cues.supposing or is_system
        )
        return cues, number + 2 * wording.continuation(after).count(wording.FORMULA)


def _is_remark(chain: Chain) -> bool:
    """Whether a chain only says for which values another holds, as "i = 1" and "x > 0" do."""
    is_short = bool(NAME.fullmatch(chain.sides[0]))
    is_bound = all(sign.text != "=" for sign in chain.signs)
    return chain.is_aside and (is_bound or (is_short and len(chain.signs) == 1))


def _as_latex(equations: tuple[str, ...]) -> str:
    return ", ".join(latex(claim) for each in equations for claim in parse_relations(each))


def steps_of(source: Source, declared: Declared) -> list[Step]:
    parts = list(passages(source.pieces))
    displays = {
        number: display_of(part.pieces)
        for number, part in enumerate(parts)
        if part.kind in ("inline", "display")
    }
    formulas = [side for each in displays.values() for chain in each.chains for side in chain.sides]
    topics = wording.topics_of(" ".join(part.text for part in parts))
    mentions = [
        at for at, part in enumerate(parts) if "matri" in part.text and part.kind == "prose"
    ]
    beside = (part for at in mentions for part in parts[max(0, at - 5) : at + 6])
    described = [part.text for part in beside if part.kind == "inline"]
    remarks = remarks_in(parts)
    notation = Notation.of(formulas, described, topics, redefined(remarks.values()))
    notation.uses.called |= by_kind(remarks.values())["function"]
    # That x ∈ {0, 1}, or that X has some law, is a fact too.
    signs = {sign.text for each in displays.values() for c in each.chains for sign in c.signs}
    is_bare = wording.only_narrates(words_of(parts)) and not signs & {"∈", "~"}
    walk = _Walk(source, declared, parts, displays, notation, remarks, is_bare)
    return [
        replace(step, statements=tuple(walk.index.about((step.left, step.right), step.passage)))
        for step in list(walk.steps())
    ]
