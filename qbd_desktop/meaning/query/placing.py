"""Which sounds each word of time is about, and so the parts of a track in their order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from qbd_desktop.meaning.query.objects import Piece, Role, Side, Timing, When

START = When("at the start", begins=(0, 0), ends=(0, 0.6), unlike="after")
EARLIER = When("first", begins=(0, 0.4), ends=(0, 0.9), unlike="after")
LEAVING = When("but not to the end", ends=(0, 0.85), unlike="next")
LATER = When("later", begins=(0.05, 1))
MIDDLE = When("in the middle", begins=(0.2, 0.62), ends=(0.38, 0.85), unlike="around")
END = When("at the end", begins=(0.5, 1), ends=(0.88, 1))
LEVELS = ("builds", "dies down", "drops", "a drop")  # the shapes that may happen anywhere
_STOP = re.compile(r"[.;!?|\n]")
_COMMA = re.compile(r"[,:()]")
_NEW_SUBJECT = {"song", "track", "piece", "tune", "music", "that", "which", "where", "has"}
_NEW_SUBJECT |= {"featuring", "features", "as", "from", "while"}


@dataclass
class _Phrase:
    """Sounds with only small words between them, or else one timing."""

    joint: str  # what parts it from the one before: ".", ",", "and", "with", "for" or nothing
    timing: Timing | None = None
    sounds: list[Piece] = field(default_factory=list)
    part: "_Part | None" = None


@dataclass(eq=False)
class _Part:
    when: When
    is_early: bool = False  # it comes before the part that was typed before it


def placed(text: str, pieces: Sequence[Piece]) -> dict[Piece, When]:
    """Those of one part have the same `step`."""
    if not any(piece.timing for piece in pieces):
        return {}
    phrases = _phrases(text, pieces)
    for place, phrase in enumerate(phrases):
        if phrase.timing:
            _apply(phrase.timing, phrases, place)
    members: dict[_Part, list[Piece]] = {}
    levels = sum(piece.term.label in LEVELS for piece in pieces if piece.term)
    for phrase in phrases:
        for piece in phrase.sounds:
            if phrase.part and _can_be(piece, phrase.part.when, levels):
                members.setdefault(phrase.part, []).append(piece)
    found, last = dict[Piece, When](), None
    for part in _in_order(list(members)):
        when = LATER if last and part.when == EARLIER else part.when
        # Two things said of the start are one part.
        is_same = last and when != LATER and replace(last, step=0) == when
        last = replace(when, step=last.step + (not is_same) if last else 0)
        said = tuple(each.timing.span for each in phrases if each.timing and each.part is part)
        is_alone = len(members[part]) == 1
        found |= dict.fromkeys(members[part], replace(last, spans=said if is_alone else ()))
    return found


def _can_be(piece: Piece, when: When, levels: int) -> bool:
    """ "Starts quiet and builds" says nothing of when it builds."""
    assert piece.term
    is_anywhere = when != START and (when not in (EARLIER, LATER) or levels > 1)
    return piece.kind != "shape" or (piece.term.label in LEVELS and is_anywhere)


def _phrases(text: str, pieces: Sequence[Piece]) -> list[_Phrase]:
    phrases, joint, end = list[_Phrase](), ".", 0
    for piece in pieces:
        gap, end = text[end : piece.span[0]], piece.span[1]
        said = text[slice(*piece.span)].lower()
        if _STOP.search(gap) and said[:1].isalpha():
            joint = "."
        elif _COMMA.search(gap) and joint != ".":
            joint = ","
        if piece.timing:
            phrases.append(_Phrase(joint, piece.timing))
            joint = ""
        elif piece.is_sound or piece.is_other:
            beside = [piece, *phrases[-1].sounds] if phrases else [piece]
            if any(each.kind == "shape" for each in beside):
                joint = joint or "with"
            if joint or not phrases or phrases[-1].timing:
                phrases.append(_Phrase(joint))
            phrases[-1].sounds.append(piece)
            joint = ""
        elif piece.role in (Role.FOR, Role.LIKE, Role.ABOUT, Role.BY) and joint != ".":
            joint = "for"
        elif joint in ("", "and") and phrases and not phrases[-1].timing:
            if piece.role is Role.BUT or said in _NEW_SUBJECT:
                joint = "with"
            elif piece.role is Role.AND:
                joint = "and"
        elif not joint and phrases and piece.role is Role.AND:
            joint = "and"
        elif not joint and phrases and piece.role is Role.BUT:
            joint = "with"
    return phrases


def _apply(timing: Timing, phrases: list[_Phrase], place: int) -> None:
    behind, ahead = _behind(phrases, place), _ahead(phrases, place, timing)
    is_close = bool(behind) and not phrases[place].joint
    is_taken = is_close and behind[-1].part is not None
    last = phrases[place - 1] if place and not phrases[place].joint else None
    if last and last.timing and last.part and timing.side in (Side.EITHER, Side.BEFORE):
        # "Come in" and "at 1:00", or "then" and "finally", speak of one part.
        if last.part.when == LATER or timing.when.in_seconds:
            last.part.when = timing.when
        phrases[place].part = last.part
        return
    # In "first calm later loud", calm is spoken for.
    looks_back = timing.side is not Side.AFTER and is_close
    if timing.side is not Side.BEFORE and is_taken and ahead and not ahead[0].joint:
        looks_back = False
    if looks_back:
        part = _Part(timing.when)
        chosen = _alone(phrases, behind, place) if is_taken else behind
        if timing.side is Side.NOUN and ahead and ahead[0].joint == "with" and timing.when == START:
            chosen = [*chosen, *ahead[:1]] if _is_followed(phrases, place) else chosen
    elif timing.side is Side.BEFORE or (timing.side is Side.NOUN and not _is_noun_ahead(ahead)):
        return
    else:
        part, chosen = _Part(timing.when, timing.precedes), ahead
        is_open = not ahead and place + 1 == len(phrases)  # "back then"
        if (timing.follows or timing.precedes) and not is_open:
            _place_what_precedes(phrases, place, LATER if timing.precedes else EARLIER)
    for phrase in (*chosen, phrases[place]):
        phrase.part = part


def _is_noun_ahead(ahead: list[_Phrase]) -> bool:
    """As in "the intro is piano" and "an outro with strings"."""
    return bool(ahead) and ahead[0].joint in ("", ",", "with")


def _is_followed(phrases: list[_Phrase], place: int) -> bool:
    """Whether another part is spoken of in the same sentence."""
    for phrase in phrases[place + 1 :]:
        if phrase.timing or phrase.joint == ".":
            return phrase.joint != "."
    return False


def _behind(phrases: list[_Phrase], place: int) -> list[_Phrase]:
    """The sounds just before, as far back as "and" joins them."""
    first = place
    while first and not phrases[first - 1].timing:
        first -= 1
        if phrases[first].joint != "and":
            break
    return phrases[first:place]


def _ahead(phrases: list[_Phrase], place: int, timing: Timing) -> list[_Phrase]:
    """The sounds that follow. A comma ends them, unless another part is still to come."""
    ends = (".", "for") if _is_followed(phrases, place) else (".", "for", ",")
    found: list[_Phrase] = []
    for phrase in phrases[place + 1 :]:
        is_at_hand = not found and phrase.joint == "," and timing.side is not Side.AFTER
        if phrase.timing or (phrase.joint in ends and not is_at_hand):
            break
        found.append(phrase)
    return found


def _alone(phrases: list[_Phrase], behind: list[_Phrase], place: int) -> list[_Phrase]:
    """What a timing takes from an earlier one: "heavy" in "starts calm and heavy by the end"."""
    last = behind[-1]
    is_first = phrases[place - 2].timing is not None
    if is_first and last.part and last.part.when == START and len(last.sounds) > 1:
        phrases[place].sounds.append(last.sounds.pop())
        return []
    return [last]


def _place_what_precedes(phrases: list[_Phrase], place: int, when: When) -> None:
    """ "Then" makes a part of the sounds before it, if no other word has."""
    while place and phrases[place - 1].timing and not phrases[place - 1].part:
        place -= 1
    behind = _behind(phrases, place)
    if not any(phrase.part for phrase in behind):
        part = _Part(when)
        for phrase in behind:
            phrase.part = part


def _in_order(parts: list[_Part]) -> list[_Part]:
    """As typed, unless their words say otherwise: "loud at the end and calm at first"."""
    for first, second in list(pairwise(parts)):
        if second.is_early:
            parts.remove(second)
            parts.insert(parts.index(first), second)
    return sorted(parts, key=lambda part: _lateness(part.when))


def _lateness(when: When) -> int:
    if when.begins == (0, 0):
        return -1
    return int(when.begins[0] < 0 if when.in_seconds else when.ends[0] >= 0.7)
