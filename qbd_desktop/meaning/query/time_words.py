"""The words that speak of time in a track: "starts", "near the end", "after 0:30", "fades out"."""

import math
import re
from dataclasses import replace
from functools import cache
from itertools import accumulate

from qbd_desktop.meaning.query.grammar import SPELT_NUMBER, in_digits
from qbd_desktop.meaning.query.objects import PARTS, Degree, Piece, Role, Side, Term, Timing, When
from qbd_desktop.meaning.query.placing import END, LATER, LEAVING, MIDDLE, START, placed
from qbd_desktop.meaning.query.query import Query, Run, in_quotes, span_of
from qbd_desktop.meaning.query.translations import english_for
from qbd_desktop.meaning.query.words import read_words

_LONGEST_PHRASE = 10  # pieces
_AROUND = 10.0  # seconds either side of "at 1:00"
_ARROW = re.compile(r"[-=]*>|→")

_SLOWLY = "(?:(?:slowly|gradually|steadily|suddenly|quickly|soon|just|only|really|progressively) )?"
_OF_IT = "(?: of (?:it|(?:the|this) (?:song|track|piece|tune|clip|music|recording|cue)))?"
_THE = "(?:(?:the|its|a|an) )?(?:very )?"
_START = "(?:start|beginning|outset|opening|intro|introduction|lead in)"
_END = "(?:(?:tail )?end|ending|finish|close|outro|finale|coda|conclusion)"
_AT_THE_END = f"(?: (?:right )?(?:at|in|near|towards?|by) {_THE}{_END}{_OF_IT})"
_IN_IT = "(?: in the (?:song|track|piece))"
_ABRUPT = "hard|cold|abrupt|sudden|clean|sharp|dead"
_PART = """(?:part|section|bit|passage|stretch|(?:[0-9]+ )?bars|verse|chorus|moments|seconds|third
    |quarter)"""
_GO = "(?:go(?:es|ing)?|get(?:s|ting)?|grow(?:s|ing)?|turn(?:s|ing|ed)?|becom(?:es?|ing))"
_ENDS = "(?:end(?:s|ing)?|finish(?:es|ing)?|stop(?:s|ping)?)"
_CHANGES = "(?:(?:chang|mov|evolv)(?:e|es|ing)|(?:shift|morph|trans(?:ition|form)|switch)\\w*)"
_FADING = f"(?:volume |sound )?{_SLOWLY}(?:(?:long|slow|gradual|smooth) )?"
_TIME = (
    rf"(?:\d{{1,3}}:[0-5]\d|half a minute|(?:\d{{1,4}}(?:\.\d)? ?|(?:the first|{SPELT_NUMBER}) )"
    r"(?:(?:and a half )?(?:minutes?|mins?)(?: and a half| [0-5]\d(?! ?m)(?: ?sec(?:ond)?s?)?)?"
    r"|seconds?|secs?|s|m)|minute)"
)
_ROUGHLY = "(?:(?:about|around|roughly|the) )?"

# What a whole track does. The label is also the key to its evidence.
_SHAPES = {
    "fades out": rf"""(?:{_THE}{_END} (?:that )?|{_ENDS} (?:with|on|in|by) (?:a )?)?{_FADING}
        (?:fad(?:e|es|ed|ing)(?: ?outs?| away| off| down)?|tr?ail(?:s|ing) (?:off|away)
        |d(?:ies|ying) away)(?: (?:slowly|gradually))?(?: (?:in)?to (?:silence|nothing|black))?
        (?:{_AT_THE_END}| {_END})?|(?:slowly|gradually) {_GO} (?:quieter|softer){_AT_THE_END}""",
    "fades in": rf"""{_FADING}fad(?:e|es|ed|ing) ?(?:in|up)(?: at the {_START})?
        |(?:starts|begins|opens) with a fade(?: ?in)?""",
    "hard ending": rf"""(?:{_ENDS} (?:with|on|in) an? )?(?:(?:(?:clean )?button|{_ABRUPT}|definite
        |definitive|decisive|proper|firm|tight|crisp|clear|sting|stinger|stab|resolved) (?:end
        |ending|stop|finish|out|halt)s?|(?:{_ABRUPT}) cut(?: ?off)?|cut ending|button(?:ed)?
        |(?:final|last) hit|{_ENDS} (?:cold|dead|hard|short|(?:{_ABRUPT})ly|all at once|(?:on
        |with) (?:a|one) (?:(?:final|last|big|single) )?(?:hit|stab|sting|stinger|bang|chord))
        |cuts? off(?: (?:{_ABRUPT})ly)?|(?:{_ABRUPT})ly {_ENDS}){_AT_THE_END}?
        |{_THE}{_END} is (?:{_ABRUPT})""",
    "cold start": """(?:cold|hard|abrupt|sudden|instant|immediate) (?:start|open|opening|intro
        |beginning)s?|(?:start|begin|open|kick)(?:s|ing)?(?: in| off)? (?:cold|abruptly|suddenly
        |immediately|instantly|at once|right away|straight away|with a bang|at full \\w+)
        |(?:(?:jumps?|goes|dives?|comes?) )?straight in""",
    "long intro": """(?:long|lengthy|extended) (?:instrumental )?(?:intro|introduction|opening
        |lead in)s?""",
    "short intro": "(?:short|brief|quick) (?:instrumental )?(?:intro|introduction|opening)s?",
    "no intro": "(?:no|without(?: an| any)?) (?:intro|introduction|lead in)",
    "big ending": """(?:big|huge|grand|massive|climactic) (?:ending|finish|finale|end|outro|climax)
        |(?:climax(?:es)?|peaks?) (?:at|near|towards?) the end""",
    "builds": rf"""{_SLOWLY}(?:(?:slow|gradual|steady|long|big) )?(?:build(?:s|ing)?(?: ?ups?)?
        |crescendos?|swells|rises|intensif(?:ies|ying)|escalates|(?:ramp|pick)(?:s|ing) up
        |{_GO} (?:louder and louder|bigger and bigger)|slow burn(?:er)?|rising energy)
        (?: (?:slowly|gradually|steadily|throughout|over time|in (?:intensity|volume|energy)))?""",
    "dies down": rf"""{_SLOWLY}(?:(?:d(?:ies?|ying)|winds|calms|quiet(?:en)?s|settles) down
        |d(?:ies?|ying) out|(?:tapers|eases) off|peters out|subsides
        |decrescendo|diminuendo|{_GO} quieter and quieter)""",
    "drops": """(?:suddenly )?drops(?: (?:down|off|away))?|breakdown|breaks down|dips|lull
        |sudden drop""",
    "a drop": """(?:(?:big|bass|heavy|beat|huge|massive|hard|the) )?drop
        |(?:bass|beat|big) drops""",
    "steady": """(?:(?:stays?|remains?) )?steady(?: (?:level|volume|energy|throughout))?
        |(?:constant|even|consistent|flat|same) (?:level|volume|energy|dynamics|intensity)
        |(?:stays?|remains?) (?:the same|level|even|constant|flat)|never changes""",
}
_NEAR_THE_END = When("near the end", begins=(0.6, 1), ends=(0.75, 1))
_FIRST_HALF = When("in the first half", begins=(0, 0.3), ends=(0.2, 0.55), unlike="after")
_SECOND_HALF = When("in the second half", begins=(0.45, 0.8), ends=(0.7, 1))
_HALFWAY = When("halfway", begins=(0.35, 0.62))
_UNTIL_THE_END = When("until near the end", begins=(0, 0), ends=(0.6, 0.9), unlike="after")
_FROM_THE_START = replace(START, wording="from the start", unlike="")
_THEN = Timing(LATER, Side.AFTER, follows=True)
_TIMINGS = {
    rf"""(?:start(?:s|ing|ed)?|begin(?:s|ning)?|open(?:s|ing)|kick(?:s|ing) off)
        (?: off| out)? (?:with|on|as|in|from|like)|start(?:s|ing)?(?: off| out)?|begins?|opens
        |(?:intro|opening) (?:is|has)|commenc(?:es|ing)(?: with| as)?|sets (?:out|off)(?: as| with)?
        |leads(?: off| in)? with|{_CHANGES} from""": Timing(START, Side.AFTER),
    rf"""(?:(?:right )?(?:at|in|near|for|during) ){_THE}{_START}{_OF_IT}|(?:at )?first|initially
        |early(?: on)?{_IN_IT}?|to (?:start|begin)(?: with)?|up front
        |at the top|(?:when|as) it (?:starts|begins|opens)
        |(?:in |for )?{_THE}(?:first|opening|early) {_PART}{_OF_IT}""": Timing(START, Side.EITHER),
    rf"{_START}|(?:opens|starts|begins|introduces) the (?:song|track|piece)": Timing(
        START, Side.NOUN
    ),
    r"""(?:end(?:s|ing)|finish(?:es|ing)|clos(?:es|ing)|conclud(?:es|ing)|culminat(?:es|ing))
        (?: (?:up|off|out))?(?: (?:with|on|in|as|like))|(?:ends|finishes|closes)(?: up)?
        |concludes|(?:end|finish|close) (?:with|on)
        |(?:winds|wraps) up(?: with| as)?""": Timing(END, Side.AFTER),
    rf"""(?:right )?(?:at|in|by|for|during) {_THE}{_END}{_OF_IT}|finally|lastly|at last
        |to (?:finish|end|close)(?: with)?|(?:in |for )?{_THE}(?:last|final|closing) {_PART}{_OF_IT}
        |ultimately|(?:when|as|by the time) it {_ENDS}""": Timing(END, Side.EITHER),
    _END: Timing(END, Side.NOUN),
    rf"""(?:near|nearer|towards?|close to|around|just before) {_THE}{_END}{_OF_IT}
        |late(?: on)?{_IN_IT}?""": Timing(_NEAR_THE_END, Side.EITHER),
    rf"(?:right )?from {_THE}(?:start|beginning|outset|top)": Timing(_FROM_THE_START, Side.EITHER),
    rf"(?:until|till) {_THE}{_END}{_OF_IT}": Timing(_UNTIL_THE_END, Side.BEFORE),
    rf"""(?:in|around|near|towards?|during|at) {_THE}(?:middle|bridge)(?: {_PART})?{_OF_IT}
        |in between|mid (?:song|track)""": Timing(MIDDLE, Side.EITHER),
    rf"(?:middle|mid|central) (?:{_PART}|eight)|middle|bridge|interlude": Timing(MIDDLE, Side.NOUN),
    r"""(?:(?:about|around|from|at) )?(?:half ?way|mid ?way|part ?way|the midpoint)(?: through| in)?
        (?: the (?:song|track|piece))?""": Timing(_HALFWAY, Side.EITHER),
    rf"""(?:in |for |during )?{_THE}(?:first|1st) half{_OF_IT}|(?:until|till) half ?way
        (?: through)?|part one""": Timing(_FIRST_HALF, Side.EITHER),
    rf"""(?:in |for |during )?{_THE}(?:(?:second|2nd|last|latter|back) half|second part|part two)
        {_OF_IT}""": Timing(_SECOND_HALF, Side.EITHER),
    rf"""later(?: on)?{_IN_IT}?|(?:in )?{_THE}later {_PART}|afterwards?|eventually|subsequently
        |thereafter|after a (?:while|bit)|after (?:the|an) intro|over time|further on|next
        |(?:for )?the rest""": Timing(LATER, Side.EITHER, follows=True),
    rf"""{_SLOWLY}(?:(?:com(?:e|es|ing)|kick(?:s|ing)?|join(?:s|ing)?|bursts?|sets?|crash(?:es)?) in
        |enter(?:s|ing)?|joins?|arrives?|appears?|tak(?:es?|ing) over|(?:is |are |gets? )?(?:added
        |introduced)(?: in)?)""": Timing(LATER, Side.BEFORE),
    r"""(?:drops?|cuts?|falls?) out|falls? away|disappears?|stops""": Timing(LEAVING, Side.BEFORE),
    rf"""then(?: suddenly)?|after (?:that|which)|followed by|(?:is |are )?(?:joined|replaced) by
        |adds|adding|brings? in|(?:giv|mak|leav)(?:es?|ing) way (?:to|for)|(?:only to )?{_SLOWLY}
        (?:becom(?:es?|ing)|(?:{_GO}|{_CHANGES}|(?:explod|dissolv|segu|settl|fad)(?:e|es|ing)
        |(?:erupt|burst|break|lead|develop|melt|drift|kick|flip)(?:s|ing)?|opens up|launches
        |drops) (?:in)?to)""": _THEN,
}
# These say nothing of time unless they stand between sounds: "calm to loud", but not "to relax".
_LINKS = rf"{_SLOWLY}(?:{_GO}|build(?:s|ing)?(?: up)? (?:in)?to)|to"
# Any verb will do: "jazz that veers into rap".
_LEADS_TO = rf"""into|before|until|till|prior to|ahead of
    |(?:that|which) {_SLOWLY}(?!build|appeal)\w+s(?: over| on| up| down)? (?:in)?to
    |(?!build)\w+(?:s|ing) (?:over|on|up) (?:in)?to"""
_COMES_AFTER = "(?:(?:that|which) comes )?after|preceded by|following|(?:that|which) follows"
_TO_A_PEAK = re.compile(rf" (?:an? |the )?(?:climax|crescendo|peak|(?:\w+ )?(?:{_END}|drop))\b")
_TIMED = rf"""(?:after|from|past|at|by|before|within|until|till|around|about) {_ROUGHLY}{_TIME}
    (?: (?:mark|in|on|onwards?))?|{_TIME} in|(?:(?:in|for|during|within) )?(?:the )?(?:first|last
    |final|opening) {_TIME}{_OF_IT}|(?:between|from) {_TIME} (?:and|to) {_TIME}|for {_TIME}
    |{_TIME} (?:before|from) the end"""
_DECADE = re.compile(r"^(?!at )(?!.*first).*\b(?:the (?:\d\d)?\d|\d{3}|[05-9])0s\b")
_GOES_ON = re.compile(r"[ ,;]+(?:and |but )?(?:then|before|followed)\b")
_STARTS_AT = re.compile(rf" (?:late|(?:\w+ )?{_ROUGHLY}{_TIME})")
_PASSAGE = rf"passage {_TIME} ?(?:to| ) ?{_TIME}"
_PHRASES = [*_SHAPES.values(), *_TIMINGS, _LINKS, _LEADS_TO, _COMES_AFTER, _TIMED, _PASSAGE]


@cache
def _any_phrase(has_a_time: bool) -> re.Pattern[str]:
    """Not on import, since the window starts without it."""
    phrases = (phrase for phrase in _PHRASES if has_a_time or phrase not in (_TIMED, _PASSAGE))
    return re.compile(re.sub(r"\n *", "", "|".join(f"({phrase})" for phrase in phrases)))


def with_time_words(query: Query) -> Query:
    """With shapes as terms, and timings on the small words. If no sound is placed by them, as in
    the title "In the End", the timings stay whatever they were."""
    reader = _Reader(query := _with_endings_apart(query))
    shaped, timed, first = list[Piece](), list[Piece](), 0
    while first < len(query.pieces):
        run, meaning = reader.longest_phrase(first, timed)
        first += len(run)
        if _ARROW.search(query.gap(run[0])):
            at = run[0].span[0]
            arrow = replace(_THEN, span=(at - len(query.gap(run[0]).lstrip()), at))
            timed.append(Piece((at, at), Role.BUT, timing=arrow))
        if meaning is _THEN and timed and timed[-1].role in (Role.NOT, Role.DOES_NOT):
            # "Never gets loud" is about the whole track.
            timed += (run := [Piece(span_of(run), Role.FILLER)])
        elif isinstance(meaning, Timing):
            timed.append(Piece(run[0].span, Role.BUT, timing=replace(meaning, span=span_of(run))))
            timed += [Piece(piece.span, Role.FILLER) for piece in run[1:]]
        elif meaning:
            timed += (run := [Piece(span_of(run), term=meaning, is_settled=not meaning.is_sound)])
        elif timed and _is_solo_of(timed[-1], run[0]):
            timed[-1] = replace(timed[-1], span=span_of([timed[-1], *run]))
        else:
            timed += run
        shaped += run
    with_timings = replace(query, pieces=tuple(timed))
    has_several = sum(piece.timing is not None for piece in timed) > 1
    places = placed(query.text, timed)
    is_used = any(piece.is_sound or has_several for piece in places)
    return with_timings if is_used else replace(query, pieces=tuple(shaped))


def _with_endings_apart(query: Query) -> Query:
    """The lexicon's "happy ending" is a scene, but not after "sad intro"."""
    for piece in query.pieces[1:]:
        said = query.typed([piece])
        if piece not in query.purposes and re.fullmatch(r"\w+ ending", said, re.IGNORECASE):
            (start, end), words = piece.span, said.split()
            spans = (start, start + len(words[0])), (end - len(words[1]), end)
            halves = (
                replace(read_words(w)[0][0], span=at) for w, at in zip(words, spans, strict=True)
            )
            query = query.replacing([piece], *halves)
    return query


def _is_solo_of(instrument: Piece, piece: Piece) -> bool:
    """ "Sax solo near the end" asks for a sax there, and not for a band that has fallen silent."""
    return bool(instrument.kind == "instrument" and piece.term and piece.term.label == "solo")


class _Reader:
    def __init__(self, query: Query) -> None:
        self._query = query
        words = [self._english(piece) for piece in query.pieces]
        gaps = [_plain(query.gap(piece)) for piece in query.pieces]
        self._text = "".join(gap + word for gap, word in zip(gaps, words, strict=True))
        self._ends = list(accumulate(len(g + w) for g, w in zip(gaps, words, strict=True)))
        self._phrase = _any_phrase(bool(re.search(rf"\b{_TIME}\b", self._text)))
        self._starts = [end - len(word) for end, word in zip(self._ends, words, strict=True)]

    def _english(self, piece: Piece) -> str:
        query = self._query
        if piece.is_settled or in_quotes(query.text, piece.span[0]):
            return "|"
        return english_for(query.key([piece]), query.language) or _plain(query.typed([piece]))

    def longest_phrase(self, first: int, before: Run) -> tuple[Run, Term | Timing | None]:
        """A phrase takes whole pieces, so the lexicon's "podcast intro" stays what it is."""
        pieces = self._query.pieces
        for last in range(min(first + _LONGEST_PHRASE, len(pieces)), first, -1):
            found = self._phrase.fullmatch(self._text, self._starts[first], self._ends[last - 1])
            if found and (meaning := self._meaning(found, pieces[first:last], before)):
                return pieces[first:last], meaning
        return pieces[first : first + 1], None

    def _meaning(self, found: re.Match[str], run: Run, before: Run) -> Term | Timing | None:
        query, said, number = self._query, found[0], (found.lastindex or 0) - 1
        phrase, after = _PHRASES[number], query.after(run[-1])
        last = before[-1] if before and not query.breaks(run[0]) else None
        following = after[0] if after and not query.breaks(after[0]) else None
        is_of_a_part = any(piece.kind in PARTS for piece in before[-1:])
        if phrase is _SHAPES["cold start"] and last and is_of_a_part:
            if re.search("immediately|instantly|at once|away|(?:s|come) straight in", said):
                return Timing(_FROM_THE_START, Side.BEFORE)  # "vocals start right away"
            if re.match(r"kick\w* in", said):
                return None  # "drums kick in suddenly"
        if said == "up front" and is_of_a_part:  # in the mix
            return None
        if number < len(_SHAPES):
            return _shape(list(_SHAPES)[number], run, last, following, query)
        if phrase is _PASSAGE:
            low, high = sorted(map(_seconds, re.findall(_TIME, said)))
            when = When("", (low, low), (high, high), in_seconds=True)
            return Term(query.typed(run), "passage", when=when)
        if phrase is _TIMED:
            entry = next((p.timing for p in before[::-1] if p.timing or p.term), None)
            enters = entry is not None and entry.when == LATER
            if said.startswith("for ") and not re.search("first|last|final|opening", said):
                return _timed(said, False) if _GOES_ON.match(self._text, found.end()) else None
            return _timed(said, enters or (is_of_a_part and said.startswith("within")))
        is_start = re.fullmatch("start(?:s|ing)?|begins?", said)
        if is_start and _is_about_what_precedes(last, following):
            is_timed = _STARTS_AT.match(self._text, found.end())  # "vocals start at 0:30"
            return Timing(LATER, Side.BEFORE) if is_timed else Timing(START, Side.NOUN)
        if phrase in _TIMINGS:
            is_meant = self._is_of_time(_TIMINGS[phrase], said, run, before, following)
            return _TIMINGS[phrase] if is_meant else None
        if "build" in said and _TO_A_PEAK.match(self._text, found.end()):
            return None  # it does build, whereas "builds to a sax solo" only says what follows
        has_from = any(query.key([piece]) == "from" for piece in before[-5:])
        return _link(phrase, said, before, after, last, has_from)

    def _is_of_time(
        self, timing: Timing, said: str, run: Run, before: Run, following: Piece | None
    ) -> bool:
        query, next_word = self._query, self._query.key([following]) if following else ""
        if said.endswith(" from"):  # "shifts from jazz to rap", but not "moving from home"
            return any(query.key([piece]) in ("to", "into") for piece in query.after(run[-1]))
        if timing.side in (Side.AFTER, Side.BEFORE):
            return not (before and query.key(before[-1:]) == "to")
        if said.startswith("to "):  # "calm to start", but not "to start the day"
            return next_word in ("", "and", "but", "then")
        if said in ("early", "late", "next") and following:  # "early jazz", "next to"
            return bool(following.term and (said == "next" or following.term.kind == "voice"))
        # Not "at the end of a long day", "intro music" or "for a film's opening".
        is_purpose = any(piece in query.purposes for piece in run) and not _has_timing(before)
        return not (is_purpose or next_word in ("of", "music", "theme", "scene"))


def _plain(text: str) -> str:
    return re.sub(r"[\s\-–]+", " ", text.lower())


def _is_about_what_precedes(last: Piece | None, following: Piece | None) -> bool:
    """As in "a calm start", but not "rock starting quietly" or "rock that starts very slow"."""
    is_led_up_to = following and (following.is_sound or isinstance(following.role, Degree))
    return bool(last and last.is_sound and not is_led_up_to)


def _has_timing(run: Run) -> bool:
    return any(piece.timing for piece in run)


def _shape(
    label: str, run: Run, last: Piece | None, following: Piece | None, query: Query
) -> Term | None:
    """Not "for building robots", "steady drumming", "the drums drop out" or "water drops"."""
    before, after = (query.key([piece]) if piece else "" for piece in (last, following))
    is_of_a_part = following and following.kind in (*PARTS, "other")
    if (
        (last and last.role is Role.FOR)
        or before in ("water", "rain", "tear", "team", "body", "to")
        or (label == "steady" and (is_of_a_part or after in ("tempo", "pace", "pulse", "groove")))
        or (query.key(run) == "faded" and following and following.term)
        or (label == "a drop" and after in ("of", "out", "in"))
    ):
        return None
    # A tag may say it too.
    return Term(label, "shape", run[0].term.entry if len(run) == 1 and run[0].term else None)


def _link(
    phrase: str, said: str, before: Run, after: Run, last: Piece | None, has_from: bool
) -> Timing | None:
    following = next((piece.term for piece in after[:4] if piece.term), None)
    is_next = bool(after) and after[0].role not in (Role.FOR, Role.BUT, Role.LIKE, Role.AND)
    if not (following and following.is_sound and is_next) or following.kind in ("use", "era"):
        return None
    earlier = last.term if last and last.is_sound else None
    if phrase is _COMES_AFTER:
        is_meant = earlier and earlier.kind != "use"
        return Timing(START, Side.AFTER, precedes=True) if is_meant else None
    if said == "to" or (phrase is _LEADS_TO and said.endswith("s to")):
        kinds = {"mood" if t.kind == "texture" else t.kind for t in (earlier, following) if t}
        is_range = "tempo" in following.label or (earlier and "tempo" in earlier.label)
        is_alike = earlier and len(kinds) == 1 and after[0].term and not is_range
        is_route = earlier and (has_from or earlier.kind == "shape" or _has_timing(before))
        return _THEN if is_alike or is_route else None
    if phrase is _LEADS_TO:
        return _THEN if any(piece.is_sound for piece in before) else None
    has_object = after[0].role is Role.FILLER and "build" not in said  # "gets you pumped"
    return None if said in ("get", "go") or has_object else _THEN


def _seconds(said: str) -> float:
    if ":" in said:
        minutes, seconds = said.split(":")
        return 60 * int(minutes) + int(seconds)
    if " and a half" in said:
        return _seconds(said.replace(" and a half", "")) + 30
    if both := re.match(r"(.*min\w*) (\d\d)", said):
        return _seconds(both[1]) + int(both[2])
    amount, unit = re.findall(r"^(.*?) ?(s(?:ec\w*)?|m(?:in\w*)?)$", said)[0]
    count = {"half a": 0.5, "the first": 1, "": 1}.get(amount) or float(in_digits(amount))
    return count * (60 if unit.startswith("m") else 1)


def _timed(said: str, enters: bool) -> Timing | None:
    """`enters` if it follows words such as "come in". Without them, "around 30 seconds" and
    "from 2 minutes to 3 minutes" are lengths, and "from the 80s" is a decade."""
    if _DECADE.match(said) and not enters:
        return None
    times = [_seconds(each) for each in re.findall(rf"\b{_TIME}\b", said)]
    word, at, never = said.split()[0], times[0], math.inf
    near = max(at - _AROUND, 0), at + _AROUND
    if len(times) > 1:
        both = min(times), max(times)
        when = When(said, both, (0, never) if enters else both)
    elif said.endswith("the end"):
        when = When(said, (-at - _AROUND, min(_AROUND - at, -1)), (-at, never))
    elif re.search("last|final", said):
        when = When(said, (-at, -min(at, _AROUND / 2)), (-_AROUND, never))
    elif word in ("after", "past", "from"):
        when = When(said, (at, never), (0, never))
    elif enters and re.search("^(?:by|before|within|in) ", said):
        when = When(said, (0, at), (0, never), unlike="")
    elif word in ("until", "till", "for") or (word not in ("in", "within") and "first" in said):
        when = When(said, (0, 0), (at, at), unlike="after")
    elif word in ("before", "within", "in", "during"):
        when = When(said, (0, at), (0, at), unlike="")
    else:
        when = When(said, near, (at, never))
    if not enters and (word in ("around", "about", "within") or len(times) > 1):
        return None  # it may be a length
    return Timing(replace(when, in_seconds=True, enters=enters))
