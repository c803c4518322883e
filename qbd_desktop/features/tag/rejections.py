"""Proposals that a person turned down. A word's rejection is an example against it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.tag.heard_values import NONE
from qbd_desktop.features.tag.preview import Flags, Preview
from qbd_desktop.features.tag.tag_settings import FIELDS
from qbd_desktop.features.teach.examples import add_examples, answers_for, remove_examples
from qbd_desktop.hearing.figures import KEYS
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query.filters import CAMELOT
from qbd_desktop.meaning.spelling import key_of

Answers = dict[tuple[str, int], bool | None]  # by word and recording
_MEASURED = ("bpm", "key")
_KEY_NAMES = dict(zip(CAMELOT, KEYS, strict=True))


def remember(library: Library, preview: Preview, slots: Flags, rejected: bool) -> Answers:
    """Returns the answers that rejections took the place of."""
    replaced: Answers = {}
    with library.store.writing() as db:
        for field, text, recordings in _by_word(preview, slots):
            if field in _MEASURED:
                insert = """INSERT OR IGNORE INTO tag_rejections (recording_id, field, word)
                            VALUES (?, ?, ?)"""
                delete = "DELETE FROM tag_rejections WHERE (recording_id, field, word) = (?, ?, ?)"
                value = _KEY_NAMES.get(text, text)
                records = ((recording, field, value) for recording in recordings)
                db.executemany(insert if rejected else delete, records)
            elif rejected:
                given = answers_for(library, [text])
                replaced |= {(text, n): given[text, n] for n in recordings if (text, n) in given}
                add_examples(library, text, no=recordings)
            else:
                remove_examples(library, text, recordings)
    return replaced


def recall(library: Library, preview: Preview) -> Flags:
    """The slots whose words were rejected for their recordings before."""
    numbers: dict[str, list[int]] = {}
    for number, text in enumerate(preview.texts):
        for name in {_KEY_NAMES.get(text, text), key_of(text)}:
            numbers.setdefault(name, []).append(number)
    query = """SELECT key, group_concat(recording_id) FROM examples WHERE NOT fits GROUP BY key
        UNION ALL SELECT word, group_concat(recording_id) FROM tag_rejections GROUP BY word"""
    base = len(preview.texts)
    with library.store.reading() as db:
        pairs = [
            np.fromstring(recordings, np.int64, sep=",") * base + number
            for name, recordings in db.execute(query)
            for number in numbers.get(name, ())
        ]
    proposed = preview.catalog.recording_ids[preview.rows, None] * base + preview.words
    return np.isin(proposed, np.concatenate(pairs) if pairs else []) & (preview.words != NONE)


def _by_word(preview: Preview, slots: Flags) -> Iterator[tuple[str, str, list[int]]]:
    lines = np.nonzero(slots)[0]
    words: NDArray[np.int32] = preview.words[slots]
    for word in np.unique(words):
        having = lines[words == word]
        recordings = np.unique(preview.catalog.recording_ids[preview.rows[having]])
        yield FIELDS[preview.fields[having[0]]], preview.texts[word], recordings.tolist()
