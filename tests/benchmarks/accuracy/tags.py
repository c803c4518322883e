"""How often the default tags agree with editors', on a scanned folder of labelled clips.

    python -m tests.benchmarks.accuracy.tags LIBRARY FOLDER

LIBRARY has scanned FOLDER, and is not changed. Each line of FOLDER/labels.jsonl has a `file` name,
an `artist`, and lists of AllMusic's `genres` and `moods`.
"""

import json
import sys
from pathlib import Path
from zlib import crc32

from qbd_desktop.features.tag.proposals import propose
from qbd_desktop.features.teach.relearning import relearn
from qbd_desktop.meaning.lexicon import lexicon, root_of
from tests.benchmarks.accuracy.browsing import only
from tests.retagging import retag

EDITORS_NAMES = {"rock": "pop/rock", "pop": "pop/rock", "hip-hop": "rap", "world": "international"}
PARTS = ((), ("jazz", "country"), ("rap", "electronic", "jazz"), ("pop/rock", "jazz"))


def editors_genre(word):
    root = root_of(lexicon().find(word)).word
    return EDITORS_NAMES.get(root, root)


def entries(moods):
    return {lexicon().find(part) for mood in moods for part in mood.split("/")} - {None}


def show(title, verdicts, tracks):
    """`verdicts` has a (file, is right) pair for each word that would be written."""
    right, covered = sum(ok for _, ok in verdicts), len({name for name, _ in verdicts})
    print(
        f"{title}: {right} of {len(verdicts)} agree ({right / len(verdicts):.1%}), "
        f"on {covered} of {tracks} tracks ({covered / tracks:.1%})"
    )


def proposals(library):
    preview = propose(library, library.catalog())
    written = {"genre": [], "mood": []}
    for line in preview.wanted():
        name = Path(preview.track(line).path).name
        written.get(preview.field_of(line), []).extend((name, w) for w in preview.new_values(line))
    return written


def partly_tagged(library, labels, wanted):
    """Each half of the artists in turn carries its genres, or only those `wanted`."""
    rows = [labels[Path(track.path).name] for track in library.catalog().tracks]
    verdicts = []
    for half in (0, 1):
        others = {row["file"] for row in rows if crc32(row["artist"].encode()) % 2 == half}
        tags = {}
        for number, row in enumerate(rows):
            genres = [genre for genre in row["genres"] if not wanted or genre in wanted]
            tags[number] = {
                "artist": [row["artist"]],
                "genre": genres * (row["file"] not in others),
            }
        retag(library, tags)
        relearn(library)
        for name, word in proposals(library)["genre"]:
            if name in others:
                true = labels[name]["genres"]
                is_known = lexicon().find(word) and editors_genre(word) in true
                verdicts.append((name, bool(word.lower() in true or is_known)))
    show(f"Genres, after learning {', '.join(wanted) or 'all'}", verdicts, len(rows))


def untagged(library, labels):
    written = proposals(library)
    genres = [(name, editors_genre(word)) for name, word in written["genre"]]
    judged = [(name, genre, genre in labels[name]["genres"]) for name, genre in genres]
    others = {name for name, row in labels.items() if "pop/rock" not in row["genres"]}
    show("Genres", [(name, ok) for name, _, ok in judged], len(labels))
    show(
        "Genres written other than Pop/Rock",
        [(n, ok) for n, g, ok in judged if g != "pop/rock"],
        len(labels),
    )
    show(
        "Genres of tracks outside Pop/Rock",
        [(n, ok) for n, _, ok in judged if n in others],
        len(others),
    )

    given = {name: entries(row["moods"]) for name, row in labels.items()}
    used = set().union(*given.values())
    moods = [(name, lexicon().find(word)) for name, word in written["mood"]]
    show("Moods", [(name, mood in given[name]) for name, mood in moods], len(labels))
    comparable = [(name, mood) for name, mood in moods if mood in used]
    show("Moods that the editors use", [(n, m in given[n]) for n, m in comparable], len(labels))
    chance = sum(mood in its for _, mood in comparable for its in given.values())
    print(f"The same moods on tracks taken at random: {chance / len(comparable) / len(given):.1%}")


if __name__ == "__main__":
    folder = Path(sys.argv[2]).resolve()
    lines = (folder / "labels.jsonl").read_text().splitlines()
    labels = {row["file"]: row for row in map(json.loads, lines)}
    with only(Path(sys.argv[1]), folder) as library:
        untagged(library, labels)
        for wanted in PARTS:
            partly_tagged(library, labels, wanted)
