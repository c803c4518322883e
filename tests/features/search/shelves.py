"""A library of named tracks that needs no audio, and texts to search it with."""

from hypothesis import strategies as st

from qbd_desktop.features.scan.entries import FileEntries, entry_for
from qbd_desktop.features.scan.listing import save_file
from qbd_desktop.features.scan.walk import stamp_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.folders import add_folders

# artist, album, title, genre, year, seconds, and perhaps other fields
SHELF = [
    ("Nina Simone", "Pastel Blues", "Sinnerman", "Vocal Jazz", 1965, 620),
    ("Nina Simone", "I Put a Spell on You", "Feeling Good", "Soul", 1965, 174),
    ("AC/DC", "Back in Black", "Hells Bells", "Hard Rock", 1980, 312),
    ("The Beatles", "Help!", "Yesterday", "Pop/Rock", 1965, 125),
    ("The Beatles", "Let It Be", "Let It Be", "Pop/Rock", 1970, 243),
    ("Carpenters", "Now & Then", "Yesterday Once More", "Pop", 1973, 236),
    ("Björk", "Homogenic", "Jóga", "Electronic", 1997, 305),
    ("Daft Punk", "Discovery", "One More Time", "French House", 2001, 320),
    ("No Doubt", "Tragic Kingdom", "Don't Speak", "Ska", 1995, 263),
    ("Simon & Garfunkel", "Bookends", "America", "Folk", 1968, 215),
    ("Prince", "1999", "Little Red Corvette", "R&B", 1982, 303),
    ("Blur", "Think Tank", "Night Train", "Zeuhlcore", 2003, 180),
    ("The Who", "Who's Next", "Starting Over", "Rock", 1971, 308),
    ("坂本龍一", "音楽図鑑", "旅の極北", "", 1984, 299),
]


_PARTS = """no not too very a bit less more or and but about by - -- " “ ” '
    , / & * ^ ( ) : .. > <= ~ |
    calm piano slower vocals vocal drum -free rock r&b 80s nina simone the who let it be yesterday
    AC/DC NEAR ſ İ ² ٣ ½ 😀 \u0301 year: bpm: key: length: artist: genre: mood: folder: 1970 3 3:00
    0 99999999999999999999 nan minutes bpm before under between in minor asdfgh pinao sunlight
    like sting long stars added x: = none explicit 東 ั"""
_PART = st.sampled_from(_PARTS.split()) | st.text(max_size=3)
TEXTS = st.text() | st.lists(
    st.tuples(_PART, st.sampled_from([" ", " ", ""])).map("".join), max_size=14
).map("".join)


def shelve(folder, models, shelf=SHELF):
    library = Library(folder / "library", models)
    (folder / "music").mkdir()
    add_folders(library.store, [folder / "music"])
    with library.store.writing() as db:
        for number, (artist, album, title, genre, year, seconds, *more) in enumerate(shelf):
            tags = {"artist": artist, "album": album, "title": title, "genre": genre, "date": year}
            tags.update(*more)
            stem = tags.pop("file", "")
            path = folder / "music" / f"{year // 10}0s" / f"{stem or number}.mp3"
            path.parent.mkdir(exist_ok=True)
            path.touch()
            fields = {name: [str(value)] for name, value in tags.items() if value}
            entries = FileEntries(bytes(path), [entry_for(stem, fields, 0, None, seconds)], {})
            save_file(db, entries, stamp_of(path.stat(), 0))
    return library
