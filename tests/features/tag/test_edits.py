import dataclasses
import os

import av
import pytest
from mediafile import MediaFile
from mutagen.apev2 import APEv2
from mutagen.asf import ASF
from mutagen.id3 import ID3, TALB, ParseID3v1
from mutagen.mp4 import MP4

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.tag.edits import EDITABLE, shared_values, typed_edits, typed_values
from qbd_desktop.features.tag.garbled import garbled_files
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.tags.reading import read_tags
from tests.features.tag.test_writer import undo, writer_for
from tests.tags import samples
from tests.tags.samples import FORMATS, ID3V1, frame, mp3_with, rated_m4a, sample, taglib_tags

# The field, what is typed, TagLib's name, and mediafile's name and value.
TYPED = [
    ("title", "Ночь", "TITLE", "title", "Ночь"),
    ("artist", "Björk", "ARTIST", "artist", "Björk"),
    ("album", "Post", "ALBUM", "album", "Post"),
    ("albumartist", "Various", "ALBUMARTIST", "albumartist", "Various"),
    ("composer", "Satie", "COMPOSER", None, None),
    ("date", "1999-03-27", "DATE", None, None),
    ("originaldate", "1971", None, None, None),
    ("genre", "Pop/Rock", "GENRE", "genre", "Pop/Rock"),
    ("mood", "Calm", "MOOD", None, None),
    ("bpm", "87", "BPM", "bpm", 87),
    ("key", "F#m", None, "initial_key", "F#m"),
    ("tracknumber", "3/12", None, "track", 3),
    ("discnumber", "2", None, "disc", 2),
    ("comment", "Mine, été", "COMMENT", "comments", "Mine, été"),
    ("rating", "4", None, None, None),
    ("language", "fra", "LANGUAGE", "language", "fra"),
    ("artistsort", "Fenn, Orla", "ARTISTSORT", "artist_sort", "Fenn, Orla"),
]
EVERYTHING = {field.name: "Text" for field in EDITABLE} | {row[0]: row[1] for row in TYPED}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "music").mkdir()
    return tmp_path / "music"


def listed(library, folder):
    add_folders(library.store, [folder])
    list_files(library.store)
    return library.catalog().tracks


def edit(path, **typed):
    values = {name: typed_values(name, text) for name, text in typed.items()}
    return samples.write(path, values, [v for new in values.values() for v in new], thorough=True)


@pytest.mark.parametrize("name", FORMATS)
def test_every_field_is_written_cleared_and_undone_in_every_format(folder, name):
    path = sample(folder, name, title="Wrong", album="Unwanted")
    before, audio = read_tags(path).fields, samples.packets(path)
    written = edit(path, **EVERYTHING)
    assert read_tags(path).fields == {field: [text] for field, text in EVERYTHING.items()}
    by_taglib = taglib_tags(path)
    for _, text, key, _, _ in TYPED:
        assert not key or by_taglib[key] == [text], key
    if name not in ("a.oga", "a.tta"):  # which mediafile does not open
        by_mediafile = MediaFile(path)
        for *_, key, value in TYPED:
            assert not key or getattr(by_mediafile, key) == value, key
    full = read_tags(path).fields

    cleared = edit(path, **dict.fromkeys(EVERYTHING, ""))
    assert read_tags(path).fields == {}
    assert not any("".join(taglib_tags(path).get(row[2], "")) for row in TYPED)
    samples.undo(path, cleared)
    assert read_tags(path).fields == full
    samples.undo(path, written)
    assert (read_tags(path).fields, samples.packets(path)) == (before, audio)


def test_typed_values_are_previewed_written_unmarked_and_undone(library, folder):
    path = sample(folder, "a.flac", title="Wrong", album="Unwanted", artist="Björk", bpm="174")
    before, tracks = path.read_bytes(), listed(library, folder)
    typed = {"Title": "Jóga", "artist": "Björk", "album": "", "track": "03 of 12", "bpm": "half"}
    (write,) = typed_edits(library.store, tracks, typed)
    numbers = {"tracknumber": ["3"], "tracktotal": ["12"], "bpm": ["87"]}
    assert write.new == {"title": ["Jóga"], "album": [], **numbers}
    (outcome,) = writer_for(library.store).write([write])
    assert (outcome.skipped, outcome.changes) == (None, write.changes)
    assert "qbd_wrote" not in read_tags(path).fields
    undo(library)
    assert path.read_bytes() == before


@pytest.mark.parametrize("title", ["Buoy", "Bøye", "Anchorage"])
def test_a_wav_keeps_no_old_value_in_its_text_chunk(folder, title):
    before = (path := sample(folder, "a.wav", title="Anchor", artist="Fenwick")).read_bytes()
    written = edit(path, title=title)
    with av.open(path) as file:
        assert (file.metadata["title"], file.metadata["artist"]) == (title, "Fenwick")
    assert b"Anchor\0" not in path.read_bytes()
    assert read_tags(path).fields["title"] == [title]
    samples.undo(path, written)
    assert path.read_bytes() == before


def test_the_preview_lists_what_clearing_wipes_or_uncovers(qbd, library, folder):
    sample(folder, "a.flac", label="Quay", publisher="Pier Songs")
    old = b"TAG" + b"Working title".ljust(30, b"\0") + b"Fenwick".ljust(94, b"\0") + b"\xff"
    mp3_with(folder, [frame(b"TIT2", b"\0Anchor"), frame(b"TPE1", b"\0Fenwick")], tail=old)
    samples.write(sample(folder, "a.wav", title="Take 2"), {"title": ["Buoy"]}, ["Buoy"])
    listed(library, folder)
    lines = qbd("--json", "edit", folder, "--set", "title=", "artist=", "label=").lines
    assert {line["path"][-3:]: (line.get("wiped"), line.get("uncovered")) for line in lines} == {
        "lac": (None, {"label": ["Pier Songs"]}),
        "mp3": ({"title": ["Working title"]}, None),
        "wav": ({"title": ["Take 2"]}, None),
    }


@pytest.mark.parametrize("version", [3, 4])
def test_a_comment_spares_the_other_comment_frames(folder, version):
    spared = [
        frame(b"COMM", b"\0engiTunSMPB\0 00000000 00000210", version),
        frame(b"COMM", b"\1eng" + "iTunNORM\0".encode("utf-16") + "1".encode("utf-16"), version),
    ]
    old = [frame(b"COMM", b"\0" + t, version) for t in (b"XXX\0Old", b"engID3v1 Comment\0Old")]
    path = mp3_with(folder, [spared[0], *old, spared[1]], version)
    original = path.read_bytes()
    for text in ("New\nlines", ""):
        done = edit(path, comment=text)
        assert all(each in path.read_bytes() for each in spared)
        assert taglib_tags(path).get("COMMENT", [""]) == [text]
        samples.undo(path, done)
        assert path.read_bytes() == original


def test_a_rating_keeps_each_players_scale_and_play_count(folder):
    frames = [b"users@musicbrainz.org\0\x33\0\0\0\x07", b"no@email\0\x01"]
    path = mp3_with(folder, [frame(b"POPM", body) for body in frames])
    original = path.read_bytes()
    assert read_tags(path).fields["rating"] == ["1"]
    done = edit(path, rating="2")
    picard, other = ID3(path).getall("POPM")
    assert (picard.rating, picard.count, other.rating) == (102, 7, 64)
    samples.undo(path, done)
    assert path.read_bytes() == original
    edit(path, rating="0")
    assert [(each.rating, each.count) for each in ID3(path).getall("POPM")] == [(0, 7)]

    edit(path := sample(folder, "a.flac", **{"RATING:users@musicbrainz.org": "0.2"}), rating="5")
    assert taglib_tags(path)["RATING:USERS@MUSICBRAINZ.ORG"] == ["1.0"]
    edit(path := sample(folder, "a.wma"), rating="4")
    assert ASF(path)["WM/SharedUserRating"][0].value == 75


@pytest.mark.parametrize(
    ("owner", "old", "new"),
    [
        (b"traktor@native-instruments.de", 255, 102),
        (b"picard.user@example.org", 204, 102),
        (b"quodlibet@lists.sacredchao.net", 0, 102),
        (b"MusicBee", 255, 64),
    ],
)
def test_a_popularimeter_stays_on_its_scale_and_spares_another_opinion(folder, owner, old, new):
    others = [frame(b"POPM", b"guest\0\x80")] if old else []
    path = mp3_with(folder, [frame(b"POPM", owner + bytes([0, old])), *others])
    edit(path, rating="2")
    assert [each.rating for each in ID3(path).getall("POPM")] == [new, 128][: len(others) + 1]


@pytest.mark.parametrize(
    ("name", "key", "old", "new"),
    [
        ("a.flac", "RATING", "0.8", "0.4"),
        ("a.flac", "RATING", "4", "2"),
        ("a.flac", "RATING", "80", "40"),
        ("a.flac", "RATING", "204", "102"),
        ("a.flac", "RATING", "****", "**"),
        ("a.flac", "RATING WMP", "204", "102"),
        ("a.ogg", "FMPS_RATING", "0.8", "0.4"),
        ("a.wv", "Rating", "0.8", "0.4"),
        ("v24.mp3", "RATING", "4", "2"),
        ("a.wma", "WM/SharedUserRating", "79", "39"),
    ],
)
def test_a_written_rating_stays_on_its_scale(folder, name, key, old, new):
    path = sample(folder, name, **{key: old})
    assert read_tags(path).fields == {"rating": ["4"]}
    edit(path, rating="2")
    assert [text for name, text in read_tags(path).own if "rating" in name.lower()] == [new]
    assert read_tags(path).fields == {"rating": ["2"]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"windows": 75}, {"windows": 25}),
        ({"rate": (0, b"80")}, {"rate": (0, b"40")}),
        ({"windows": 75, "rate": (21, b"\0P")}, {"windows": 25, "rate": (21, b"\0(")}),
    ],
)
def test_mp4_ratings_are_changed_where_they_lie(folder, old, new):
    path = rated_m4a(folder, **new)
    expected = samples.items_of(path)
    edit(rated_m4a(folder, **old), rating="2")
    assert samples.items_of(path) == expected


def test_undoing_a_rating_keeps_the_plays_since(folder):
    path = mp3_with(folder, [frame(b"POPM", b"MusicBee\0\xc4\0\0\0\x07")])
    done = edit(path, rating="2")
    path.write_bytes(path.read_bytes().replace(b"Bee\0\x40\0\0\0\x07", b"Bee\0\x40\0\0\0\x09"))
    samples.undo(path, done)
    assert [(each.rating, each.count) for each in ID3(path).getall("POPM")] == [(196, 9)]


@pytest.mark.parametrize(
    ("old", "typed", "new"),
    [
        ({"ALBUM ARTIST": "A"}, {"albumartist": "B"}, {"ALBUM ARTIST": "B", "ALBUMARTIST": "B"}),
        ({"YEAR": "1999"}, {"date": "2001-02-03"}, {"YEAR": "2001", "DATE": "2001-02-03"}),
        ({"DATE": "1999-03-27", "YEAR": "1999"}, {"date": ""}, {}),
        ({"LABEL": "A", "PUBLISHER": "A"}, {"label": "B"}, {"LABEL": "B", "PUBLISHER": "B"}),
        ({"LABEL": "A", "PUBLISHER": "B"}, {"label": "B"}, {"LABEL": "B", "PUBLISHER": "B"}),
        ({"LABEL": "A", "PUBLISHER": "P"}, {"label": ""}, {"PUBLISHER": "P"}),
        ({"ARTIST": "A", "ARTISTS": "A"}, {"artist": "B"}, {"ARTIST": "B", "ARTISTS": "B"}),
    ],
)
def test_only_the_names_that_hold_the_shown_value_change(folder, old, typed, new):
    path = sample(folder, "a.flac", **old)
    original, encoder = path.read_bytes(), {"ENCODER": taglib_tags(path)["ENCODER"]}
    done = edit(path, **typed)
    assert taglib_tags(path) == {key: [text] for key, text in new.items()} | encoder
    assert not samples.undo(path, done)
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    ("old", "typed", "new"),
    [
        ({"GRP1": "A", "TIT1": "Suite"}, {"grouping": ""}, {"WORK": "Suite"}),
        ({"TIT1": "A"}, {"grouping": "B"}, {"WORK": "B", "GROUPING": "B"}),
        ({"TDRC": "1999", "TDRL": "1999-06-01"}, {"date": ""}, {"RELEASEDATE": "1999-06-01"}),
        ({"TMCL": "piano\0A"}, {"performer": "B (harp)"}, {"PERFORMER:HARP": "B"}),
        ({"TXXX": "mood\0Calm"}, {"mood": "Wild"}, {"MOOD": "Wild"}),
        ({"TLAN": "eng"}, {"language": "French"}, {"LANGUAGE": "fra"}),
    ],
)
def test_only_the_frames_that_hold_the_shown_value_change(folder, old, typed, new):
    frames = [frame(name.encode(), b"\0" + text.encode(), 4) for name, text in old.items()]
    original = (path := mp3_with(folder, frames, 4)).read_bytes()
    done = edit(path, **typed)
    assert taglib_tags(path) == {key: [text] for key, text in new.items()}
    assert not samples.undo(path, done)
    assert path.read_bytes() == original


@pytest.mark.parametrize("name", ["v23.mp3", "a.flac", "a.m4a"])
def test_what_an_earlier_release_journalled_is_undone(folder, name):
    original = samples.items_of(path := sample(folder, name, title="Old", album="Post"))
    done = edit(path, title="New", album="", rating="2", key="Am", date="2001-02-03")
    samples.undo(path, dataclasses.replace(done, added=()))
    assert samples.items_of(path) == original


def test_undoing_the_write_that_began_a_tag_leaves_the_old_title_in_it(folder):
    first = edit(path := with_only_id3v1(folder), title="New")
    edit(path, mood="Calm")
    samples.undo(path, first)
    assert ID3(path, load_v1=False)["TIT2"] == "Old title"


def test_the_command_says_what_shows_once_a_field_is_cleared(qbd, library, folder):
    path = sample(folder, "a.flac", label="Quay", publisher="Pier Songs")
    listed(library, folder)
    assert "Label “Pier Songs”" in qbd("edit", path, "--set", "label=", "--apply").err


def test_comments_keep_their_languages(folder):
    path = mp3_with(folder, [frame(b"COMM", b"\0eng\0One"), frame(b"COMM", b"\0deu\0Eins")])
    samples.write(path, {"comment": ["Two", "Zwei"]}, ["Two", "Zwei"])
    assert {each.lang: str(each) for each in ID3(path).getall("COMM")} == {
        "eng": "Two",
        "deu": "Zwei",
    }


@pytest.mark.parametrize("name", ["v23.mp3", "v24.mp3", "a.flac", "a.opus", "a.m4a", "a.wma"])
def test_a_new_number_keeps_the_total(library, folder, name):
    path = sample(folder, name)
    tracks = listed(library, folder)
    for typed, expected in (("3/12", (3, 12)), ("4", (4, 12)), ("5/10", (5, 10)), ("6/", (6, 0))):
        list(writer_for(library.store).write(typed_edits(library.store, tracks, {"track": typed})))
        assert (MediaFile(path).track, MediaFile(path).tracktotal or 0) == expected


def test_a_total_changes_wherever_it_is_held(library, folder):
    path = sample(folder, "a.flac", track="3/12", TOTALTRACKS=12, disc="1/2")
    writes = typed_edits(library.store, listed(library, folder), {"track": "4/10", "disc": "2"})
    list(writer_for(library.store).write(writes))
    held = [taglib_tags(path)[key] for key in ("TRACKNUMBER", "TOTALTRACKS", "DISCNUMBER")]
    assert held == [["4/10"], ["10"], ["2/2"]]


def test_an_edit_starts_from_what_the_file_holds_now(qbd, library, folder):
    path = sample(folder, "a.flac", title="Anchor")
    tracks = listed(library, folder)

    def retitle(old, new):
        status = path.stat()
        path.write_bytes(path.read_bytes().replace(old, new))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    retitle(b"Anchor", b"Beacon")
    assert shared_values(library.store, tracks)["title"] == "Beacon"
    retitle(b"Beacon", b"Cutter")
    (line,) = qbd("--json", "edit", path, "--set", "title=Beacon").lines
    assert line["changes"] == [{"field": "title", "old": ["Cutter"], "new": ["Beacon"]}]
    retitle(b"Cutter", b"Dinghy")  # which no preview has shown
    assert qbd("edit", path, "--set", "title=Cutter", "--apply").status == 1
    assert qbd("edit", path, "--set", "title=Cutter", "--apply").status == 0
    assert taglib_tags(path)["TITLE"] == ["Cutter"]


def test_mp4_numbers_stay_numbers_and_its_grouping_is_one_text(folder):
    path = sample(folder, "a.m4a")
    edit(path, tracknumber="3/12", discnumber="1", bpm="90", grouping="Calm; Harp")
    atoms = [MP4(path)[name] for name in ("trkn", "disk", "tmpo", "©grp")]
    assert atoms == [[(3, 12)], [(1, 0)], [90], ["Calm; Harp"]]
    with pytest.raises(QbdError, match="cannot hold “A1”"):
        edit(path, tracknumber="a1")


def test_a_new_year_takes_the_old_day_with_it(folder):
    path = mp3_with(folder, [frame(b"TYER", b"\x001999"), frame(b"TDAT", b"\x002703")])
    edit(path, date="2001")
    assert taglib_tags(path)["DATE"] == ["2001"]


def with_id3v1(folder):
    texts = {b"TALB": b"\0Post", b"TIT2": b"\0Title", b"TPE1": b"\0Bj\xf6rk"}
    return mp3_with(folder, [frame(*pair) for pair in texts.items()], tail=ID3V1)


def with_only_id3v1(folder):
    (path := folder / "a.mp3").write_bytes(samples.encoded("bare.mp3") + ID3V1)
    return path


def with_a_cut_frame_before_id3v1(folder):
    (path := folder / "a.mp3").write_bytes(samples.encoded("bare.mp3")[:-140] + ID3V1)
    return path


def with_ape(folder):
    (tag := APEv2())["Album"] = "Post"
    tag.save(path := sample(folder, "v23.mp3", title="Title"))
    return path


def with_stray_id3(folder):
    (tag := ID3()).add(TALB(encoding=1, text="Post"))
    tag.save(path := sample(folder, "a.flac"))
    return path


@pytest.mark.parametrize(
    ("make", "field"),
    [
        *((with_id3v1, field) for field in ("album", "genre", "tracknumber", "date")),
        (with_only_id3v1, "album"),
        (with_a_cut_frame_before_id3v1, "album"),
        (with_ape, "album"),
        (with_stray_id3, "album"),
        (lambda folder: sample(folder, "a.wav", album="Post", title="Title"), "album"),
        (lambda folder: sample(folder, "a.aiff", title="Title"), "title"),
        (lambda folder: sample(folder, "a.flac", year="1996", date="1996-03-27"), "date"),
    ],
)
def test_clearing_reaches_old_tags_and_other_names_and_is_undone_exactly(folder, make, field):
    path = make(folder)
    original, before = path.read_bytes(), read_tags(path).fields
    done = edit(path, **{field: ""})
    assert before.pop(field)
    assert read_tags(path).fields == before
    assert not "".join(taglib_tags(path).get(field.upper(), ""))
    samples.undo(path, done)
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    ("typed", "name", "held"),
    [
        ({"album": "Homogenic"}, "TALB", "Homogenic"),
        ({"album": "x" * 40}, "TALB", "x" * 30),
        ({"album": "Ночь"}, "TALB", None),
        ({"date": "2001-02-03"}, "TDRC", "2001"),
        ({"tracknumber": "7/12"}, "TRCK", "7"),
        ({"tracknumber": "300"}, "TRCK", None),
        ({"genre": "Rock; Dub"}, "TCON", "17"),
        ({"genre": "Dub; Jazz"}, "TCON", "8"),  # it is still true
        ({"genre": "Zouk"}, "TCON", None),
        ({"title": "New"}, "TIT2", "Old title"),  # another value than the one that was shown
    ],
)
def test_id3v1_follows_a_new_value_and_is_undone_exactly(folder, typed, name, held):
    original = (path := with_id3v1(folder)).read_bytes()
    done = edit(path, **typed)
    assert ParseID3v1(path.read_bytes()[-128:]).get(name) == held
    samples.undo(path, done)
    assert path.read_bytes() == original


@pytest.mark.parametrize("comment", [b"Old".ljust(29, b"\0") + b"\3", b"Old".ljust(30)])
def test_a_change_to_id3v1_leaves_its_other_values_as_they_read(folder, comment):
    title, tail = "Группа крови на рукаве", b"1988" + comment + b"\xff"
    for artist in ("Кино", "Kino"):
        names = b"".join(text.encode("cp1251").ljust(30, b"\0") for text in (title, artist, ""))
        own = [frame(b"TIT2", b"\1" + title.encode("utf-16"))]
        before = read_tags(path := mp3_with(folder, own, tail=b"TAG" + names + tail)).fields
        edit(path, title="New", comment="x" * 40)
        assert read_tags(path).fields == before | {"title": ["New"], "comment": ["x" * 40]}
        edit(path, comment="")
        assert read_tags(path).fields.get("tracknumber") == before.get("tracknumber")


def test_id3v1_follows_again_after_it_cut_a_value_short(folder):
    path = with_only_id3v1(folder)
    for text in ("A title of more than thirty letters", "Short"):
        edit(path, title=text)
    assert ParseID3v1(path.read_bytes()[-128:])["TIT2"] == "Short"


@pytest.mark.parametrize(
    "typed",
    [
        *({"qbd_wrote": "x"}, {"rating": "6"}, {"date": "1999-13"}, {"key": "H7"}),
        *({"track": "x/y"}, {"language": "Elvish"}),
    ],
)
def test_what_cannot_be_held_is_refused(library, typed):
    with pytest.raises(QbdError, match=r"cannot be edited|must be"):
        list(typed_edits(library.store, [], typed))


def test_the_command_previews_what_a_first_tag_repeats_then_writes_and_undoes(qbd, library, folder):
    path = with_only_id3v1(folder)
    original, _ = path.read_bytes(), listed(library, folder)
    (line,) = qbd("--json", "edit", path, "--set", "title=New", "--set", "year=2001").lines
    assert line["changes"][0] == {"field": "title", "old": ["Old title"], "new": ["New"]}
    assert (line["repeated"]["artist"], "title" in line["repeated"]) == ("Björk", False)
    assert path.read_bytes() == original
    assert qbd("edit", "--set", "title=New", "stars=5", folder, "--apply").status == 0
    assert (taglib_tags(path)["TITLE"], library.catalog().tracks[0].title) == (["New"], "New")
    qbd("undo")
    assert path.read_bytes() == original


def test_garbled_names_are_mended_and_sound_ones_are_left(qbd, library, folder):
    garbled = {
        ("Céline Dion", "Déjà Vu"): "utf-8",
        ("Кино", "Группа крови"): "cp1251",
        ("Аквариум", "Город золотой"): "utf-8",
        ("Μίκης Θεοδωράκης", "Το περιγιάλι"): "cp1253",
        ("宇多田ヒカル", "夜明けの東京"): "cp932",
        ("邓丽君", "月亮代表我的心"): "gbk",
    }
    sound = [("Sigur Rós", "Ágætis byrjun"), ("Þú", "Það þýðir"), ("Mötley Crüe", "¡¡¿¿Qué??!!")]
    sound += [("João", "AÇÃO"), ("Hääyö", "Ääää"), ("Röyksopp", "À ½")]
    for number, (names, encoding) in enumerate((garbled | dict.fromkeys(sound, "latin-1")).items()):
        (album := folder / str(number)).mkdir()
        pairs = zip((b"TPE1", b"TIT2"), names, strict=True)
        mp3_with(album, [frame(name, b"\0" + text.encode(encoding)) for name, text in pairs])
    listed(library, folder)
    found = {(*write.new["artist"], *write.new["title"]) for write in garbled_files(library)}
    assert found == set(garbled)
    assert qbd("garbled", "--apply").status == 0
    assert {(t.artist, t.title) for t in library.catalog().tracks} == {*garbled, *sound}
    assert qbd("--json", "garbled").lines == []
