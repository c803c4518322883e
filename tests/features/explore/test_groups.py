from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.library.catalog.groups import groups_of, subject_of
from qbd_desktop.library.store.folders import add_folders
from tests.music import write_tone
from tests.retagging import retag

FILES = [  # path, artist, album, and the album that it belongs to
    ("hits/1.wav", "Abe", "Greatest Hits", "a"),
    ("more hits/1.wav", "ABE", "greatest hits", "a"),
    ("other hits/1.wav", "Bea", "Greatest Hits", "b"),
    ("mix/CD1/1.wav", "Abe", "Summer", "c"),
    ("mix/CD 2/1.wav", "Bea", "Summer", "c"),
    ("tape/1.wav", "", "", "d"),
    ("tape/2.wav", "Unknown Artist", "", "d"),
    ("reel/1.wav", "", "", "e"),
]


def test_albums_and_artists_as_a_librarian_would_count_them(library, tmp_path):
    paths = [str(write_tone(tmp_path.resolve() / "m" / name, seconds=0.1)) for name, *_ in FILES]
    add_folders(library.store, [tmp_path.resolve() / "m"])
    list_files(library.store)
    listed = [track.path for track in library.catalog().tracks]
    rows = list(map(listed.index, paths))
    tags = ({"artist": [artist], "album": [album]} for _, artist, album, _ in FILES)
    catalog = retag(library, dict(zip(rows, tags, strict=True)))

    albums = groups_of(catalog, "album").numbers[rows]
    assert len({(each, file[3]) for each, file in zip(albums, FILES, strict=True)}) == 5
    assert len(set(albums)) == 5
    assert str(subject_of(catalog, "album", rows[3])) == "Summer – Various artists"
    assert subject_of(catalog, "album", rows[7]).name == "reel"
    assert len(subject_of(catalog, "artist", rows[0]).rows) == 3
    assert groups_of(catalog, "artist").numbers[rows[5:]].tolist() == [-1, -1, -1]
