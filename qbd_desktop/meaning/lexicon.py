"""The written lexicon: words for music, each with a profile over traits."""

import tomllib
from dataclasses import dataclass
from functools import cache

import numpy as np

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.meaning.spelling import key_of, singulars
from qbd_desktop.meaning.traits import COLUMN, TRAITS, Floats, table_rows, unit_spread, weights_in

KINDS = ("mood", "genre", "instrument", "voice", "texture", "era", "use")
CURVE_DATA = tomllib.loads((RESOURCES / "lexicon" / "curves.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Entry:
    number: int  # its row in Lexicon.profiles
    word: str
    kind: str
    synonyms: tuple[str, ...]
    opposite: str | None
    parent: str | None  # the genre that a style belongs to
    starred: bool  # plain enough to show unprompted, or to write as a tag
    is_attitude: bool  # a mood that lies in the lyrics or the intent, and not in the sound

    def __hash__(self) -> int:
        return self.number


class Lexicon:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._weights: list[dict[str, float]] = []
        for kind in KINDS:
            for head, synonyms, opposite, cell in table_rows(f"lexicon/{kind}s.txt"):
                self._weights.append(weights := weights_in(cell))
                included = (name[1:] for name in weights if name[0] == "@" and kind == "genre")
                self.entries.append(
                    Entry(
                        number=len(self.entries),
                        word=head.lstrip("*~"),
                        kind=kind,
                        synonyms=tuple(filter(None, synonyms.split(", "))),
                        opposite=opposite or None,
                        parent=next(included, None),
                        starred=head.startswith("*"),
                        is_attitude=head.startswith("~"),
                    )
                )
        self.starred = [entry for entry in self.entries if entry.starred]
        self.by_word = {word: entry for entry in self.entries for word in entry.synonyms}
        self.by_word |= {entry.word: entry for entry in self.entries}
        # Of two words with one key ("pop/rock", "pop rock"), the plainly spelt one keeps it.
        self.by_key = {key_of(word): entry for word, entry in self.by_word.items()}
        self.by_key |= {word: entry for word, entry in self.by_word.items() if word in self.by_key}
        # Entries by TRAITS. With these, scores are in standard deviations of ordinary music.
        written = unit_spread(np.array([self._written(entry) for entry in self.entries]))
        # A genre is also all of its styles, so it is half its own profile and half their mean.
        styles = np.zeros_like(written)
        for entry in self.entries:
            for ancestor in self.ancestors(entry):
                styles[ancestor.number] += written[entry.number]
        self.profiles = unit_spread(written + unit_spread(styles))

    def find(self, phrase: str) -> Entry | None:
        """The entry with this word or synonym, in any case and spelling, singular or plural."""
        if entry := self.by_word.get(phrase.lower()):
            return entry
        key = key_of(phrase)
        found = next(filter(None, map(self.by_key.get, (key, *singulars(key)))), None)
        if found is None and "/" in phrase:  # "Hip-Hop/Rap" says one thing twice
            first, *others = map(self.find, phrase.split("/"))
            return first if all(other is first for other in others) else None
        return found

    def profile(self, entry: Entry) -> Floats:
        return self.profiles[entry.number]

    def profiles_of(self, entries: list[Entry]) -> Floats:
        return self.profiles[[entry.number for entry in entries]]

    def ancestors(self, entry: Entry) -> list[Entry]:
        """The genres that a style belongs to, nearest first."""
        parent = self.by_word[entry.parent] if entry.parent else None
        return [parent, *self.ancestors(parent)] if parent else []

    def _written(self, entry: Entry) -> Floats:
        profile = np.zeros(len(TRAITS), np.float32)
        for name, weight in self._weights[entry.number].items():
            if name[0] == "@":
                profile += weight * self._written(self.by_word[name[1:]])
            else:
                profile[COLUMN[name]] += weight
        return profile


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def root_of(entry: Entry) -> Entry:
    return [entry, *lexicon().ancestors(entry)][-1]


def profile_of_phrase(phrase: str) -> Floats | None:
    """The profile of an entry, or of a phrase such as "sad/lonely" whose parts are all entries."""
    words = lexicon()
    whole = words.find(phrase)
    parts = [whole] if whole else [words.find(part) for part in phrase.split("/")]
    if not all(parts):
        parts = [words.find(part) for part in key_of(phrase).split() if part != "and"]
    entries = [entry for entry in parts if entry]
    if not entries or len(entries) < len(parts):
        return None
    return unit_spread(words.profiles_of(entries).sum(axis=0))
