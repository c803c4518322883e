import numpy as np
import pytest

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.hearing.analysers import ANALYSERS, Analyser, Result
from qbd_desktop.library.catalog.fields import cells_of, facts_of
from qbd_desktop.library.store.figures import save_outcomes
from qbd_desktop.tags.fields import TRACK_FIELDS
from tests.hearing.signals import cadence, groove, save


@pytest.fixture
def song(library, tmp_path):
    """A minor at A = 432 Hz, and 120 BPM."""
    (tmp_path / "music").mkdir()
    chords = np.tile(cadence(57 + 12 * np.log2(432 / 440), minor=True), 3)
    save(tmp_path / "music" / "song.wav", chords + np.roll(groove(120, 12), -1600) / 2)
    scan(library, [tmp_path / "music"])
    return library


def hear(library, analyser, **measures):
    with library.store.writing() as db:
        save_outcomes(db, 1, None, {analyser: Result(measures)})


def shown(library):
    catalog = library.catalog()
    fields = (TRACK_FIELDS[name] for name in ("tempo", "tonality", "camelot"))
    cells = [cells_of(library.store, catalog, field)(0) for field in fields]
    return dict(facts_of(library.store, catalog, 0)), cells


def proposed(qbd, *options):
    lines = qbd("tag", "--json", *options).lines
    changes = (change for line in lines for change in line["changes"])
    return {each["field"]: each["new"] for each in changes if each["field"] in ("bpm", "key")}


def test_sure_values_are_shown_plainly_and_proposed(song, qbd):
    facts, cells = shown(song)
    assert (facts["Tempo"], facts["Key"], facts["Tuning"]) == ("120 BPM", "A minor", "A = 432 Hz")
    assert cells == ["120", "Am", "8A"]
    assert proposed(qbd) == {"bpm": ["120"], "key": ["Am"]}
    (track,) = qbd("tracks", "--json").lines
    assert (track["key"], track["tuning"]) == ("Am", pytest.approx(432, abs=0.5))
    assert track["bpm_chance"] > 0.8 > track["other_bpm_chance"] and track["other_key"] != "Am"


def test_a_doubtful_value_comes_with_its_alternative_and_is_never_proposed(song, qbd):
    hear(song, ANALYSERS["tempo"], bpm=87, bpm_chance=0.7, other_bpm=174, other_bpm_chance=0.25)
    facts, cells = shown(song)
    assert facts["Tempo"] == "Perhaps 87 BPM (70%)\nor 174 BPM (25%)"
    assert cells[0] == "87?"
    assert proposed(qbd, "--confidence", "50") == {"key": ["Am"]}


def test_a_value_of_the_first_release_is_shown_but_not_proposed(song, qbd):
    hear(song, Analyser("key", 1, "", "", measures=("key",)), key=4)
    facts, cells = shown(song)
    assert facts["Key"] == "Perhaps E major (to be measured again)" and "Tuning" not in facts
    assert cells[1:] == ["E?", "12B?"]
    assert proposed(qbd) == {"bpm": ["120"]}
