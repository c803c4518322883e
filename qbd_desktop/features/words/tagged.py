"""The tracks whose own tags say a word."""

import numpy as np

from qbd_desktop.features.teach.vocabulary import Vocabulary
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.fields import distinct_values, numbers_of
from qbd_desktop.library.names import index_words
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.chances import Flags
from qbd_desktop.meaning.lexicon import Entry
from qbd_desktop.meaning.query.filters import decade
from qbd_desktop.meaning.query.same_meaning import whole_tags_meaning
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.tags.fields import TRACK_FIELDS


def tagged_as(own: Vocabulary, entry: Entry) -> Flags:
    """Holiday means "christmas", Bebop "jazz", and a date its decade."""
    store, catalog = own.store, own.catalog
    keys = set(map(key_of, whole_tags_meaning(entry)))
    of_track, tags = distinct_values(store, catalog, TRACK_FIELDS["genre"], _spaced_keys)
    spaced = {f" {key} " for key in keys}
    found = np.array([not spaced.isdisjoint(tag.split(";")) for tag in tags], bool)[of_track]
    if entry.kind == "genre":
        found |= having(store, catalog, "genre", entry.word, *entry.synonyms)
    if entry.kind == "era" and (span := decade(entry.word)):
        years = numbers_of(store, catalog, TRACK_FIELDS["year"])
        found |= (years >= span[0]) & (years <= span[1])
    for key in filter(own.__contains__, keys):
        found[own.carriers(key, mentions=False)] = True
    return found


def having(
    store: Store, catalog: Catalog, field: str, *phrases: str, unfinished: bool = False
) -> Flags:
    """The tracks with one of the phrases in this field, as "rock" is in "Hard Rock"."""
    of_track, keys = distinct_values(store, catalog, TRACK_FIELDS[field], _spaced_keys)
    found = np.zeros(len(keys), bool)
    for wanted in filter(None, (key_of(index_words(phrase)) for phrase in phrases)):
        spaced = f" {wanted}" if unfinished else f" {wanted} "
        found |= np.array([spaced in key for key in keys], bool)
    return found[of_track]


def _spaced_keys(tag: str) -> str:
    return ";".join(f" {key_of(index_words(part))} " for part in tag.split(";"))
