import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.meaning.learning.terms import Kind, labels_in, terms_in, terms_of_name, weighted
from qbd_desktop.meaning.spelling import key_of

NFO = """
  ▄▄▄▄ ▓▓▓ ▄▄▄▄
  Artist.......: Somebody Else
  Genre........: Shoegaze
  Encoder......: LAME 3.98 -V0
  Size.........: 88,1 MB
  01. Opening Number            4:12
  02. Second Helping            3:05
  Ripped by xXgrabberXx with Exact Audio Copy.
  Visit www.best-rips.example.com for more!

  Hazy guitars drift over a glacial pulse, and the singer of The Pale Moths sounds
  distant. Contact: someone@example.org
"""


def texts(text, **options):
    return {term.text for term in terms_in(text, **options)}


def test_words_bigrams_adjectives_and_noun_phrases():
    found = dict(terms_in("The band lays mournful steel guitar over a kettle drone."))
    assert found["mournful"] == Kind.ADJECTIVE
    assert found["mournful steel guitar"] == Kind.NOUN_PHRASE
    assert found["kettle"] == Kind.WORD
    assert found["kettle drone"] == Kind.BIGRAM
    assert not {"the", "over", "band", "guitar over"} & found.keys()


def test_only_the_prose_of_a_release_note_counts():
    words = {word for text in texts(NFO, labels=False) for word in text.split()}
    assert words == {
        "shoegaze",
        "hazy",
        "guitars",
        "drift",
        "glacial",
        "pulse",
        "singer",
        "distant",
    }


@pytest.mark.parametrize(
    "comment",
    [
        "Ripped by Foo",
        "Encoded with LAME 3.99.5, 320kbps",
        "ExactAudioCopy v1.0b3",
        "EAC FLAC -8",
        "Visit https://somebody.bandcamp.com",
        "http://www.example.ru/forum?t=12",
        "best-music.net",
        "me@example.org",
        "Amazon.com Song ID: 202935555",
        " 00000A1B 00000B2C 0000C3D4",
        "Track 7",
        "(C) 2004 Big Records",
        "Downloaded from SomePlace",
        "Created by Grip",
        "Feel free to adapt my work to suit your needs.",
        r"D:\rips\new\a.wav",
        "Exact Audio Copy V1.0\nEAC extraction logfile from 1 May\nPeak level fine\nCopy OK",
    ],
)
def test_boilerplate_and_addresses_give_no_words(comment):
    assert texts(comment) == set()


def test_a_remark_beside_boilerplate_is_kept():
    assert texts("Dreamy, ripped by Foo") == {"dreamy"}


def test_a_short_remark_is_one_word():
    assert terms_in("Seen live; Favourite!") == [
        ("seen live", Kind.LABEL),
        ("favourite", Kind.LABEL),
    ]
    assert texts("dark piano") == {"dark piano", "dark", "piano"}


def test_what_is_denied_is_not_a_word():
    assert texts("It is not very loud or fast, but gentle.") == {"gentle"}


def test_media_centre_notes_and_markdown():
    xml = "<album><title>Big Title</title><mood>Eerie</mood><review>It is sparse.</review></album>"
    assert texts(xml, labels=False) == {"eerie", "sparse"}
    assert texts("It is **warm** and [lush](http://example.org/lovely).") == {"warm", "lush"}


@pytest.mark.parametrize(
    "value", ["Calm/Peaceful", "Pop/Rock", "R&B", "Stage & Screen", "80s", "演歌"]
)
def test_a_tag_is_read_whole(value):
    assert labels_in(value) == [(value.lower(), Kind.LABEL)]


def test_tags_that_are_lists_or_nothing():
    assert [term.text for term in labels_in("Rock, Indie Pop")] == ["rock", "indie pop"]
    assert not [
        term for value in ("Other", "(255)", "www.x.com", "Unknown") for term in labels_in(value)
    ]


def test_a_playlist_name():
    assert {term.text for term in terms_of_name("Rainy_Sunday Mornings")} >= {
        "rainy sunday mornings",
        "rainy",
    }


def test_common_and_rare_terms_weigh_less():
    uses = ["everywhere", "middling", "solitary"]
    every = [
        terms_in(" and ".join(["it is", *uses[: 1 + (n < 10) + (n == 0)]])) for n in range(100)
    ]
    every = [[term._replace(kind=Kind.WORD) for term in terms] for terms in every]
    strengths = {term.text: strength for term, strength in next(weighted(every))}
    assert strengths["middling"] > max(strengths["everywhere"], strengths["solitary"])


@given(st.text() | st.text("ab <>[]():.,;/\\@-'\n\t1é&"))
def test_any_text_gives_terms_with_keys(text):
    for terms in (terms_in(text), terms_of_name(text), labels_in(text)):
        assert all(
            key_of(term.text) and 0.5 <= weight <= 1 for term, weight in next(weighted([terms]))
        )
