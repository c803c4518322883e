"""What the public says of an artist is a prior, which each track's sound confirms or doubts."""

import pytest

from qbd_desktop.features.explore.reviews import review
from qbd_desktop.features.explore.similar import similar
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.tag.proposals import propose
from qbd_desktop.features.tag.tag_settings import TagSettings
from qbd_desktop.features.teach.updating import update_learnt_words
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.features.words.chances import track_words
from qbd_desktop.features.words.describing import describe
from qbd_desktop.library.catalog.community import album_credits, artist_credits
from qbd_desktop.library.catalog.groups import subject_of
from qbd_desktop.library.store import community
from qbd_desktop.meaning.chances import has_unheard_rival
from qbd_desktop.meaning.learning.public_tags import shares_of
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.traits import reference
from tests.labelled import fill, untagged
from tests.retagging import retag


def say(library, artists, albums=(), by="album"):
    """As if a look-up had found these tags, by the name of an artist or the title of an album."""
    store, catalog = library.store, library.catalog()
    keys = {each.name: each.key for each in artist_credits(store, catalog)[1]}
    titles = {each.title: each.key for each in album_credits(store, catalog)[1]}
    with store.writing() as db:
        for name, tags in artists.items():
            community.save_candidates(db, {keys[name]: [community.Artist(name, name, "", tags)]})
            community.save_settled(db, {keys[name]: community.Identity([name], name, by)})
        for title, tags in dict(albums).items():
            community.save_albums(db, {titles[title]: community.AlbumAnswer([], tags)})
    assert update_learnt_words(library)


def found(library, text):
    """Each listed track's title, and the reason for its first word."""
    results = search(library, library.catalog(), text)
    tracks = results.catalog.tracks
    return {tracks[row].title: results.reasons(row)[0].text for row in results.good_rows}


def row_of(library, title):
    return next(row for row, track in enumerate(library.catalog().tracks) if track.title == title)


def genres(library, title, most=1):
    rows = library.catalog().rows_of(library.catalog().ids[[row_of(library, title)]])
    preview = propose(library, library.catalog(), rows, TagSettings(most_genres=most))
    lines = (line for line in preview.wanted() if preview.field_of(line) == "genre")
    return [value for line in lines for value in preview.new_values(line)]


def test_the_sound_tells_a_bands_quiet_track_from_its_metal(scanned):
    retag(scanned, {row_of(scanned, "love_theme"): {"artist": ["muldjord"]}})
    say(scanned, {"muldjord": {"thrash metal": 4, "ballad": 4}})
    theirs = {"armygeddon", "chaos_god", "internal_degeneration", "mutilated_mime", "love_theme"}
    assert theirs & found(scanned, "ballad").keys() == {"love_theme"}
    assert found(scanned, "ballad")["love_theme"] == "said of the artist"
    thrash = list(found(scanned, "thrash"))
    assert set(thrash[:4]) == theirs - {"love_theme"} and "love_theme" not in thrash
    cloud = describe(scanned, scanned.catalog(), [row_of(scanned, "chaos_god")])
    assert ("thrash metal", "artist") in {(word.word, word.source) for word in cloud}


def test_it_never_outranks_the_users_tag_and_is_forgotten_whole(scanned):
    before = search(scanned, scanned.catalog(), "metal").scores.tolist()
    say(scanned, {"muldjord": {"metal": 9}}, {"Songs of sectoid": {"metal": 1}})
    assert found(scanned, "metal")["War of freedom"] == "said of the album"
    with scanned.store.writing() as db:
        community.forget_fetched(db)
    update_learnt_words(scanned)
    assert search(scanned, scanned.catalog(), "metal").scores.tolist() == before
    retag(scanned, {row_of(scanned, "sad"): {"genre": ["Metal"]}})
    say(scanned, {"muldjord": {"metal": 9}})
    assert next(iter(found(scanned, "metal").items())) == ("sad", "your tag")


def test_the_most_specific_genre_on_which_both_agree_is_proposed(scanned):
    say(scanned, {"muldjord": {"thrash metal": 4, "rock": 4, "polka": 4}})
    assert genres(scanned, "chaos_god") == ["Thrash Metal"]
    several = genres(scanned, "chaos_god", 3)
    assert several[0] == "Thrash Metal" and len(several) > 1 and "Polka" not in several


@pytest.mark.parametrize("by", ["name", "sound"])
def test_nothing_is_proposed_on_the_word_of_an_artist_who_was_only_guessed(scanned, by):
    by_ear = genres(scanned, "chaos_god", 3)
    say(scanned, {"muldjord": {"thrash metal": 4}}, by=by)
    assert genres(scanned, "chaos_god", 3) == by_ear and "chaos_god" in found(scanned, "thrash")


def test_a_style_is_learnt_for_other_artists_and_an_origin_is_not(library, tmp_path):
    factors = fill(library, tmp_path / "music", untagged, artists=90)
    styles = factors[:, 0].reshape(-1, 4).mean(axis=1)
    tags = {"salsa": 3, "jamaican": 3, "artist 89": 1}, {"polka": 3}
    say(library, {f"Artist {n}": tags[int(styles[n] < 0.3)] for n in range(60)})
    salsa = [int(title.split()[1]) for title in found(library, "salsa")]
    others = [row for row in salsa if row >= 240]
    assert len(others) > 10 and factors[others, 0].mean() > 0.6
    jamaican = {int(title.split()[1]) // 4 for title in found(library, "jamaican")}
    assert jamaican == {n for n in range(60) if styles[n] >= 0.3}
    assert set(found(library, "artist 89")) == {f"Song {row}" for row in range(356, 360)}


def test_an_origin_is_not_learnt_from_the_public_though_a_comment_has_it(library, tmp_path):
    def tags_of(row, factors):
        return {"comment": ["Bought in a Jamaican shop."]} if row == 0 else {}

    factors = fill(library, tmp_path / "music", tags_of, artists=90)
    styles = factors[:, 0].reshape(-1, 4).mean(axis=1)
    tags = {"salsa": 3, "jamaican": 3}, {"polka": 3}
    say(library, {f"Artist {n}": tags[int(styles[n] < 0.3)] for n in range(60)})
    jamaican = {int(title.split()[1]) // 4 for title in found(library, "jamaican")}
    assert jamaican == {0} | {n for n in range(60) if styles[n] >= 0.3}


def test_odd_tags_change_no_other_search(scanned):
    queries = "calm piano", "no vocals", "rock and metal", "quiet pizza", "sectoid", "cal", "pinao"

    def lists():
        return [search(scanned, scanned.catalog(), text).scores.tolist() for text in queries]

    before = lists()
    odd = "", "!!!", '"', "x" * 100, "<b>a</b>", "seen live", "pizza", "feelings", "california"
    say(scanned, {"muldjord": dict.fromkeys((*odd, *queries[:3], "sectoid", "pinaos"), 1)})
    assert lists() == before
    for text in ("seen live", "pizza", "x" * 100):
        assert list(found(scanned, text).values()) == ["said of the artist"] * 4
    assert next(iter(found(scanned, "feelings"))) == "Feelings"
    word = vocabulary(scanned, scanned.catalog()).find("seen live")
    assert (word.origin, word.verdict) == ("public", "remark")


def test_the_publics_words_are_not_called_the_users_nor_its_remarks_a_likeness(scanned):
    tags = {"thrash metal": 4, "fire victim": 4}
    say(scanned, {"muldjord": tags, "sectoid": tags})
    words = track_words(scanned, catalog := scanned.catalog())
    artist = subject_of(catalog, "artist", row_of(scanned, "chaos_god"))
    assert "that the public calls “thrash metal”" in " ".join(review(words, artist))
    called = similar(words, artist)[0].both_called
    assert "metal" in called and "fire victim" not in called


def test_a_tag_that_ends_in_a_genre_counts_for_it():
    assert shares_of({"hill country blues": 1}, "") == {"country blues": 1, "blues": 1}
    for tag in ("jazz and blues", "not punk", "south african", "boy band"):
        assert shares_of({tag: 1}, "") == {tag: 1}


def test_shares():
    shares = shares_of({"Salsa": 16, "pop": 1, "american": 4}, "She was a French mambo singer.")
    assert shares["salsa"] == shares["latin"] == 1
    assert 0 < shares["pop"] == shares["pop/rock"] < shares["american"] < 1
    assert shares["mambo"] > 0 and "chanson" not in shares


@pytest.mark.parametrize(("sound", "is_rivalled"), [("latin jazz", True), ("hard bop", False)])
def test_jazz_is_in_doubt_where_a_style_without_a_detector_fits_as_well(sound, is_rivalled):
    traits = 2 * reference().correlation @ lexicon().profile(lexicon().find(sound))
    assert has_unheard_rival(traits[None], [lexicon().find("jazz")]).tolist() == [is_rivalled]
