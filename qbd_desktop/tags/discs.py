"""Which disc of an album a title, a folder or a file's name says it is."""

import re

_SPELT = {
    spelling: number
    for spellings in (
        "one two three four five six seven eight nine ten eleven twelve",
        "i ii iii iv v vi vii viii ix x xi xii",
        "a b c d",
    )
    for number, spelling in enumerate(spellings.split(), 1)
}
# "Vinyl 2" may be an album's title, so the media that Lidarr and beets name must be all of a name.
_MEDIUM = r"""^(?:digital[ _]media|(?:\d+\W*)?vinyl|cassette|(?:enhanced|hybrid)[ ](?:sa)?cd
    |(?:sa|hd)cd|dvd(?:-audio)?|blu-ray|medium|lp)(?=[\s_.-]*\d\d?$)"""
_DISC = re.compile(
    rf"""(?:{_MEDIUM}|(?<![a-z])(?:cd|dis[ck]|disque))
    (?:[\s_.#-]*(\d\d?)(?!\d)|[\s_.-]+({"|".join(_SPELT)})(?=\s*(?:$|[-–:,()\]]|of\b)))""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_BEFORE_DISC = " _.,:-–(["
_DISC_AND_TRACK = re.compile(r"(0?[1-9]|[1-9]\d)[-.](\d{2,3})(?![-.]?\d)", re.ASCII)


def without_disc(name: str) -> tuple[str, int]:
    """Gives "Name" and 2 for "Name (Disc Two)" or "Name - CD2 of 3: Live", and 0 for no disc."""
    lower = name.lower()
    search = _DISC.search if "cd" in lower or "dis" in lower else _DISC.match  # far quicker
    if not (found := search(name)):
        return name, 0
    number = int(found[1]) if found[1] else _SPELT[found[2].lower()]
    return name[: found.start()].rstrip(_BEFORE_DISC), number


def disc_and_track(text: str) -> tuple[int, int] | None:
    """For a track number or a file's name that starts like "2-01"."""
    found = _DISC_AND_TRACK.match(text)
    return (int(found[1]), int(found[2])) if found else None
