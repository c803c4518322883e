"""What a person can decide about tagging before the preview."""

from dataclasses import dataclass, field
from typing import Literal

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.fields import LIST_FIELDS, split_list

Policy = Literal["skip", "fill", "append", "replace"]
FIELD_TITLES = {
    "genre": "Genre",
    "mood": "Mood",
    "bpm": "BPM",
    "key": "Key",
    "qbd_instruments": "Instruments",
    "qbd_words": "Words",
    "grouping": "Grouping",
}
FIELDS = tuple(FIELD_TITLES)
DEFAULT_CONFIDENCE = 65
MOST_OWN_WORDS = 5000
MOST_VALUE_LETTERS = 1000
MOST_BPM = 999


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


def typed_values(name: str, text: str) -> list[str]:
    """What a person typed for a field, as values that every format can hold."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if len(text) > MOST_VALUE_LETTERS:
        raise QbdError(f"A value can have at most {MOST_VALUE_LETTERS:,} characters.")
    if name == "bpm" and text:
        try:
            bpm = round(float(text.replace(",", ".")))
        except (ValueError, OverflowError):
            bpm = 0
        if not 1 <= bpm <= MOST_BPM:
            raise QbdError(f"BPM must be a number from 1 to {MOST_BPM}.")
        return [str(bpm)]
    return split_list(text) if name in LIST_FIELDS else [text] if text else []
