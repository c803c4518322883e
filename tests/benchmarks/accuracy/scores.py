"""How often a search's results agree with editors, for each band of scores.

    python -m tests.benchmarks.accuracy.scores LIBRARY FOLDER

LIBRARY and FOLDER are as for `tags.py`, and each line of the labels also has a `quadrant` of
feeling. A mood counts as right in the quadrant where the editors use it most.
"""

import json
import sys
from collections import Counter, defaultdict
from itertools import pairwise, product
from pathlib import Path
from zlib import crc32

import numpy as np

from qbd_desktop.features.search.ranking import search
from tests.benchmarks.accuracy.browsing import only

BANDS = (0, 0.1, 0.3, 0.5, 0.65, 0.8, 1.01)
FEWEST_CLIPS = 10


def truths(rows, field):
    """For each common word, the rows that it is right for."""
    used = defaultdict(Counter)
    for row in rows:
        for word in row[field]:
            used[word][row["quadrant"]] += 1
    for word, quadrants in used.items():
        if quadrants.total() >= FEWEST_CLIPS:
            home = quadrants.most_common(1)[0][0]
            is_mood = field == "moods"
            yield word, [row["quadrant"] == home if is_mood else word in row[field] for row in rows]


def show(title, results):
    scores, right = np.transpose(results)
    bands = (right[(scores >= low) & (scores < high)] for low, high in pairwise(BANDS))
    cells = (f"{band.mean():.0%} of {len(band):,}" if len(band) else "none" for band in bands)
    print(f"| {title} | {' | '.join(cells)} |")


def measure(library, labels):
    catalog = library.catalog()
    rows = [labels[Path(track.path).name] for track in catalog.tracks]
    groups = defaultdict(list)
    for field in ("genres", "moods"):
        for word, truth in truths(rows, field):
            found = search(library, catalog, word, everything=True)
            for row, score in zip(found.rows, found.scores, strict=True):
                half = 1 + crc32(rows[row]["artist"].encode()) % 2
                if field == "moods" and found.chips[0].is_inferred:  # so few that one can swamp all
                    groups[f"moods, inferred: {word}"].append((score, truth[row]))
                for group in (
                    "inferred" if found.chips[0].is_inferred else "heard",
                    f"artists {half} of 2",
                ):
                    groups[f"{field}, {group}"].append((score, truth[row]))
    # A brief's score is set against the share of its words that are right.
    for (mood, felt), (genre, given) in product(truths(rows, "moods"), truths(rows, "genres")):
        found = search(library, catalog, f"{mood} {genre}")
        shares = (np.array(felt, float) + given)[found.good_rows] / 2
        groups["a mood and a genre, listed"] += zip(found.scores, shares, strict=False)
    print("From", *BANDS[:-1])
    for title in sorted(groups):
        show(title, groups[title])


if __name__ == "__main__":
    folder = Path(sys.argv[2]).resolve()
    lines = (folder / "labels.jsonl").read_text().splitlines()
    with only(Path(sys.argv[1]), folder) as library:
        measure(library, {row["file"]: row for row in map(json.loads, lines)})
