"""Filters in everyday words, such as "under 3 minutes". Each stands for one with a colon."""

import re
from collections.abc import Callable
from dataclasses import replace

from qbd_desktop.meaning.query.filters import DECADE, FLAGS, NUMBER, decade, filter_for
from qbd_desktop.meaning.query.grammar import SPELT_NUMBER, in_digits
from qbd_desktop.meaning.query.objects import ANY, Filter
from qbd_desktop.tags.fields import TRACK_FIELDS
from qbd_desktop.tags.languages import LANGUAGES

NOT = r"(?P<negated>(?<!\S)-|\b(?:not|no|except|without)\s+)?"
_COMPARISONS = {
    "<": "under|below|before|(?:less|shorter|slower|older|earlier) than|pre",
    "<=": "up to|until|at most|within",
    ">": "over|above|after|(?:more|longer|faster|newer|later) than|post",
    ">=": "since|at least",
    "~": "about|around|roughly|circa",
    "": "from|in|at|of",
}
COMPARISON = f"(?P<comparison>{'|'.join(_COMPARISONS.values())})"
_AMOUNT = rf"(?:\d{{1,3}}:\d\d|{NUMBER}|{SPELT_NUMBER})"
# Half-typed units count too, so that the filter stays while one is finished.
_UNIT = r"(?P<unit>minutes?|minut?|mins?|seconds?|secon?|secs?|hours?|bpm|beats (?:a|per) minute)"
_YEAR = r"(?:1[5-9]|20)\d\d"
_TO = r"\s?(?:-|–|\.\.|to)\s?"
_RELEASED = r"(?:(?:released|recorded|made) )?"
_FIELD = "year|date|genre|artist|album|composer|label|rating|bpm|key|isrc|comment|mood"
# In "short guitar lick" and "long sustained strings" it is not the track that is so.
_NOT_THE_TRACK = (
    r"(?!(?:[ -]\w+){0,3}[ -](?:note|chord|tone|reverb|echo|decay|intro|outro|solo|fade|film|drive"
    r"|lick|riff|stab|hit|roll|burst|phrase|sustain|pad|build|video|journey|day|night|walk|ago))"
)
_PARTS_OF_A_DECADE = {"early": (0, 3), "mid": (3, 6), "late": (6, 9)}
_LANGUAGE = rf"(?P<language>{'|'.join(LANGUAGES)})"
# "French horn", "Spanish guitar" and "French house" say nothing of any singing.
_SUNG = (
    r"rap|hip[ -]?hop|pop|rock|punk|metal|indie|reggae|ballads?|chansons?|songs?|love songs?"
    r"|lullab(?:y|ies)|singers?|singing|vocals?|rappers?|hits"
)
_SUNG_STYLE = re.compile(rf"{NOT}\b(?!latin|irish|welsh){_LANGUAGE}(?= (?:{_SUNG})\b)", FLAGS)
_AND_UP = r"(?P<better> (?:or|and) (?:more|better|higher|up|above))?"
_NOTE = r"[a-g](?:#|♯|b|♭|[ -]sharp|[ -]flat)?"
# A pattern's filter: a template that takes its groups and `sign`, or a function of the match.
_Meant = str | Callable[[re.Match[str]], str]


def sign_of(found: re.Match[str]) -> str:
    said = found.groupdict().get("comparison") or "at"
    return next(sign for sign, words in _COMPARISONS.items() if re.fullmatch(words, said, FLAGS))


def name_and_value(found: re.Match[str], meant: _Meant) -> list[str]:
    """Of the filter that the match stands for."""
    groups = found.groupdict() | {"sign": sign_of(found)}
    text = meant(found) if callable(meant) else meant.format_map(groups)
    return text.lower().split(":", 1)


def _amounts(found: re.Match[str], field: str = "") -> str:
    """One or two. Unless the field is given, it follows from their unit."""
    unit = found["unit"][0].lower()
    said = filter(None, map(found.groupdict().get, ("amount", "high")))
    amounts = map(in_digits, said)
    suffixed = [amount if unit == "b" or ":" in amount else amount + unit for amount in amounts]
    return f"{field or ('bpm' if unit == 'b' else 'length')}:{sign_of(found)}{'..'.join(suffixed)}"


_FORMS: list[tuple[str, _Meant]] = [
    (
        rf"(?:(?:sung|rapped|spoken|lyrics) )?in {_LANGUAGE}"
        r"(?=\s*(?:$|[,;|)]|(?:or|and|with|without|about|from|but|by|before|after|under|over)\b))",
        "language:{language}",
    ),
    (rf"{_LANGUAGE}[ -](?:language|lyrics)", "language:{language}"),
    (
        rf"intros? (?:of |(?:that )?is )?{COMPARISON} (?P<amount>{_AMOUNT}) ?{_UNIT}",
        lambda found: _amounts(found, "intro"),
    ),
    (
        rf"(?:between |from )?(?P<amount>{_AMOUNT})(?:{_TO}| and )(?P<high>{_AMOUNT}) ?{_UNIT}",
        _amounts,
    ),
    (
        rf"(?:{COMPARISON} |(?=\d))(?P<amount>{_AMOUNT})[ -]?{_UNIT}(?: long)?(?! (?:of|to)\b)",
        _amounts,
    ),
    (rf"{COMPARISON} (?P<amount>\d{{1,3}}:\d\d)", "length:{sign}{amount}"),
    (r"short (?:songs?|tracks?|pieces?)", "length:<2:30"),
    (r"long (?:songs?|tracks?|pieces?)", "length:>6:00"),
    (
        rf"{_RELEASED}(?:between |from )?(?P<low>{_YEAR})(?:{_TO}| and )(?P<high>{_YEAR})",
        "year:{low}..{high}",
    ),
    (rf"{_RELEASED}{COMPARISON}[ -](?P<year>{_YEAR})", "year:{sign}{year}"),
    (
        rf"{_RELEASED}(?P<comparison>before|after|since|until) (?:the )?(?P<year>{DECADE})",
        "year:{sign}{year}",
    ),
    # "In a minor key" and "a major hit" name no key.
    (
        r"(?:in )?(?:the key of )?(?!(?-i:a) (?:minor|major) +(?!and\b|or\b)\w)(?!^A m\w+ +\w)"
        rf"(?<!['’])(?P<key>{_NOTE} (?:minor|major))",
        "key:{key}",
    ),
    (rf"(?:in )?(?:the )?key of (?P<key>{_NOTE}m?)", "key:{key}"),
]


def _stars(found: re.Match[str]) -> str:
    stars = in_digits(found["stars"])
    return f"rating:{'>=' if found['more'] or found['better'] else sign_of(found)}{stars}"


def _part_of_a_decade(found: re.Match[str]) -> str:
    first, _ = decade(found["year"]) or (0, 0)
    low, high = _PARTS_OF_A_DECADE[found["part"].lower()]
    return f"year:{first + low}..{first + high}"


# In a sentence these would mean something else, or be said in passing.
_SHORT_FORMS: list[tuple[str, _Meant]] = [
    (
        rf"(?:rated )?(?:{COMPARISON} )?(?P<stars>[1-5]|one|two|three|four|five)(?P<more>\+)?"
        rf"[ -]stars?{_AND_UP}",
        _stars,
    ),
    (rf"rated (?:{COMPARISON} )?(?P<stars>[1-5])(?P<more>\+)?{_AND_UP}", _stars),
    (rf"(?:{COMPARISON} )?(?P<rate>{NUMBER}) ?(?:kbps|kb/s)", "bitrate:{sign}{rate}"),
    (rf"(?:{COMPARISON} )?(?P<rate>{NUMBER}) ?khz", "samplerate:{sign}{rate}"),
    (
        rf"(?:(?P<missing>missing )|(?<=\bno )|(?<=without ))(?:an? )?(?P<field>{_FIELD})s?"
        r"(?: tags?)?(?=\s*(?:$|[,|]|or\b|and\b))",
        lambda found: f"{found['field']}:{'' if found['missing'] else ANY}",
    ),
    (
        rf"(?:bpm|tempo) (?:{COMPARISON} )?(?P<beats>\d{{2,3}}(?:-\d{{2,3}})?)(?! ?bpm)",
        "bpm:{sign}{beats}",
    ),
    (
        r"(?P<comparison>under|over|(?:less|more|shorter|longer) than) (?P<time>\d{1,3}[sm])",
        "length:{sign}{time}",
    ),
    (rf"(?P<part>early|mid|late)[ -](?P<year>{DECADE})", _part_of_a_decade),
    (r"(?P<field>track|disc) (?P<at>\d{1,2})(?![:.-]\d| (?:min|sec|bpm))", "{field}:{at}"),
    (r"in (?P<key>(?:1[0-2]|[1-9])[ab])", "key:{key}"),
    (
        r"(?P<format>flac|mp3|wav|aiff|aac|alac|m4a|ogg|wma|lossless|lossy)s?(?: files?)?",
        "format:{format}",
    ),
    (r"explicit(?: (?:lyrics|content|language|versions?))?", "explicit:yes"),
    (r"(?:clean (?:lyrics|versions?|edits?)|radio[ -]safe|non-?explicit)", "explicit:no"),
    # What the trade calls a track by its length.
    (r"(?<!like )(?<!\bby )(?P<length>sting|stinger)s?", "length:<15s"),
    (r"(?<!like )(?<!\bby )(?P<length>bumper)s?", "length:<30s"),
]
_LAST_FORMS: list[tuple[str, _Meant]] = [
    (r"(?P<time>\d{1,2}:\d\d)", "length:{time}"),
    (rf"(?:too |very )?short{_NOT_THE_TRACK}", "length:<2:30"),
    (rf"(?:too |very )?long{_NOT_THE_TRACK}", "length:>6:00"),
]


def _compiled(forms: list[tuple[str, _Meant]]) -> list[tuple[re.Pattern[str], _Meant]]:
    return [(re.compile(rf"{NOT}\b{form}(?![\w'’])", FLAGS), meant) for form, meant in forms]


PLAIN_FORMS = _compiled(_FORMS)
# The last forms take what the others have left.
SHORT_FORMS = [*_compiled(_SHORT_FORMS), *PLAIN_FORMS, *_compiled(_LAST_FORMS)]


def sung_in(text: str) -> Filter | None:
    """The language of "french rap"."""
    found = _SUNG_STYLE.search(text)
    made = found and filter_for(TRACK_FIELDS["language"], found["language"], found.span())
    return replace(made, negated=bool(found["negated"])) if found and made else None
