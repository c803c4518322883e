"""Finding the filters in a text, and the "or" between them."""

import re
from dataclasses import replace

from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.filters import FLAGS, filter_for
from qbd_desktop.meaning.query.grammar import GRAMMAR
from qbd_desktop.meaning.query.objects import (
    ANY,
    LANGUAGE,
    NAME_COLUMNS,
    Filter,
    Name,
    Query,
    Span,
    Term,
)
from qbd_desktop.meaning.query.phrases import (
    MOST_WORDS_OF_A_PHRASE,
    QueryContext,
    artist_key,
    quoted_spans,
)
from qbd_desktop.meaning.query.plain_forms import NOT, PLAIN_FORMS, SHORT_FORMS
from qbd_desktop.meaning.spelling import corrected, key_of, tokens_in
from qbd_desktop.tags.fields import FIELD_OF_FILTER

_EXAMPLES = {"year": "1960..1969", "tempo": ">120", "key": "Am", "seconds": "<3:30"}
_EXAMPLES |= {"number": ">3", "day": ">2024-06-30", "flag": "yes"}
_EXAMPLES |= {"language": "french", "lyrics": '"a line"'}
# In a longer text, "for over 5 seconds" describes the music and asks for nothing.
_MOST_WORDS_WITH_PLAIN_FORMS = 30
_ONE_TIME = re.compile(r"~?[\d:]+[sm]?")
_FIELD = re.compile(
    rf"""{NOT}\b(?P<field>[a-z][a-z_0-9]{{1,30}})(?::|=|(?=[<>]))(?P<space>\ ?)
    (?P<value>["“][^"”]*["”]?|(?:[<>]=?\ ?)?[^\s]*)""",
    FLAGS | re.VERBOSE,
)
_OR_VALUE = re.compile(r" +or +([^\s,;)]+)(?!\S* (?:bpm|min|maj|sec|sharp|flat))", FLAGS)
_NEXT_WORD = re.compile(r" \w[\w'’.]*(?![^\s,;)])")
_REST_OF_A_LINE = re.compile(r"(?: +(?!(?:or|not) +\S+:)[\w'’]+(?![^\s,;)]))*")
_OR = re.compile(r"\W*\bor\b\W*", FLAGS)
_OR_BEFORE = re.compile(r"\bor +$", FLAGS)
_NEGATING_WORD = re.compile(r"(?:not|no|except|without)\s", FLAGS)


def take_filters(text: str, query: Query, around: QueryContext, finished: bool) -> str:
    """Adds the filters in `text` to `query`. Returns the text with bars in their place."""
    reader = _Reading(text, query, around, finished)
    position = 0
    while found := _FIELD.search(reader.rest, position):
        position = found.end("field")
        if not reader.is_quoted(found.start("field")):
            reader.named(found)
    words = len(text.split())
    forms = SHORT_FORMS if words <= MOST_WORDS_OF_A_PHRASE else PLAIN_FORMS
    for pattern, read in forms * (words <= _MOST_WORDS_WITH_PLAIN_FORMS):
        for found in list(pattern.finditer(reader.rest)):
            if not reader.is_quoted(found.start()):
                reader.plain(found, *read(found))
    return reader.rest


class _Reading:
    def __init__(self, text: str, query: Query, around: QueryContext, finished: bool) -> None:
        self.text = self.rest = text
        self._query, self._around, self._finished = query, around, finished
        self._is_sentence = len(text.split()) > MOST_WORDS_OF_A_PHRASE

    def is_quoted(self, position: int) -> bool:
        return any(start < position < end for start, end in quoted_spans(self.rest))

    def named(self, found: re.Match[str]) -> None:
        typed, raw, span = found["field"].lower(), found["value"], found.span()
        if not (field := FIELD_OF_FILTER.get(typed.replace("_", ""))):
            self._unknown(found)
            return
        typed, is_negated = field.filters[0], bool(found["negated"])
        value = raw.strip('"“” ').rstrip(",;")
        if raw.startswith(('"', "“")):
            values = [value]
        else:
            value = value if "(" in value else value.rstrip(")")
            is_list = field.kind not in ("key", "folder") and not re.search(r"\d,\d{3}\b", value)
            if value == raw and value and "searched" in field.uses:
                value, span = self._whole_name(field.name, value, span)
            elif value == raw and value and typed == "lyrics" and value not in (ANY, "none"):
                more = _REST_OF_A_LINE.match(self.rest, span[1])
                assert more
                value, span = value + more[0], (span[0], more.end())
            values = value.split(",") if is_list else [value]
        if raw in ('""', "“”") or raw.lower() == "none":
            values, is_negated = [ANY], not is_negated
        if self._add(typed, values, span, is_negated) and field.kind not in ("text", "list"):
            # As in "key:Am or Em".
            while (more := _OR_VALUE.match(self.rest, span[1])) and field.kind != "folder":
                if not filter_for(field, more[1], span := more.span(1)):
                    break
                self._add(typed, [more[1]], span, False)

    def _whole_name(self, field: str, value: str, span: Span) -> tuple[str, Span]:
        """Takes "simone" too in `artist:nina simone`, since the library has that name."""
        columns = (field if field in NAME_COLUMNS else "credits",)
        while (more := _NEXT_WORD.match(self.rest, span[1])) and self._around.has(
            Name(value + more[0], columns)
        ):
            value, span = value + more[0], (span[0], more.end())
        return value, span

    def plain(self, found: re.Match[str], typed: str, value: str) -> None:
        """A value of nothing asks for the tracks that lack the field."""
        # In a sentence, "around 30 seconds" is a moment in the track.
        if self._is_sentence and typed == "length" and _ONE_TIME.fullmatch(value):
            return
        said = self.text[max(found.end("negated"), found.start()) : found.end()]
        if said.isalpha() and self._is_in_a_phrase(said, found.end()):
            return
        if typed == "language" and not self._means_singing(said, "style" in found.groupdict()):
            return
        is_negated = bool(found["negated"]) != (not value)
        self._add(typed, [value or ANY], found.span(), is_negated)
        if cue := found.groupdict().get("cue"):  # also finds the tracks that are called so
            made = self._query.filters[-1]
            self._query.filters[-1] = replace(made, label=f"{cue}: {made.label}", text=cue)

    def _means_singing(self, said: str, is_adjective: bool) -> bool:
        """While no track's language is known, "french rap" is left to the other words."""
        if is_adjective and not self._around.has(Name(ANY, LANGUAGE)):
            self._query.needs_lyrics = True
            return False
        is_all = len(tokens_in(self.text)) == len(tokens_in(said))
        return is_all or not self._around.has(Name(self.text))  # "Say It in French"

    def _is_in_a_phrase(self, word: str, end: int) -> bool:
        """As in the artist Sting, the title "Long Tall Sally", or the lexicon's "long drive"."""
        before, after = tokens_in(self.text[: end - len(word)])[-1:], tokens_in(self.text[end:])[:1]
        pairs = [f"{token.key} {word}" for token in before if token.key not in GRAMMAR]
        pairs += [f"{word} {token.key}" for token in after if token.key not in GRAMMAR]
        return (
            artist_key(key_of(word)) in self._around.artists
            or any(lexicon().find(pair) or self._around.has(Name(pair)) for pair in pairs)
            or (len(tokens_in(self.text)) > 1 and self._around.has(Name(self.text)))
        )

    def _add(self, typed: str, values: list[str], span: Span, is_negated: bool) -> bool:
        field = FIELD_OF_FILTER[typed]
        made = [each for value in values if (each := filter_for(field, value, span))]
        if len(made) < len(values):
            example = _EXAMPLES.get(typed) or _EXAMPLES.get(field.kind, "NAME")
            self._leave_out(span, f"Write it like {typed}:{example}.")
            return False
        for place, each in enumerate(made):
            is_alternative = place > 0 and not is_negated
            self._query.filters.append(
                replace(each, negated=is_negated != each.negated, alternative=is_alternative)
            )
        if typed == "explicit":
            self._query.notices.append("“Explicit” goes by tags and titles, not by listening.")
        self._blank(span)
        return True

    def _unknown(self, found: re.Match[str]) -> None:
        """Unless it is punctuation, as in "Mission: Impossible" and "workout: fast and loud"."""
        word = found["field"].lower()
        meant = corrected(word, list(FIELD_OF_FILTER))
        is_word = word in GRAMMAR or lexicon().find(word)
        is_apart = found["space"] or not found["value"]
        if is_apart and (self._is_sentence or (is_word and not meant)):
            return
        if not self._around.has(Name(f"{word} {found['value']}", ("title", "album", "artist"))):
            advice = f" Did you mean {meant}:?" if meant else ""
            self._leave_out(found.span(), f"There is no filter called “{word}”.{advice}")

    def _leave_out(self, span: Span, reason: str) -> None:
        said = self.text[slice(*span)].strip()
        is_begun = not self._finished and span[1] == len(self.text)
        if not is_begun or (reason.startswith("There") and not said.endswith(":")):
            self._query.terms.append(Term(said, "unknown", [span]))
            self._query.notices.append(f"“{said}” was left out. {reason}")
        self._blank(span)

    def _blank(self, span: Span) -> None:
        self.rest = self.rest[: span[0]] + "|" * (span[1] - span[0]) + self.rest[span[1] :]


def join_alternatives(text: str, query: Query) -> None:
    """Puts the filters in the order typed, and marks those that "or" joins to the one before.
    A name or a genre among them becomes a filter too."""
    parts: list[Filter | Term] = [*query.filters, *query.terms]
    groups: list[list[Filter | Term]] = []
    for part in sorted(parts, key=_span_of):
        before = _span_of(groups[-1][-1]) if groups else None
        joint = before and _OR.match(text, before[1])
        if before == _span_of(part) or (joint and joint.end() >= _span_of(part)[0]):
            groups[-1].append(part)
        else:
            groups.append([part])
    query.filters = []
    for group in groups:
        if any(isinstance(part, Filter) for part in group):
            first, *others = filter(None, [_as_filter(part, group, query) for part in group])
            query.filters.append(first)
            for each in others:
                if each.span == first.span:
                    query.filters.append(each)
                elif _NEGATING_WORD.match(text, first.span[0]) and not each.negated:
                    query.filters.append(replace(each, negated=True, alternative=False))  # neither
                else:
                    # Its chip takes the "or" with it when it is removed.
                    joint = _OR_BEFORE.search(text, 0, each.span[0])
                    span = joint.start() if joint else each.span[0], each.span[1]
                    query.filters.append(replace(each, alternative=True, span=span))


def _span_of(part: Filter | Term) -> Span:
    return part.span if isinstance(part, Filter) else part.spans[0]


def _as_filter(part: Filter | Term, group: list[Filter | Term], query: Query) -> Filter | None:
    if isinstance(part, Filter):
        return part
    part.alternative = False
    if part.kind == "name":
        made = Filter("title", part.label, part.spans[0], part.negated, name=part.name)
    elif part.kind == "genre" and any(getattr(each, "field", "") == "genre" for each in group):
        made = Filter("genre", f"genre: {part.label}", part.spans[0], part.negated, text=part.label)
    else:
        if part.kind != "unknown":
            query.notices.append(f"“Or” cannot join “{part.label}” to a filter, so both apply.")
        return None
    query.terms.remove(part)
    return made
