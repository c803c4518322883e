"""Whatever is typed or cleared, only what the preview listed changes, and undo brings all back.

QBD_TEST_HISTORIES=50 tries many more histories.
"""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import mutagen
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from mutagen.apev2 import APEv2
from mutagen.id3 import ID3, TIT2

from qbd_desktop.containers.formats import format_of, open_container
from qbd_desktop.features.scan import listing
from qbd_desktop.features.tag import journal
from qbd_desktop.features.tag.edits import EDITABLE, typed_edits
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.tags.fields import READ_NAMES, field_named
from qbd_desktop.tags.reading import read_tags
from tests.features.tag.test_any_history import InProcess
from tests.features.tag.test_writer import writer_for
from tests.tags.samples import (
    FORMATS,
    ID3V1,
    encoded,
    frame,
    items_of,
    mp3_with,
    packets,
    rated_m4a,
    sample,
)

TEXTS = {
    **dict.fromkeys(("tracknumber", "discnumber"), ("4", "7/9", "2/")),
    "date": ("2012", "2001-02-03"),
    "originaldate": ("1971", "1980"),
    "bpm": ("87", "140"),
    "key": ("F#m", "8A"),
    "rating": ("1", "2", "5"),
    "language": ("French", "de; eng"),
}
typed_field = st.sampled_from([field.name for field in EDITABLE]).flatmap(
    lambda name: st.tuples(
        st.just(name), st.sampled_from(["", *TEXTS.get(name, ("Ночь", "One; Two (harp)"))])
    )
)
# Some fields at a time, or all of them cleared.
typings = st.lists(typed_field, min_size=1, max_size=12).map(dict) | st.just(
    {field.name: "" for field in EDITABLE}
)


def under_every_name(folder, name):
    """Each field has a value under each of its names: now the same one, now another."""
    path = sample(folder, name)
    with path.open("rb") as file, (folder / "full").open("w+b") as full:
        tag = open_container(file, format_of(file))
        items, texts = [*tag.items], {field.name: ("Old", "Other") for field in EDITABLE}
        texts |= dict.fromkeys(("date", "originaldate"), ("1999", "1985"))
        texts |= dict.fromkeys(("tracknumber", "discnumber"), ("3/12", "5"))
        texts |= {"tracktotal": ("12", "13"), "bpm": ("99", "98"), "rating": ("60", "80")}
        for number, (key, (field, rank)) in enumerate(READ_NAMES[tag.scheme].items()):
            if field in texts and (spelt := as_spelt(tag.scheme, key)):
                items += tag.render(spelt, [texts[field][rank > 0 and number % 2]])
        tag.save_as(full, items)
    return (folder / "full").replace(path)


def as_spelt(scheme, key):
    """None for the names that no container writes from nothing."""
    if key == "comm:id3v1" or (scheme == "mp4" and key.startswith("wm/")):
        return None
    if scheme == "asf":
        spellings = ("Title", "Author", "Description", "WM/SharedUserRating")
        return next((name for name in spellings if name.lower() == key), key)
    if scheme == "mp4":
        return key.replace("©art", "©ART").replace("aart", "aART")
    return key.upper()


def with_old_tags(folder):
    frames = {b"TIT2": b"Title", b"TYER": b"1999", b"TDAT": b"2703", b"TIME": b"1200"}
    path = mp3_with(folder, [frame(name, b"\0" + text) for name, text in frames.items()])
    (ape := APEv2()).update({"Album": "Post", "Label": "Quay", "Publisher": "Pier", "Gain": "1"})
    ape.save(path)
    path.write_bytes(path.read_bytes() + ID3V1)
    return path


def with_only_id3v1(folder):
    (path := folder / "a.mp3").write_bytes(encoded("bare.mp3") + ID3V1)
    return path


def raw_aac(folder):
    (path := folder / "a.aac").write_bytes(encoded("a.aac"))
    (tag := ID3()).add(TIT2(encoding=3, text="Title"))
    tag.save(path, padding=lambda _: 1024)
    return path


STARTS = {name: lambda folder, name=name: under_every_name(folder, name) for name in FORMATS} | {
    "old tags": with_old_tags,
    "ID3v1": with_only_id3v1,
    "raw AAC": raw_aac,
    "INFO": lambda folder: sample(folder, "a.wav", title="Title", comment="Take 2", IPUB="Quay"),
    "Xtra": lambda folder: rated_m4a(folder, windows=75, rate=(21, b"\0P")),
}


def texts_of(path):
    """Every name and text that mutagen finds."""
    tags = ID3(path) if path.suffix == ".aac" else mutagen.File(path).tags
    return tags.pprint() if tags else ""


class Edits(RuleBasedStateMachine):
    def __init__(self, start, models):
        super().__init__()
        self.top = Path(tempfile.mkdtemp()).resolve()
        (self.top / "music").mkdir()
        self.path = start(self.top / "music")
        self.library = Library(self.top / "library", models)
        self.store = self.library.store
        add_folders(self.store, [self.top / "music"])
        listing.list_files(self.store)
        self.audio, self.earlier = packets(self.path), []

    def state(self):
        return read_tags(self.path).fields, items_of(self.path)[1], texts_of(self.path)

    @rule(typed=typings)
    def edit(self, typed):
        for write in typed_edits(self.store, self.library.catalog().tracks, typed):
            fields, items, texts = before = self.state()
            (outcome,) = writer_for(self.store).write([write])
            assert (outcome.skipped, outcome.changes) == (None, write.changes)
            assert outcome.uncovered == write.uncovered
            self.earlier.append(before)
            read, (scheme, now) = read_tags(self.path), items_of(self.path)
            expected = fields | write.new | dict(outcome.uncovered)
            assert read.fields == {field: new for field, new in expected.items() if new}
            for key in items.keys() if write.repeated else items | now:
                assert now.get(key) == items.get(key) or field_named(scheme, key)[0] in write.new
            # A value that was not shown stays, and one that was is left under no name.
            if ["Other"] not in write.old.values():
                assert texts_of(self.path).count("Other") == texts.count("Other")
            for name, text in read.own:
                assert write.old.get(field_named(scheme, name)[0]) != [text] or text != "Old"

    @precondition(lambda self: self.earlier)
    @rule()
    def undo(self):
        last = next(write for write in journal.writes(self.store) if not write.undone)
        (outcome,) = writer_for(self.store).undo([last])
        assert not outcome.remark
        assert self.state() == self.earlier.pop()

    def teardown(self):
        with contextlib.closing(self.store):
            while self.earlier:
                self.undo()
            assert packets(self.path) == self.audio
        shutil.rmtree(self.top)


@pytest.mark.parametrize("start", STARTS)
def test_only_what_was_previewed_changes_and_all_is_undone(start, models, monkeypatch):
    monkeypatch.setattr(listing, "Child", InProcess)
    few = settings(
        max_examples=int(os.environ.get("QBD_TEST_HISTORIES", 3)),
        stateful_step_count=6,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(lambda: Edits(STARTS[start], models), settings=few)
