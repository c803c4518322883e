"""Telling when a text asks for a journey: "45 minutes from calm piano to loud rock"."""

import re
from itertools import zip_longest
from typing import NamedTuple

from qbd_desktop.meaning.query.grammar import SPELT_NUMBER, in_digits

MOST_MINUTES = 1440
MOST_STOPS = 12
_LEAST_MINUTES = 10  # "5 minutes that start calm and build" may well be one song
_LONGEST_TEXT = 300
_AMOUNT = rf"\d{{1,4}}(?:[.,]\d{{1,2}})?|{SPELT_NUMBER}"
_LENGTH = rf"""(?:(?P<half>half[ -](?:an[ ])?hour)
    |(?P<hours>{_AMOUNT})(?P<early>[ ]and[ ]a[ ]half)?[ -]?(?:hours?|hrs?|h)
        (?:(?P<late>[ ]and[ ]a[ ]half)|[ ]?(?:and[ ])?(?P<extra>\d\d?)(?:[ ]?min(?:ute)?s?)?)?
    |(?P<minutes>{_AMOUNT})[ -]?min(?:ute)?s?)\b"""
_LIST = r"playlist|journey|mix|set|music"
_OPENING = rf"""\s*(?:(?:please|i|want|need|make|give|play|build|create|me|an?|about|around|roughly
    |of|for|{_LIST})\s+)*?"""
_SETS_OUT = r"""(?:(?:that|which)\s+)?(?:(?:go|goes|going|moves?|moving|builds?|building)\s+)?
    (?:from|(?:start(?:s|ing)?|begin(?:s|ning)?)(?:\s+(?:off|out))?(?:\s+(?:with|from|on))?)\s+"""
_ROUTES = (
    rf"""{_OPENING}{_LENGTH}(?:[ -]long)?(?:\s+(?:{_LIST}))?
        (?:\s+of\s+(?:(?:music|songs|tracks)\b|(?P<within>.+?)))?[\s,:]+
        {_SETS_OUT}(?P<route>.+?)[\s.!]*""",
    rf"""{_OPENING}(?P<within>){_SETS_OUT}(?P<route>.+?),?\s+(?:in|for)\s+{_LENGTH}[\s.!]*""",
)
# These stay where they start: "45 minutes of loud rock", "for a 30-minute run", "jazz for 2 hours".
_STEADY = (
    rf"""{_OPENING}{_LENGTH}(?P<within>)(?:[ -]long)?(?:\s+(?:{_LIST}))?\s+of\s+
        (?P<route>\S.*?)[\s.!]*""",
    rf"{_OPENING}for\s+(?:an?|my)\s+{_LENGTH}(?P<within>)\s+(?P<route>\S.*?)[\s.!]*",
    rf"(?P<within>)(?P<route>\S.*?),?\s+for\s+(?:(?P<of>an?|my)\s+)?{_LENGTH}(?(of)(?:\s+\w+){{1,2}})[\s.!]*",
)
_FLAGS = re.IGNORECASE | re.VERBOSE | re.ASCII
# A verb that needs no more words says where the journey goes.
_RISES = r"build(?:s|ing)?(?:\s+up)?|ris(?:es?|ing)|(?:pick|ramp)(?:s|ing)?\s+up"
_FALLS = r"(?:wind|calm|slow|cool|settl)(?:e|e?s|ing)?\s+down"
_ARRIVES = r"(?:end|finish)(?:e?s|ing)?(?:\s+up)?|get(?:s|ting)?|turn(?:s|ing)?|becom(?:es?|ing)"
_HIGH, _LOW = "energetic", "calm"
_TURN = re.compile(
    rf"""(?:[\s,]+(?:and|but|then|before|slowly|gradually|finally))*[\s,]+(?:
        (?:(?P<rises>{_RISES})|(?P<falls>{_FALLS})|{_ARRIVES}|go(?:es|ing)?|mov(?:es?|ing))
            (?:\s+(?:slowly|gradually|steadily|again))?(?:\s+(?:to|into|towards?|with|in|on))?
        |(?:back\s+)?(?:to|into)|then|(?P<by>through|via)|->|→
    )(?=[\s,]|$)""",
    re.IGNORECASE | re.VERBOSE,
)


class JourneyRequest(NamedTuple):
    stops: tuple[str, ...]
    minutes: float
    within: str  # "jazz", in "an hour of jazz from…"
    opening: str  # the text with all but `within` and the first stop blanked, to search for


def journey_in(text: str) -> JourneyRequest | None:
    if len(text) > _LONGEST_TEXT or not re.search(_LENGTH, text, _FLAGS):
        return None
    matches = (re.fullmatch(form, text, _FLAGS) for form in (*_ROUTES, *_STEADY))
    if not (found := next(filter(None, matches), None)):
        return None
    route, minutes = found["route"], _minutes(found)
    is_steady = found.re.pattern in _STEADY
    turns = [] if is_steady else list(_TURN.finditer(route))
    if not (turns or is_steady) or not _LEAST_MINUTES <= minutes <= MOST_MINUTES:
        return None
    stops = [route[: turns[0].start()]] if turns else [route]
    for turn, following in zip_longest(turns, turns[1:]):
        said = route[turn.end() : following.start() if following else None].strip(" ,")
        if stop := said or (_HIGH if turn["rises"] else _LOW if turn["falls"] else ""):
            is_on_the_way = turn["by"] and not following and len(stops) > 1
            stops.insert(-1 if is_on_the_way else len(stops), stop)
    if len(stops) > MOST_STOPS or (turns and len(stops) < 2):
        return None
    kept = range(*found.span("within")), range(found.start("route"), len(text))[: len(stops[0])]
    opening = (letter if at in kept[0] or at in kept[1] else " " for at, letter in enumerate(text))
    return JourneyRequest(tuple(stops), minutes, found["within"] or "", "".join(opening))


def _minutes(found: re.Match[str]) -> float:
    def amount(name: str) -> float:
        return float(in_digits(found[name] or "0").replace(",", "."))

    half_hour = 30 if found["half"] or found["early"] or found["late"] else 0
    return 60 * amount("hours") + amount("extra") + amount("minutes") + half_hour
