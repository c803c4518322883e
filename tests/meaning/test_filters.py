from datetime import date

import pytest

from qbd_desktop.meaning.query.parsing import parse


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("year:1960..1969", "1960–1969"),
        ("YEAR:1969-1960", "1960–1969"),
        ("year:60s", "1960–1969"),
        ("year:..1970", "before 1971"),
        ("before 1970", "before 1970"),
        ("after the 80s", "after 1989"),
        ("not before 1970", "not before 1970"),
        ("nothing before 1970", "not before 1970"),
        ("nothing over 3 minutes", "not over 3:00"),
        ("no songs faster than 100 bpm", "not over 100 BPM"),
        ("don't want anything longer than 90 seconds", "not over 1:30"),
        ("avoid long tracks", "not over 6:00"),
        ("nothing explicit", "not explicit"),
        ("anything but genre:ska", "not genre: ska"),
        ("prior to 1970", "before 1970"),
        ("mid to late 90s", "1993–1999"),
        ("late 70s to early 80s", "1976–1983"),
        ("in '85", "1985"),
        ("under 2 or 3 minutes", "under 3:00"),
        ("three or four minutes", "3:00–4:00"),
        ("90ish bpm", "88–92 BPM"),
        ("bpm between 100 and 120", "100–120 BPM"),
        ("no swearing", "not explicit"),
        ("without swearing or profanity", "not explicit"),
        ("between 1990 and 1995", "1990–1995"),
        ("bpm:>120", "over 120 BPM"),
        ("bpm: >= 120", "over 119 BPM"),
        ("120 bpm", "118–122 BPM"),
        ("slower than 80 BPM", "under 80 BPM"),
        ("100-110bpm", "100–110 BPM"),
        ("length:<3:30", "under 3:30"),
        ("length:2m30s..4", "2:30–4:00"),
        ("length:>300", "over 5:00"),
        ("under 3 minutes", "under 3:00"),
        ("over twenty-five minutes", "over 25:00"),
        ("under forty five seconds", "under 0:45"),
        ("over twelve minutes", "over 12:00"),
        ("longer than an hour", "over 60:00"),
        ("between three and 4.5 minutes", "3:00–4:30"),
        ("under 20 s", "under 0:20"),
        ("60s max", "under 1:01"),
        ("2 mins or less", "under 2:01"),
        ("five minutes or more", "over 4:59"),
        ("90 seconds minimum", "over 1:29"),
        ("max. 2 minutes", "under 2:01"),
        ("under 2 min 30 sec", "under 2:30"),
        ("under 2 minutes 20", "under 2:20"),
        ("under a minute and a half", "under 1:30"),
        ("over two and a half minutes", "over 2:30"),
        ("less than half a minute", "under 0:30"),
        ("under 1 hour 15 minutes", "under 75:00"),
        ("a minute and a half", "1:22–1:38"),
        ("130+", "over 129 BPM"),
        ("1990-95", "1990–1995"),
        ("from 1980 to the present", "after 1979"),
        ("15-30s", "0:15–0:30"),
        ("130+ bpm", "over 129 BPM"),
        ("122-126", "122–126 BPM"),
        ("around 118", "114–122 BPM"),
        ("from the 1950s or earlier", "before 1960"),
        ("1990 onwards", "after 1989"),
        ("30 second intro", "intro: 30s"),
        ("8A", "key Am"),
        ("key:Am", "key Am"),
        ("key:bb", "key Bb"),
        ("key:bbm,Db", "key Bbm, C#"),
        ("key:8A", "key Am"),
        ("key:9B", "key G"),
        ("key:minor", "key minor"),
        ("in F sharp minor", "key F#m"),
        ("in a minor", "key Am"),
        ("in the key of E♭", "key Eb"),
        ('-artist:"Nina Simone"', "not artist: Nina Simone"),
        (r"folder:C:\Music", r"folder: C:\Music"),
    ],
)
def test_forms(text, wording):
    (found,) = parse(text).filters
    assert (found.wording, found.span) == (wording, (0, len(text)))


@pytest.mark.parametrize(
    "text",
    [
        "in a minor key",
        "A major hit",
        '"after 1989"',
        "a second guitar",
        "last year",
        "no drums or swearing",
        "profanity-free",
        "12 bar blues",
        "a 20 second guitar solo",
        "rock with a 10 second drum fill",
        "we need something where after a 20 second lull the band comes in",
        "dance music for the over 50s",
        "songs for under 5s",
        "symphonies 93-104",
        "BWV 140-147",
        "live 2019-06",
        "60-70s soul",
        "op. 9b",
        "guitar played twice",
        "the riff played three times",
        "short electric guitar lick",
        "long sustained strings",
        "from 2000's",
        "It starts with a piano, and the beat comes in around 30 seconds",
        "It starts with a piano, and the beat comes in 30 seconds into the track",
        "It has a 30-second intro, and then the whole band comes in",
    ],
)
def test_everyday_phrases_are_not_filters(text):
    assert parse(text).filters == []


@pytest.mark.parametrize(
    ("text", "wordings"),
    [
        ("nothing over 5 minutes or before 1960", ["not over 5:00", "not before 1960"]),
        ("nothing I've skipped", ["not skipped"]),
        ("avoid genre:ska,soul", ["not genre: ska", "not genre: soul"]),
        ("nothing but flac", ["format: flac"]),
        ("no vocals under 3 minutes", ["under 3:00"]),
        ("nothing sad and under 3 minutes", ["under 3:00"]),
        ("drums or not, under 3 minutes", ["under 3:00"]),
    ],
)
def test_how_far_a_negation_reaches(text, wordings):
    assert [each.wording for each in parse(text).filters] == wordings


@pytest.mark.parametrize(
    ("text", "wordings"),
    [
        ("over 2 minutes and under 4 minutes", ["over 2:00", "under 4:00"]),
        ("at least 2 minutes max 4 minutes", ["over 1:59", "under 4:01"]),
        ("120 bpm and under three minutes", ["118–122 BPM", "under 3:00"]),
        ("120 bpm and up to 3 minutes", ["118–122 BPM", "under 3:01"]),
        ("over 5 minutes or under 1 minute", ["over 5:00", "or under 1:00"]),
        ("2 minutes or less 90 bpm", ["under 2:01", "88–92 BPM"]),
        ("under 3 minutes 4 stars", ["under 3:00", "rating: 4"]),
        ("120 or 140 bpm", ["118–122 BPM", "or 138–142 BPM"]),
        ("15, 30 or 60 second cuts", ["0:14–0:16", "or 0:28–0:32", "or 0:55–1:05"]),
        (":15 :30 :60", ["0:14–0:16", "or 0:28–0:32", "or 0:55–1:05"]),
        ("30s cutdown", ["0:28–0:32"]),
    ],
)
def test_each_amount_keeps_its_own_limit(text, wordings):
    assert [each.wording for each in parse(text).filters] == wordings


def test_a_spaced_dash_ends_a_part_of_a_decade():
    found = parse("early 80s - 30s max").filters
    assert [each.wording for each in found] == ["1980–1983", "under 0:31"]


def test_recent_years_count_from_today():
    year = date.today().year
    for text, low in (
        ("from this year", year),
        ("out last year", year - 1),
        ("past 5 years", year - 5),
    ):
        (found,) = parse(text).filters
        assert (found.field, found.low) == ("year", low)


def test_a_given_length_overrules_that_of_a_sting():
    assert [each.wording for each in parse("30 second sting").filters] == ["0:28–0:32"]


@pytest.mark.parametrize(
    "wanted",
    ["tense 30-second bed", "30 second piano cue", "warm song for a 30-second advert", ":30 cut"],
)
def test_a_long_brief_may_say_how_long_the_track_is(wanted):
    (found,) = parse(f"a {wanted} for a documentary, no vocals, builds").filters
    assert found.wording == "0:28–0:32"


@pytest.mark.parametrize("text", ["year:19", "bpm:>", "key:H", "length:..", "artist:"])
def test_a_bad_value_is_explained_but_not_while_it_is_being_typed(text):
    assert "Write it like" in parse(text).terms[0].note
    assert not parse(text, finished=False).terms
