"""A track's sections, and the ways in which a person can change them."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from string import ascii_uppercase

DETAILS = range(1, 6)
USUAL_DETAIL = 3
SHORTEST_SECTION = 0.25
LONGEST_LABEL = 80
ROLES = ("intro", "verse", "chorus", "bridge", "instrumental", "outro")


@dataclass(frozen=True)
class Section:
    start: float
    end: float
    label: str
    group: int  # sections of one group share a colour
    role: str = ""  # one of ROLES, where the evidence is clear

    @property
    def title(self) -> str:
        return f"{self.label} ({self.role})" if self.role else self.label

    @property
    def duration(self) -> float:
        return self.end - self.start


Sections = tuple[Section, ...]


@dataclass(frozen=True)
class Form:
    """Sections that cover a track without gaps, or none and a `note` that says why."""

    sections: Sections = ()
    summary: Section | None = None
    note: str = ""
    detail: int = USUAL_DETAIL
    edited: bool = False
    listened: bool = False  # for the voice, which most roles need


def letter(number: int) -> str:
    """A to Z, then A2 to Z2, and so on."""
    lap, place = divmod(number, len(ascii_uppercase))
    return ascii_uppercase[place] + (str(lap + 1) if lap else "")


def index_at(sections: Sections, time: float) -> int:
    return max(0, bisect_right(sections, time, key=lambda section: section.start) - 1)


def bare_name(text: str) -> str:
    """What is meant by "The Choruses": "chorus"."""
    name = " ".join(text.casefold().split()).removeprefix("the ")
    return next((role for role in ROLES if name in (role + "s", role + "es")), name)


def is_role(text: str) -> bool:
    """And no more than that: "instrumental" is also a word about the sound."""
    return bare_name(text) in set(ROLES) - {"instrumental"}


def sections_named(sections: Sections, text: str) -> Sections:
    """By their role or their label. "Verse" also finds "Verse 2"."""
    name = bare_name(text)

    def names(section: Section) -> tuple[str, ...]:
        label = bare_name(section.label)
        return section.role, label, re.sub(r" \d+$", "", label)

    return tuple(section for section in sections if name and name in names(section))


def moved(sections: Sections, index: int, time: float) -> Sections:
    """With the start of a section moved, as far as its neighbours allow."""
    if not 0 < index < len(sections):
        return sections
    before, after = sections[index - 1 : index + 1]
    time = round(min(max(time, before.start + SHORTEST_SECTION), after.end - SHORTEST_SECTION), 3)
    pair = replace(before, end=time), replace(after, start=time)
    return (*sections[: index - 1], *pair, *sections[index + 1 :])


def split(sections: Sections, time: float) -> Sections:
    index, time = index_at(sections, time), round(time, 3)
    whole = sections[index]
    if min(time - whole.start, whole.end - time) < SHORTEST_SECTION:
        return sections
    pair = replace(whole, end=time), replace(whole, start=time)
    return (*sections[:index], *pair, *sections[index + 1 :])


def joined(sections: Sections, index: int) -> Sections:
    """With a section made part of the one before it."""
    if not 0 < index < len(sections):
        return sections
    both = replace(sections[index - 1], end=sections[index].end)
    return (*sections[: index - 1], both, *sections[index + 1 :])


def renamed(sections: Sections, index: int, label: str, repeats_too: bool) -> Sections:
    """A section that takes the name of others also takes their colour. A name replaces a role."""
    label = " ".join(label.split())[:LONGEST_LABEL]
    old = sections[index]
    if not label or label == old.label:
        return sections
    chosen = [each is old or (repeats_too and each.label == old.label) for each in sections]
    groups = {
        each.label: each.group for each, picked in zip(sections, chosen, strict=True) if not picked
    }
    free = (group for group in (old.group, *range(len(sections))) if group not in groups.values())
    group = groups.get(label, next(free))
    return tuple(
        replace(each, label=label, group=group, role="") if picked else each
        for each, picked in zip(sections, chosen, strict=True)
    )
