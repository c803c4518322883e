import subprocess

from qbd_desktop.tags.fields import by_people
from qbd_desktop.tags.reading import read_tags
from tests.tags.samples import packets


def contents(folder):
    """An MP4 gains an empty padding atom, so only its audio is compared."""
    return {
        path: packets(path) if path.suffix == ".m4a" else path.read_bytes()
        for path in folder.rglob("*.*")
    }


def test_preview_apply_and_undo(qbd, scanned, music):
    old, fields = contents(music), {path: read_tags(path).fields for path in music.rglob("*.*")}
    previewed = qbd("--json", "tag").lines
    assert len(previewed) > 10
    assert contents(music) == old

    assert qbd("tag", "--apply").status == 0
    for line in previewed:
        now = read_tags(line["path"]).fields
        assert all(now[change["field"]] == change["new"] for change in line["changes"])
    assert {path: by_people(read_tags(path).fields) for path in fields} == fields
    assert qbd("--json", "tag", "--apply").lines == []

    assert len(qbd("--json", "undo", music / "sectoid").lines) == 4
    assert len(qbd("--json", "undo").lines) == len(previewed) - 4
    assert {path: read_tags(path).fields for path in fields} == fields
    assert contents(music) == old
    assert "nothing to undo" in qbd("undo").err
    (batch,) = qbd("--json", "undo", "--list").lines
    assert batch["files"] == batch["undone"] == len(previewed)


def test_a_search_a_rejection_and_a_skipped_file(qbd, scanned, music):
    song = music / "muldjord" / "chaos_god.flac"
    assert len(qbd("--json", "tag", "--query", "artist:muldjord").lines) == 4
    genre = qbd("--json", "tag", song).lines[0]["changes"][0]["new"][0]
    assert qbd("tag", song, "--reject", genre.lower()).status == 0
    assert "Genre" not in qbd("tag", song).out
    song.chmod(0o444)
    result = qbd("tag", song, "--apply")
    assert (result.status, "read-only" in result.err) == (1, True)


def test_the_preview_shows_what_a_new_tag_repeats(qbd, music, tmp_path):
    song = next(music.rglob("*.flac"))
    old = tmp_path / "old" / "song.mp3"
    old.parent.mkdir()
    subprocess.run(["ffmpeg", "-v", "error", "-i", song, "-id3v2_version", "0", old], check=True)
    title = "Вечер на реке"
    old.write_bytes(old.read_bytes() + b"TAG" + title.encode("cp1251").ljust(124, b"\0") + b"\xff")
    qbd("scan", old.parent)
    (line,) = qbd("--json", "tag", old.parent, "--confidence", "1").lines
    assert line["repeated"] == {"title": title}


def test_a_query_selects_the_same_tracks_in_every_command(qbd, scanned):
    for query, number in {"U2": 0, "bpm:fast": 0, "the": 0, "?!": 0, "muldjord": 4}.items():
        found = {hit["path"] for hit in qbd("--json", "search", query).lines[0]["results"]}
        assert len(found) == number, query
        for command in (["tag", "--query"], ["export", "--query"], ["axes", "--search"]):
            assert {line["path"] for line in qbd("--json", *command, query).lines} == found
