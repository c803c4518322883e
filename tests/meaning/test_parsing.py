"""The first stage of a search, which knows no library and no model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.meaning.everyday import is_everyday
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.grammar import GRAMMAR
from qbd_desktop.meaning.query.parsing import parse
from qbd_desktop.meaning.query.scoring import part_for, score
from qbd_desktop.meaning.query.translations import translations
from qbd_desktop.meaning.query.whole_brief import affirmed_text
from tests.features.search.shelves import TEXTS


def wordings(text):
    terms = parse(text).terms
    return ", ".join(f"for {t.wording}" if t.is_purpose else t.wording for t in terms)


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("I want some calm piano music", "calm, piano"),
        ("no vocals", "no vocals"),
        ("without drums or bass", "no drums, no bass"),
        ("without drums and slow", "no drums, slow"),
        ("no guitar, piano", "no guitar, piano"),
        ("not sad but slow", "not sad, slow"),
        ("preferably no vocals, thanks", "no vocals"),
        ("little or no percussion", "no percussion"),
        ("with or without vocals and drums, piano", "piano"),
        ("with or without vocals but no drums", "no drums"),
        ("nothing but piano", "piano"),
        ("anything but piano", "no piano"),
        ("not too fast", "not too fast"),
        ("rock -guitar", "rock, no guitar"),
        ("drum-free", "no drums"),
        ("piano w/o vox", "piano, no vocals"),
        ("choral works, 20th century", "choral, 20th century classical"),
        ("guitarless unsentimental", "no guitar, not nostalgic"),
        ("very sad and a bit dark", "very sad, a bit dark"),
        ("like this, but slower", "more slow"),
        ("darkest dreamily violins", "very dark, dreamy, violin"),
        ("hiphop", "hip-hop"),
        ("R&B", "r&b"),
        ("pop/rock", "pop/rock"),
        ("calm/sad", "calm, sad"),
        ("sad sad sadness", "sad"),
        ("jazz for a funeral, no vocals", "jazz, for funeral, no vocals"),
        ("I don't want vocals or drums, just piano", "no vocals, no drums, piano"),
        ("a guitar that won't drown the singer but is loud", "guitar, not drown, no vocals, loud"),
        ("jazz but not with saxophone", "jazz, no saxophone"),
        ("metal to juggle to", "metal, for juggle"),
        ("slow to fast", "slow, fast"),
        ("looking for sad jazz", "sad, jazz"),
        ("for a zebra I need punk", "for zebra, punk"),
        ("something sad for violin and piano", "sad, violin, piano"),
        ("drums for a man juggling", "drums, for male vocals, for juggling"),
        ("no drums, bass or guitar", "no drums, no bass, no guitar"),
        ("no drums, piano, harp, or guitar", "no drums, no piano, no harp, no guitar"),
        ("no drums, jazz or blues", "no drums, jazz, blues"),
        ("-drums, piano or guitar", "no drums, piano, guitar"),
        ("music that doesn't have drums and is calm", "no drums, calm"),
        ("I don't want drums and vocals", "no drums, no vocals"),
        ("I can't sleep", "sleep"),
        ("I can't stand jazz", "no jazz"),
        ("symphony no 9", "symphony, 9"),
        ("steer clear of piano", "no piano"),
        ("jazz, zero vocals", "jazz, no vocals"),
        ("client hates banjo", "client, no banjo"),
        ("cannot have drums", "no drums"),
        ("vocals: no", "no vocals"),
        ("drums not allowed", "no drums"),
        ("no drums or bass allowed", "no drums, no bass"),
        ("no guitar, vocals are fine", "no guitar"),
        ("jazz, vocals optional", "jazz"),
        ("jazz, doesn't have to be slow", "jazz"),
        ("not only jazz", "jazz"),
        ("no instruments but piano", "piano"),
        ("no vocals except choir", "less vocals, choir"),
        ("light on drums", "less drums"),
        ("more piano than guitar", "more piano, less guitar"),
        ("no guitar/piano", "no guitar, no piano"),
        ("no heavy guitars, calm", "not heavy, calm"),
        ("not sad piano", "not sad, piano"),
        ("60s to 80s", "60s, 80s, 70s"),
        ("80s to 60s", "80s, 60s"),
        ("no vocals / upbeat / piano", "no vocals, upbeat, piano"),
        ("no vocals/upbeat", "no vocals, upbeat"),
        ("drums and bass not allowed", "no drums, no bass"),
        ("no lack of drums", "drums"),
        ("don't skip the drums", "drums"),
        ("no other instrument apart from the guitar", "guitar"),
        ("anything apart from jazz", "no jazz"),
        ("apart from the piano, there is a violin", "apart, piano, violin"),
        ("besides the drums, a guitar", "besides, drums, guitar"),
        ("Bach but for guitar", "Bach, guitar"),
        ("the trumpet is muted", "trumpet, muted"),
        ("the vocals are off", "vocals"),
        ("a few piano notes", "piano"),
        ("with little bells", "little, bells"),
        ("2.0 jazz", "2, 0, jazz"),
        ("Piano - No. 2", "piano, 2"),
        ("Piano: No. 2", "piano, 2"),
        ("with or without you U2", "U2"),
        ("jazz, doesn't have to be slow or sad", "jazz"),
        ("happy rather than sad piano", "happy, not sad, piano"),
        ("ain't nothing but the blues", "ain't, blues"),
        ("piano, nothing else calm", "piano, not else, calm"),
        ("I cannot have drums", "no drums"),
        ("cannot stop dancing", "dancing"),
        ("no swearing or drums", "not swearing, no drums"),
    ],
)
def test_reading(text, understood):
    assert wordings(text) == understood


def test_two_decades_are_alternatives_but_the_slash_of_with_makes_none():
    assert parse("80s and 90s").terms[1].alternative
    assert not parse("piano w/ strings").terms[1].alternative


@pytest.mark.parametrize("text", ["funer", "under 3 minu", "hous"])
def test_a_word_that_is_being_typed_is_no_form_of_another(text):
    assert not any(term.entry for term in parse(text, finished=False).terms)


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("música triste de piano", "sad piano"),
        ("algo tranquilo con guitarra, sin voz", "calm guitar, no vocals"),
        ("musique triste et lente", "sad slow"),
        ("une chanson joyeuse, pas trop rapide, sans batterie", "happy, not too fast, no drums"),
        ("chanson triste", "sad"),
        ("ruhige Klaviermusik ohne Gesang", "calm piano, no vocals"),
        ("sehr traurig oder düster", "very sad or dark"),
        ("musica molto lenta senza chitarra", "very slow, no guitar"),
        ("violão calmo sem bateria", "acoustic guitar calm, no drums"),
        ("violão calmo, no drums", "acoustic guitar calm, no drums"),
        ("rock agresivo para correr", "rock aggressive for running"),
    ],
)
def test_other_languages(text, english):
    assert wordings(text) == wordings(english)


@pytest.mark.parametrize("text", ["sin city jazz", "pour the wine", "die hard", "hell of a riff"])
def test_no_other_language_takes_an_english_word(text):
    assert not parse(text).language and not any(term.negated for term in parse(text).terms)


def test_every_translation_is_of_a_known_word_and_english_ones_are_marked():
    for key, meanings in translations().items():
        for english, is_ambiguous in meanings.values():
            assert english in GRAMMAR or lexicon().find(english), english
            assert is_ambiguous or " " in key or not is_everyday(key), key


def test_the_encoder_sees_neither_a_negation_nor_a_purpose():
    text = affirmed_text(parse("A slow and gentle piano with strings, and no drums, for a funeral"))
    assert "piano" in text and not {"drums", "no", "funeral"} & set(text.split())


@given(text=TEXTS, finished=st.booleans())
def test_pieces_are_in_order_and_never_overlap(text, finished):
    edges = [edge for piece in parse(text, finished).pieces for edge in piece.span]
    assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)


def test_an_exception_is_an_alternative():
    # An instrumental, a choir and a soloist.
    chances = {"vocals": np.array([0.02, 0.95, 0.95]), "choir": np.array([0.02, 0.9, 0.02])}
    parts = [part_for(t, chances[t.label], 1) for t in parse("no vocals except choir").terms]
    assert list(score(parts, None, None) > 0.5) == [True, True, False]


@pytest.mark.parametrize(
    ("text", "removed", "left"),
    [
        ("no vocals except choir", "vocals", "choir"),
        ("no vocals except choir", "choir", "no vocals"),
        ("60s to 80s", "70s", "60s, 80s"),
    ],
)
def test_removing_a_term_leaves_the_others_their_meaning(text, removed, left):
    ((start, end),) = next(term.spans for term in parse(text).terms if term.label == removed)
    assert wordings(f"{text[:start]} {text[end:]}") == left
