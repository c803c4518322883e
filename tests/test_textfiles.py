import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.m3u import playlist_text
from qbd_desktop.textfiles import decode_text, json_objects, read_text


def sheet(*titles):
    titles = [*titles, *["Night Train"] * 10]
    tracks = (f'  TRACK 01 AUDIO\n    TITLE "{title}"\n    INDEX 01 00:00:00\n' for title in titles)
    return 'FILE "C:\\Rips\\image.wav" WAVE\n' + "".join(tracks)


@pytest.mark.parametrize(
    ("encoding", "titles"),
    [
        ("utf-8", ["Over S∞∞N", "Dice ⚄ ⚄"]),
        ("utf-8-sig", ["Jóga"]),
        ("utf-16", ["Jóga", "東京"]),
        ("cp1252", ["Voilà"]),
        ("cp1252", ["Mañana", "¿Dónde estás?"]),
        ("cp866", ["Группа крови", "Кино"]),
        ("iso8859-2", ["Dziwny jest ten świat", "Pieśń o miłości"]),
        ("cp1252", ["Déjà Vu", "Don’t Go"]),
        ("cp1252", ["Beyoncé"]),
        ("cp1250", ["Čekám tě", "Večer na řece"]),
        ("cp1250", ["Zażółć gęślą jaźń", "Łódź"]),
        ("cp1251", ["Океан Ельзи", "Їхали козаки"]),
        ("koi8-r", ["Вечер на реке", "Песни старого города"]),
        ("gbk", ["月亮代表我的心", "甜蜜蜜"]),
        ("big5", ["周杰倫", "七里香"]),
        ("cp932", ["夜明けの東京タワー", "さくら"]),
        ("cp949", ["사랑해요", "봄날"]),
    ],
)
def test_code_pages(encoding, titles):
    assert decode_text(sheet(*titles).encode(encoding)) == sheet(*titles)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\x1b\ufeff")))
def test_valid_utf8_is_always_read_as_utf8(text):
    assert decode_text(text.encode()) == text


def test_an_accent_far_down_a_long_file_counts():
    text = "a.mp3\n" * 200_000 + "Björk.mp3\n"
    assert decode_text(text.encode()) == decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (sheet("Jóga").encode("utf-16-le"), "without a byte order mark. Save it as UTF-8"),
        (("é\n" * 2000).encode("utf-8-sig") + b"\xe9", "one encoding, from line 2001"),
        (bytes(range(256)), "not text"),
    ],
    ids=["unmarked", "mixed", "binary"],
)
def test_a_refusal_names_its_cause(tmp_path, content, cause):
    (tmp_path / "a.cue").write_bytes(content)
    with pytest.raises(QbdError, match=cause):
        read_text(tmp_path / "a.cue")


@pytest.mark.parametrize("name", ["a\xa0b.mp3", "夜\u3000曲.mp3", "soft\xadhyphen.mp3"])
def test_a_relative_playlist_stays_relative(tmp_path, name):
    track = SimpleNamespace(artist="", title="", duration=1, start=0, end=None)
    track.path = str(tmp_path / "Bjo\u0308rk" / name)
    assert playlist_text([track], tmp_path / "Bj\xf6rk").endswith(f"\n{name}\n")


@given(st.lists(st.tuples(st.text(), st.none() | st.floats(allow_nan=False, allow_infinity=False))))
@settings(max_examples=30)
def test_json_objects_read_back(rows):
    rows = [*rows, *rows[:2], ("a\n\udc80", 1.5)]
    rows = [("same\n", text, True, number, None) for text, number in rows]
    names = "first", "text", "flag", 'a "number"', "last"
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    read = list(map(json.loads, json_objects(columns, {"more": ["1, 2"] * len(rows)})))
    assert read == [dict(zip(columns, row, strict=True), more=[1, 2]) for row in rows]
