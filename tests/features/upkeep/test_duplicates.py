import csv
import os

import numpy as np

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.upkeep.candidates import close_pairs, has_news
from qbd_desktop.features.upkeep.duplicates import find_duplicates
from qbd_desktop.library.catalog.copies import without_duplicates
from qbd_desktop.library.store.backup import back_up, restore
from tests.doubled import add_copies

COPIES = ["true.flac", "true.flac", "small.mp3", "fake.flac", "cut.mp3"]


def names(paths):
    return [os.path.basename(path) for path in paths]


def test_copies_are_found_ranked_used_once_and_told_apart(qbd, scanned, tmp_path):
    folder = add_copies(scanned, tmp_path / "doubled")

    def found():
        (line,) = qbd("duplicates", "--json").lines
        return line

    def searched(*query):
        listed = names(each["path"] for each in qbd("search", *query, "--json").lines[0]["results"])
        return [name for name in listed if name in COPIES]

    line = found()
    assert names(line["paths"]) == COPIES
    assert [copy["faults"] for copy in line["copies"][2:]] == [[], ["lossy source"], ["truncated"]]
    versions = {os.path.basename(each["path"]): each["difference"] for each in line["versions"]}
    assert versions.keys() == {"clean.mp3", "radio.mp3"} and versions["radio.mp3"] == "0:06 shorter"
    reports = []
    (group,) = (
        group for group in find_duplicates(scanned, reports.append) if len(group.copies) > 1
    )
    assert not reports and not has_news(scanned.store)
    assert abs(group.copies[2].offset - group.copies[0].offset - 4.5) < 0.05

    assert searched("--like", folder / "clean.mp3") == ["true.flac"]
    assert searched("--like", folder / "small.mp3") == []
    assert searched("true") == ["true.flac"]  # by its title
    catalog = scanned.catalog()
    rows = np.concatenate(
        [catalog.rows_at(folder / name) for name in ("cut.mp3", "later.mp3", "small.mp3")]
    )
    assert without_duplicates(scanned.store, catalog, rows)[0].tolist() == [rows[2], rows[1]]

    qbd("duplicates", "--export", tmp_path / "lesser.csv")
    with (tmp_path / "lesser.csv").open(encoding="utf-8-sig") as sheet:
        assert [row["path"] for row in csv.DictReader(sheet)] == line["paths"][1:]

    assert "bit for bit" in qbd("duplicates", "--not-same", *line["paths"][:2]).err
    qbd("duplicates", "--not-same", folder / "fake.flac", folder / "true.flac")
    back_up(scanned.store, tmp_path / "backup")
    qbd("duplicates", "--forget-not-same")
    assert names(found()["paths"]) == COPIES
    restore(scanned.folder, tmp_path / "backup", scanned.store)
    (folder / "fake.flac").rename(folder / "moved.flac")
    for path in line["paths"][:2]:
        os.remove(path)
    scan(scanned, [])
    assert names(found()["paths"]) == ["true.flac", "true.flac", "small.mp3", "cut.mp3"]
    assert searched("--like", folder / "clean.mp3") == ["small.mp3"]


def test_a_later_run_pairs_only_what_is_new():
    random = np.random.default_rng(0)
    outlines = random.normal(size=(1500, 128)).astype(np.float32)
    outlines[[11, 700, 1401]] = outlines[[10, 600, 1400]]
    outlines[1499] = outlines[0]  # more than twice as long
    outlines /= np.linalg.norm(outlines, axis=1, keepdims=True)
    lengths = np.linspace(100, 400, 1500, dtype=np.float32)

    def pairs(new):
        return [pair[:2] for pair in close_pairs(outlines, lengths, np.isin(range(1500), new))]

    assert pairs(range(1500)) == [(10, 11), (600, 700), (1400, 1401)]
    assert pairs([10, 700]) == [(10, 11), (600, 700)]
