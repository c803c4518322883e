"""Filters in everyday words, such as "under 3 minutes". Each stands for one with a colon."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from qbd_desktop.meaning.query.filters import (
    DECADE,
    FLAGS,
    NUMBER,
    compiled,
    day_number,
    decade,
    filter_for,
    may_match,
)
from qbd_desktop.meaning.query.grammar import SPELT_NUMBER, in_digits
from qbd_desktop.meaning.query.objects import ANY, Filter
from qbd_desktop.tags.fields import TRACK_FIELDS
from qbd_desktop.tags.languages import LANGUAGES

NOT = r"(?P<negated>(?<!\S)-|\b(?:not|no|except|without)\s+)?"
_COMPARISONS = {
    "<": "under|below|before|(?:less|shorter|slower|older|earlier) than|prior to|pre",
    "<=": "up to|until|at most|within|max(?:imum|[.])?(?: of)?",
    ">": "over|above|after|(?:more|longer|faster|newer|later) than|exceeding|post",
    ">=": "since|at least|minimum(?: of)?",
    "~": "about|around|roughly|circa|approx(?:imately|[.])?|nearly|close to",
    "": "from|in|at|of",
}
COMPARISON = f"(?P<comparison>{'|'.join(_COMPARISONS.values())})"
_AMOUNT = rf"(?:\d{{1,3}}:\d\d|half an?|(?:{NUMBER}|{SPELT_NUMBER})(?: and a half)?)"
# After the unit: "a minute and a half", "2 min 30 sec", "2 minutes 30".
_AND_A_PART = (
    r"(?:(?P<half> and a half)|(?:(?<=min|ins|ute|tes)|(?P<hours>(?<=our|urs|.hr|hrs)))"
    r" (?:and )?(?P<sixtieths>[0-5]?\d)(?: ?(?(hours)min(?:ute)?|sec(?:ond)?)s?"
    r"|(?<=\d\d)(?=\s*(?:$|[,;)]|max|or (?:less|more)))))"
)
# Half-typed units count too, so that the filter stays while one is finished.
_UNIT = (
    r"(?P<unit>minutes?|minut?|mins?|seconds?|secon?|secs?|hours?|hrs?|bpm|beats (?:a|per) minute)"
)
# These are units only beside a limit, since "60s" is a decade too.
_SHORT_UNIT = r"(?P<amount>\d{1,3}) ?(?P<unit>[sm])"
_LIMIT = (
    r"(?P<comparison>under|over|(?:less|more|shorter|longer) than|at (?:most|least)"
    r"|max(?:imum|[.])?|minimum)"
)
_OR_BEYOND = (
    r"(?: (?P<at_most>(?:or|and) (?:less|under|below|shorter|slower)|max(?:imum)?|tops|at most)"
    r"|(?P<at_least>\+| (?:or|and) (?:more|over|above|longer|faster|up)| min(?:imum)?| at least))"
    r"(?! than)"
    # In "120 bpm and under 3 minutes" it belongs to what follows.
    rf"(?!(?:(?<=under|below|above|least)|(?<=over|most)) {_AMOUNT}|(?<=up) to)"
)
_OR_OTHER_YEARS = (
    r" (?:(?P<at_most>(?:or|and) (?:earlier|older|before))"
    r"|(?P<at_least>(?:or|and) (?:later|newer|after)|(?:and )?onwards?"
    r"|(?:to|until) (?:now|today|date|(?:the )?present(?: day)?)))(?! (?:than|the|\d))"
)
_BEATS = r"(?:[7-9]|1\d)\d"
_LAST = r"(?=\s*(?:$|,))"
# "Symphonies 93-104" is no tempo.
_NUMBERED = "symphonies sonatas cantatas hymns psalms numbers nos op opus bwv kv k d rv hwv"
_NOT_NUMBERED = "".join(rf"(?<!\b{word} )" for word in _NUMBERED.split())
_PART_OF_A_TRACK = r"(?: \w+)? (?:intro|outro|solo|fade|break|pause|silence|build|section|mark\b)"
_YEAR = r"(?:1[5-9]|20)\d\d"
_TO = r"\s?(?:-|–|\.\.|to)\s?"
_RELEASED = r"(?:(?:released|recorded|made) )?"
_FIELD = "year|date|genre|artist|album|composer|label|rating|bpm|key|isrc|comment|mood"
# In "short guitar lick" and "long sustained strings" it is not the track that is so.
_NOT_THE_TRACK = (
    r"(?!(?:[ -]\w+){0,3}[ -](?:note|chord|tone|reverb|echo|decay|intro|outro|solo|fade|film|drive"
    r"|lick|riff|stab|hit|roll|burst|phrase|sustain|pad|build|video|journey|day|night|walk|ago))"
)
_PARTS_OF_A_DECADE = {"early": (0, 3), "mid": (3, 6), "late": (6, 9), "": (0, 9)}
_PART = "(?:early|mid|late)"
_PART_OF_A_DECADE = compiled(rf"({_PART})?[ -]?({DECADE})?")
_SWEARING = "(?:swearing|swear words|profanity|cursing|(?:bad|strong|foul) language)"
_LANGUAGE = rf"(?P<language>{'|'.join(LANGUAGES)})"
# "French horn", "Spanish guitar" and "French house" say nothing of any singing.
_SUNG = (
    r"rap|hip[ -]?hop|pop|rock|punk|metal|indie|reggae|ballads?|chansons?|songs?|love songs?"
    r"|lullab(?:y|ies)|singers?|singing|vocals?|rappers?|hits"
)
_SUNG_STYLE = rf"{NOT}\b(?!latin|irish|welsh){_LANGUAGE}(?= (?:{_SUNG})\b)"
_AND_UP = r"(?P<better> (?:or|and) (?:more|better|higher|up|above))?"
_NOTE = r"[a-g](?:#|♯|b|♭|[ -]sharp|[ -]flat)?"
# A pattern's filter: a template that takes its groups and `sign`, or a function of the match.
_Meant = str | Callable[[re.Match[str]], str]


def sign_of(found: re.Match[str]) -> str:
    groups = found.groupdict()
    if groups.get("at_most") or groups.get("at_least") or groups.get("plus"):
        return "<=" if groups["at_most"] else ">="
    said = groups.get("comparison") or "at"
    return next(sign for sign, words in _COMPARISONS.items() if re.fullmatch(words, said, FLAGS))


def name_and_value(found: re.Match[str], meant: _Meant) -> list[str]:
    """Of the filter that the match stands for."""
    groups = found.groupdict() | {"sign": sign_of(found)}
    text = meant(found) if callable(meant) else meant.format_map(groups)
    return text.lower().split(":", 1)


def _number(said: str) -> float:
    whole, half, _ = said.lower().partition("half")
    return float(in_digits(whole.removesuffix(" and a ")) or 0) + bool(half) / 2


def _amounts(found: re.Match[str], field: str = "") -> str:
    """One or two. Unless the field is given, it follows from their unit."""
    unit, groups = found["unit"][0].lower(), found.groupdict()
    said = filter(None, map(groups.get, ("amount", "high")))
    part = 0.5 if groups.get("half") else int(groups.get("sixtieths") or 0) / 60
    amounts = (each if ":" in each else f"{round(_number(each) + part, 3):g}" for each in said)
    suffixed = [amount if unit == "b" or ":" in amount else amount + unit for amount in amounts]
    return f"{field or ('bpm' if unit == 'b' else 'length')}:{sign_of(found)}{'..'.join(suffixed)}"


def _years_in_short(found: re.Match[str]) -> str:
    """As in "1990-95". Up to 12 it may be a month."""
    low = int(found["low"])
    return f"year:{low}..{low + (int(found['high']) - low) % 100}"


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
    (rf"{_LIMIT} {_AMOUNT} or (?P<amount>{_AMOUNT}) ?{_UNIT}", _amounts),
    # All but the last of "15, 30 or 60 seconds".
    (
        r"(?<!between )(?<![:.–-])(?<!to )(?<!\. )(?P<amount>\d{1,3})"
        rf"(?=(?:, \d{{1,3}})*,? or \d{{1,3}}[ -]?{_UNIT}\b)",
        _amounts,
    ),
    (
        rf"(?:between |from )?(?P<amount>{_AMOUNT})(?:{_TO}| and |(?<!\d) or )"
        rf"(?P<high>{_AMOUNT}) ?{_UNIT}",
        _amounts,
    ),
    (
        rf"(?:{COMPARISON} |(?=\d|\S+ (?:\w+ )?(?:and a half|or (?:less|more|longer|shorter))))"
        rf"(?P<amount>{_AMOUNT})(?:(?P<plus>\+)|-?ish)?[ -]?{_UNIT}{_AND_A_PART}?(?: long)?"
        rf"(?:{_OR_BEYOND}(?(comparison)(?! \d)))?"
        rf"(?! (?:of|to)\b|(?<!s){_PART_OF_A_TRACK})",
        _amounts,
    ),
    (rf"(?<!for )(?<!the ){_LIMIT} {_SHORT_UNIT}", _amounts),  # but "the over 60s" are people
    (
        r"(?P<amount>[1-46]?[05])(?P<unit>s)(?= (?:cut(?:down)?|spot|sting(?:er)?|bumper)s?\b)",
        _amounts,
    ),
    (rf"{_SHORT_UNIT}{_OR_BEYOND}(?<!\+)(?<!and up)", _amounts),
    (rf"(?![2-9]0{_TO}[2-9]0s)(?P<amount>\d\d?){_TO}(?P<high>\d{{1,3}}) ?(?P<unit>s)", _amounts),
    (rf"(?P<amount>\d{{1,3}}:\d\d){_OR_BEYOND}", "length:{sign}{amount}"),
    (r"(?<=:)(?<!\S:)(?P<amount>\d\d)s?", "length:{amount}s"),  # an advert's ":30"
    (rf"{COMPARISON} (?P<amount>\d{{1,3}}:\d\d)", "length:{sign}{amount}"),
    (r"short (?:songs?|tracks?|pieces?)", "length:<2:30"),
    (r"long (?:songs?|tracks?|pieces?)", "length:>6:00"),
    (
        rf"{_RELEASED}(?:between |from )?(?P<low>{_YEAR})(?:{_TO}| and )(?P<high>{_YEAR})",
        "year:{low}..{high}",
    ),
    (rf"{_RELEASED}(?:from )?(?P<low>{_YEAR})[-–](?P<high>1[3-9]|[2-9]\d)", _years_in_short),
    *(
        (
            rf"{_RELEASED}(?:(?:from|in) )?(?:the )?(?P<year>{year}){_OR_OTHER_YEARS}",
            "year:{sign}{year}",
        )
        for year in (_YEAR, DECADE)
    ),
    (rf"{_RELEASED}{COMPARISON}[ -](?P<year>{_YEAR})", "year:{sign}{year}"),
    (
        rf"{_RELEASED}(?P<comparison>before|after|since|until|pre)[ -](?:the )?(?P<year>{DECADE})",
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


def _parts_of_decades(found: re.Match[str]) -> str:
    """From the first named to the last: "mid to late 90s", "late 70s to early 80s"."""
    years, first = list[int](), 0
    for part, named in reversed(_PART_OF_A_DECADE.findall(found[0])):
        first = (decade(named) or (first, 0))[0]
        if part or named:
            years += (first + year for year in _PARTS_OF_A_DECADE[part.lower()])
    return f"year:{min(years)}..{max(years)}"


def _recent_years(found: re.Match[str]) -> str:
    said, now = found["years"].lower(), day_number() // 10_000
    if said in ("this", "last"):
        return f"year:{now - (said == 'last')}"
    return f"year:>={now - (10 if said == 'decade' else int(in_digits(said)))}"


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
        rf"(?:{COMPARISON} (?:an? )?|(?=\d))(?P<amount>{_AMOUNT})[ -]?{_UNIT}(?<![ms]) intros?",
        lambda found: _amounts(found, "intro"),
    ),
    # A DJ leaves the unit out.
    (
        rf"(?<![:.\d]-)(?<!\. ){_NOT_NUMBERED}(?P<low>{_BEATS}){_TO}(?P<high>{_BEATS}){_LAST}",
        "bpm:{low}..{high}",
    ),
    (rf"(?P<beats>{_BEATS})\+{_LAST}", "bpm:>={beats}"),
    (
        rf"(?P<comparison>around|at|under|over) (?P<beats>{_BEATS}){_LAST}",
        "bpm:{sign}{beats}",
    ),
    (
        rf"(?:(?:{_PART}(?:[ -]{DECADE})?|{DECADE}){_TO}(?:the )?{_PART}[ -]{DECADE}"
        rf"|{_PART}[ -]{DECADE}(?:(?! [-–] ){_TO}(?:the )?{DECADE})?)",
        _parts_of_decades,
    ),
    # By themselves, "This Year" and "Last Year" are titles.
    (r"(?:from|released|out) (?P<years>this|last) year", _recent_years),
    (
        rf"(?:last|past) (?P<years>\d\d?|{SPELT_NUMBER}|decade)(?:(?<=decade)| years)",
        _recent_years,
    ),
    (rf"{COMPARISON} ['’](?P<year>[3-9]\d)", "year:{sign}19{year}"),
    (
        r"(?:bpm|tempo) (?:between|from) (?P<low>\d{2,3}) (?:and|to) (?P<high>\d{2,3})(?! ?bpm)",
        "bpm:{low}..{high}",
    ),
    (r"(?P<field>track|disc) (?P<at>\d{1,2})(?![:.-]\d| (?:min|sec|bpm))", "{field}:{at}"),
    (r"(?:in |(?<!\. )(?=\d+(?-i:[AB])))(?P<key>(?:1[0-2]|[1-9])[ab])", "key:{key}"),
    (
        r"(?P<format>flac|mp3|wav|aiff|aac|alac|m4a|ogg|wma|lossless|lossy)s?(?: files?)?",
        "format:{format}",
    ),
    (r"explicit(?: (?:lyrics|content|language|versions?))?", "explicit:yes"),
    # Only as a whole refusal: a filter neither takes a negation from a sound nor hands one on.
    (
        rf"(?:(?<=\bno )|(?<=without )){_SWEARING}(?: or {_SWEARING})*(?! or \w)",
        "explicit:yes",
    ),
    (
        r"(?:clean (?:lyrics|versions?|edits?)|radio[ -]safe|non-?explicit|family[ -]friendly)",
        "explicit:no",
    ),
]
_LAST_FORMS: list[tuple[str, _Meant]] = [
    (r"(?<![:.])(?P<amount>\d{1,3}) (?P<unit>s)", _amounts),
    (r"(?P<time>\d{1,2}:\d\d)", "length:{time}"),
    # What the trade calls a track by its length.
    (r"(?<!like )(?<!\bby )(?P<length>sting|stinger)s?", "length:<15s"),
    (r"(?<!like )(?<!\bby )(?P<length>bumper)s?", "length:<30s"),
    (rf"(?:too |very )?short{_NOT_THE_TRACK}", "length:<2:30"),
    (rf"(?<!minutes )(?<!seconds )(?:too |very )?long{_NOT_THE_TRACK}", "length:>6:00"),
]


def plain_forms(text: str, is_sentence: bool) -> Iterator[tuple[re.Pattern[str], _Meant]]:
    """Those that the text may have. The last take what the others have left."""
    for form, meant in _FORMS if is_sentence else (*_SHORT_FORMS, *_FORMS, *_LAST_FORMS):
        if may_match(form, text, _UNIT, _SHORT_UNIT, _LANGUAGE, _YEAR, DECADE, _BEATS):
            yield compiled(rf"{NOT}\b{form}(?![\w'’])"), meant


def sung_in(text: str) -> Filter | None:
    """The language of "french rap"."""
    found = compiled(_SUNG_STYLE).search(text) if may_match(_SUNG_STYLE, text, _LANGUAGE) else None
    made = found and filter_for(TRACK_FIELDS["language"], found["language"], found.span())
    return replace(made, negated=bool(found["negated"])) if found and made else None
