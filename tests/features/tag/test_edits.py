import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.tag.edits import typed_edits
from qbd_desktop.library.folders import add_folders
from qbd_desktop.tags.reading import read_tags
from tests.features.tag.test_writer import undo, writer_for
from tests.tags.samples import sample

TYPED = {
    "title": "Ночь",
    "artist": "Björk",
    "album": "",
    "composer": "Satie",
    "conductor": "Alsop",
    "date": "1999",
    "genre": "Ska; Pop/Rock",
    "bpm": "87",
    "tracknumber": "3/12",
    "discnumber": "2",
    "comment": "Mine",
}


@pytest.mark.parametrize("name", ["v23.mp3", "v24.mp3", "a.flac", "a.m4a", "a.wma", "a.wv"])
def test_typed_values_are_previewed_written_unmarked_and_undone(library, tmp_path, name):
    (folder := tmp_path / "music").mkdir()
    path = sample(folder, name, title="Wrong", album="Unwanted", artist="Björk")
    before = read_tags(path).fields
    add_folders(library.store, [folder])
    list_files(library.store)

    (edit,) = typed_edits(library.store, library.catalog().tracks, TYPED)
    assert edit.new.keys() == TYPED.keys() - {"artist"}
    (outcome,) = writer_for(library.store).write([edit])
    assert (outcome.skipped, outcome.changes) == (None, edit.changes)
    assert read_tags(path).fields == {f: new for f, new in (before | edit.new).items() if new}
    assert not list(typed_edits(library.store, library.catalog().tracks, TYPED))

    undo(library)
    assert read_tags(path).fields == before


def test_a_clearing_that_would_not_show_is_refused(library, tmp_path):
    path = sample(tmp_path, "a.wav", title="In the INFO chunk")
    old = path.read_bytes()
    add_folders(library.store, [tmp_path])
    list_files(library.store)
    edits = typed_edits(library.store, library.catalog().tracks, {"title": ""})
    (outcome,) = writer_for(library.store).write(edits)
    assert ("cannot be cleared" in outcome.skipped, path.read_bytes()) == (True, old)
    assert not list(tmp_path.glob(".qbd-*"))


def test_only_editable_fields_can_be_typed(library):
    with pytest.raises(QbdError, match=r"qbd_wrote.*title"):
        list(typed_edits(library.store, [], {"qbd_wrote": "genre=Ska"}))
