"""Briefs on real music: eight orchestral clips and eight of rock, some with awkward names."""

import pytest

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.search.selection import select
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.traits import reference
from tests.music import ROCK, ffmpeg
from tests.retagging import retag


@pytest.fixture
def ask(scanned):
    return lambda text, **how: search(scanned, scanned.catalog(), text, **how)


def titles(found):
    return [found.catalog.tracks[row].title for row in found.rows]


def rocks(found):
    return [found.catalog.tracks[row].artist in ROCK for row in found.rows]


def rename(library, title, /, **tags):
    row = next(row for row, track in enumerate(library.catalog().tracks) if track.title == title)
    retag(library, {row: {name: [value] for name, value in tags.items()}})


def test_a_brief_is_answered_without_a_notice(ask):
    for text, is_rock in (
        ("angry distorted metal for a skate video", True),
        ("mournful strings with a lonely oboe, for the end of a war film", False),
        ("rock agresivo con guitarra eléctrica", True),
        ("musique douce et lente, sans batterie", False),
    ):
        found = ask(text)
        assert rocks(found)[:3] == [is_rock] * 3 and not found.notice, text


def test_a_purpose_leaves_the_list_much_as_it_was(ask):
    plain = set(titles(ask("loud metal")))
    for purpose in ("for a skate video", "for a funeral", "for a hotel advert"):
        assert len(plain ^ set(titles(ask(f"loud metal {purpose}")))) <= 1, purpose
        assert {*ask("strings").rows} <= {*ask(f"strings {purpose}").rows}, purpose


def test_nothing_fits_only_when_that_is_true(ask):
    found = ask("fast death metal before 1970")  # the orchestral clips
    assert found.are_closest and "fits well" in found.notice
    for nonsense in ("asdfgh qwertz", "banana invoice"):
        assert not len(ask(nonsense).rows) and ask(nonsense).notice


def test_negations_and_quotes_are_strict(ask):
    def having(word):
        found = ask(word, everything=True)
        return set(found.rows[found.scores >= GOOD])

    assert having("guitar") and not having("guitar") & {
        *ask("loud metal, no guitar", weaker=True).rows
    }
    assert {*ask('"violins" slow', weaker=True).rows} <= having("violins")


def test_a_strict_word_never_lengthens_a_list(ask):
    for more in ('"violins"', "no drums", "for a funeral"):
        assert {*ask(f"sad, {more}").good_rows} <= {*ask("sad").good_rows}, more


def test_an_everyday_word_is_no_compulsory_name(ask, scanned):
    rename(scanned, "knolls", artist="Tom T. Hall", title="Fifteen Minutes", album="Musica Nova")
    rename(scanned, "battle", artist="Desert")
    for text in (
        "loud metal for a dance hall",
        "concert hall metal",
        "45 minutes of loud rock",
        "música agresiva",
        "loud desert guitar",
    ):
        assert rocks(ask(text))[:3] == [True] * 3, text


def test_a_name_that_is_plainly_typed_comes_first(ask, scanned):
    rename(scanned, "knolls", artist="Tom T. Hall", title="Loud Guitar Town")
    rename(scanned, "sad", artist="Queen", title="Let It Go")
    for text in ("hall", "tom t hall", "loud guitar town", "slow tom t. hall", "by hall"):
        assert titles(ask(text))[0] == "Loud Guitar Town", text
    for text in ("queen", "slow queen", "let it go", "let it go, guitar version"):
        assert titles(ask(text))[0] == "Let It Go", text
    assert len(ask("slow queen").rows) > len(ask("slow Queen").rows) == 1


def test_parts_of_names_that_are_also_unusual_sounds(ask, scanned):
    rename(scanned, "knolls", artist="The Clash", title="London Calling")
    rename(scanned, "sad", artist="Neil Young", title="Old Man", album="Harvest")
    rename(scanned, "battle", artist="The Rolling Stones", title="Angie")
    rename(scanned, "love_theme", artist="Metal Blue", title="Loud")
    wanted = {"clash london": "London Calling", "young harvest": "Old Man", "stones": "Angie"}
    assert {text: titles(ask(text))[0] for text in wanted} == wanted
    assert rocks(ask("metal loud"))[0]


def test_a_chip_shows_what_was_typed_and_tells_how_it_was_read(ask):
    chips = ask("pinao, not too furious, sunlight, sin nada, asdfgh").chips
    assert [chip.label for chip in chips][:3] == ["pinao", "not too furious", "sunlight"]
    assert [chip.is_doubtful for chip in chips][:3] == [True, False, True]
    assert "“piano”" in chips[0].note and "“not too angry”" in chips[1].note


def test_words_that_stand_together_are_guessed_together(ask):
    found = ask("stuff to lift weights to")
    assert [chip.label for chip in found.chips] == ["lift weights"] and all(rocks(found)[:3])


def test_whoever_describes_music_gets_music_before_a_moments_noise(ask, scanned, music):
    ffmpeg(
        "-i",
        music / "muldjord/chaos_god.flac",
        "-t",
        4,
        "-metadata",
        "title=Blip",
        music / "a.flac",
    )
    scan(scanned, [])
    assert "Blip" not in titles(ask("loud fast metal"))[:6]
    assert titles(ask("loud fast metal, under 5 seconds")) == ["Blip"]


def test_negations_alone_put_music_before_noise(ask, scanned, music):
    ffmpeg("-f", "lavfi", "-i", "anoisesrc=d=4:seed=1", "-metadata", "title=Hiss", music / "a.flac")
    scan(scanned, [])
    assert "Hiss" not in titles(ask("no vocals"))[:3]


def test_a_title_is_evidence_by_its_meaning(ask, scanned):
    text = "tense strings for a heist"
    last = titles(ask(f"{text}, before 1970", everything=True))[3]
    rename(scanned, last, title="Suspense")
    scan(scanned, [])
    found = ask(text)
    place = titles(found).index("Suspense")
    assert place < 3 and "“Suspense” (in the title)" in map(str, found.reasons(found.rows[place]))


def test_a_word_outside_the_lexicon_is_guessed_from_its_neighbours(ask):
    (term,) = ask("sunlight").query.terms
    assert term.guess @ reference().correlation @ lexicon().profile(lexicon().find("happy")) > 0.5


def test_a_well_known_name_is_no_slip(ask):
    assert not any(term.is_corrected for term in ask("guitar pop, not Beatles").query.terms)


@pytest.mark.parametrize("word", ["harmless", "sleepless", "tearless", "wakeful"])
def test_a_word_is_not_guessed_from_its_opposites(ask, word):
    assert all(term.guess is None for term in ask(word).query.terms)


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("asdfgh", "does not know “asdfgh”"),
        ("banana", "cannot hear “banana”"),
        ("banana, no vocals", "cannot hear “banana”"),
        ("songs about trains", "cannot hear what a song is about"),
    ],
)
def test_it_says_what_it_left_out(ask, text, notice):
    assert notice in ask(text).notice and not len(ask(text).rows)


@pytest.mark.parametrize("text", ["calm piano", "calm like piano"])
def test_typing_a_word_passes_through_no_other_meaning(ask, text):
    found = [ask(text[:end], finished=False) for end in range(4, len(text) + 1)]
    seen = {", ".join(term.wording for term in each.query.terms) for each in found}
    assert seen == {"calm", "calm, piano"} and not any(each.notice for each in found)


def test_a_foreign_word_changes_nothing_until_it_is_whole(ask):
    assert [term.label for term in ask("triste con trompe", finished=False).query.terms] == ["sad"]


def test_tagging_selects_no_more_than_the_search_lists(ask, scanned):
    for text in ("loud metal", "slow strings for a funeral", "fast polka with banjo"):
        selected, _ = select(scanned, scanned.catalog(), text, strict=True)
        assert selected.tolist() == ask(text).good_rows.tolist()
    assert not len(select(scanned, scanned.catalog(), "metal banana", strict=True)[0])
