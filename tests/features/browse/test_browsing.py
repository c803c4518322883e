import base64
import io
import shutil

import mutagen
import numpy as np
import pytest
from mutagen.flac import Picture
from PIL import Image

from qbd_desktop.features.browse.facets import facet_of
from qbd_desktop.features.browse.pictures import thumbnail
from qbd_desktop.features.scan.listing import relist
from qbd_desktop.meaning.covers import SIDE, built_in_fits, picture_figures, taught_fits
from tests.covers import STYLES, draw_cover


def figures(*pictures):
    small = [picture.convert("RGB").resize((SIDE, SIDE)) for picture in pictures]
    return np.stack(
        [picture_figures(np.asarray(p), np.asarray(p.convert("HSV"))[..., 0]) for p in small]
    )


def retag(library, path, **tags):
    file = mutagen.File(path)
    file.update(tags)
    file.save()
    relist(library.store, [path])


def artists_found(qbd, *arguments):
    return {album["artist"] for album in qbd(*arguments, "--json").lines}


def test_facets_join_spellings_and_split_lists(scanned, music):
    retag(scanned, music / "Aleksi/sad.ogg", genre=["Jazz", "Pop"], composer="Satie")
    retag(scanned, music / "Aleksi/love_theme.flac", genre="jazz", artist="The Aleksi")
    retag(scanned, music / "sectoid/Feelings.flac", genre="Jazz")
    catalog = scanned.catalog()

    def listed(name):
        facet = facet_of(scanned, catalog, name)
        assert all(len(facet.rows(each.key)) == each.tracks for each in facet.headings)
        return [(each.name, each.tracks) for each in facet.headings]

    assert listed("genre") == [("Jazz", 3), ("Pop", 1), ("No genre", 13)]
    assert listed("composer") == [("Satie", 1), ("No composer", 15)]
    artists = [("Aleksi", 4), ("Björk Önn", 4), ("muldjord", 4), ("sectoid", 4)]
    assert listed("artist") == artists
    assert listed("folder") == [("music", 16), *artists]


def test_albums_are_listed(qbd, scanned):
    albums = qbd("albums", "--json").lines
    assert [(a["title"], a["artist"], a["year"], a["tracks"]) for a in albums[:2]] == [
        ("Songs of Aleksi", "Aleksi", 1964, 4),
        ("Songs of Björk Önn", "Björk Önn", 1964, 4),
    ]
    assert artists_found(qbd, "albums", "--query", "after 1990") == {"muldjord", "sectoid"}


@pytest.mark.parametrize(
    ("word", "fitting", "other"),
    [
        ("blue", "navy", "purple"),
        ("blue", "skyblue", "lightgrey"),
        ("red", "crimson", "pink"),
        ("brown", "saddlebrown", "orange"),
        ("green", "forestgreen", "gold"),
        ("dark", "#202030", "grey"),
        ("black-and-white", "grey", "#704214"),
    ],
)
def test_built_in_cover_words(word, fitting, other):
    covers = figures(*(Image.new("RGB", (80, 80), colour) for colour in (fitting, other)))
    assert built_in_fits(word, covers).tolist() == [True, False]


@pytest.mark.parametrize("style", STYLES)
def test_a_word_taught_on_four_covers_finds_their_like(style):
    styles = np.array(STYLES * 15)
    covers = figures(*(draw_cover(each, seed, SIDE) for seed, each in enumerate(styles)))
    found = taught_fits(covers[styles == style][:4], covers[:0], covers)
    assert found[styles == style].mean() >= 0.8 and found[styles != style].mean() <= 0.1


def test_cover_words_from_the_command(qbd, scanned, music):
    draw_cover("stripes", 1, hue=220).save(music / "Aleksi/cover.jpg")
    draw_cover("stripes", 2, hue=0).save(music / "muldjord/folder.png")
    draw_cover("rings", 3).convert("L").save(music / "sectoid/cover.jpg")
    assert artists_found(qbd, "covers", "blue") == {"Aleksi"}
    assert artists_found(qbd, "albums", "--query", "cover:black-and-white") == {"sectoid"}
    assert len(qbd("search", "not cover:blue", "--json").lines[0]["results"]) == 12
    assert "no word for a cover" in qbd("search", "cover:striped").err
    assert "has a cover" in qbd("covers", "striped", "--yes", music / "Björk Önn").err
    qbd("covers", "striped", "--yes", music / "Aleksi/sad.ogg", "--no", music / "sectoid")
    assert artists_found(qbd, "covers", "striped") - {"muldjord"} == {"Aleksi"}
    shutil.copy(music / "Aleksi/cover.jpg", music / "sectoid/cover.jpg")
    assert artists_found(qbd, "covers", "blue") == {"Aleksi", "sectoid"}
    qbd("covers", "striped", "--forget")
    assert qbd("covers", "striped").status == 1


def test_huge_and_damaged_covers_have_no_thumbnail(music):
    path, whole = music / "Aleksi/sad.ogg", io.BytesIO()
    draw_cover("rings", 0).resize((300, 150)).save(whole, "JPEG")
    Image.new("1", (9000, 9000)).save(huge := io.BytesIO(), "PNG")
    sizes = []
    for data in (whole.getvalue(), whole.getvalue()[:900], b"not a picture", huge.getvalue()):
        picture, file = Picture(), mutagen.File(path)
        picture.data = data
        file["metadata_block_picture"] = base64.b64encode(picture.write()).decode()
        file.save()
        sizes.append((pixels := thumbnail(str(path), 100)) and pixels[:2])
    assert sizes == [(100, 50), None, None, None]
