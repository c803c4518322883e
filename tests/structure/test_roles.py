import numpy as np
import pytest

from qbd_desktop.structure.boundaries import TimeSeries
from qbd_desktop.structure.features import BANDS, Features
from qbd_desktop.structure.form import Form, Section, moved, renamed, sections_named
from qbd_desktop.structure.roles import with_roles

STEP, ROWS = 0.05, 300


def song(letters, sung="VCB", exact="CI"):
    """A form, features and a voice. Parts that are not `exact` have other words each time."""
    chance, parts = np.random.default_rng(1), {}
    for name in sorted(set(letters)):
        parts[name] = chance.normal(0, 6, (ROWS, BANDS))
    levels = np.vstack(
        [
            0.5 * parts[name]
            + (parts[name] if name in exact else chance.normal(0, 6, (ROWS, BANDS)))
            + {"C": 40, "I": 25, "O": 25}.get(name, 38)
            for name in letters
        ]
    ).astype(np.float32)
    length = ROWS * STEP
    features = Features(STEP, length * len(letters), levels, levels[:, :12], levels[:, 0])
    sections = tuple(
        Section(place * length, (place + 1) * length, name, ord(name))
        for place, name in enumerate(letters)
    )
    voice = np.repeat([1.5 if name in sung else -1.0 for name in letters], 15).astype(np.float32)
    return Form(sections, sections[2]), features, TimeSeries(0.5, 1.0, voice)


def roles(form):
    return " ".join(section.role or "-" for section in form.sections)


def test_a_plain_song():
    plain, features, voice = song("IVCVCSBCO")
    form = with_roles(plain, features, voice)
    assert roles(form) == "intro verse chorus verse chorus instrumental bridge chorus outro"
    assert [(each.start, each.end, each.label) for each in form.sections] == [
        (each.start, each.end, each.label) for each in plain.sections
    ]
    assert form.summary == form.sections[2]
    assert roles(with_roles(plain, features, None)) == "intro - - - - - - - outro"


@pytest.mark.parametrize(
    ("letters", "options"),
    [
        ("VCVCVC", {"sung": ""}),  # nobody sings
        ("VCVCVC", {"exact": ""}),  # nothing returns with the same words
        ("CCCCCC", {}),  # one tune throughout
        ("VVVCVV", {}),
    ],
)
def test_unclear_music_keeps_its_letters(letters, options):
    assert roles(with_roles(*song(letters, **options))) == "- - - - - -"


def test_names_replace_roles_and_are_found():
    sections = with_roles(*song("IVCVCO")).sections
    assert moved(sections, 2, 31)[2].role == "chorus"
    assert sections_named(sections, " The Choruses") == (sections[2], sections[4])
    sections = renamed(sections, 2, "Verse 9", repeats_too=False)
    assert sections[2].title == "Verse 9"
    assert sections_named(sections, "verse") == sections[1:4]
    assert sections_named(sections, "") == ()
