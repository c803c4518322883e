"""What a person can decide about tagging before the preview."""

from dataclasses import dataclass, field
from typing import Literal

from qbd_desktop.errors import QbdError
from qbd_desktop.features.tag.edits import MOST_VALUE_LETTERS, title_of
from qbd_desktop.tags.fields import LIST_FIELDS, split_list

Policy = Literal["skip", "fill", "append", "replace"]
FIELDS = "genre", "mood", "bpm", "key", "qbd_instruments", "qbd_words", "grouping"
FIELD_TITLES = {name: title_of(name) for name in FIELDS}
DEFAULT_CONFIDENCE = 65
MOST_OWN_WORDS = 5000
MOST_GENRES = 3


def default_policies() -> dict[str, Policy]:
    return {name: "skip" if name == "grouping" else "fill" for name in FIELDS}


def policies_for(name: str) -> tuple[Policy, ...]:
    if name in LIST_FIELDS:
        return "skip", "fill", "append", "replace"
    return "skip", "fill", "replace"


@dataclass(frozen=True)
class TagSettings:
    policies: dict[str, Policy] = field(default_factory=default_policies)
    confidence: int = DEFAULT_CONFIDENCE  # the least, in percent
    camelot: bool = False
    same_album_genre: bool = False
    own_words: tuple[str, ...] | None = None  # if given, the only words to write, as spelt here
    most_genres: int = 1


def own_words_in(text: str) -> tuple[str, ...]:
    """One word or phrase to a line, or separated by semicolons or tabs. Commas part a lone line."""
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    joined = lines[0].replace(",", ";") if len(lines) == 1 else ";".join(lines)
    cells = (cell.strip('\ufeff", ') for cell in split_list(joined.replace("\t", ";")))
    words = tuple(dict.fromkeys(" ".join(cell.split()) for cell in cells if cell))
    if not words:
        raise QbdError("The list of words is empty. Put one word or phrase on each line.")
    if len(words) > MOST_OWN_WORDS or max(map(len, words)) > MOST_VALUE_LETTERS:
        raise QbdError(
            f"The list may have at most {MOST_OWN_WORDS:,} words or phrases, one on each line."
        )
    return words
