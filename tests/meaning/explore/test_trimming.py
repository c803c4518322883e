import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.meaning.explore.trimming import (
    USUAL_THRESHOLD,
    score_sentences,
    sentence_grounding,
    sentence_spans,
    trimmed,
)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. John meets J. S. Bach on Vol. 2.", "It lasts 3.5 minutes!", "Why?"],
        ["A line that\nwraps.", "“Quoted.”", "No stop at the end"],
        ["Wrapped text, here as sung by\nElla, goes on to the margin\nand stops."],
        ["One description to a line", "\nAnd no stops at their ends", "\nAs people type them"],
        ["A heading", "\n\n- one item", "\n- another"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    text = " ".join(sentences)
    assert [text[a:b] for a, b in sentence_spans(text)] == [each.strip() for each in sentences]


@given(st.text(' \n.!?"-aB…。🎸', max_size=40))
def test_a_threshold_of_zero_loses_nothing_but_space(text):
    assert "".join(trimmed(text, score_sentences(text), 0).split()) == "".join(text.split())


def test_trimming_keeps_what_is_about_sound_in_its_paragraphs():
    text = (
        "Loud guitars drive a fast punk song. They met at college in Ohio.\n\n"
        "The label went bankrupt. A gentle piano ballad closes it."
    )
    kept = "Loud guitars drive a fast punk song.\n\nA gentle piano ballad closes it."
    assert trimmed(text, score_sentences(text), USUAL_THRESHOLD) == kept


def test_a_measured_grounding_replaces_the_assumed_one():
    measured = {"zorbly": 0.6, "piano": 0.0}.get
    assert sentence_grounding("The zorbly piano", measured) == pytest.approx(0.6 / 3)
    assert sentence_grounding("The zorbly piano") == pytest.approx(0.5 / 3)
