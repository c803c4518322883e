import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.meaning.query.journeys import journey_in


@pytest.mark.parametrize(
    ("text", "minutes", "stops"),
    [
        ("45 minutes that start calm and build", 45, "calm|energetic"),
        ("45 minutes from calm piano to loud rock", 45, "calm piano|loud rock"),
        ("Make me a 90-minute playlist from sad to happy to angry.", 90, "sad|happy|angry"),
        ("an hour and a half that starts loud and then winds down", 90, "loud|calm"),
        ("half an hour starting dark and slow, ending with drums", 30, "dark and slow|drums"),
        ("from folk to metal via rock in 2 hours", 120, "folk|rock|metal"),
        ("1h30 from soft through funky to loud", 90, "soft|funky|loud"),
        ("forty-five minutes that start calm, build, then wind down", 45, "calm|energetic|calm"),
        ("20 mins that begin quiet and gradually build to epic brass", 20, "quiet|epic brass"),
        ("45 minutes of music from 90 bpm to 130 bpm", 45, "90 bpm|130 bpm"),
        ("45 minutes of loud rock to run to", 45, "loud rock to run to"),
        ("music for a 45 minute workout", 45, "workout"),
        ("upbeat pop for my 30-minute run", 30, "upbeat pop"),
        ("jazz for 2 hours", 120, "jazz"),
    ],
)
def test_a_journey_is_read(text, minutes, stops):
    found = journey_in(text)
    assert (found.minutes, "|".join(found.stops), found.within) == (minutes, stops, "")


def test_what_is_searched_meanwhile_keeps_its_place_in_the_text():
    text = "an hour of jazz from calm to fast"
    found = journey_in(text)
    assert (found.within, found.opening.split()) == ("jazz", ["jazz", "calm"])
    assert found.opening.index("calm") == text.index("calm")


@pytest.mark.parametrize(
    "text",
    [
        "45 minutes",
        "from 10 to 20 minutes",
        "over 20 minutes from 1970 to 1979",
        "from 1970 to 1979 over 20 minutes",
        "10 minute songs from 1970 to 1979",
        "3 minutes that start calm and build",
        "starts calm and builds",
        "45 minutes from calm to",
        "journey",
    ],
)
def test_other_searches_are_left_alone(text):
    assert journey_in(text) is None


_WORDS = "45 minutes an hour of from to then and , start build calm via in ſ İ ٣ 1,5 h  \n"


@given(st.text() | st.lists(st.sampled_from(_WORDS.split(" "))).map(" ".join), st.booleans())
def test_any_text_is_a_journey_with_stops_or_none(text, leads):
    text = "45 minutes from " * leads + text
    if found := journey_in(text):
        assert found.stops
        assert all(found.stops)
        assert len(found.opening) == len(text)
