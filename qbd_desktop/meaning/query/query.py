"""A query: a text cut into pieces, and the terms and filters that those pieces make together."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from qbd_desktop.meaning.everyday import is_everyday
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.filters import decade
from qbd_desktop.meaning.query.journeys import JourneyRequest
from qbd_desktop.meaning.query.objects import PARTS, Degree, Filter, Piece, Role, Span, Term, When
from qbd_desktop.meaning.query.placing import placed
from qbd_desktop.meaning.spelling import key_of

Run = Sequence[Piece]
_Test = Callable[[Piece], bool]
_MOST_WORDS_OF_A_PHRASE = 9  # a longer text is a sentence
_MOST_TERMS_OF_A_REQUEST = 5
_CONTRASTS = ("but", "yet", "though", "just", "only", "instead", "rather")
_UP_TO = ("to", "through", "thru", "until", "-", "–")
NEGATIONS = (Role.NOT, Role.DOES_NOT)
_OWNED = (*NEGATIONS, Role.OR)  # with degrees, they are part of a term's chip
BREAK = re.compile(r"[,.;:!?()|\n]")
MINUS = re.compile(r'(?:^|[\s,(|])[-−]["“]?$')
_NEGATING_WORD = re.compile(r"(?:not|no|except|without)\s", re.IGNORECASE)


def quoted_spans(text: str) -> Iterator[Span]:
    return (found.span() for found in re.finditer('["“][^"“”]+["”]', text))


def in_quotes(text: str, position: int) -> bool:
    return any(start < position < end for start, end in quoted_spans(text))


def is_sentence(text: str) -> bool:
    return len(text.split()) > _MOST_WORDS_OF_A_PHRASE


def span_of(run: Run) -> Span:
    return run[0].span[0], run[-1].span[1]


@dataclass(frozen=True, eq=False)
class Query:
    """Resolving replaces runs of pieces. `terms` and `filters` follow from whatever they are."""

    text: str
    pieces: tuple[Piece, ...] = ()
    finished: bool = True  # otherwise its last word may be only the beginning of one
    language: str = ""  # if it is not English
    journey: JourneyRequest | None = None
    sung_in: Filter | None = None  # "french rap": a filter only where languages are known
    # Names and lines that its words may also be. Their tracks come first.
    first: tuple[Term, ...] = ()

    @property
    def terms(self) -> list[Term]:
        return self._tree[0]

    @property
    def filters(self) -> list[Filter]:
        return self._tree[1]

    @property
    def is_wordy(self) -> bool:
        """Whether it is long enough that its words are hardly meant as names."""
        return sum(bool(piece.term) for piece in self.pieces) > _MOST_TERMS_OF_A_REQUEST

    def typed(self, run: Run) -> str:
        return self.text[slice(*span_of(run))]

    def key(self, run: Run) -> str:
        return key_of(self.typed(run))

    def gap(self, piece: Piece) -> str:
        """What stands between it and the piece before."""
        place = self._places[piece]
        return self.text[self.pieces[place - 1].span[1] if place else 0 : piece.span[0]]

    def before(self, piece: Piece) -> Piece | None:
        return self.pieces[place - 1] if (place := self._places[piece]) else None

    def after(self, piece: Piece) -> Run:
        return self.pieces[self._places[piece] + 1 :]

    def overlapping(self, span: Span) -> Run:
        return [each for each in self.pieces if each.span[0] < span[1] and span[0] < each.span[1]]

    def breaks(self, piece: Piece) -> bool:
        """Whether a new clause starts with it."""
        before = self.before(piece)
        return bool(BREAK.search(self.gap(piece)) or piece.filters or (before and before.filters))

    def has_minus(self, piece: Piece) -> bool:
        return bool(MINUS.search(self.text, max(piece.span[0] - 3, 0), piece.span[0]))

    def follows(self, role: Role, run: Run) -> bool:
        before = self.before(run[0])
        return before is not None and before.role is role

    def is_negated(self, run: Run) -> bool:
        return self.has_minus(run[0]) or self.follows(Role.NOT, run)

    def is_capitalised(self, run: Run) -> bool:
        return all(self.typed([piece])[0].isupper() for piece in run if piece.term)

    def has_rare_word(self, run: Run) -> bool:
        """One that is neither known nor everyday English."""
        keys = (key for piece in run if piece.is_other for key in self.key([piece]).split())
        return any(not is_everyday(key) and not key.isdigit() for key in keys)

    def is_open(self, run: Run) -> bool:
        """Whether the person may still be typing its last word."""
        return not self.finished and run[-1].span[1] == len(self.text)

    def replacing(self, run: Run, *pieces: Piece) -> "Query":
        first, last = self._places[run[0]], self._places[run[-1]]
        return replace(self, pieces=(*self.pieces[:first], *pieces, *self.pieces[last + 1 :]))

    def reading(self, run: Run, term: Term, span: Span | None = None) -> "Query":
        """With these pieces read as one term. Only a sound may later turn out to be a name."""
        piece = Piece(span or span_of(run), term=term, is_settled=not term.is_sound)
        return self.replacing(run, piece)

    def putting_first(self, term: Term) -> "Query":
        return replace(self, first=(*self.first, term))

    @cached_property
    def purposes(self) -> set[Piece]:
        """The pieces that say what the music is for. In "for violin", the violin is no purpose."""
        ends = (Role.BUT, Role.NOT, Role.DOES_NOT, Role.BY, Role.LIKE)
        inside = self._clauses(self._starts_a_purpose, lambda piece: piece.role in ends)
        return {piece for piece in inside if piece.term and not self._is_played(piece, piece.term)}

    def _is_played(self, piece: Piece, term: Term) -> bool:
        """A part counts only by its own name: "for a man walking" asks for no singer."""
        return term.kind == "shape" or (term.kind in PARTS and term.label[:3] in self.key([piece]))

    def _starts_a_purpose(self, piece: Piece) -> bool:
        """ "To" does so before a verb: "to lift weights to", but not "slow to fast"."""
        key, following = self.key([piece]), self.after(piece)[:1]
        if key in ("to", "under") and following:
            kind = following[0].kind
            return kind in ("other", "use", "guessed", "text") if kind else key == "under"
        return piece.role is Role.FOR or key.startswith("for ")

    @cached_property
    def _denied(self) -> set[Piece]:
        return self._clauses(
            lambda piece: piece.role is Role.DOES_NOT,
            lambda piece: piece.role in (Role.FOR, Role.AND) or self.key([piece]) in _CONTRASTS,
        )

    def _clauses(self, starts: _Test, ends: _Test) -> set[Piece]:
        found, is_inside = set(), False
        for piece in self.pieces:
            is_inside = starts(piece) or (is_inside and not (self.breaks(piece) or ends(piece)))
            if is_inside:
                found.add(piece)
        return found

    @cached_property
    def _times(self) -> dict[Piece, When]:
        return placed(self.text, self.pieces)

    @cached_property
    def _places(self) -> dict[Piece, int]:
        return {piece: place for place, piece in enumerate(self.pieces)}

    @cached_property
    def _tree(self) -> tuple[list[Term], list[Filter]]:
        terms, filters = [], []
        for group in self._alternatives():
            conditions = [part for part in group if isinstance(part, Filter)]
            if not conditions:
                terms += [part for part in group if isinstance(part, Term)]
                continue
            joined: list[Filter] = []
            for part in group:
                if condition := _as_filter(part, conditions):
                    joined.append(self._joined(condition, joined[0]) if joined else condition)
                elif isinstance(part, Term):
                    note = f"“Or” cannot join “{part.label}” to a filter, so both apply."
                    terms.append(replace(part, alternative=False, note=part.note or note))
            filters += [replace(joined[0], alternative=False), *joined[1:]]
        return _without_repeats(terms), filters

    def _joined(self, condition: Filter, first: Filter) -> Filter:
        if condition.span == first.span:  # as in "genre:ska,soul"
            return condition
        is_apart = self.overlapping(first.span)[0].role in NEGATIONS
        if (is_apart or _NEGATING_WORD.match(self.text, first.span[0])) and not condition.negated:
            return replace(condition, negated=True, alternative=False)  # neither
        # Its chip takes the "or" with it when it is removed.
        joint = re.search(r"\bor +$", self.text[: condition.span[0]], re.IGNORECASE)
        start = joint.start() if joint else condition.span[0]
        return replace(condition, alternative=True, span=(start, condition.span[1]))

    def _alternatives(self) -> list[list[Term | Filter]]:
        """The terms and filters in the order typed, grouped where "or" joins them."""
        groups: list[list[Term | Filter]] = []
        waiting: list[Piece] = []  # the small words since the last term
        last: Term | None = None
        for piece in self.pieces:
            if piece.role is Role.ASIDE:
                waiting, last = [], None
                continue
            # "Not with drums" and "not looking for jazz" stay negations.
            is_turn = piece.role is Role.BUT and not (waiting and waiting[-1].role is Role.NOT)
            if is_turn or (BREAK.search(self.gap(piece)) and not piece.filters):
                waiting = []
            if piece.role:
                waiting.append(piece)
                continue
            is_or = self._is_or(piece, waiting)
            parts: list[Term | Filter] = [*self._filters_of(piece)]
            if piece.term:
                term = self._modified(piece, piece.term, waiting, last)
                parts, last = [term, *self._decades_before(piece, term, last)], term
            else:
                last = None
            if groups and (is_or or _are_other_amounts(groups[-1], piece)):
                groups[-1] += parts
            elif parts:
                groups.append(parts)
            waiting = []
        return groups

    def _filters_of(self, piece: Piece) -> Sequence[Filter]:
        """Turned round by a negation with only small words between: "nothing over 3 minutes"."""
        is_one = piece.filters and all(each.alternative for each in piece.filters[1:])
        at = piece
        while is_one and not BREAK.search(self.gap(at)) and (before := self.before(at)):
            if before.role in NEGATIONS:
                span = before.span[0], piece.span[1]
                return [
                    replace(each, negated=not each.negated, alternative=False, span=span)
                    for each in piece.filters
                ]
            is_small = before.role in (Role.FILLER, Role.BUT) or isinstance(before.role, Degree)
            if not is_small or before.timing or self.key([before]) in _CONTRASTS:
                break
            at = before
        return piece.filters

    def _is_or(self, piece: Piece, waiting: Run) -> bool:
        """A slash after a small word is that of "w/"."""
        is_slash = self.gap(piece).strip() == "/" and not waiting
        return is_slash or any(each.role is Role.OR for each in waiting)

    def _ends_a_range(self, piece: Piece, before: Term | None) -> bool:
        """As the second decade does in "60s to 80s"."""
        if not (before and _are_decades(before, piece.term)):
            return False
        start, end = before.spans[0]
        joint = self.text[end : piece.span[0]].lower().strip().removesuffix(" the")
        return joint in _UP_TO or (joint == "and" and "between" in self.text[:start].lower())

    def _decades_before(self, piece: Piece, term: Term, before: Term | None) -> list[Term]:
        """Those that a range passes through. Removing the chip of one leaves only the ends."""
        if not (before and self._ends_a_range(piece, before)):
            return []
        first, last = ((decade(each.label) or (0, 0))[0] for each in (before, term))
        entries = (lexicon().find(f"{year}s") for year in range(first + 10, last, 10))
        joint = before.spans[0][1], piece.span[0]
        passed = (replace(term, label=e.word, word=e.word, entry=e) for e in entries if e)
        return [replace(each, typed=each.wording, spans=(joint,)) for each in passed]

    def _is_listed(self, before: Term, piece: Piece) -> bool:
        """Whether it goes on a list of one kind that ends with "or": "no drums, bass or guitar"."""
        kinds = PARTS if before.kind in PARTS else (before.kind,)
        if self.text[before.spans[0][0]] in "-−":
            return False
        for each in (self.before(piece), piece, *self.after(piece)):
            if each and each.role is Role.OR:
                return True
            if not (each and each.kind in kinds):
                return False
        return False

    def _shares_negation(
        self, before: Term, piece: Piece, roles: list[Role | Degree | None]
    ) -> bool:
        """As in "no drums or bass" and "without drums and vocals", but not "no drums and slow".
        In "no screeching guitars" it reaches past a word that says nothing by itself."""
        if Role.OR in roles or self._ends_a_range(piece, before):
            return True
        both_parts = before.kind in PARTS and piece.kind in PARTS
        if roles:
            return roles == [Role.AND] and both_parts
        # "No guitar/piano" is one refusal, but "no vocals / piano" is a list of wishes.
        if self.gap(piece) == "/" and (both_parts or before.kind == piece.kind):
            return True
        return piece.kind in PARTS and before.kind in ("other", "text")

    def _modified(self, piece: Piece, term: Term, waiting: Run, last: Term | None) -> Term:
        """With the negation, degree and "or" that stand before it."""
        roles = [each.role for each in waiting]
        is_negated = Role.NOT in roles or self.has_minus(piece) or piece in self._denied
        is_or = self._is_or(piece, waiting) or self._ends_a_range(piece, last)
        if last and last.negated and not (is_negated or term.negated):
            if self._shares_negation(last, piece, roles):
                is_negated = not self.breaks([*waiting, piece][0]) or self._is_listed(last, piece)
            elif not roles:
                is_negated = self._is_listed(last, piece)
        negated, degree = term.negated != is_negated, term.degree
        if degree is Degree.PLAIN and term.is_sound:
            degree = next((role for role in roles[::-1] if isinstance(role, Degree)), degree)
        is_outdone = last and last.degree is Degree.MORE and last.kind == term.kind
        if is_outdone and waiting and self.key(waiting) == "than":  # "more piano than guitar"
            degree = Degree.LESS
        if degree in (Degree.VERY, Degree.TOO):
            degree = Degree.TOO if negated else Degree.VERY
        owned = (e for e in waiting if e.role in _OWNED or isinstance(e.role, Degree))
        start, end = next(owned, piece).span[0], piece.span[1]
        if self.text[start - 1 : start] in ("-", "−") and self.has_minus(piece):
            start -= 1
        is_or = is_or or term.alternative or _are_decades(last, term)
        return replace(
            term,
            negated=negated,
            degree=degree,
            word=self.typed([piece]),
            typed=self.text[start:end],
            spans=((start, end),),
            alternative=is_or and last is not None and not (negated or last.negated),
            is_purpose=piece in self.purposes and not negated,
            when=self._times.get(piece, term.when),
            is_quoted=in_quotes(self.text, piece.span[0]),
        )


def _are_decades(*terms: Term | None) -> bool:
    """No track is of two, so "80s and 90s" asks for either."""
    return all(term and term.kind == "era" and term.label[:-1].isdigit() for term in terms)


def _are_other_amounts(group: list[Term | Filter], piece: Piece) -> bool:
    """Nor has a track two lengths, tempos or years, so ":15 :30 :60" asks for any of them."""
    before, after = group[-1], None if piece.is_settled else next(iter(piece.filters), None)
    if not (after and isinstance(before, Filter)) or before.negated or after.negated:
        return False
    is_apart = before.high < after.low or after.high < before.low
    return is_apart and before.field == after.field and after.field in ("length", "tempo", "year")


def _as_filter(part: Term | Filter, beside: list[Filter]) -> Filter | None:
    """A name or a genre that "or" joins to filters is one too."""
    if isinstance(part, Filter):
        return part
    if part.kind == "name":
        return Filter("title", part.label, part.spans[0], part.negated, name=part.name)
    if part.kind == "genre" and any(each.field == "genre" for each in beside):
        return Filter("genre", f"genre: {part.label}", part.spans[0], part.negated, text=part.label)
    return None


def _without_repeats(terms: list[Term]) -> list[Term]:
    kept: dict[object, Term] = {}
    for term in terms:
        key = term.label, term.kind, term.negated, term.degree, term.when
        first = kept.setdefault(key, term)
        if first is not term:
            is_purpose = first.is_purpose and term.is_purpose
            kept[key] = replace(first, spans=first.spans + term.spans, is_purpose=is_purpose)
    return list(kept.values())
