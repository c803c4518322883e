import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from qbd_desktop.audio.identity import fingerprint
from qbd_desktop.features.structure import forms
from qbd_desktop.features.structure.forms import sections_of
from qbd_desktop.structure.form import renamed
from tests.music import write_tone
from tests.pieces import RATE, build_piece
from tests.speaker import write_wav


@pytest.fixture(scope="module")
def piece(tmp_path_factory):
    return write_wav(tmp_path_factory.mktemp("piece") / "piece.wav", build_piece("ABACA")[0], RATE)


def test_sections_exports_and_picture_need_no_scan_and_no_models(qbd, piece, tmp_path):
    outputs = [
        part for suffix in ("TXT", "json") for part in ("--export", tmp_path / f"a.{suffix}")
    ]
    picture = tmp_path / "a.png"
    no_models = "--models", tmp_path / "none"
    (line,) = qbd("structure", piece, "--json", *no_models, *outputs, "--picture", picture).lines
    assert [part["label"] for part in line["sections"]] == list("ABACA")
    assert line["summary"] in line["sections"]
    assert json.loads((tmp_path / "a.json").read_text())["sections"] == line["sections"]
    labels = [row.split("\t") for row in (tmp_path / "a.TXT").read_text().splitlines()]
    assert [(float(a), float(b), c) for a, b, c in labels] == [
        (part["start"], part["end"], part["label"]) for part in line["sections"]
    ]
    assert len(np.unique(np.asarray(Image.open(picture).convert("L")))) > 200


def test_edits_follow_a_moved_file_and_stay_text_in_csv(qbd, library, piece, tmp_path):
    found = sections_of(library, piece)
    sections = renamed(found.sections, 0, "=1+1, «é»", repeats_too=True)
    edited = replace(found, sections=sections, summary=sections[0], edited=True)
    forms.keep_edits(library.store, fingerprint(piece), edited)
    moved = shutil.copy(piece, tmp_path / "moved.wav")
    assert "=1+1, «é»  (summary)" in qbd("structure", moved, "--export", tmp_path / "a.csv").out
    with open(tmp_path / "a.csv", encoding="utf-8-sig", newline="") as table:
        assert [row["label"] for row in csv.DictReader(table)][:2] == ["'=1+1, «é»", "B"]
    assert not qbd("structure", moved, "--detail", 5, "--json").lines[0]["edited"]


def test_a_span_has_sections_of_its_own(library, piece):
    sections = sections_of(library, piece, 18.0, 58.0).sections
    assert sections[-1].end == 40
    assert any(abs(each.start - 22) < 1 for each in sections)


def test_a_one_second_file_is_too_short(qbd, tmp_path):
    blip = write_tone(tmp_path / "blip.wav")
    result = qbd("structure", blip, "--json", "--picture", tmp_path / "blip.png")
    assert (result.status, result.lines[0]["sections"], result.lines[0]["summary"]) == (0, [], None)
    assert "too short" in result.err


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("gone.mp3", [], "missing"),
        ("notes.mp3", [], "not audio"),
        ("tone.wav", ["--export", "tone.wav"], "must end in"),
        ("tone.wav", ["--picture", "a.jpg"], "must end in .png"),
        ("tone.wav", ["--export", "nowhere/a.csv"], "Cannot write"),
    ],
)
def test_bad_input_names_the_cause(qbd, tmp_path, monkeypatch, name, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.mp3").write_text("just words " * 500)
    before = write_tone(tmp_path / "tone.wav", seconds=9).read_bytes()
    result = qbd("structure", name, *options)
    assert result.status == 1
    assert cause in result.err
    assert (tmp_path / "tone.wav").read_bytes() == before
