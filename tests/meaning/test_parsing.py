import numpy as np
import pytest

from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query import scoring
from qbd_desktop.meaning.query.parsing import parse, plain_terms
from qbd_desktop.meaning.query.phrases import NoContext
from qbd_desktop.meaning.sentence_bridge import Guesser
from qbd_desktop.meaning.traits import reference


@pytest.fixture(scope="module")
def read(models):
    guesser = Guesser(models)
    return lambda text, finished=True: parse(text, NoContext(), guesser, finished)


def wordings(query):
    return ", ".join(term.wording for term in query.terms)


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("I want some calm piano music", "calm, piano"),
        ("no vocals", "no vocals"),
        ("without drums or bass", "no drums, no bass"),
        ("without drums and slow", "no drums, slow"),
        ("no guitar, piano", "no guitar, piano"),
        ("not sad but slow", "not sad, slow"),
        ("not too fast", "not too fast"),
        ("rock -guitar", "rock, no guitar"),
        ("drum-free", "no drums"),
        ("guitarless unsentimental", "no guitar, not nostalgic"),
        ("very sad and a bit dark", "very sad, a bit dark"),
        ("like this, but slower", "slower"),
        ("darkest dreamily violins", "very dark, dreamy, violin"),
        ("hiphop", "hip-hop"),
        ("R&B", "r&b"),
        ("pop/rock", "pop/rock"),
        ("calm/sad", "calm, sad"),
        ("pinao melancoly", "piano, sad"),
        ("morphing atypical", "morphing, atypical"),
        ("sad sad sadness", "sad"),
    ],
)
def test_reading(read, text, understood):
    assert wordings(read(text)) == understood


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("asdfgh", "does not know “asdfgh”"),
        ("banana", "cannot hear “banana”"),
        ("songs about trains", "cannot hear what a song is about"),
        ("songs about rain", "cannot hear what a song is about"),
    ],
)
def test_it_says_what_it_left_out(read, text, notice):
    query = read(text)
    assert [term.kind for term in query.terms] == ["unknown"]
    assert notice in query.notices[0]


def test_a_word_outside_the_lexicon_is_guessed_from_its_neighbours(read):
    query = read("sunlight")
    (term,) = query.terms
    assert term.kind == "guessed" and "is a guess" in query.notices[0]
    assert term.profile @ reference().correlation @ lexicon().profile(lexicon().find("happy")) > 0.5


def test_typing_a_word_passes_through_no_other_meaning(read):
    text = "calm piano"
    seen = {wordings(read(text[:end], finished=False)) for end in range(4, len(text) + 1)}
    assert seen == {"calm", "calm, piano"}
    assert not any(read(text[:end], finished=False).notices for end in range(len(text)))


def test_the_encoder_never_sees_a_negation(read):
    query = read("A slow and gentle piano piece with warm strings, and no drums, for an evening")
    assert "piano" in query.description
    assert "drums" not in query.description and " no " not in query.description


def fit_of(text, *scores):
    terms = plain_terms(text)
    columns = np.array(scores, np.float32).T
    return scoring.together({t: scoring.fit(t, c) for t, c in zip(terms, columns, strict=True)})


def test_one_strong_word_cannot_carry_a_track():
    lopsided, even = fit_of("calm piano", (5, -1), (0.7, 0.7))
    assert lopsided < scoring.MATCHES < even


def test_either_of_two_alternatives_will_do():
    assert fit_of("jazz or blues", (3, -2), (-2, 3)).min() > 0.9


def test_degrees():
    scores = (-2,), (0,), (0.8,), (3,)
    assert fit_of("a bit sad", *scores).argmax() == 2
    assert fit_of("medium tempo", *scores).argmax() == 1
    assert (fit_of("very sad", *scores) < fit_of("sad", *scores)).all()
    assert (fit_of("not too sad", *scores) > fit_of("not sad", *scores)).all()
