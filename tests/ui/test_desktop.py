import pytest
from PySide6.QtWidgets import QFileDialog

from qbd_desktop.ui import desktop

KINDS = "Spreadsheet (*.csv)", "JSON (*.json)"


@pytest.mark.parametrize(
    ("typed", "agrees", "written", "questions"),
    [
        (["captions"], True, "captions.csv", 1),
        (["captions", "other.v2"], False, "other.v2.csv", 1),
        (["captions", ""], False, None, 1),
        (["captions.csv"], False, "captions.csv", 0),  # the dialog itself has asked
        (["captions.JSON"], False, "captions.JSON", 0),
    ],
)
def test_the_name_that_is_written_is_the_one_asked_about(
    tmp_path, monkeypatch, typed, agrees, written, questions
):
    (tmp_path / "captions.csv").touch()
    names, asked = (name and str(tmp_path / name) for name in typed), []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (next(names), KINDS[0]))
    monkeypatch.setattr(desktop, "confirm", lambda _, text, verb: asked.append(text) or agrees)
    chosen = desktop.ask_where(None, "Export", "tracks", *KINDS)
    assert (chosen and chosen[0].name) == written
    assert [text.split()[0] for text in asked] == ["captions.csv"] * questions
