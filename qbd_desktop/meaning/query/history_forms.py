"""What a person has played, skipped, added or rated, in everyday words.

One pattern reads them all: who did it, how often, the verb, and how many times or when. The same
verbs describe music, as in "played softly", so `_is_meant` asks for more than a verb.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta

from qbd_desktop.meaning.everyday import is_everyday
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.filters import (
    DAYS,
    FLAGS,
    compiled,
    day_number,
    filter_for,
    may_match,
)
from qbd_desktop.meaning.query.grammar import SPELT_NUMBER, in_digits
from qbd_desktop.meaning.query.objects import ANY, LEAST, MOST, PARTS, Filter, Span
from qbd_desktop.meaning.query.plain_forms import COMPARISON, NOT, sign_of
from qbd_desktop.tags.fields import TRACK_FIELDS

# The fields for how many times, and for when.
_VERBS = {
    "play(?:ed)?|hear(?:d)?|listen(?:ed)?(?:[ -]to)?|spun": ("plays", "played"),
    "skip(?:ped)?": ("skips", "played"),
    "added|imported": ("", "added"),
    "rated|starred": ("rating", ""),
}
_MONTHS = "january february march april may june july august september october november december"
_COUNTS = {"once": 1, "twice": 2, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3}
_AMOUNT = rf"(?:\d{{1,4}}|{'|'.join(_COUNTS).replace(' ', '[ ]')}|{SPELT_NUMBER})"
_UNIT = r"day|week|fortnight|month|year"
_LATELY, _A_WHILE, _AGES = "30d", "90d", "180d"
_MUCH = r"most|often|frequently|heavily|regularly|always|a lot|lots|much|all the time|the most"
_LITTLE = r"least|less(?![ ]than)|rarely|seldom|(?:hardly|barely)(?: ever)?|the least"
_WHEN = rf"""(?:(?P<lately>lately|recently|of\ late)
    |(?:between|from)\ (?P<first>20\d\d)\ (?:and|to)\ (?P<second>20\d\d)
    |(?:{COMPARISON.replace(" ", "[ ]")}\ |on\ )?(?P<day>today|yesterday|20\d\d(?:-\d\d){{0,2}}
        |(?P<month>{_MONTHS.replace(" ", "|")})(?:\ (?P<year>20\d\d))?)
    |(?P<today>tonight|this\ (?:morning|afternoon|evening))|(?P<night>last\ night)
    |(?P<weekend>(?:this|last|(?:at|on|over)\ the)\ weekend)
    |(?:(?:in|for|within|during|over|since)\ )?(?:the\ )?(?:(?P<this>this)|last|past)
        \ (?:(?P<amount>{_AMOUNT})\ )?(?P<unit>{_UNIT})s?
    |(?P<span>(?:in|for)\ )?(?:(?P<over>over|more\ than|at\ least)\ |(?P<under>less\ than)\ )?
        (?:(?P<number>{_AMOUNT})\ )?(?P<units>{_UNIT})s?(?(span)|\ ago)
    |(?:in|for)\ (?:(?P<while>(?:quite\ )?(?:a\ ?while|some\ time))
        |(?P<ages>ages|forever|so\ long|a\ (?:very\ )?long\ (?:time|while)))
    |(?P<ago>long\ ago|ages\ ago|a\ long\ time\ ago))"""
_TIMES = (
    r"(?:only |just |exactly )?(?P<sign>(?:more|less|fewer) than |over |under |at least "
    rf"|at most |up to )?(?P<times>{_AMOUNT})(?P<more>\+| or more)?"
)
_VERB, _COUNT = f"(?P<verb>{'|'.join(_VERBS)})", "(?P<field>play|skip)"
_DONE = (
    r"(?<![\w'’])(?P<minus>(?<!\S)-)?(?P<that>(?:that|which) (?=(?:i|we|ive|ha|w|is|are)))?"
    r"(?P<who>(?:i|we)(?:['’]?ve|['’]d)? |my (?=most|least|top))?"
    r"(?:(?:have|has|had|was|were|(?P<is>is|are)|do|did)(?P<nt>n['’]?t)? )?(?:still |only )?"
    r"(?P<not>(?P<no>not|never|neither|no|except|without)(?: yet| ever)?[ -]|yet to |un)?"
    r"(?:been |(?P<be>be ))?"
    rf"(?:(?:the )?(?P<new>(?:most )?recently|newly|just|lately)[ -]"
    rf"|(?P<much>{_MUCH}|top(?= play))[ -]"
    rf"|(?P<little>{_LITTLE})[ -]|(?P<already>already|previously|ever)[ -]|(?P<last>last ))?"
    rf"(?:(?:often|frequently) )?{_VERB}"
    r"(?(no)(?: n?or (?P<nor>played|skipped|rated)(?! [1-5]))?)"
    r"(?P<tracks> (?:songs|tracks|music))?(?: it| them)?"
    rf"(?: {_TIMES}(?:(?<=once)|(?<=twice)| times?)(?P<or_more> or more)?"
    rf"| (?:(?:very|that) )?(?P<a_lot>{_MUCH})| (?P<a_little>{_LITTLE}))?"
    rf"(?: at all)?(?: (?x:{_WHEN}))?(?: (?:before|yet|already|ever))?(?![\w'’-])"
)
_COUNTED = rf"{NOT}(?:\b{_TIMES} |(?<=no )|(?<=zero )){_COUNT}s\b"
_PLAY_COUNT = rf"{NOT}\b{_COUNT} ?count (?:of |is )?{_TIMES}\b"
_LIKED = re.compile(
    rf"{NOT}\b(?:(?P<who>(?:my|our) )?(?:all[ -]time )?(?P<word>fav(?:ou?rite|e)s?|favs"
    r"|(?:top|best|highly|highest|well)[ -]rated|rated highly"
    r"|(?:loved|liked)(?= (?:songs|tracks))|^(?:loved|liked)$)"
    r"(?P<tracks> (?:songs|tracks|music))?|(?<=[a-z] )(?:that )?i (?:love|like)(?= *(?:$|,)))"
    r"(?![\w'’])",
    FLAGS,
)
# With no verb: a field, its value, and whether that is turned round.
_IDIOMS = {
    re.compile(rf"{NOT}\b(?:{said})\b", FLAGS): meant
    for said, meant in {
        "new arrivals|(?:new|recent|latest) additions": ("added", _LATELY, False),
        "new to me": ("plays", ANY, True),
        "overplayed|my top (?:songs|tracks)|[io]n heavy rotation": ("plays", MOST, False),
        "(?:low|lowest|worst|poorly)[ -]rated": ("rating", "<=2", False),
        "(?:no|zero|0|without) stars": ("rating", ANY, True),
    }.items()
}
_OTHER_PEOPLES = re.compile(
    r"(?:['’]s|\b(?:a|an|crowd|fan|family|old|christmas|his|her|their"
    r"|(?:some|the )(?:one|body)|person|people|girl|boy|man|woman))[ -]$",
    FLAGS,
)
_MUSIC = re.compile(r"(?:song|track|tune|piece|album|artist|record|one)s?|music|stuff|that|not")
_FIGURE = re.compile(r"(?:riff|chord|note|melody|theme|phrase|solo|chorus|verse|lick|motif)s?")
_COMPARED = re.compile(r"\b(?:like nothing|(?:un)?like anything) $", FLAGS)
_CLAUSE_ENDS = re.compile(r" *(?:$|[,.;|)]|(?:or|and|but|from|with|without)\b)", FLAGS)
_CLAUSE_STARTS = re.compile(r"(?:^|[,;|(]|\b(?:or|and|but)) *$", FLAGS)
# As in "often played at weddings".
_ELSEWHERE = re.compile(r" (?:at|on|by|in|of|as|during|through|over|live|alone|\w+ly)\b", FLAGS)
_A_PLACE = re.compile(r" (?:at|in|on) (?:an?|the) (?!minor|major|flat|sharp|key)", FLAGS)


def history_filters(text: str, is_sentence: bool) -> Iterator[tuple[Filter, ...]]:
    """The filters of each stretch, which may have none."""

    def matches(form: str) -> Iterable[re.Match[str]]:
        return compiled(form).finditer(text) if may_match(form, text, _VERB, _COUNT) else ()

    for found in matches(_DONE):
        if _is_meant(found, is_sentence):
            verbs = filter(None, (found["verb"], found["nor"]))
            yield tuple(each for verb in verbs for each in _done(found, verb))
    for found in (*matches(_PLAY_COUNT), *matches(_COUNTED)):
        if not is_sentence and _CLAUSE_ENDS.match(text, found.end()):
            value = _times(found) if found["times"] else ANY
            yield _made(f"{found['field'].lower()}s", value, found.span(), bool(found["negated"]))
    for found in _LIKED.finditer(text):
        if _is_liked(found, is_sentence):
            (made,) = _made("rating", ">=4", found.span(), bool(found["negated"]))
            yield (replace(made, label="4 stars or more"),)
    for idiom, (name, value, is_turned) in _IDIOMS.items():
        if not is_sentence and (said := idiom.search(text)):
            yield _made(name, value, said.span(), is_turned != bool(said["negated"]))


def _is_liked(found: re.Match[str], is_sentence: bool) -> bool:
    """Not "wedding favourites", "my favourite kind of day" or "someone I love"."""
    text, word = found.string, (found["word"] or "").lower()
    is_plural = found["tracks"] or word.endswith("s")
    if _OTHER_PEOPLES.search(text, 0, found.start()):
        return False
    if found["who"] and is_plural:
        return True
    if is_sentence or not word.startswith("fav"):
        return not is_sentence
    if is_plural:
        return _kind_of("".join(text[: found.start()].split()[-1:])) != "use"
    after = re.findall(r"\w+", text[found.end() :].lower())[:3]
    return not after or any(
        _MUSIC.fullmatch(each)
        or _kind_of(each) in ("genre", "instrument", "voice", "era")
        or not is_everyday(each)
        for each in after
    )


def _kind_of(word: str) -> str:
    return entry.kind if word.isalpha() and (entry := lexicon().find(word)) else ""


def _is_meant(found: re.Match[str], is_sentence: bool) -> bool:
    text, (start, end), verb = found.string, found.span(), found["verb"].lower()
    negation = (found["not"] or "").lower()
    is_past = re.search(r"(?:ed|heard|spun)\b", verb) or negation == "yet to "
    if not (is_past or found["who"]) or _COMPARED.search(text, 0, start):
        return False
    is_negated = negation or found["nt"] or found["minus"]
    if found["span"] or found["while"] or found["ages"]:
        return bool(is_negated)  # not "a piano is played for a while"
    if found["be"] and negation != "yet to ":
        return False  # "music to be played tonight"
    manner = "".join(found[name] or "" for name in ("much", "a_lot", "little", "a_little")).lower()
    if _period(found):
        is_own = is_negated or (found["who"] and verb != "heard")
        return bool(is_own and (is_past or is_negated or manner)) or (
            bool(is_past) and not _A_PLACE.match(text, end)
        )
    is_alone = _CLAUSE_STARTS.search(text, 0, start) and _CLAUSE_ENDS.match(text, end)
    if not found["who"]:
        if is_sentence or _ELSEWHERE.match(text, end):
            return bool(is_alone and is_negated) or (negation == "un" and verb != "heard")
        # "The bass is not played", "heavily played drums" and "barely heard vocals" tell of sound.
        is_of_sound = manner == "heavily" or (manner and verb == "heard")
        is_of_sound = is_of_sound or (found["times"] and _is_a_repeat(found))
        if (found["is"] and not found["that"]) or is_of_sound:
            return bool(is_alone or found["tracks"])
    is_graded = any(found[name] for name in ("much", "little", "already"))
    if negation == "un" or (not found["who"] and (is_graded or negation[:5] in ("never", "not y"))):
        return True  # these may stand before a noun
    has_purpose = text.startswith(" for ", end) and (is_past or is_negated)
    if found["who"] and (found["who"].lower() == "my " or has_purpose):
        return True
    says_more = found["who"] or is_negated or found.end("verb") < end
    is_counted = found["times"] and not is_sentence
    return bool(is_counted or is_alone or (says_more and _CLAUSE_ENDS.match(text, end)))


def _is_a_repeat(found: re.Match[str]) -> bool:
    """As in "guitar played twice" and "the riff played three times", but not of songs or jazz."""
    before = "".join(re.findall(r"(\w+) $", found.string[: found.start()].lower()))
    is_exact = not (found["sign"] or found["more"] or found["or_more"])
    if not (is_exact and found["verb"].lower() in ("played", "heard")) or _MUSIC.fullmatch(before):
        return False
    return _kind_of(before) in PARTS or bool(_FIGURE.fullmatch(before))


def _done(found: re.Match[str], verb: str) -> tuple[Filter, ...]:
    span, period = found.span(), _period(found)
    counted, dated = next(each for said, each in _VERBS.items() if re.fullmatch(said, verb, FLAGS))
    is_negated = bool(found["not"] or found["nt"] or found["minus"])
    times = _times(found) if found["times"] else ""
    if found["much"] or found["a_lot"]:
        times = MOST
    elif found["little"] or found["a_little"]:
        times = LEAST
    how_often = _made(counted, times or ANY, span, is_negated) if counted else ()
    if not (period and dated):
        return how_often
    if not (when := _made(dated, period, span, is_negated)) or not how_often:
        return when
    # The last play's date answers "played lately" and "played long ago", and the log the rest.
    days = when[0].low, when[0].high
    is_bygone = days[0] > 0 and days[1] < day_number()
    if counted == "plays" and not times and (found["last"] or not is_bygone):
        return when
    label = f"{how_often[0].label} {when[0].label.partition('played ')[2]}"
    return (replace(how_often[0], label=label, days=days),)


def _made(name: str, value: str, span: Span, is_negated: bool) -> tuple[Filter, ...]:
    made = filter_for(TRACK_FIELDS[name], value, span)
    return (replace(made, negated=is_negated != made.negated),) if made else ()


def _amount(said: str) -> int:
    return _COUNTS.get(said.lower()) or int(in_digits(said))


def _times(found: re.Match[str]) -> str:
    signs = {"more": ">", "over": ">", "at l": ">=", "at m": "<=", "up t": "<="}
    sign = signs.get(found["sign"][:4].lower(), "<") if found["sign"] else ""
    is_least = found["more"] or found.groupdict().get("or_more")
    return f"{'>=' if is_least else sign}{_amount(found['times'])}"


def _days(amount: int, unit: str) -> int:
    return amount * (14 if unit.lower() == "fortnight" else DAYS[unit[0].lower()])


def _period(found: re.Match[str]) -> str:
    """As a filter's value, or nothing."""
    today = date.today()
    if found["month"]:
        month = _MONTHS.split().index(found["month"].lower()) + 1
        return f"{sign_of(found)}{found['year'] or today.year - (month > today.month)}-{month:02}"
    if found["first"]:
        return f"{found['first']}..{found['second']}"
    if found["day"]:
        return sign_of(found) + found["day"]
    if unit := (found["unit"] or "").lower():
        if found["this"] and unit in ("month", "year"):
            return f">={today:%Y-%m}"[: 6 if unit == "year" else None]
        if re.search(r"(?<!the )last year$", found[0], FLAGS):
            return f"{'>=' if 'since' in found[0].lower() else ''}{today.year - 1}"
        return f"{_days(_amount(found['amount'] or '1'), unit)}d"
    if unit := found["units"]:
        days = min(_days(_amount(found["number"] or "2"), unit), 9999)  # "in weeks" is two or more
        if found["span"] or found["under"]:
            return f"{days}d"
        if found["over"] or not found["number"]:
            return f">{days}d"
        then, slack = today - timedelta(days), timedelta(_days(1, unit) // 2)
        return f"{then - slack}..{then + slack}"
    named = {"new": _LATELY, "lately": _LATELY, "while": _A_WHILE, "ages": _AGES}
    named |= {"ago": f">{_AGES}", "today": "today", "night": ">=yesterday", "weekend": "7d"}
    return next((value for name, value in named.items() if found[name]), "")
