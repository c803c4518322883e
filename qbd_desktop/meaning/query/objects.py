"""The parts of a query."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from qbd_desktop.meaning.lexicon import Entry
from qbd_desktop.meaning.traits import Floats

Span = tuple[int, int]  # characters of the text
ANY = "*"  # as a filter's text: the track has the field
MOST, LEAST = "most", "least"  # the same: a count that is high, or low, for this library
NAME_COLUMNS = ("title", "artist", "album", "credits")  # of the text index
PEOPLE = ("artist", "credits")
FILE_NAME = ("file",)  # also of the index, but it never stands in for a sound
REMARKS = ("comment", "description", "grouping", "style")  # fields that are not in the index
PARTS = ("instrument", "voice")  # the kinds of word that name a part of the music


class Role(Enum):
    """What a small word does."""

    NOT = auto()
    DOES_NOT = auto()  # negates the rest of its clause, as in "that won't fight the dialogue"
    EITHER_WAY = auto()  # the sounds beside it are neither asked for nor refused
    ASIDE = auto()  # such words together with those sounds
    OR = auto()
    AND = auto()
    BUT = auto()  # ends a negation or a purpose
    FOR = auto()  # what follows is what the music is for
    ABOUT = auto()  # what follows is a subject, which cannot be heard
    LIKE = auto()  # what follows may be an example
    BY = auto()  # what follows is a name
    FILLER = auto()


class Degree(Enum):
    """The value is how it is said in English."""

    PLAIN = ""
    VERY = "very"
    SLIGHT = "a bit"
    MORE = "more"
    LESS = "less"
    TOO = "too"  # only after a negation; by itself it means VERY


_AMOUNTS = {Degree.VERY: "lots of", Degree.SLIGHT: "a little", Degree.TOO: "too much"}


@dataclass(frozen=True)
class When:
    """Where in a track a part is. Its stretch begins and ends within these shares of the track, or
    else these seconds, which count from the end if they are negative."""

    wording: str
    begins: tuple[float, float] = (0, 1)
    ends: tuple[float, float] = (0, 1)
    in_seconds: bool = False
    # Where the sound should be weaker than in the stretch.
    unlike: Literal["before", "after", "around", "next", ""] = "before"
    enters: bool = False  # it is first heard there
    step: int = 0  # its place among the parts
    spans: tuple[Span, ...] = field(default=(), compare=False)  # words that go with its last term


class Side(Enum):
    """Where the sounds stand that a word of time is about."""

    BEFORE = auto()  # "drums come in"
    AFTER = auto()  # "starts with drums"
    EITHER = auto()  # "at the end"
    NOUN = auto()  # "piano intro"


@dataclass(frozen=True)
class Timing:
    """What a word of time does."""

    when: When
    side: Side = Side.EITHER
    follows: bool = False  # "then": the sounds before it are an earlier part
    precedes: bool = False  # "after": they are a later one
    span: Span = (0, 0)


@dataclass(frozen=True)
class Name:
    """Words to look for in titles, artists, albums and the other fields that are searched."""

    phrase: str
    columns: tuple[str, ...] = NAME_COLUMNS
    whole: bool = False  # they must be all of the name
    unfinished: bool = False
    by: str = ""  # words that the same track's artist or credits must have

    @property
    def term(self) -> "Term":
        return Term(self.phrase, "name", name=self)


@dataclass(frozen=True, eq=False)
class Term:
    """One thing asked for. Parsing gives a lexicon kind, "shape" ("fades out"), "passage" (of the
    example), "other" or "unknown". Resolving turns each "other" into one of:

    name: tracks must have it, unless it is only `preferred`
    learnt: one of the library's own words
    guessed: its sound is guessed from words near it
    text: it says nothing about sound, but may be in a title or a note
    lyrics, subject: a line that is sung; what the song is about
    similar sound: an example
    unknown: left out
    """

    label: str  # what it was read as
    kind: str
    entry: Entry | None = None
    guess: Floats | None = None  # a profile, for a word that the lexicon lacks
    own: str | None = None  # the key of one of this library's words
    name: Name | None = None  # for a word that is no "name": those who have it fit it too
    preferred: bool = False
    examples: tuple[Name, ...] = ()  # it asks for the sound of the tracks that have all these
    sung: str = ""  # the line, or the subject
    note: str = ""  # why it was left out, or applies otherwise than it seems to
    near: str = ""  # the words that it was guessed from
    is_corrected: bool = False
    negated: bool = False
    degree: Degree = Degree.PLAIN
    # The rest follows from its place in the text.
    word: str = ""  # as it was typed
    typed: str = ""  # the same, with the words that negate or grade it
    spans: tuple[Span, ...] = ()
    alternative: bool = False  # joined by "or" to the term before
    is_purpose: bool = False
    is_quoted: bool = False
    when: When | None = None  # if it is asked of one part of the track

    @property
    def is_sound(self) -> bool:
        is_known = self.entry is not None or self.guess is not None or self.own is not None
        return is_known or self.kind == "shape"

    @property
    def is_starred(self) -> bool:
        return bool(self.entry and self.entry.starred)

    @property
    def is_down(self) -> bool:
        """Whether a low score is wanted."""
        return self.negated != (self.degree is Degree.LESS)

    @property
    def wording(self) -> str:
        """In the lexicon's own words."""
        is_thing = self.kind in (*PARTS, "genre")
        degree = _AMOUNTS.get(self.degree, self.degree.value) if is_thing else self.degree.value
        words = [degree, self.label]
        if self.negated:
            words.insert(0, "no" if is_thing and self.degree is Degree.PLAIN else "not")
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
    days: tuple[float, float] | None = None  # the first and last, of the plays or skips that count
    name: Name | None = None  # in place of the field, for a name that "or" joins to a filter
    alternative: bool = False  # joined by "or" to the filter before

    @property
    def wording(self) -> str:
        if self.text == ANY:
            said = f"{'no' if self.negated else 'has'} {self.label}"
        else:
            said = f"not {self.label}" if self.negated else self.label
        return f"or {said}" if self.alternative else said


@dataclass(frozen=True, eq=False)
class Piece:
    """A stretch of the text, read as one of a small word, a term or some filters."""

    span: Span
    role: Role | Degree | None = None
    term: Term | None = None
    filters: tuple[Filter, ...] = ()
    is_settled: bool = False  # no later reading may replace it, or make it part of a name
    timing: Timing | None = None

    @property
    def kind(self) -> str:
        """Of its term, if it has one."""
        return self.term.kind if self.term else ""

    @property
    def is_other(self) -> bool:
        return self.kind == "other"

    @property
    def is_sound(self) -> bool:
        return self.term is not None and self.term.is_sound
