"""What a filter's value means: a range, some keys, a flag or a text."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, partial

from qbd_desktop.hearing.figures import KEYS, NOTES
from qbd_desktop.meaning.query.objects import ANY, LEAST, MOST, Filter, Span
from qbd_desktop.tags.fields import CHOICES, TRACK_FIELDS, Field
from qbd_desktop.tags.languages import language_named

INFINITY = float("inf")
FIELDS = tuple(field.filters[0] for field in TRACK_FIELDS.values() if field.filters)
_MOST_BARE_MINUTES = 20
FLAGS = re.IGNORECASE | re.ASCII

NUMBER = r"\d{1,5}(?:\.\d{1,3})?"
DECADE = r"(?:19|20)?\d0['’]?s"
DAYS = {"d": 1, "w": 7, "m": 31, "y": 365}
_NOTE = r"(?P<note>[a-g])(?P<shift>#|♯|b|♭|[ -]?sharp|[ -]?flat)?"
_KEY = re.compile(rf"{_NOTE}[ -]?(?P<mode>minor|major|min|maj|m)?", FLAGS)
# For each of KEYS, round the circle of fifths from 1: B major is 1B, and G sharp minor is 1A.
CAMELOT = tuple(
    f"{(7 * (note + shift) + 7) % 12 + 1}{letter}"
    for shift, letter in ((0, "B"), (3, "A"))
    for note in range(12)
)


compiled = cache(partial(re.compile, flags=FLAGS))


def may_match(form: str, text: str, *cores: str) -> bool:
    """Long forms are slow to compile, so the text is first tried for the cores that this one is
    built on. A core must be no optional part of it."""
    return all(compiled(core).search(text) for core in cores if core in form)


def filter_for(field: Field, value: str, span: Span) -> Filter | None:
    """None if the field can have no such value."""
    typed = field.filters[0]
    if field.name in _DONE and value.lower() in (ANY, "never", MOST, LEAST):
        return _done(field, value.lower(), span)
    if value == ANY:
        # "No intro" would say that the singing starts at once.
        return Filter(field.name, "singing" if typed == "intro" else typed, span, text=ANY)
    plain = Filter(field.name, f"{typed}: {value}", span)
    if field.kind == "key":
        each = [keys_in(part.strip()) for part in value.split(",")]
        keys = tuple(key for some in each for key in some)
        names = value if len(keys) >= len(NOTES) else ", ".join(KEYS[key] for key in keys)
        return replace(plain, label=f"{typed} {names}", keys=keys) if all(each) else None
    if field.name == "language":
        name = language_named(value)
        return replace(plain, label=f"in {name.title()}", text=name) if name else None
    if field.kind == "flag":
        flag = _FLAG_VALUES.get(value.lower())
        return None if flag is None else replace(plain, label=typed, negated=not flag)
    if field.kind == "choice":
        choices = CHOICES[field.name]
        name = _OTHER_NAMES[field.name].get(value.lower(), value.lower())
        place = choices.index(name) if name in choices else None
        return None if place is None else replace(plain, low=place, high=place)
    if field.kind not in _READERS:
        return replace(plain, text=value) if value else None
    try:
        read = _OWN_READERS.get(field.name, _READERS[field.kind])
        low, high = _range(re.sub(r"^(.+)\+$", r">=\1", value.lower().replace(" ", "")), read)
    except ValueError:
        return None
    if field.kind == "day":
        typed = "last played" if field.name == "played" and high < day_number() else typed
        return replace(plain, label=f"{typed} {_days_label(low, high)}", low=low, high=high)
    label = _range_label(typed, low, high) if typed in ("year", "bpm", "length") else plain.label
    return replace(plain, label=label, low=low, high=high)


def day_number() -> int:
    """Today, as a filter of days holds it."""
    return int(f"{date.today():%Y%m%d}")


def _done(field: Field, value: str, span: Span) -> Filter:
    """Ever, never, most or least. Some programs count plays and keep no date."""
    count, done = _DONE[field.name]
    if value in (MOST, LEAST):
        return Filter(count, f"{value} {done}", span, text=value)
    return Filter(count, done, span, negated=value == "never", low=1)


def keys_in(value: str) -> list[int]:
    if value.lower() in ("major", "minor"):
        return [note + 12 * (value.lower() == "minor") for note in range(12)]
    if (camelot := value.upper().removeprefix("0")) in CAMELOT:
        return [CAMELOT.index(camelot)]
    if open_key := re.fullmatch(r"(1[0-2]|[1-9])([dm])", value, FLAGS):  # as Traktor writes it
        letter = "A" if open_key[2] in "mM" else "B"
        return [CAMELOT.index(f"{(int(open_key[1]) + 6) % 12 + 1}{letter}")]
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
    if read is _days and (age := re.fullmatch(r"([<>]=?|)(\d{1,7})([dwmy])[a-z]*", value, FLAGS)):
        days = min(int(age[2]) * DAYS[age[3]], 36_500)
        value = f"{'<' if '>' in age[1] else '>='}{date.today() - timedelta(days)}"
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
    if not re.fullmatch(DECADE, value, FLAGS):
        return None
    first = int(value.rstrip("'’sS"))
    first += 0 if first > 99 else 2000 if first < 20 else 1900
    return first, first + 9


def _years(value: str) -> _Value:
    if re.fullmatch(r"\d{4}", value, FLAGS):
        return int(value), int(value), 0
    if years := decade(value):
        return *years, 0
    raise ValueError(value)


def _beats(value: str) -> _Value:
    if not re.fullmatch(NUMBER, value := value.removesuffix("bpm"), FLAGS):
        raise ValueError(value)
    return round(float(value)), round(float(value)), 2


def _seconds(value: str) -> _Value:
    part = rf"({NUMBER})(h|m|s)[a-z]*"
    if re.fullmatch(r"\d{1,4}(:\d\d){1,2}", value, FLAGS):
        total = sum(float(n) * 60**place for place, n in enumerate(reversed(value.split(":"))))
    elif re.fullmatch(NUMBER, value, FLAGS):
        total = float(value) * (60 if float(value) <= _MOST_BARE_MINUTES else 1)
    elif re.fullmatch(f"(?:{part}){{1,3}}", value, FLAGS):
        total = sum(float(n) * 60 ** "smh".index(unit) for n, unit in re.findall(part, value))
    else:
        raise ValueError(value)
    return round(total), round(total), round(total / 12)


def _few_seconds(value: str) -> _Value:
    """A bare number is never minutes."""
    return _seconds(f"{value}s" if re.fullmatch(NUMBER, value, FLAGS) else value)


def _whole(value: str) -> _Value:
    if not (found := re.fullmatch(r"(\d{1,7})(?:k|kbps|kb/s|stars?)?", value, FLAGS)):
        raise ValueError(value)
    return int(found[1]), int(found[1]), 0


def _hertz(value: str) -> _Value:
    if not (found := re.fullmatch(r"(\d{1,7}(?:\.\d{1,3})?)k?(?:hz)?", value, FLAGS)):
        raise ValueError(value)
    rate = round(float(found[1]) * (1000 if float(found[1]) < 1000 else 1))
    return rate, rate, 0


def _days(value: str) -> _Value:
    """A year, a month or a day, as numbers such as 20240630."""
    if value in ("today", "yesterday"):
        value = str(date.today() - timedelta(value == "yesterday"))
    if not re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2])(-[0-3]\d)?)?", value, FLAGS):
        raise ValueError(value)
    digits = value.replace("-", "")
    return int(digits.ljust(8, "0")), int(digits.ljust(8, "9")), 0


_READERS = {"year": _years, "tempo": _beats, "seconds": _seconds, "number": _whole, "day": _days}
_OWN_READERS = {"samplerate": _hertz, "intro": _few_seconds}
_OTHER_NAMES = {
    "opening": {"hard": "cold", "soft": "gradual", "fade": "gradual"},
    "ending": {"cold": "hard", "button": "hard", "fades": "fade", "fadeout": "fade"},
}
_DONE = dict.fromkeys(("plays", "played"), ("plays", "played")) | {"skips": ("skips", "skipped")}
_FLAG_VALUES = {"yes": 1, "true": 1, "1": 1, "no": 0, "false": 0, "0": 0}


def _days_label(low: float, high: float) -> str:
    def said(day: float) -> str:
        """A whole month ends in 00 or 99, and a whole year in two of those."""
        year, month, rest = int(day // 10_000), int(day // 100 % 100), int(day % 100)
        if month == 13:  # what comes after December
            return str(year + 1)
        return "-".join(f"{part:02}" for part in (year, month, rest) if part not in (0, 99))

    if low == -INFINITY:
        return f"before {said(high + 1)}"
    if high == INFINITY:
        return f"since {said(low)}"
    if said(low) != said(high):
        return f"from {said(low)} to {said(high)}"
    return f"{'on' if low == high else 'in'} {said(low)}"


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
