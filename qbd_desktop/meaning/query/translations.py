"""Words of other languages, as the English that they stand for."""

import re
from collections import defaultdict
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

from qbd_desktop.meaning.everyday import is_everyday
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import table_rows

LANGUAGES = ("es", "fr", "de", "it", "pt")
_ENDINGS = re.compile(r"\(([^)]*)\)")
_SHORTEST_HALF = 4


class Translation(NamedTuple):
    english: str
    is_ambiguous: bool  # also English, so it counts only in a text of its own language


@cache
def translations() -> dict[str, dict[str, Translation]]:
    """By key, and then by language."""
    found: dict[str, dict[str, Translation]] = defaultdict(dict)
    for language in LANGUAGES:
        for english, forms in table_rows(f"lexicon/translations/{language}.txt"):
            for form in forms.split(", "):
                meaning = Translation(english, form.startswith("?"))
                for spelt in _spelt_out(form):
                    found[key_of(spelt)][language] = meaning
    return dict(found)


def _spelt_out(form: str) -> list[str]:
    """ "lent(o a)" is "lento" and "lenta"."""
    parts = _ENDINGS.split(form)
    choices = [part.split() if place % 2 else [part] for place, part in enumerate(parts)]
    return ["".join(part for part in each if part != "-") for each in product(*choices)]


def language_of(keys: list[str]) -> str:
    """The language that has most of these words, or "" unless it has one that English lacks."""
    if all(is_everyday(key) or key in lexicon().by_key for key in keys):
        return ""  # and so most searches never load the tables
    phrases = [*keys, *map(" ".join, pairwise(keys))]
    meanings = [translations().get(phrase, {}) for phrase in phrases]
    meanings += [
        {"de": Translation("", False)} for key in keys if not is_everyday(key) and halves_of(key)
    ]
    counts = {
        language: sum(language in each for each in meanings)
        for language in LANGUAGES
        if any(language in each and not each[language].is_ambiguous for each in meanings)
    }
    return max(counts, key=counts.__getitem__, default="")


def english_for(key: str, language: str) -> str | None:
    """Other languages lend only their unambiguous words."""
    meanings = translations().get(key, {}) if language else {}
    if language in meanings:
        return meanings[language].english
    return next((each.english for each in meanings.values() if not each.is_ambiguous), None)


def halves_of(key: str) -> tuple[int, str, str] | None:
    """Where a German compound such as "Klaviermusik" divides, and its two words in English."""

    def english(half: str) -> str | None:
        german = translations().get(half, {}).get("de")
        return german.english if german else half if half in lexicon().by_key else None

    for at in range(_SHORTEST_HALF, len(key) - _SHORTEST_HALF + 1):
        is_german = any("de" in translations().get(half, {}) for half in (key[:at], key[at:]))
        if is_german and (first := english(key[:at])) and (second := english(key[at:])):
            return at, first, second
    return None
