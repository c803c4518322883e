import mutagen
import pytest
from mutagen.id3 import TXXX

from qbd_desktop.errors import QbdError
from qbd_desktop.features.community.artists import in_doubt, profiles
from qbd_desktop.features.community.fetching import fetch_pending
from qbd_desktop.features.community.lookup import after_scan, pick_artist
from qbd_desktop.features.community.settings import change_settings, settings_of
from qbd_desktop.features.scan.listing import relist
from qbd_desktop.library.catalog.community import artist_credits, said_of_albums, said_of_artists
from tests.retagging import retag
from tests.services import id_of

METAL, CLASSICAL = {"heavy metal": 3, "rock": 1}, {"classical": 2, "orchestral": 1}


def fetch(library):
    list(fetch_pending(library, None))
    return {each.credit.name: each for each in profiles(library.store, library.catalog())}


def rows_of(library, artist):
    return [row for row, track in enumerate(library.catalog().tracks) if track.artist == artist]


def rename(library, artist, **fields):
    changes = {name: [value] if value else [] for name, value in fields.items() if name != "to"}
    changes |= {"artist": [fields["to"]]} if "to" in fields else {}
    retag(library, dict.fromkeys(rows_of(library, artist), changes))


def said(of, library, artist):
    found = of(library.store, library.catalog())
    place = found.of_row[rows_of(library, artist)[0]]
    return (found.tags[place], found.texts[place]) if place >= 0 else None


def test_tags_and_introductions_reach_the_rows_and_are_asked_for_once(scanned, services):
    tags = {"rock": 0, "Heavy  Metal": 3, "polka": -2}
    band = services.add_artist("Muldjord", tags, "A <b>band</b>.\x1b")
    services.add_artist("Muldjord Tribute", {"tribute": 9})
    services.add_album("Songs of muldjord", band, {"single": 9}, kind="Single")
    services.add_album("Songs of muldjord", band, {"concept album": 2})
    assert said(said_of_artists, scanned, "muldjord") is None
    fetch(scanned)
    expected = {"heavy metal": 3, "rock": 1}, "A <b>band</b>."
    assert said(said_of_artists, scanned, "muldjord") == expected
    assert said(said_of_albums, scanned, "muldjord") == ({"concept album": 2}, "")
    assert said(said_of_artists, scanned, "sectoid") is None
    services.asked.clear()
    fetch(scanned)
    assert not services.asked


def test_only_names_are_sent(scanned, services):
    rename(scanned, "sectoid", to="Various Artists", album="Secret Mix")
    rename(scanned, "Aleksi", to="Someone", album="", comment="Secret")
    rename(scanned, "muldjord", to="[unknown]")
    assert list(fetch(scanned)) == ["Björk Önn", "Someone"]
    sent = " ".join(services.asked).lower()
    assert not [word for word in ("secret", "various", "aleksi", "music", "theme") if word in sent]


@pytest.mark.parametrize(
    ("tagged", "listed", "more"),
    [
        ("Pixies, The", "Pixies", {}),
        ("Beatles feat. Billy Preston", "The Beatles", {}),
        ("The The", "The The", {}),
        ('The "5" Royales \\ (OR) x:y', 'The "5" Royales \\ (OR) x:y', {}),
        ("!!!", "!!!", {}),
        ("Simon and Garfunkel", "Simon & Garfunkel", {}),
        ("Count Basie & His Friends", "Count Basie", {}),
        ("Sia; Diplo", "Sia", {}),
        ("Motorhead", "Motörhead", {}),
        ("Bach, Johann", "Johann Bach", {"sort-name": "Bach, Johann"}),
        ("Tchaikovsky", "Чайковский", {"aliases": [{"name": "Tchaikovsky"}]}),
    ],
)
def test_a_name_is_found_however_it_is_written(scanned, services, tagged, listed, more):
    services.add_artist("Simon", {"wrong": 1})
    services.add_artist(listed, {"right": 1}, **more)
    rename(scanned, "sectoid", to=tagged)
    fetch(scanned)
    assert said(said_of_artists, scanned, tagged) == ({"right": 1}, "")


def test_one_word_of_an_unknown_duo_is_not_taken_for_it(scanned, services):
    services.add_artist("Tom", METAL)
    rename(scanned, "sectoid", to="Tom & Jerry")
    assert fetch(scanned)["Tom & Jerry"].artist is None


def test_namesakes_are_settled_by_id_then_album_then_sound_or_not_at_all(scanned, services):
    ids = {
        name: [services.add_artist(name, tags) for tags in (METAL, CLASSICAL)]
        for name in ("Aleksi", "muldjord", "sectoid")
    }
    for _ in range(2):
        services.add_artist("Björk Önn", CLASSICAL)
    rename(scanned, "Aleksi", artistid=ids["Aleksi"][0])
    services.add_album("Songs of Aleksi", ids["Aleksi"][1])
    services.add_album("Songs of muldjord (Deluxe)", ids["muldjord"][1])
    assert {name: each.identity[1:] for name, each in fetch(scanned).items()} == {
        "Aleksi": (ids["Aleksi"][0], "id"),
        "muldjord": (ids["muldjord"][1], "album"),
        "sectoid": (ids["sectoid"][0], "sound"),
        "Björk Önn": (None, None),
    }


def test_the_only_artist_of_a_name_must_fit_the_sound_or_have_made_the_album(scanned, services):
    for name in ("Aleksi", "sectoid"):
        services.add_artist(name, METAL)
    services.add_album("Songs of muldjord", services.add_artist("muldjord", CLASSICAL))
    found = fetch(scanned)
    assert found["Aleksi"].is_unsure and said(said_of_artists, scanned, "Aleksi") is None
    assert found["sectoid"].artist and found["sectoid"].verdict.startswith("A guess")
    assert found["muldjord"].artist.tags == CLASSICAL
    listed = in_doubt(scanned.store, scanned.catalog())
    assert [profile.credit.name for profile, _ in listed] == ["Aleksi", "sectoid"]


def test_a_later_album_confirms_the_only_artist_of_a_name(scanned, services):
    band = services.add_artist("sectoid", METAL)
    assert fetch(scanned)["sectoid"].identity.settled_by == "name"
    services.add_album("Second", band)
    retag(scanned, {rows_of(scanned, "sectoid")[0]: {"album": ["Second"]}})
    assert fetch(scanned)["sectoid"].identity.settled_by == "album"


def test_an_untagged_namesake_loses_only_to_tags_that_fit(scanned, services):
    for name in ("Aleksi", "sectoid"):
        services.add_artist(name, METAL)
        services.add_artist(name)
    found = fetch(scanned)
    assert found["Aleksi"].is_unsure and found["sectoid"].artist.tags == METAL


def test_ids_in_the_files_tell_two_namesakes_apart_in_every_format(scanned, services, music):
    ids = [services.add_artist("Twin", tags) for tags in (METAL, CLASSICAL)]
    for folder, artist_id in zip(("Aleksi", "sectoid"), ids, strict=True):
        for path in (music / folder).iterdir():
            file, both = mutagen.File(path), f"{artist_id.upper()}/{id_of('guest')}"
            if path.suffix == ".mp3":
                file.tags.add(TXXX(desc="MusicBrainz Artist Id", text=both))
            elif path.suffix == ".m4a":
                file["----:com.apple.iTunes:MusicBrainz Artist Id"] = both.encode()
            else:
                file["MUSICBRAINZ_ARTISTID"] = both.split("/")
            file.save()
    relist(scanned.store, music.rglob("*.*"))
    rows = rows_of(scanned, "Aleksi"), rows_of(scanned, "sectoid")
    retag(scanned, {row: {"artist": ["Twin"]} for row in rows[0] + rows[1]})
    fetch(scanned)
    found = said_of_artists(scanned.store, scanned.catalog())
    assert [found.tags[found.of_row[r]] for r in rows[0] + rows[1]] == [METAL] * 4 + [CLASSICAL] * 4


def test_album_ids_serve_compilations_and_a_merged_id_falls_back_on_the_name(scanned, services):
    various = services.add_artist("Various Artists")
    services.add_artist("sectoid", METAL)
    group_id, _ = services.add_album("One", various, {"one": 1})
    _, release_id = services.add_album("Two", various, {"two": 1})
    rename(scanned, "Aleksi", albumartist="Various Artists", releasegroupid=group_id)
    rename(scanned, "sectoid", albumartist="VA", release=release_id, artistid=id_of("merged"))
    fetch(scanned)
    assert said(said_of_albums, scanned, "Aleksi")[0] == {"one": 1}
    assert said(said_of_albums, scanned, "sectoid")[0] == {"two": 1}
    assert said(said_of_artists, scanned, "sectoid")[0] == METAL


def test_a_namesake_is_found_behind_pages_of_longer_names(scanned, services):
    for number in range(250):
        services.add_artist(f"Aleksi {number}")
        services.add_artist(f"Sectoid {number}")
    for name in ("Aleksi", "Aleksi", "sectoid"):
        services.add_artist(name)
    found = fetch(scanned)
    assert len(found["Aleksi"].candidates) == 2 and found["sectoid"].artist


def test_a_failure_keeps_what_came_before_it(scanned, services):
    services.add_artist("sectoid", METAL, "A band.")
    services.interfere = lambda path: (200, {}, b"<html>") if "/1/" in path else None
    with pytest.raises(QbdError, match=r"ListenBrainz .* malformed"):
        fetch(scanned)
    assert said(said_of_artists, scanned, "sectoid") == (METAL, "")
    services.interfere, services.asked[:] = lambda path: None, []
    assert fetch(scanned)["sectoid"].artist.introduction == "A band."
    assert not any("/ws/2" in path for path in services.asked)


def test_picking_another_artist_drops_the_tags_of_the_first_ones_album(scanned, services):
    first, second = (services.add_artist("sectoid", tags) for tags in (METAL, CLASSICAL))
    services.add_album("Songs of sectoid", first, METAL)
    profile = fetch(scanned)["sectoid"]
    with pytest.raises(QbdError, match="no artist with the ID"):
        pick_artist(scanned, profile, id_of("nobody"))
    pick_artist(scanned, profile, f"https://musicbrainz.org/artist/{second}/tags")
    assert said(said_of_artists, scanned, "sectoid")[0] == CLASSICAL
    assert said(said_of_albums, scanned, "sectoid") is None


def test_a_scan_is_followed_only_by_what_was_agreed(scanned, services):
    def step(**settings):
        change_settings(scanned.store, **settings)
        return after_scan(scanned, None)

    assert step(was_offered=False) == "offer" and step(was_offered=True) is None
    assert step(state="running") == "show pause"
    assert step(keeps_up=True) == "look up" and step(state="paused") == "show pause"
    assert step(state="") == "look up" and not services.asked
    fetch(scanned)
    assert step() is None


def test_the_command_lists_picks_and_forgets_and_a_pick_lasts(scanned, services, qbd, tmp_path):
    def aleksi(*options):
        lines = qbd("lookup", *options, "--json").lines
        return next(line for line in lines if line["artist"] == "Aleksi")

    for number in (1, 2):
        services.add_artist("Aleksi", {"classical": 3 - number}, f"Number {number}.")
    assert aleksi("--list")["id"] is None and not services.asked
    assert aleksi("--query", "artist:aleksi")["id"] is None
    assert "sectoid" not in "".join(services.asked)
    second = aleksi("--unsure")["candidates"][1]["id"]
    assert "no number 3" in qbd("lookup", "--artist", "aleksi", "--pick", 3).err
    assert aleksi("--artist", "aleksi", "--pick", 2)["id"] == second
    qbd("backup", tmp_path / "kept.qbdbackup")
    assert aleksi("--artist", "aleksi", "--pick", "none")["words"] == []
    qbd("restore", tmp_path / "kept.qbdbackup")
    change_settings(scanned.store, keeps_up=True)
    assert qbd("lookup", "--forget").status == 0 and aleksi("--list")["candidates"] == []
    assert not settings_of(scanned.store).keeps_up
    again = aleksi()
    assert (again["id"], again["words"], len(again["candidates"])) == (second, ["classical"], 2)
    page = qbd("lookup", "--artist", "Aleksi").out
    assert "Number 2." in page and "Wikipedia, CC BY-SA 4.0" in page


def test_guests_share_their_hosts_place(scanned):
    retag(scanned, {rows_of(scanned, "sectoid")[0]: {"artist": ["Sectoid (ft. Aleksi)"]}})
    assert len(artist_credits(scanned.store, scanned.catalog())[1]) == 4
