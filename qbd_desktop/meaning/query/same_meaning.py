"""The other words by which tags and titles say what a word of the lexicon means."""

from collections import defaultdict
from functools import cache

from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.query.objects import Term

# What the trade says, by key, for a word of the lexicon.
TRADE_WORDS = {
    key: word
    for word, keys in {
        "background": "underscore, bed, music bed, talk bed, underbed",
        "sleep": "for bed, before bed, fall asleep",
        "waltz": "3 4 time, waltz time, three four time",
        "instrumental": "nonvocal, no words, without words, instrumental version, instrumental mix",
        "cheerful": "cheer up, cheering up, cheer me up",
        "vocals": "vox",
        "female vocals": "female vox",
        "male vocals": "male vox",
        "talk-over": "vo, under vo, for vo",
        "20th century classical": "20th century, twentieth century",
        "busy": "crowded",
        "repetitive": "loopable",
        "children's": "kid friendly, child friendly",
    }.items()
    for key in keys.split(", ")
}
# An occasion is known by its name far better than by its sound. Each has the tags that mean it,
# and then its words in titles.
_OCCASIONS = {
    "christmas": (
        ("holiday", "holidays", "seasonal", "carol", "carols", "noel", "navidad", "weihnachten"),
        ("christmas", "xmas", "noel", "navidad", "weihnachten", "santa claus", "yuletide"),
    ),
    "halloween": ((), ("halloween",)),
}
# These say which version a track is. Other textures in a title ("Fast Car") say nothing.
_VERSIONS = ("live", "remix", "karaoke", "acoustic")


def _occasion(entry: Entry | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    found = (words for name, words in _OCCASIONS.items() if lexicon().by_word[name] is entry)
    return next(found, ((), ()))


def occasion_in_titles(term: Term) -> tuple[str, ...]:
    return _occasion(term.entry)[1]


@cache
def whole_tags_meaning(entry: Entry) -> tuple[str, ...]:
    """Its own words, and a genre's styles: a track tagged Bebop is jazz."""
    entries = _with_their_styles()[entry]
    return *(word for each in entries for word in (each.word, *each.synonyms)), *_occasion(entry)[0]


@cache
def _with_their_styles() -> dict[Entry, list[Entry]]:
    found = defaultdict(list)
    for entry in lexicon().entries:
        for each in (entry, *lexicon().ancestors(entry)):
            found[each].append(entry)
    return found


def in_titles(term: Term) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words by which a name says that a track is so, and the columns in which they do."""
    if words := occasion_in_titles(term):
        return words, ("title", "album")
    if term.label in _VERSIONS:
        return (term.label,), ("title", "album")
    if not term.entry or term.kind == "texture":
        return (), ()
    return (term.label, *term.entry.synonyms * (term.kind == "genre")), ("title",)
