"""Other programs' libraries, as they write them."""

import plistlib
import sqlite3
from contextlib import closing
from xml.etree import ElementTree as Tree


def itunes(path, tracks, playlists=(), **top):
    """A playlist is its name, the numbers of its tracks, and any other values."""
    lists = [("Library", range(len(tracks)), {"Master": True}), *playlists]
    content = {
        "Major Version": 1,
        "Tracks": {str(n): {"Track ID": n, **track} for n, track in enumerate(tracks)},
        "Playlists": [
            {"Name": name, **dict(*more), "Playlist Items": [{"Track ID": n} for n in order]}
            for name, order, *more in lists
        ],
    }
    with path.open("wb") as file:
        plistlib.dump(content | top, file, sort_keys=False)
    return path


def rekordbox(path, tracks, nodes):
    """`nodes` maps a name to more nodes, or to a playlist's track numbers or locations."""

    def add(parent, name, held):
        node = Tree.SubElement(parent, "NODE", Name=name, Type="0")
        if isinstance(held, dict):
            for each in held.items():
                add(node, *each)
        else:
            node.attrib |= {"Type": "1", "KeyType": str(int(str in map(type, held)))}
            node.extend(Tree.Element("TRACK", Key=str(key)) for key in held)

    root = Tree.Element("DJ_PLAYLISTS", Version="1.0.0")
    collection = Tree.SubElement(root, "COLLECTION")
    for number, track in enumerate(tracks):
        values = {name: str(value) for name, value in track.items()}
        Tree.SubElement(Tree.SubElement(collection, "TRACK", values, TrackID=str(number)), "TEMPO")
    add(Tree.SubElement(root, "PLAYLISTS"), "ROOT", nodes)
    Tree.ElementTree(root).write(path, "UTF-8", xml_declaration=True)
    return path


def beets(path, items, journal="DELETE"):
    """The columns that QBD reads, with the types that beets 2.14 gives them."""
    columns = ("path", "artist", "album", "title", "length", "added")
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            f"""PRAGMA journal_mode = {journal};
            CREATE TABLE items (id INTEGER PRIMARY KEY, path BLOB, artist TEXT, album TEXT,
                title TEXT, length REAL, added REAL);
            CREATE TABLE item_attributes (id INTEGER PRIMARY KEY, entity_id INTEGER, key TEXT,
                value TEXT)"""
        )
        for item in items:
            insert = "INSERT INTO items VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            number = db.execute(insert, list(map(item.get, columns))).lastrowid
            flexible = [(number, *pair) for pair in item.items() if pair[0] not in columns]
            db.executemany("INSERT INTO item_attributes VALUES (NULL, ?, ?, ?)", flexible)
    return path
