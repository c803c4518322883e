"""Plays, stars and dates in everyday words."""

from datetime import date, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.meaning.query.parsing import parse

YEAR = date.today().year
FIELDS = ("plays", "skips", "played", "added", "rating")


def ago(days):
    return date.today() - timedelta(days)


SAID = {
    "not played": """unplayed; never played; not played; not yet heard; unheard; no plays
        new to me; played:never; plays:none; songs I've never listened to; that I haven’t played yet
        I have yet to hear; never been played; music I have never heard before; -played""",
    "played": "played; already played; tracks I have heard before; played:*",
    f"not played since {YEAR}": """not played this year; haven't played this year
        songs that I have not listened to this year; unplayed this year""",
    f"not played since {ago(30)}": """not heard lately; not recently played; -played:30d
        which I havent played recently; not played in the last 30 days; not played for 30 days""",
    f"not played since {ago(180)}": "haven't listened to in ages; haven't heard it for a long time",
    f"not played since {ago(90)}": "I haven't heard in a while",
    f"not played since {ago(365)}": "not played in over a year; hasn't been played for a year",
    "not played since 2020-03": "not played since March 2020",
    f"played since {ago(7)}": """played last week; heard over the weekend
        I listened to this week; played:7d""",
    f"played since {ago(30)}": "recently played; played recently; what I just heard",
    f"played on {ago(1)}": "played yesterday; what I heard yesterday",
    f"played on {ago(3)}": "played three days ago",
    f"played in {YEAR - 1}": "played last year",
    f"last played before {ago(730)}": "last played more than two years ago; played:>2y",
    "last played in 2021": "last played in 2021; played:2021",
    "played from 2020 to 2022": "played between 2020 and 2022",
    f"most played since {YEAR}": "most played this year",
    f"skipped since {ago(7)}": "skipped this week",
    "rating: >=4": "rated 4 or more; rated at least 4",
    "last played before 2021": "last played before 2021; played:<2021; played:<=2020",
    f"added since {ago(30)}": "recently added; newly added; added lately; new arrivals",
    f"added since {ago(14)}": "added in the past two weeks",
    "added in 2024-06": "added in 2024-06; added in June 2024",
    "most played": "most played; my most-played songs; I listen to a lot; most often played",
    "least played": "less played; rarely played; songs I hardly ever play",
    "not most played": "I don't play much",
    "plays: >3": "plays:>3; played more than 3 times; over three plays; play count over 3",
    "plays: >=2": "played at least twice; 2+ plays; played 2 or more times",
    "plays: 1": "played only once; I only heard once",
    "not skipped": "never skipped; I never skip; no skips",
    "most skipped": "often skipped; I always skip",
    "4 stars or more": """my favourites; favorites; my favourite songs; top rated; songs I love
        loved; rated highly""",
    "no rating": "unrated; no stars; not rated; I haven't rated yet",
}


@pytest.mark.parametrize("chip", SAID)
def test_the_ways_to_say_it(chip):
    for text in SAID[chip].replace("\n", ";").split(";"):
        query = parse(text.strip())
        assert ([each.wording for each in query.filters], query.terms) == ([chip], []), text


@pytest.mark.parametrize(
    "text",
    [
        "calm jazz that I have not heard lately",
        "unplayed calm jazz",
        "my favourite calm jazz",
        "most played calm jazz",
        "never played calm jazz",
        "calm jazz favourites",
        "I would really like some calm jazz, if there is any, never played",
        "I would like some calm jazz that I have not listened to in a long time",
    ],
)
def test_the_rest_of_the_words_still_count(text):
    query = parse(text)
    assert len(query.filters) == 1
    assert [(term.label, term.negated) for term in query.terms] == [("calm", 0), ("jazz", 0)]


@pytest.mark.parametrize(
    "text",
    [
        "piano played softly",
        "bach played by gould",
        "guitar not played too loud",
        "music often played at weddings",
        "I heard it through the grapevine",
        "like nothing I have heard before",
        "I don't hear any drums",
        "a piano is played for a while",
        "a crowd favourite",
        "wedding favourites",
        "favourite childhood memories",
        "my favourite kind of rainy day",
        "sad song for someone I love",
        "barely heard vocals",
        "heavily played drums",
        "the riff is played twice",
        "just played on a piano",
        "music to be played tonight",
        "music we play tonight",
        "like a song I heard yesterday in a cafe",
        "play: calm jazz",
        "unheard of sounds",
        '"never played"',
        "jazz played in 1959",
        "The bell is heard three times and then a soft flute melody is played twice.",
        "My favourite part is the guitar solo, where a tambourine is added and drums are not heard",
    ],
)
def test_the_same_words_about_music_are_no_filter(text):
    query = parse(text)
    assert not [each for each in query.filters if each.field in FIELDS]
    assert all(term.kind != "unknown" for term in query.terms)


def test_a_negation_reaches_both_verbs():
    for text in ("never played or skipped", "neither played nor skipped"):
        assert [each.wording for each in parse(text).filters] == ["not played", "not skipped"]


_WORDS = """i have not never played added rated skipped most in the last for over 0 3 9999 a few
    years days ago since may 2024 2024-13 times plays my favourites or once"""


@given(st.lists(st.sampled_from(_WORDS.split()), max_size=7), st.sampled_from(["played", "added"]))
def test_no_two_pieces_overlap(words, verb):
    spans = [piece.span for piece in parse(" ".join([*words[:2], verb, *words[2:]])).pieces]
    assert all(one[1] <= other[0] for one, other in pairwise(spans))
