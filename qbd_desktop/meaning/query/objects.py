"""A query as objects: what the parser makes of a text."""

from dataclasses import dataclass, field
from enum import Enum

from qbd_desktop.meaning.lexicon import Entry
from qbd_desktop.meaning.traits import Floats

Span = tuple[int, int]  # characters of the text
ANY = "*"  # as a filter's text: the track has the field
NAME_COLUMNS = ("title", "artist", "album", "credits")  # of the text index
FILE_NAME = ("file",)  # also of the index, but it never stands in for a sound
# Not in the index. A word is looked for here only if it names nothing.
REMARKS = ("comment", "description", "grouping", "style")
# Nor are these. With the phrase ANY, they ask whether any track has lyrics, or a known language.
LYRICS, LANGUAGE = ("lyrics",), ("language",)


class Degree(Enum):
    """The value is how a chip says it."""

    PLAIN = ""
    VERY = "very"
    SLIGHT = "a bit"
    MORE = "more"
    LESS = "less"
    TOO = "too"  # only after a negation; by itself it means VERY


_AMOUNTS = {Degree.VERY: "lots of", Degree.SLIGHT: "a little", Degree.TOO: "too much"}


@dataclass(frozen=True)
class Name:
    """Words to look for in titles, artists, albums and the other fields that are searched."""

    phrase: str
    columns: tuple[str, ...] = NAME_COLUMNS
    whole: bool = False  # they must be all of the name
    unfinished: bool = False


@dataclass(eq=False)
class Term:
    """One thing asked for. A track fits it by its sound, by its name or by its own tags."""

    label: str
    kind: str  # a lexicon kind, "name", "learnt", "guessed", "similar sound" or "unknown"
    spans: list[Span]
    entry: Entry | None = None
    profile: Floats | None = None
    own: str | None = None  # the key of one of this library's words
    name: Name | None = None
    negated: bool = False
    degree: Degree = Degree.PLAIN
    alternative: bool = False  # joined by "or" to the term before
    comparative: str = ""  # as typed: "slower"
    middling: bool = False  # wants neither end of its profile
    examples: tuple[Name, ...] = ()  # it asks for the sound of the tracks that have all these
    sung: str = ""  # for the kinds "lyrics" and "subject": the line, or what the song is about

    @property
    def is_sound(self) -> bool:
        return self.profile is not None or self.own is not None

    @property
    def is_down(self) -> bool:
        """Whether a low score is wanted."""
        return self.negated != (self.degree is Degree.LESS)

    @property
    def wording(self) -> str:
        is_thing = self.kind in ("instrument", "voice", "genre")
        negation = ("no" if is_thing and self.degree is Degree.PLAIN else "not") * self.negated
        degree = _AMOUNTS.get(self.degree, self.degree.value) if is_thing else self.degree.value
        said = (self.comparative,) if self.comparative else (degree, self.label)
        words = (negation, *said)
        return " ".join(filter(None, words))


@dataclass(frozen=True)
class Filter:
    """A condition that a track passes or fails. `low` and `high` are inside the range."""

    field: str  # its name in the table of fields
    label: str
    span: Span
    negated: bool = False
    low: float = float("-inf")
    high: float = float("inf")
    text: str = ""
    keys: tuple[int, ...] = ()
    name: Name | None = None  # in place of the field, for a name that "or" joins to a filter
    alternative: bool = False  # joined by "or" to the filter before

    @property
    def wording(self) -> str:
        if self.text == ANY:
            return "or " * self.alternative + f"{'no' if self.negated else 'has'} {self.label}"
        return "or " * self.alternative + "not " * self.negated + self.label


@dataclass
class Query:
    terms: list[Term] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    # For a whole description: the text without what it negates, for the text encoder.
    description: str = ""
    needs_lyrics: bool = False  # it goes by the words that are sung, which some tracks lack
