"""The words that may be written, each with its field, its spelling and where its score is from."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from qbd_desktop.features.teach.vocabulary import Vocabulary
from qbd_desktop.library.store import Store
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.spelling import key_of

_FIELD_OF_KIND = {
    "genre": "genre",
    "mood": "mood",
    "instrument": "qbd_instruments",
    "voice": "qbd_words",
    "texture": "qbd_words",
}
# Playlist names and comments describe a person's life more than the music.
_WRITABLE_SOURCES = ("genre", "mood", "style", "grouping", "taught")
_FIRST_LETTERS = re.compile(r"(?<![\w'])(?!and\b|of\b)[a-z]")


class Candidate(NamedTuple):
    text: str  # as it would be written
    field: str
    entry: Entry | None  # its profile in the lexicon
    learnt: str | None  # its name in the library's vocabulary, if that can guess it


def library_candidates(store: Store, vocabulary: Vocabulary) -> list[Candidate]:
    """The library's own words and the lexicon's plain ones, spelt as the library's tags are."""
    words = [w for w in vocabulary.words() if w.is_label and w.source in _WRITABLE_SOURCES]
    in_tags = _spellings(store) if words else {}
    candidates = []
    preferred: dict[Entry, str] = {}
    for word in words:
        entry = lexicon().find(word.word)
        text = in_tags.get(key_of(word.word)) or _capitalised(word.word)
        if word.guessed:
            plain = entry if entry and entry.starred else None
            candidates.append(Candidate(text, _field(word.source, entry), plain, word.word))
        elif entry and word.source != "taught":
            preferred.setdefault(entry, text)
    taken = {candidate.entry for candidate in candidates}
    return candidates + [
        Candidate(preferred.get(entry) or _capitalised(entry.word), field, entry, None)
        for entry in lexicon().starred
        if (field := _FIELD_OF_KIND.get(entry.kind)) and entry not in taken
    ]


def _spellings(store: Store) -> dict[str, str]:
    """The commonest spelling of each word in the tags, by its key."""
    query = """SELECT json_extract(fields, '$.genre', '$.mood', '$.style', '$.grouping'), count(*)
               FROM track_fields GROUP BY 1"""
    uses: Counter[str] = Counter()
    with store.reading() as db:
        for lists, tracks in db.execute(query):
            for text in chain.from_iterable(filter(None, json.loads(lists))):
                uses[text] += tracks
    return {key_of(text): text for text, _ in reversed(uses.most_common())}


def _capitalised(word: str) -> str:
    """For a word that no tag spells. A semicolon would make it two."""
    return _FIRST_LETTERS.sub(lambda letter: letter[0].upper(), word).replace(";", "")


def own_candidates(vocabulary: Vocabulary, own_words: tuple[str, ...]) -> Iterator[Candidate]:
    """Those of a person's words that QBD can hear. "Pop/Rock" stands for each of its parts too."""
    for text in {key_of(text): text for text in own_words}.values():
        word = vocabulary.find(text)
        found = (lexicon().find(part) for part in (text, *text.split("/")))
        entries = list(dict.fromkeys(filter(None, found)))
        learnt = word.word if word and word.guessed else None
        field = _field(word.source if word else "", entries[0] if entries else None)
        yield from (Candidate(text, field, entry, learnt) for entry in entries)
        if learnt and not entries:
            yield Candidate(text, field, None, learnt)


def _field(source: str, entry: Entry | None) -> str:
    if source in ("genre", "mood"):
        return source
    return _FIELD_OF_KIND.get(entry.kind, "qbd_words") if entry else "qbd_words"
