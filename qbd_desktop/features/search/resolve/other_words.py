"""Words that the lexicon lacks: the library's own, beginnings, slips, names and guesses."""

import re
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.resolve.runs import extended, runs_of, telling
from qbd_desktop.library.catalog.folds import learning_artists
from qbd_desktop.meaning.everyday import is_everyday
from qbd_desktop.meaning.learning.public_tags import COMMUNITY, is_about_the_artist
from qbd_desktop.meaning.lexicon import lexicon, profile_of_phrase, root_of
from qbd_desktop.meaning.query.filters import FIELDS, filter_for
from qbd_desktop.meaning.query.grammar import GRAMMAR
from qbd_desktop.meaning.query.not_sounds import advice_for
from qbd_desktop.meaning.query.objects import PEOPLE, Filter, Name, Piece, Role, Term
from qbd_desktop.meaning.query.query import BREAK, Query, Run, is_sentence
from qbd_desktop.meaning.query.words import completions, likeliest_completion, term_for
from qbd_desktop.meaning.spelling import corrected, key_of, singulars
from qbd_desktop.tags.fields import FIELD_OF_FILTER

_LONGEST_OWN_PHRASE = 6
_SHORTEST_BEGINNING = 3
_LONGEST_NEAR_BY_CHANCE = 6  # letters; a longer word is seldom one slip from another
_MOST_SOUNDS = 4  # beside more, a guess adds nothing but noise
_DONE = ("plays", "skips", "played", "added")
_BEATS = re.compile(r"1\d\d")
_BEFORE_A_COUNT = ("top", "best", "hot", "vol", "volume", "episode", "part", "no", "number")
_YEAR = re.compile(r"(?:19|20)\d\d")


def own_words(query: Query, context: SearchContext) -> Query:
    """The library's tags and taught words, and then the public's remarks. Those that the lexicon
    has too are read as both."""
    place = 0
    while (context.own_words or context.remarks) and place < len(query.pieces):
        for length in range(_LONGEST_OWN_PHRASE, 0, -1):
            run = query.pieces[place : place + length]
            # A filter in plain words may be part of one, as in "grandmas favourites".
            is_apart = any(BREAK.search(query.gap(p)) or query.has_minus(p) for p in run[1:])
            # "Other" is a tag only when nothing else is typed.
            is_small = not telling(run) and len(run) < len(query.pieces)
            # Players name playlists "Recently Played", but the history itself is more recent.
            is_filter = any(f.field in _DONE or f.negated for piece in run for f in piece.filters)
            if is_apart or is_small or is_filter or any(piece.is_settled for piece in run):
                continue
            if term := _own_word(query.key(run), run, context):
                query = query.reading(run, term)
                break
            if not any(map(query.breaks, run[1:])) and _is_remark(query, run, context):
                query = _as_remark(query, run, context)
                break
        place += 1
    return query


def _own_word(key: str, run: Run, context: SearchContext) -> Term | None:
    own = next((form for form in (key, *singulars(key)) if form in context.own_words), None)
    if not own:
        return None
    if is_about_the_artist(own):
        return Term(context.own_words[own], "learnt", own=own)
    if len(run) == 1 and run[0].term and run[0].is_sound:
        return None if run[0].term.negated else replace(run[0].term, own=own)
    # The public tags one artist with another's name, and people name playlists so.
    is_artist = context.artist(own) and own not in context.vocabulary.taught
    return None if is_artist else _known_word(own, context)


def _is_remark(query: Query, run: Run, context: SearchContext) -> bool:
    """Anybody may tag an artist with anything, so a remark gives way to most other readings."""
    if (key := query.key(run)) not in context.remarks or context.artist(key):
        return False
    if is_about_the_artist(key):
        return True
    if all(piece.is_sound for piece in telling(run)):  # "instrumental jazz", "no vocals"
        return False
    if len(run) > 1 or len(telling(query.pieces)) == 1 or not is_everyday(key):
        return True
    artists = learning_artists(context.catalog)[context.carrying(key)]
    return len(np.unique(artists)) >= COMMUNITY["fewest_artists_to_learn_from"]  # "pizza party"


def _as_remark(query: Query, run: Run, context: SearchContext) -> Query:
    """Typed alone, it does not hide the tracks that have it in their names."""
    key, name = query.key(run), Name(query.typed(run))
    if len(run) == len(query.pieces) and not query.has_minus(run[0]) and context.has(name):
        query = query.putting_first(name.term)
    return query.reading(run, Term(context.remarks[key], "learnt", own=key))


def _known_word(key: str, context: SearchContext) -> Term:
    if entry := lexicon().by_key.get(key):
        return term_for(entry)
    word = context.own_words[key]
    return Term(word, "learnt", guess=profile_of_phrase(word), own=key)


def other_words(query: Query, context: SearchContext) -> Query:
    query = _unfinished_phrase(_misspelt_artists(query, context), context)
    is_only_names = _is_only_names(query, context)
    if not is_only_names:
        query = _phrases(query, context)
    for piece in query.pieces:
        if piece.is_other and piece in query.pieces:
            query = _Word(query, piece, context, is_only_names).read()
    return query


def _phrases(query: Query, context: SearchContext) -> Query:
    """Everyday words that stand together are guessed together: "lift weights" is no elevator."""
    for run in runs_of(query, partial(_is_plain, query), query.breaks):
        if len(run) > 1 and not query.follows(Role.BY, run) and _sounds_in(query) <= _MOST_SOUNDS:
            name = Name(typed := query.typed(run))
            in_texts = Term(typed, "text", name=name if context.has(name) else None)
            if term := _guessed(typed, context):
                query = query.reading(run, replace(term, name=in_texts.name))
            elif _sounds_in(query):
                query = query.reading(run, in_texts)
    return query


def _is_plain(query: Query, piece: Piece) -> bool:
    key = query.key([piece])
    is_whole = piece.is_other and not query.is_open([piece])
    return is_whole and is_everyday(key) and advice_for(key) is None


def _sounds_in(query: Query) -> int:
    return sum(piece.term is not None and piece.term.entry is not None for piece in query.pieces)


def _guessed(typed: str, context: SearchContext) -> Term | None:
    key = key_of(typed)
    if any(map(str.isdigit, key)) or not (guess := context.guesser.guess(key)):
        return None
    # "Bach" is near "bachata" only in its letters.
    nearest = guess.neighbours[0]
    first = key_of(nearest.word).split()[0]
    if nearest.kind == "genre" and first != key and first.startswith(key):
        return None
    near = ", ".join(entry.word for entry in guess.neighbours)
    return Term(typed, "guessed", guess=guess.profile, near=near)


def _is_only_names(query: Query, context: SearchContext) -> bool:
    """Whether nothing describes a sound, and some track has every word in its names."""
    wanted = [term for term in query.terms if not term.negated]
    if len(wanted) < 2 or any(term.is_sound or term.is_purpose for term in wanted):
        return False
    words = [term for term in wanted if term.kind in ("other", "name") and not term.alternative]
    is_typing = not query.finished
    names = (term.name or Name(term.label, unfinished=is_typing) for term in words)
    return bool(context.mask(*names).any())


def _misspelt_artists(query: Query, context: SearchContext) -> Query:
    for pair in () if query.is_wordy else pairwise(query.pieces):
        is_free = all(piece.is_other and piece in query.pieces for piece in pair)
        is_likely = is_free and query.has_rare_word(pair)
        if is_likely and (artist := context.misspelt_artist(query.key(pair))):
            query = query.reading(pair, artist.term)
    return query


def _unfinished_phrase(query: Query, context: SearchContext) -> Query:
    """Reads "hip h" as "hip-hop", but leaves "soft p" open: it may become "soft piano"."""
    run = query.pieces[-2:]
    if len(run) < 2 or not (query.is_open(run) and run[1].is_other) or query.breaks(run[1]):
        return query
    if not run[0].term or run[0].is_settled or run[0].term.is_starred:
        return query
    term = _completed(query.key(run), context)
    return query.reading(run, term) if term and (run[0].is_other or term.is_starred) else query


def _completed(begun: str, context: SearchContext) -> Term | None:
    own = next((key for key in context.own_words if key.startswith(begun)), None)
    key = own or likeliest_completion(begun)
    return _known_word(key, context) if key else None


class _Word:
    """One other word, and what may be made of it."""

    def __init__(self, query: Query, piece: Piece, context: SearchContext, is_name: bool) -> None:
        self._query, self._piece, self._context = query, piece, context
        self._typed, self._key = query.typed([piece]), query.key([piece])
        self._is_rare = query.has_rare_word([piece])
        self._sounds = _sounds_in(query)
        self._must_be_a_name = is_name or query.follows(Role.BY, [piece])
        self._is_refused = query.is_negated([piece]) and not query.is_wordy

    def read(self) -> Query:
        query, run = self._query, [self._piece]
        if _YEAR.fullmatch(self._key) and not query.is_wordy and run[0] not in query.purposes:
            negated, year = query.has_minus(run[0]), int(self._key)  # or a title, such as "1999"
            span = run[0].span[0] - negated, run[0].span[1]
            found = Filter("year", self._key, span, negated, year, year, self._key)
            return query.replacing(run, Piece(span, filters=(found,), is_settled=True))
        if _BEATS.fullmatch(self._key) and self._follows_dance_music():
            filters = filter(None, [filter_for(FIELD_OF_FILTER["bpm"], self._key, run[0].span)])
            return query.replacing(run, Piece(run[0].span, filters=(*filters,), is_settled=True))
        if query.is_open(run):
            if self._is_too_short():
                return query.replacing(run, Piece(run[0].span, Role.FILLER))
            if term := self._beginning():
                return query.reading(run, term)
        if name := self._compulsory_name():
            # "Philip" takes "glass" along, if they stand together in a name.
            longer, name = extended(query, self._context, self._piece, name, lambda p: p.term)
            return query.reading(longer, name.term)
        if self._is_a_slip_for_a_small_word():
            return query.replacing(run, Piece(run[0].span, Role.FILLER))
        term = self._meaning()
        is_telling = len(telling(query.pieces)) == 1 or (self._is_rare and not query.is_wordy)
        if is_telling and self._has(anywhere := self._context.name_anywhere(self._typed)):
            query = query.putting_first(anywhere.term)
        return query.reading(run, term)

    def _follows_dance_music(self) -> bool:
        """As the tempo does in "dnb rollers 174"."""
        entries = (term.entry for term in self._query.terms if term.entry)
        is_last = self._piece is self._query.pieces[-1] and not self._query.is_wordy
        before = self._query.before(self._piece)
        is_a_rank = before and self._query.key([before]) in _BEFORE_A_COUNT
        return (
            is_last
            and not is_a_rank
            and any(root_of(entry).word == "electronic" for entry in entries)
        )

    def _has(self, name: Name) -> bool:
        return self._context.has(name) and self._piece not in self._query.purposes

    def _is_too_short(self) -> bool:
        """While it is typed, a letter or two changes nothing, nor does a small word's start."""
        if len(self._key) < _SHORTEST_BEGINNING and self._key.isascii():
            return True
        is_small = any(word.startswith(self._key) for word in (*GRAMMAR, *FIELDS))
        completed = _completed(self._key, self._context)
        is_likely = completed and completed.is_starred and completed.label.startswith(self._key)
        is_word = is_likely or (completed and completed.own) or self._has(Name(self._typed))
        return (is_small or self._key.isdigit()) and not is_word

    def _beginning(self) -> Term | None:
        """None if it is better read as a whole word."""
        name, begun = Name(self._typed), Name(self._typed, unfinished=True)
        if self._has(replace(name, columns=PEOPLE)):  # Bach, and not yet bachata
            return None
        completed = _completed(self._key, self._context)
        if completed and (completed.is_starred or completed.own):
            return completed
        if self._has(replace(name, whole=True)) or (self._sounds and not self._is_rare):
            return None
        if self._has(replace(begun, columns=PEOPLE)):
            return begun.term
        is_begun = not (self._has(name) or self._sounds) and self._has(begun)
        return completed or (begun.term if is_begun else None)

    def _compulsory_name(self) -> Name | None:
        name = self._context.name_anywhere(self._typed)
        if not self._has(name):
            return None
        if self._must_be_a_name or self._is_refused or (self._is_rare and not self._sounds):
            return name
        is_person = self._is_rare and self._has(Name(self._typed, (*PEOPLE, "genre")))
        # Beside foreign words it may well be an everyday word of that language.
        return name if is_person and not (self._query.language or self._query.is_wordy) else None

    def _meaning(self) -> Term:
        query, typed, key, context = self._query, self._typed, self._key, self._context
        name = Name(typed) if self._sounds else context.name_anywhere(typed)
        in_texts = Term(typed, "text", name=name if context.has(name) else None)
        if (advice := advice_for(key)) is not None:
            note = f"“{typed}” is not a sound that QBD knows. {advice}".strip()
            if self._sounds and (query.is_wordy or is_sentence(query.text) or not advice):
                return in_texts
            return replace(name.term, note=note) if in_texts.name else _unknown(typed, note)
        if query.follows(Role.BY, [self._piece]) and not self._sounds:
            artist = context.misspelt_artist(key)
            return artist.term if artist else _unknown(typed, f"“{typed}” is not in the library.")
        known = context.vocabulary.find(key)
        is_written = known is not None and known.origin != "public"
        if is_written and not in_texts.name:  # in notes and reviews
            return Term(typed, "learnt", own=key)
        if self._is_rare and not in_texts.name and (term := self._slip()):
            return term
        if self._is_surname():
            return replace(Name(typed, PEOPLE).term, preferred=True)
        is_name_or_foreign = self._is_rare and (in_texts.name or query.language)
        may_guess = not is_name_or_foreign and self._sounds <= _MOST_SOUNDS
        if may_guess and (term := _guessed(typed, context)):
            return replace(term, name=in_texts.name)
        if in_texts.name or not self._is_rare or query.is_wordy or query.language:
            return in_texts
        return _unknown(typed, f"QBD does not know “{typed}”.")

    def _is_a_slip_for_a_small_word(self) -> bool:
        """ "Somthing" is as near to "soothing", but far likelier to be "something"."""
        is_free = self._is_rare and len(self._key) > _LONGEST_NEAR_BY_CHANCE
        is_free = is_free and not self._has(Name(self._typed))
        return is_free and GRAMMAR.get(corrected(self._key, list(GRAMMAR)) or "") is Role.FILLER

    def _is_surname(self) -> bool:
        """As in "slow ravel", where no other word is unaccounted for."""
        words = telling(self._query.pieces)
        is_alone = all(piece.is_sound or piece is self._piece for piece in words)
        return is_alone and 1 < len(words) <= 3 and self._has(Name(self._typed, PEOPLE))

    def _slip(self) -> Term | None:
        context = self._context
        # "Harpsichord, not Bach" is not about a beach, but "Dark Orchestal music" has a slip.
        is_marked = self._typed.istitle() and self._piece.span[0] and not self._query.text.istitle()
        is_short = len(self._key) <= _LONGEST_NEAR_BY_CHANCE
        is_name = is_marked and (is_short or context.guesser.is_common(self._key))
        if not is_name and (key := corrected(self._key, [*completions(), *context.own_words])):
            return replace(_known_word(key, context), is_corrected=True)
        artist = None if self._query.is_wordy else context.misspelt_artist(self._key)
        return artist.term if artist else None


def _unknown(typed: str, note: str) -> Term:
    return Term(typed, "unknown", note=note)
