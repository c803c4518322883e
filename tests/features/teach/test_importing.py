import csv
import io
from contextlib import suppress
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.errors import QbdError
from qbd_desktop.features.history.importing import import_file
from qbd_desktop.features.playlists.m3u import write_playlist
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.teach import track_lists
from qbd_desktop.features.teach.importing import list_imports, remove_import
from qbd_desktop.features.teach.relearning import relearn
from qbd_desktop.features.teach.track_lists import parse_playlist, parse_table
from qbd_desktop.features.teach.vocabulary import vocabulary
from tests.labelled import fill, untagged

FIRST, SECOND = "Artist 0/Album 0/01 Song 0.mp3", "Artist 1/Album 1/02 Song 5.mp3"


@pytest.fixture
def carriers(library, tmp_path):
    fill(library, tmp_path / "Müsic", untagged, artists=3)

    def rows(word):
        relearn(library)
        return vocabulary(library, library.catalog()).carriers(word).tolist()

    return rows


def saved(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("suffix", "text", "encoding"),
    [
        ("m3u8", f"#EXTM3U\n#EXTINF:1,x\nMüsic/{FIRST}\n\n./Müsic/{SECOND}", "utf-8-sig"),
        (
            "M3U",
            f"E:\\Old\\Müsic\\{FIRST}\r\n..\\MÜSIC\\{SECOND.upper()}\r\n".replace("/", "\\"),
            "cp1252",
        ),
        (
            "m3u",
            f"file:///C:/M%C3%BCsic/{FIRST}\rfile://localhost/x/{SECOND}".replace(" ", "%20"),
            "ascii",
        ),
        (
            "pls",
            f"[playlist]\r\nFile1={FIRST}\r\nTitle1=x\r\nfile2 = {SECOND}\r\nVersion=2",
            "utf-16",
        ),
        (
            "xspf",
            f"""<?xml version="1.0" encoding="UTF-16"?>
            <playlist xmlns="http://xspf.org/ns/0/"><title>Mine</title><trackList>
            <track><location>https://example.org/1.mp3</location>
              <location>{quote(f"Müsic/{FIRST}")}</location></track>
            <track><creator>Artist 1</creator><title>Song 5</title>
              <extension application="x"><title>Other</title></extension></track>
            </trackList></playlist>""",
            "utf-16",
        ),
        (
            "wpl",
            f"""<?wpl version="1.0"?>\r\n<smil><head><title>R &amp; B</title></head><body><seq>
            <media src="..\\Müsic\\{FIRST}" tid="1"/><media src="D:\\Müsic\\{SECOND}"/>
            </seq></body></smil>""",
            "utf-8-sig",
        ),
    ],
)
def test_playlists_as_players_save_them(library, carriers, tmp_path, suffix, text, encoding):
    result = import_file(library, saved(tmp_path / f"Road Trip.{suffix}", text, encoding))
    assert not result.skipped and carriers("road trip") == [0, 5]


def test_pls_goes_by_its_numbers():
    text = "[playlist]\nFile1=a\nFile10=c\nFile2=b\nFile3=\n"
    assert [(each.path, each.line) for each in parse_playlist(text)] == [
        ("a", 2),
        ("b", 4),
        ("c", 3),
    ]


def test_xspf_keeps_the_start_that_vlc_gives():
    text = """<playlist xmlns:vlc="x"><trackList><track><location>file:///a.flac</location>
        <extension><vlc:option>start-time=20.5</vlc:option></extension></track></trackList></playlist>"""
    assert parse_playlist(text)[0][:3] == (1, "file:///a.flac", 20.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<smil>\n<media src="R & B.mp3"/></smil>', "broken on line 2"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><playlist>&b;</playlist>', "declares entities"),
    ],
)
def test_unsound_xml_is_refused(text, cause):
    with pytest.raises(QbdError, match=cause):
        parse_playlist(text)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f'path,caption\n{FIRST},"It is wobbly, café"\n{SECOND},wobbly', "utf-8"),
        (
            f"sep=;\r\nFile Name ; CAPTION\r\n;\r\n{FIRST};wobbly, café\r\n\r\n{SECOND};wobbly",
            "cp1252",
        ),
        (
            f"My tracks\t\t\n\t\t\nYear\tNotes\tLocation\n"
            f"1\tcafé, wobbly\t{FIRST}\n2\twobbly\t{SECOND}",
            "utf-16",
        ),
        (
            "Artist,Album,Track,Description,,\nartist 0,ALBUM 0,1,café, wobbly\n"
            "The Artist 1,,Song 5,wobbly",
            "utf-8-sig",
        ),
    ],
)
def test_tables_as_spreadsheets_save_them(library, carriers, tmp_path, text, encoding):
    result = import_file(library, saved(tmp_path / "captions.csv", text, encoding))
    assert not result.skipped and carriers("wobbly") == [0, 5] and carriers("cafe") == [0]


def test_text_about_an_album_or_artist_is_about_all_its_tracks(library, carriers, tmp_path):
    text = "artist,album,caption\nArtist 1,Album 1,wobbly\nArtist 2,,crunchy"
    import_file(library, saved(tmp_path / "t.csv", text))
    assert carriers("wobbly") == [4, 5, 6, 7] and carriers("crunchy") == [8, 9, 10, 11]


def test_rows_that_match_nothing_are_named(library, carriers, tmp_path):
    text = f'path,artist,album,caption\n{FIRST},,,"two\nlines"\ngone.mp3,,,a\n'
    text += f",Artist 1,Album 2,a\n{SECOND},,,\n,,,a"
    result = import_file(library, saved(tmp_path / "t.csv", text))
    assert result.tracks == 1
    assert list(map(str, result.skipped)) == [
        "line 4 (gone.mp3): no such file is in the library",
        "line 5 (Artist 1 – Album 2): that artist has no such album in the library",
        f"line 6 ({SECOND}): it has no caption",
        "line 7: it names no track",
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "", "it is empty"),
        ("t.csv", f"{FIRST},wobbly", "no header was found"),
        (
            "t.csv",
            f'path,caption\n{FIRST},fine\n{SECOND},"never closed\nx,y',
            "line 3 has a quotation mark",
        ),
        ("t.csv", "path,caption\nx.mp3,y", r"Nothing was imported.*line 2 \(x.mp3\)"),
        ("t.xlsx", "PK", "Save it as CSV"),
        ("radio.m3u", "http://example.org/stream", "address on the network"),
        ("t.m3u", "#EXTM3U", "lists no tracks"),
    ],
)
def test_a_file_that_cannot_be_used_names_the_cause(library, carriers, tmp_path, name, text, cause):
    with pytest.raises(QbdError, match=cause):
        import_file(library, saved(tmp_path / name, text))
    assert not list_imports(library)


def test_importing_again_replaces_and_removing_forgets(library, carriers, tmp_path):
    path, tracks = tmp_path / "gym.m3u8", library.catalog().tracks
    for chosen in (tracks[:3], tracks[3:5]):
        write_playlist(path, chosen, relative=True)
        import_file(library, path)
    assert carriers("gym") == [3, 4] and [found.tracks for found in list_imports(library)] == [2]
    path.unlink()
    remove_import(library, path)
    assert carriers("gym") == []


def test_a_common_file_name_alone_is_not_a_match(library, carriers, tmp_path):
    for folder in ("Artist 0/Album 0", "Artist 1/Album 1"):
        (tmp_path / "Müsic" / folder / "01 Intro.mp3").touch()
    list_files(library.store)
    text = "C:\\Other\\01 Intro.mp3\n01 Intro.mp3\nD:\\Album 1\\01 intro.mp3"
    result = import_file(library, saved(tmp_path / "openers.m3u", text))
    assert [row.reason[:7] for row in result.skipped] == ["no such", "several"]
    (row,) = carriers("openers")
    assert "Album 1" in library.catalog().tracks[row].path


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(track_lists, "MOST_ROWS", 3)
    for parse, text in ((parse_table, "path,caption\n" + "a,b\n" * 4), (parse_playlist, "a\n" * 4)):
        with pytest.raises(QbdError, match="limit of 3 rows"):
            parse(text)


@given(
    st.sampled_from(["", "path,caption\n", "Caption;Artist\r", "[playlist]\n"]),
    st.text() | st.text('a,;"\r\n\t\0=#File1'),
)
def test_any_text_is_read_or_refused(start, text):
    for parse in (parse_playlist, parse_table):
        with suppress(QbdError):
            assert all(mention.line > 0 for mention in parse(start + text))


CELL = st.text("ab,;|\"'\n\té ", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELL, CELL)), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_comes_back(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("path", "caption"), *rows])
    assert [(mention.path, mention.text) for mention in parse_table(text.getvalue())] == rows


@pytest.mark.parametrize(
    ("parse", "start", "part"),
    [
        (parse_table, "path,caption\n", "ab,"),
        (parse_table, "path,caption\n", '"a\n",'),
        (parse_table, "path,caption", ",tag"),
        (parse_playlist, "", "ab/"),
    ],
)
def test_an_endless_row_is_refused_before_it_is_split(parse, start, part):
    with pytest.raises(QbdError, match=r"line \d is longer than the limit of 1,000,000"):
        parse(start + part * 400_000)
