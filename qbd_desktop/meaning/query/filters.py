"""Filters in a query: `year:1960..1969`, and plain forms such as "under 3 minutes"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from qbd_desktop.hearing.figures import KEYS, NOTES
from qbd_desktop.meaning.query.objects import Filter, Query, Span, Term
from qbd_desktop.tags.fields import FIELD_OF_FILTER, TRACK_FIELDS, Field

INFINITY = float("inf")
FIELDS = tuple(field.filters[0] for field in TRACK_FIELDS.values() if field.filters)
_EXAMPLES = {"year": "1960..1969", "tempo": ">120", "key": "Am", "seconds": "<3:30"}
_EXAMPLES |= {"number": ">3", "day": ">2024-06-30", "flag": "yes"}
# In a longer text, "for over 5 seconds" describes the music and asks for nothing.
_MOST_WORDS_WITH_PLAIN_FORMS = 30
MOST_WORDS_OF_A_PHRASE = 9
_MOST_BARE_MINUTES = 20
_ONE_TIME = re.compile(r"~?[\d:]+[sm]?")
_FLAGS = re.IGNORECASE | re.ASCII

_NOT = r"(?P<negated>(?<!\S)-|\b(?:not|no|except|without)\s+)?"
_FIELD = re.compile(
    rf"""{_NOT}\b(?P<field>{"|".join(FIELD_OF_FILTER)}):\ ?
    (?P<value>["“][^"”]*["”]?|(?:[<>]=?\ ?)?[^\s]*)""",
    _FLAGS | re.VERBOSE,
)
_COMPARISONS = {
    "<": "under|below|before|(?:less|shorter|slower|older|earlier) than|pre",
    "<=": "up to|until|at most|within",
    ">": "over|above|after|(?:more|longer|faster|newer|later) than|post",
    ">=": "since|at least",
    "~": "about|around|roughly|circa",
    "": "from|in|at|of",
}
_COMPARISON = f"(?P<comparison>{'|'.join(_COMPARISONS.values())})"
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_COUNTS |= {"seven": 7, "eight": 8, "nine": 9, "ten": 10, "fifteen": 15, "twenty": 20, "thirty": 30}
_NUMBER = r"\d{1,5}(?:\.\d{1,3})?"
_AMOUNT = rf"(?:\d{{1,3}}:\d\d|{_NUMBER}|(?:{'|'.join(_COUNTS)})\b)"
_UNIT = r"(?P<unit>minutes?|mins?|seconds?|secs?|hours?|bpm|beats (?:a|per) minute)"
_YEAR = r"(?:1[5-9]|20)\d\d"
_DECADE = r"(?:19|20)?\d0'?s"
_TO = r"\s?(?:-|–|\.\.|to)\s?"
_NOTE = r"(?P<note>[a-g])(?P<shift>#|♯|b|♭|[ -]?sharp|[ -]?flat)?"
_KEY = re.compile(rf"{_NOTE}[ -]?(?P<mode>minor|major|min|maj|m)?", _FLAGS)
# For each of KEYS, round the circle of fifths from 1: B major is 1B, and G sharp minor is 1A.
CAMELOT = tuple(
    f"{(7 * (note + shift) + 7) % 12 + 1}{letter}"
    for shift, letter in ((0, "B"), (3, "A"))
    for note in range(12)
)
_RELEASED = r"(?:(?:released|recorded|made) )?"


def take_filters(text: str, query: Query, finished: bool) -> str:
    """Adds the filters in `text` to `query`. Returns the text with bars in their place."""

    def taken(found: re.Match[str], field: str, value: str) -> str:
        kind = FIELD_OF_FILTER[field].kind
        if made := _filter(FIELD_OF_FILTER[field], value, found.span()):
            query.filters.append(replace(made, negated=bool(found["negated"])))
        elif finished or found.end() < len(text):
            query.terms.append(Term(found[0].strip(), "unknown", [found.span()]))
            example = f"{field}:{_EXAMPLES.get(kind, 'NAME')}"
            query.notices.append(f"“{found[0].strip()}” was left out. Write it like {example}.")
        return "|" * len(found[0])

    def named(found: re.Match[str]) -> str:
        return taken(found, found["field"].lower(), found["value"].strip('"“” ').rstrip(",;"))

    rest = _FIELD.sub(named, text)
    is_sentence = len(text.split()) > MOST_WORDS_OF_A_PHRASE
    if len(text.split()) <= _MOST_WORDS_WITH_PLAIN_FORMS:
        for pattern, read in _PLAIN_FORMS:
            for found in list(pattern.finditer(rest)):
                field, value = read(found)
                # In a sentence, "around 30 seconds" is a moment in the track.
                is_moment = is_sentence and field == "length" and _ONE_TIME.fullmatch(value)
                if not (is_moment or is_quoted(rest, found.start())):
                    rest = rest[: found.start()] + taken(found, field, value) + rest[found.end() :]
    return rest


def quoted_spans(text: str) -> Iterator[Span]:
    return (found.span() for found in re.finditer('["“][^"“”]+["”]', text))


def is_quoted(text: str, position: int) -> bool:
    return any(start < position < end for start, end in quoted_spans(text))


def _sign(found: re.Match[str]) -> str:
    said = found["comparison"] or "at"
    return next(sign for sign, words in _COMPARISONS.items() if re.fullmatch(words, said, _FLAGS))


def _amounts(found: re.Match[str], sign: str, *names: str) -> tuple[str, str]:
    unit = (found["unit"] or "m")[0].lower()
    amounts = [str(_COUNTS.get(found[name].lower(), found[name])) for name in names]
    suffixed = [amount if unit == "b" or ":" in amount else amount + unit for amount in amounts]
    return "bpm" if unit == "b" else "length", sign + "..".join(suffixed)


_Reader = Callable[[re.Match[str]], tuple[str, str]]
_FORMS: list[tuple[str, _Reader]] = [
    (
        rf"(?:between |from )?(?P<low>{_AMOUNT})(?:{_TO}| and )(?P<high>{_AMOUNT}) ?{_UNIT}",
        lambda found: _amounts(found, "", "low", "high"),
    ),
    (
        rf"(?:{_COMPARISON} |(?=\d))(?P<amount>{_AMOUNT})[ -]?{_UNIT}(?: long)?(?! (?:of|to)\b)",
        lambda found: _amounts(found, _sign(found), "amount"),
    ),
    (
        rf"{_COMPARISON} (?P<amount>\d{{1,3}}:\d\d)(?P<unit>)",
        lambda found: _amounts(found, _sign(found), "amount"),
    ),
    (r"short (?:songs?|tracks?|pieces?)", lambda _: ("length", "<2:30")),
    (r"long (?:songs?|tracks?|pieces?)", lambda _: ("length", ">6:00")),
    (
        rf"{_RELEASED}(?:between |from )?(?P<low>{_YEAR})(?:{_TO}| and )(?P<high>{_YEAR})",
        lambda found: ("year", f"{found['low']}..{found['high']}"),
    ),
    (
        rf"{_RELEASED}{_COMPARISON}[ -](?P<year>{_YEAR})",
        lambda found: ("year", _sign(found) + found["year"]),
    ),
    (
        rf"{_RELEASED}(?P<comparison>before|after|since|until) (?:the )?(?P<year>{_DECADE})",
        lambda found: ("year", _sign(found) + found["year"]),
    ),
    # "In a minor key" and "a major hit" name no key.
    (
        r"(?:in )?(?:the key of )?(?!(?-i:a) (?:minor|major) +(?!and\b|or\b)\w)(?!^A m\w+ +\w)"
        r"(?<!['’])(?P<key>[a-g](?:#|♯|b|♭|[ -]sharp|[ -]flat)? (?:minor|major))",
        lambda found: ("key", found["key"]),
    ),
    (
        r"(?:in )?(?:the )?key of (?P<key>[a-g](?:#|♯|b|♭|[ -]sharp|[ -]flat)?m?)",
        lambda found: ("key", found["key"]),
    ),
]
_PLAIN_FORMS = [(re.compile(rf"{_NOT}\b{form}(?![\w'’])", _FLAGS), read) for form, read in _FORMS]


def _filter(field: Field, value: str, span: Span) -> Filter | None:
    typed = field.filters[0]
    plain = Filter(field.name, f"{typed}: {value}", span)
    if field.kind == "key":
        each = [keys_in(part.strip()) for part in value.split(",")]
        keys = tuple(key for some in each for key in some)
        names = value if len(keys) >= len(NOTES) else ", ".join(KEYS[key] for key in keys)
        return replace(plain, label=f"{typed} {names}", keys=keys) if all(each) else None
    if field.kind == "flag":
        flag = _FLAG_VALUES.get(value.lower())
        return None if flag is None else replace(plain, low=flag, high=flag)
    if field.kind not in _READERS:
        return replace(plain, text=value) if value else None
    try:
        low, high = _range(value.lower().replace(" ", ""), _READERS[field.kind])
    except ValueError:
        return None
    label = _range_label(typed, low, high) if typed in ("year", "bpm", "length") else plain.label
    return replace(plain, label=label, low=low, high=high)


def keys_in(value: str) -> list[int]:
    if value.lower() in ("major", "minor"):
        return [note + 12 * (value.lower() == "minor") for note in range(12)]
    if (camelot := value.upper().removeprefix("0")) in CAMELOT:
        return [CAMELOT.index(camelot)]
    if not (found := _KEY.fullmatch(value)):
        return []
    shift = (found["shift"] or "").lower().strip(" -")
    note = NOTES.index(found["note"].upper()) + (shift in ("#", "♯", "sharp"))
    note -= shift in ("b", "♭", "flat")
    return [note % 12 + 12 * ((found["mode"] or "").lower() in ("m", "min", "minor"))]


# A reader gives the first and last whole number that a value stands for, and the slack that it
# gets when it stands alone.
_Value = tuple[int, int, int]


def _range(value: str, read: Callable[[str], _Value]) -> tuple[float, float]:
    if compared := re.fullmatch(r"([<>]=?|~|=)(.*)", value):
        first, last, slack = read(compared[2])
        return {
            "<": (-INFINITY, first - 1),
            "<=": (-INFINITY, last),
            ">": (last + 1, INFINITY),
            ">=": (first, INFINITY),
            "=": (first, last),
            "~": (first - max(2 * slack, 2), last + max(2 * slack, 2)),
        }[compared[1]]
    start, *end = re.split(r"\.\." if read is _days else r"\.\.|-|–", value, maxsplit=1)
    if not end:
        first, last, slack = read(start)
        return first - slack, last + slack
    ends = sorted(read(part) for part in (start, *end) if part)
    if not ends:
        raise ValueError(value)
    return ends[0][0] if start else -INFINITY, ends[-1][1] if end[0] else INFINITY


def decade(value: str) -> tuple[int, int] | None:
    """The first and last year of "1960s" or "60s"."""
    if not re.fullmatch(_DECADE, value, _FLAGS):
        return None
    first = int(value.rstrip("'sS"))
    first += 0 if first > 99 else 2000 if first < 20 else 1900
    return first, first + 9


def _years(value: str) -> _Value:
    if re.fullmatch(r"\d{4}", value, _FLAGS):
        return int(value), int(value), 0
    if years := decade(value):
        return *years, 0
    raise ValueError(value)


def _beats(value: str) -> _Value:
    if not re.fullmatch(_NUMBER, value := value.removesuffix("bpm"), _FLAGS):
        raise ValueError(value)
    return round(float(value)), round(float(value)), 2


def _seconds(value: str) -> _Value:
    part = rf"({_NUMBER})(h|m|s)[a-z]*"
    if re.fullmatch(r"\d{1,4}(:\d\d){1,2}", value, _FLAGS):
        total = sum(float(n) * 60**place for place, n in enumerate(reversed(value.split(":"))))
    elif re.fullmatch(_NUMBER, value, _FLAGS):
        total = float(value) * (60 if float(value) <= _MOST_BARE_MINUTES else 1)
    elif re.fullmatch(f"(?:{part}){{1,3}}", value, _FLAGS):
        total = sum(float(n) * 60 ** "smh".index(unit) for n, unit in re.findall(part, value))
    else:
        raise ValueError(value)
    return round(total), round(total), round(total / 12)


def _whole(value: str) -> _Value:
    if not re.fullmatch(r"\d{1,7}", value, _FLAGS):
        raise ValueError(value)
    return int(value), int(value), 0


def _days(value: str) -> _Value:
    """A year, a month or a day, as numbers such as 20240630."""
    if not re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2])(-[0-3]\d)?)?", value, _FLAGS):
        raise ValueError(value)
    digits = value.replace("-", "")
    return int(digits.ljust(8, "0")), int(digits.ljust(8, "9")), 0


_READERS = {"year": _years, "tempo": _beats, "seconds": _seconds, "number": _whole, "day": _days}
_FLAG_VALUES = {"yes": 1, "true": 1, "1": 1, "no": 0, "false": 0, "0": 0}


def _range_label(field: str, low: float, high: float) -> str:
    def said(value: float) -> str:
        return "{}:{:02}".format(*divmod(int(value), 60)) if field == "length" else f"{value:.0f}"

    under, over = ("before", "after") if field == "year" else ("under", "over")
    if low == -INFINITY:
        text = f"{under} {said(high + 1)}"
    elif high == INFINITY:
        text = f"{over} {said(max(low - 1, 0))}"
    else:
        text = said(low) if low == high else f"{said(max(low, 0))}–{said(high)}"
    return f"{text} BPM" if field == "bpm" else text
