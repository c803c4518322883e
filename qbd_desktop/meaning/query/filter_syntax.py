"""Finding the filters in a text."""

import re
from dataclasses import replace

from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.filters import FLAGS, filter_for
from qbd_desktop.meaning.query.grammar import GRAMMAR
from qbd_desktop.meaning.query.history_forms import history_filters
from qbd_desktop.meaning.query.objects import ANY, Piece, Span, Term
from qbd_desktop.meaning.query.plain_forms import NOT, name_and_value, plain_forms
from qbd_desktop.meaning.query.query import in_quotes, is_sentence
from qbd_desktop.meaning.spelling import corrected, tokens_in
from qbd_desktop.tags.fields import FIELD_OF_FILTER

_EXAMPLES = {"year": "1960..1969", "tempo": ">120", "key": "Am", "seconds": "<3:30"}
_EXAMPLES |= {"number": ">3", "day": ">2024-06-30", "flag": "yes"}
_EXAMPLES |= {"language": "french", "lyrics": '"a line"'}
_EXAMPLES |= {"start": "cold", "intro": ">15s", "ending": "fade"}
# In a longer text, "for over 5 seconds" describes the music and asks for nothing.
_MOST_WORDS_WITH_PLAIN_FORMS = 30
_ONE_TIME = re.compile(r"~?[\d:]+[sm]?")
_HAS_A_PART = re.compile(r"\b(?:with|has|have|having|after|before|then|into) an? $", FLAGS)
_BEFORE_A_NOUN = re.compile(r"(?<=sec|ond) \w", FLAGS)
_NAMES_A_TRACK = re.compile(
    r"(?<!s)(?: \w+)? (?:ad|advert|bed|commercial|cue|cut|cutdown|duration|edit|jingle|length"
    r"|limit|loop|piece|promo|sting|song|spot|track|trailer|tune|version|video)s?\b",
    FLAGS,
)
_FIELD = re.compile(
    rf"""{NOT}\b(?P<field>[a-z][a-z_0-9]{{1,30}})(?::|=|(?=[<>]))(?P<space>\ ?)
    (?P<value>["“][^"”]*["”]?|(?:[<>]=?\ ?)?[^\s]*)""",
    FLAGS | re.VERBOSE,
)
_OR_VALUE = re.compile(r" +or +([^\s,;)]+)(?!\S* (?:bpm|min|maj|sec|sharp|flat))", FLAGS)
_REST_OF_A_LINE = re.compile(r"(?: +(?!(?:or|not) +\S+:)[\w'’]+(?![^\s,;)]))*")


def read_filters(text: str, finished: bool) -> tuple[list[Piece], str]:
    """A piece for each filter, and the text with bars in their place. One in everyday words is not
    settled, since it may be part of a name."""
    reader, position = _Reader(text, finished), 0
    while found := _FIELD.search(reader.rest, position):
        position = found.end("field")
        if not in_quotes(reader.rest, found.start("field")):
            reader.named(found)
    if len(text.split()) <= _MOST_WORDS_WITH_PLAIN_FORMS:
        reader.history()
        for pattern, meant in plain_forms(text, is_sentence(text)):
            for found in list(pattern.finditer(reader.rest)):
                if not in_quotes(reader.rest, found.start()):
                    reader.plain(found, *name_and_value(found, meant))
    return reader.pieces, reader.rest


class _Reader:
    def __init__(self, text: str, finished: bool) -> None:
        self.text = self.rest = text
        self.pieces: list[Piece] = []
        self._finished, self._is_sentence = finished, is_sentence(text)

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
            if value == raw and value and typed == "lyrics" and value not in (ANY, "none"):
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

    def plain(self, found: re.Match[str], typed: str, value: str) -> None:
        """A value of nothing asks for the tracks that lack the field."""
        if typed == "length" and _ONE_TIME.fullmatch(value) and self._is_within_it(*found.span()):
            return
        said = self.text[max(found.end("negated"), found.start()) : found.end()]
        if said.isalpha() and self._is_in_a_phrase(said, found.end()):
            return
        has_length = any(each.field == "length" for p in self.pieces for each in p.filters)
        if said.isalpha() and typed == "length" and has_length:  # "a 20-second sting"
            return
        is_negated = bool(found["negated"]) != (not value)
        if self._add(typed, [value or ANY], found.span(), is_negated):
            (made,) = self.pieces[-1].filters
            if length := found.groupdict().get("length"):  # also finds the tracks called so
                made = replace(made, label=f"{length}: {made.label}", text=length)
            self.pieces[-1] = Piece(found.span(), filters=(made,))

    def history(self) -> None:
        for filters in list(history_filters(self.rest, self._is_sentence)):
            start, end = filters[0].span if filters else (0, 0)
            if filters and "|" not in self.rest[start:end] and not in_quotes(self.rest, start):
                self._take(Piece((start, end), filters=filters))

    def _is_within_it(self, start: int, end: int) -> bool:
        """Whether a time is that of a part, as in "with a 10 second drum fill", or in a sentence a
        moment, as "around 30 seconds" is. "A 30-second bed" and ":30" are the track's own."""
        text = self.text
        if text.endswith(":", 0, start) or _NAMES_A_TRACK.match(text, end):
            return False
        is_part = bool(_HAS_A_PART.search(text, 0, start))
        return is_part or (self._is_sentence and not _BEFORE_A_NOUN.match(text, end))

    def _is_in_a_phrase(self, word: str, end: int) -> bool:
        """As in the lexicon's "long drive"."""
        before, after = tokens_in(self.text[: end - len(word)])[-1:], tokens_in(self.text[end:])[:1]
        pairs = [f"{token.key} {word}" for token in before if token.key not in GRAMMAR]
        pairs += [f"{word} {token.key}" for token in after if token.key not in GRAMMAR]
        return any(map(lexicon().find, pairs))

    def _add(self, typed: str, values: list[str], span: Span, is_negated: bool) -> bool:
        field = FIELD_OF_FILTER[typed]
        made = [each for value in values if (each := filter_for(field, value, span))]
        if len(made) < len(values):
            example = _EXAMPLES.get(typed) or _EXAMPLES.get(field.kind, "NAME")
            self._leave_out(span, f"Write it like {typed}:{example}.")
            return False
        filters = (
            replace(each, negated=is_negated != each.negated, alternative=n > 0 and not is_negated)
            for n, each in enumerate(made)
        )
        self._take(Piece(span, filters=tuple(filters), is_settled=True))
        return True

    def _unknown(self, found: re.Match[str]) -> None:
        """Unless it is punctuation, as in "workout: fast and loud"."""
        word = found["field"].lower()
        meant = corrected(word, list(FIELD_OF_FILTER))
        is_word = word in GRAMMAR or (lexicon().find(word) and not meant)
        is_apart = found["space"] or not found["value"]
        if not (is_apart and (self._is_sentence or is_word)):
            advice = f" Did you mean {meant}:?" if meant else ""
            self._leave_out(found.span(), f"There is no filter called “{word}”.{advice}")

    def _leave_out(self, span: Span, reason: str) -> None:
        said = self.text[slice(*span)].strip()
        is_begun = not self._finished and span[1] == len(self.text)
        term = Term(said, "unknown", note=f"“{said}” was left out. {reason}")
        is_quiet = is_begun and (said.endswith(":") or not reason.startswith("There"))
        self._take(Piece(span, term=None if is_quiet else term))

    def _take(self, piece: Piece) -> None:
        start, end = piece.span
        self.pieces.append(piece)
        self.rest = self.rest[:start] + "|" * (end - start) + self.rest[end:]
