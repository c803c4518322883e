import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.languages import language_named, language_of
from qbd_desktop.tags.lyrics import Line, is_verse, parse_lines, parse_lrc


def test_lrc_with_headers_an_offset_repeats_and_word_times():
    text = (
        "[ti:Song]\r\n[offset:+500]\r\n[00:10.5][01:00]<00:10.50>Come <00:11.00>home\r\n"
        "[00:20.25] [Chorus] <b>now</b>\r\n[00:30:10]\r\n"
    )
    assert parse_lrc(text) == [
        ("Come home", 10.0),
        ("[Chorus] <b>now</b>", 19.75),
        ("", 29.6),
        ("Come home", 59.5),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[00:00:02.000]One\n[01:02:03,5]Two", [("One", 2), ("Two", 3723.5)]),
        ("[00:00:02]One\n[00:00:08]Two\n[00:01:01]End", [("One", 2), ("Two", 8), ("End", 61)]),
        ("[00:02:10]One\n[00:08:50]Two", [("One", 2.1), ("Two", 8.5)]),
        ("[00:00:02.0]<00:00:02.0>Row <00:00:02.5>me", [("Row me", 2)]),
        ("[00:01]Row me [00:02.5]to you[00:09]", [("Row me", 1), ("to you", 2.5)]),
        ("[00:01]Oh[00:05][00:20]我们回家", [("Oh", 1), ("我们回家", 5), ("我们回家", 20)]),
        ("[00:01]Row[00:01.4] [00:01.5]me [00:02]ho[00:02.3]me[00:03]", [("Row me home", 1)]),
        ("[00:01]我[00:01.3]们[00:01.7]回家", [("我们回家", 1)]),
        ("[00:01]M: One\n[00:04]v2:<00:04>Two\n[00:07]合：三", [("One", 1), ("Two", 4), ("三", 7)]),
        ("[00:01]One\nTwo[00:03]", [("One", 1), ("Two", 1)]),
        ("D: the chord\nF: another", [("D: the chord", None), ("F: another", None)]),
    ],
)
def test_dialects_of_lrc(text, expected):
    assert parse_lrc(text) == expected


@pytest.mark.parametrize("run", ["-", " ", "[", "] ", "<0", "♪ ", "[0:"])
def test_a_long_run_of_signs_is_read(run):
    """In quadratic time, each would take many minutes."""
    assert parse_lines(f"[00:01]{run * 150_000} la")[0].text.endswith("la")


def test_plain_text_keeps_its_verses_and_has_no_times():
    assert parse_lrc("\n\nOne\n\n\n[Verse 2: Ann]\nTwo\n\n") == [
        *map(Line, ["One", "", "[Verse 2: Ann]", "Two"])
    ]


@pytest.mark.parametrize("text", ["", " \n", "[Instrumental]", "[ar:X]\n[00:00.00] ♪"])
def test_a_placeholder_is_no_lyrics(text):
    assert parse_lrc(text) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[00:1x.00]One\n[00:99.00]Two", "times are not written"),
        ("ab\0\1\2\3\4\5cd", "not text"),
        ("[00:01]" * 10_001 + "la", "over the limit"),
        ("[00:01]" * 9000 + "la " * 100_000, "over the limit"),
    ],
    ids=["times", "binary", "long", "repeated"],
)
def test_a_malformed_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(QbdError, match=cause):
        parse_lrc(text)


@given(
    st.lists(st.sampled_from(["[00:01.5]", "[9:07]", "[", "]", ":", "\n", "\r", "la ", "<0:02>"]))
)
def test_lines_are_all_timed_and_in_order_or_none_is(parts):
    starts = [line.start for line in parse_lines("".join(parts))]
    assert set(starts) <= {None} or starts == sorted(starts)


def test_languages_by_name_and_by_text():
    assert {*map(language_named, ["French", "fr", "fre", "fr-CA", "Français"])} == {"french"}
    assert language_named("und") == language_of("la la la") == ""
    assert language_of("Je marche seul dans la nuit\nEt je pense encore à toi") == "french"
    assert language_of("I walk alone through the night\nAnd still I think of you") == "english"
    assert language_of("Camino solo por la noche\nY todavía pienso en ti, mi amor") == "spanish"


def test_verse_is_told_from_a_review():
    assert is_verse("I am sad and slow\nYou are loud\n" * 5)
    assert not is_verse("A slow, smoky record with a fine horn section, which I play often.\n" * 9)
    assert not is_verse("\n".join(f"{number}. Slow blues" for number in range(12)))
