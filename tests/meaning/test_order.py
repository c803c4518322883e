"""Words of time: what they place where, and the stretches that fit them."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.meaning import level_shapes
from qbd_desktop.meaning.query import stretches
from qbd_desktop.meaning.query.parsing import parse
from qbd_desktop.meaning.query.placing import END, LATER, START
from qbd_desktop.meaning.query.stretches import SLOTS, Stretches


def parts(text):
    placed = sorted((t for t in parse(text).terms if t.when), key=lambda term: term.when.step)
    return ", ".join(f"{term.wording} {term.when.wording}" for term in placed)


@pytest.mark.parametrize(
    "text",
    [
        "starts jazz, then metal",
        "jazz intro that turns metal",
        "first jazz and later metal",
        "jazz first, metal later",
        "jazz followed by metal",
        "goes from jazz to metal",
        "jazz -> metal",
        "jazz giving way to metal",
        "jazz building into metal",
        "a jazz start and a metal finish",
        "jazz at first and metal by the end",
        "jazz in the first half, metal in the second half",
        "starts out as jazz but switches to metal halfway through",
        "jazz before metal",
        "jazz to begin with, metal to finish",
        "the first part is jazz and the second part is metal",
        "jazz until halfway, then metal",
        "metal after a jazz intro",
        "ends with metal but opens with jazz",
        "the intro is jazz and the outro is metal",
        "jazz that veers into metal",
        "jazz, moving on to metal",
        "switches from jazz to metal",
        "start jazz end metal",
        "jazz when it starts and metal when it ends",
        "leads with jazz and wraps up with metal",
        "metal that follows jazz",
        "jazz puis metal",
        "erst Jazz, dann Metal",
        "jazz al principio y metal al final",
        "jazz all'inizio, poi metal",
        "começa com jazz e depois metal",
    ],
)
def test_many_wordings_give_one_order(text):
    assert {term.label: term.when.step for term in parse(text).terms} == {"jazz": 0, "metal": 1}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("loud with a quiet middle", "quiet in the middle"),
        ("sax solo near the end", "saxophone near the end"),
        ("sad piano with strings at the end", "strings at the end"),
        ("vocals come in after 0:30", "vocals after 0:30"),
        ("vocals start at 0:45", "vocals at 0:45"),
        ("no drums in the first 30 seconds", "no drums in the first 30 seconds"),
        ("sad intro, happy ending", "sad at the start, happy at the end"),
        ("quiet then loud then quiet", "quiet first, loud later, quiet later"),
        ("vocals start right away", "vocals from the start"),
        ("vocals within 10 seconds", "vocals within 10 seconds"),
        ("vocals come in after 60s", "vocals after 60s"),
        ("piano for 30 seconds then drums", "piano for 30 seconds, drums later"),
        ("drums 30 seconds before the end", "drums 30 seconds before the end"),
        ("the drums cut out", "drums but not to the end"),
        ("piano intro, then drums kick in suddenly", "piano at the start, drums later"),
        ("the drums drop out", "drums but not to the end"),
        ("for a car ad that starts calm and ends big", "calm at the start, big at the end"),
        ("builds, then dies down", "builds first, dies down later"),
    ],
)
def test_sounds_are_placed(text, expected):
    assert parts(text) == expected and not parse(text).filters


@pytest.mark.parametrize(
    "text",
    [
        "In the End",
        "upbeat podcast intro",
        "calm music for the opening of a film",
        "upbeat music to start the day",
        "45 minutes that start calm and build",
        "upbeat around 30 seconds",
        "slow to medium tempo",
        "early jazz",
        "rock from the 80s",
        "jazz from the 1950s",
        "synth pop after the 80s",
        "disco from 70s to 80s",
        "calm for 10 minutes",
        "never gets loud",
        "vocals up front",
        "moving from home",
        "a faded photograph",
        "steady beat",
        "water drops",
        '"piano then drums"',
    ],
)
def test_other_uses_of_those_words_place_nothing(text):
    assert not any(term.when or term.kind == "shape" for term in parse(text).terms)


@pytest.mark.parametrize(
    ("label", "texts"),
    [
        ("fades out", "fade-out|slowly fading away|ends with a fade|the ending fades|trails off"),
        ("fades in", "a fade in|slow fade-in|the sound fades in"),
        ("hard ending", "an abrupt halt|hard cut at the end|the ending is abrupt"),
        ("not fades out", "doesn't fade out|no fade"),
        ("hard ending", "button|cold ending|ends abruptly|stinger ending|ends on a hit"),
        ("cold start", "cold open|starts immediately|straight in"),
        ("no intro", "without an intro"),
        ("builds", "slow build|crescendo|gradually builds up"),
        ("dies down", "winds down|tapers off"),
        ("steady", "constant level|stays the same"),
    ],
)
def test_shapes_have_many_names(label, texts):
    for text in texts.split("|"):
        query = parse(text)
        assert [(t.wording, t.kind) for t in query.terms] == [(label, "shape")], text
        assert not query.filters


def test_the_length_of_an_intro_is_not_that_of_the_track():
    (found,) = parse("intro longer than 15 seconds").filters
    assert found.field == "intro" and 15 < found.low <= 16


WORDS = "piano calm loud no or and then starts ends intro at the end after 0:30 1 minute to , . -> "
WORDS += "comes in builds fades out first later from with for passage 9:59-0:01 middle puis ending"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join))
def test_any_text_gives_parts_that_are_numbered_in_turn(text):
    query = parse(text)
    assert all(a.span[1] <= b.span[0] for a, b in pairwise(query.pieces))
    steps = {term.when.step for term in query.terms if term.when}
    assert steps == set(range(len(steps)))


def test_the_stretches_follow_each_other_and_a_change_counts():
    first = np.float32([np.arange(SLOTS) < 6, np.arange(SLOTS) >= 6, np.ones(SLOTS)]).clip(0.01)
    second = np.float32([first[1], first[0], first[2]])
    parts = [Stretches(when, np.full(3, 180, np.float32)) for when in (START, LATER)]
    fits = [np.log(p.sound_fit(each.T)) for each, p in zip((first, second), parts, strict=True)]
    early, late = stretches.best_in_order(fits, parts)
    assert (parts[0].stop[early[0]], parts[1].first[late[0]]) == (6, 6)
    assert parts[1].stop[late[0]] == SLOTS and (parts[0].stop[early] <= parts[1].first[late]).all()
    right, turned, both = fits[0][early, range(3)] + fits[1][late, range(3)]
    assert right > both + 1 > turned + 2


def test_the_last_seconds_of_a_long_track_are_in_its_last_slot():
    when = parse("drums in the last 3 seconds").terms[0].when
    assert Stretches(when, np.float32([600])).first.tolist() == [SLOTS - 1]


@pytest.mark.parametrize(
    "time", ["a minute and a half", "one and a half minutes", "1 min 30", "1 minute 30 seconds"]
)
def test_a_time_in_two_parts_is_one_moment(time):
    query = parse(f"drums after {time}")
    assert [term.when.begins[0] for term in query.terms] == [90] and not query.filters


def test_times_are_seconds_of_each_track():
    when = parse("drums after 2:00").terms[0].when
    found = Stretches(when, np.float32([60, 240]))
    assert not found.may[:, 0].any() and found.first.min() == SLOTS // 2
    assert Stretches(END, np.float32([60])).stop.min() > 0.8 * SLOTS


def test_each_level_shape_knows_its_own():
    corners = {
        level_shapes.builds: ([0, 1], [-18, 0]),
        level_shapes.dies_down: ([0, 0.4, 1], [0, 0, -20]),
        level_shapes.steady: ([0, 0.94, 1], [-1, 0, -30]),
        level_shapes.drop_after_a_lull: ([0.4, 0.42, 0.58, 0.6], [0, -14, -14, 0]),
        level_shapes.big_ending: ([0.78, 0.82], [-9, 0]),
    }
    levels = np.float32([np.interp(np.linspace(0, 1, 48), *each) for each in corners.values()]).T
    for own, shape in enumerate(corners):
        assert shape(levels)[own] > 0.7
        assert shape is level_shapes.steady or shape(levels)[2] < 0.1  # a fade is none of them
