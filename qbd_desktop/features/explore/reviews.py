"""Reviews: a few sentences from what was measured, and the scoring of others' sentences."""

import threading
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.forms import sections_of
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.features.words.chances import TrackWords
from qbd_desktop.formatting import clock, count
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.estimates import is_sure, key_name
from qbd_desktop.library.catalog.groups import Subject, heard_rows
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import LIKELY, Word, is_music
from qbd_desktop.meaning.explore.trimming import Sentence, score_sentences
from qbd_desktop.meaning.traits import COLUMN

_MOST_OF_KIND = {"genre": 2, "mood": 3, "texture": 3, "instrument": 3, "voice": 1}
_MOST_LABELS = 3
_STRONG_PULSE = 0.55
_NARROW_DYNAMICS, _WIDE_DYNAMICS = 4.5, 15.0  # dB; each about one record in ten
_SLOW_UNDER, _FAST_OVER = 110, 100  # BPM
_MOST_LETTERS = 14
_SPELLINGS = {"r&b": "R&B", "choir": "a choir", "synthesizer": "synthesizers"}
MOST_TEXT = 2_000_000


def review(words: TrackWords, subject: Subject, camelot: bool = False) -> list[str]:
    """All but the structure, which `structure_sentences` adds more slowly."""
    catalog, rows = words.catalog, heard_rows(words.catalog, subject)
    if not is_music(catalog.sounds.take(rows[:50])).any():
        return ["This sounds like steady noise or a test tone, and not like music."]
    sentences = _word_sentences(confident_words(words, rows), subject)
    if catalog.provisional[rows].any():
        sentences.insert(0, "These are impressions from a first listen.")
    if len(rows) == 1:
        return sentences + _track_figures(catalog, int(rows[0]), camelot)
    return [_extent(catalog, subject, rows), *sentences, *_figures_of_several(catalog, rows)]


def confident_words(words: TrackWords, rows: Rows) -> list[Word]:
    claimed = words.named(words.claimed(words.of_all(rows, LIKELY)))
    # The networks' "slow" and the measured tempo may differ; then neither is sure enough.
    tempos = _clear_tempos(words.catalog, rows)
    tempo = np.median(tempos) if len(tempos) else np.nan
    doubted = {"slow": tempo >= _SLOW_UNDER, "fast": tempo <= _FAST_OVER}
    return [word for word in claimed if not doubted.get(word.name)]


def structure_sentences(
    library: Library, catalog: Catalog, subject: Subject, cancel: threading.Event | None = None
) -> list[str]:
    """Of the track, or of the most typical one. It reads the file, so it may raise QbdError."""
    rows = heard_rows(catalog, subject)
    directions = catalog.sounds.directions[rows]
    track = catalog.tracks[rows[np.argmax(directions @ directions.mean(axis=0))]]
    form = sections_of(library, Path(track.path), track.start, track.end, cancel=cancel)
    it = "It" if len(rows) == 1 else f"The most typical track, “{track.title}”,"
    if len(form.sections) < 2:
        return [f"{it} shows no clear division into sections."] if form.sections else []
    labels = [section.label for section in form.sections]
    gap = " " if all(len(label) < 3 for label in labels) else ", "
    order = f" ({gap.join(labels)})" if len(labels) <= _MOST_LETTERS else ""
    sentences = [f"{it} falls into {len(labels)} sections{order}."]
    if len(rows) == 1 and (summary := form.summary):
        times = labels.count(summary.label)
        returns = f"comes {'twice' if times == 2 else f'{times} times'}, and " if times > 1 else ""
        where = f"from {clock(summary.start)} to {clock(summary.end)}"
        sentences.append(f"Section {summary.label} {returns}sums it up best, {where}.")
    return sentences


def _word_sentences(words: list[Word], subject: Subject) -> list[str]:
    def of(kind: str) -> list[str]:
        found = [word.name for word in words if word.by_ear and word.kind == kind]
        return [_SPELLINGS.get(name, name) for name in found[: _MOST_OF_KIND[kind]]]

    it = {"track": "This track", "album": "The album", "artist": "Their work"}[subject.level]
    sentences = []
    genres, moods, textures = _listed(of("genre"), "or"), _listed(of("mood")), of("texture")
    clauses = [genres and f"sounds like {genres} music", moods and f"comes across as {moods}"]
    if any(clauses):
        sentences.append(f"{it} {', and '.join(filter(None, clauses))}.")
    if textures:
        sentences.append(f"The sound is {_listed(textures)}.")
    heard = of("instrument") + [voice for voice in of("voice") if voice != "instrumental"]
    if "instrumental" in of("voice"):
        sentences.append(
            f"QBD hears {f'{_listed(heard)}, and ' if heard else ''}little or no singing."
        )
    elif heard:
        sentences.append(f"QBD hears {_listed(heard)}.")
    # Labels have a sentence to themselves, and phrases of prose have none.
    labels = [word for word in words if word.source and not word.by_ear]
    for is_own, who_calls in ((True, "you call"), (False, "the public calls")):
        if names := [f"“{w.name}”" for w in labels if w.is_own == is_own][:_MOST_LABELS]:
            sentences.append(f"It resembles the music that {who_calls} {_listed(names)}.")
    return sentences or [f"{it} fits no word clearly enough to say."]


def _track_figures(catalog: Catalog, row: int, camelot: bool) -> list[str]:
    rows, sounds = np.array([row]), catalog.sounds
    parts = [f"It lasts {clock(catalog.tracks[row].duration)}"]
    for tempo in _clear_tempos(catalog, rows):
        beat = "a steady beat at " if sounds.measure("pulse")[row] >= _STRONG_PULSE else ""
        parts.append(f"{'has' if beat else 'moves at'} {beat}about {tempo:.0f} BPM")
    parts += [f"is probably in {key_name(key, camelot)}" for key in _clear_keys(catalog, rows)]
    sentences = [f"{_listed(parts)}."]
    if (dynamics := sounds.measure("dynamics")[row]) >= _WIDE_DYNAMICS:
        sentences.append(f"Its loud and soft moments lie {dynamics:.0f} dB apart, which is wide.")
    elif dynamics <= _NARROW_DYNAMICS:
        sentences.append("Its level changes little.")
    return sentences


def _extent(catalog: Catalog, subject: Subject, heard: Rows) -> str:
    waiting = int((~catalog.heard[subject.rows]).sum())
    rest = f"; {waiting:,} more could not be heard yet" if waiting else ""
    return f"{count(len(heard), 'track')}, {clock(catalog.seconds_in(heard))} in all{rest}."


def _figures_of_several(catalog: Catalog, rows: Rows) -> list[str]:
    sentences = []
    if len(tempos := _clear_tempos(catalog, rows)) >= max(2, len(rows) / 2):
        least, most = (f"{tempo:.0f}" for tempo in (tempos.min(), tempos.max()))
        pace = f"is about {most}" if least == most else f"runs from about {least} to {most}"
        sentences.append(f"Where the beat is clear, the tempo {pace} BPM.")
    modes = Counter(key_name(key).split()[1] for key in _clear_keys(catalog, rows))
    for mode, tracks in modes.items():
        if tracks > len(rows) / 2:
            sentences.append(f"Most of it seems to be in {mode} keys.")
    energy = row_traits(catalog)[rows, COLUMN["energy"]]
    if np.ptp(energy) >= 1:
        calm, wild = (catalog.tracks[rows[at]].title for at in (energy.argmin(), energy.argmax()))
        sentences.append(f"“{calm}” is the calmest track, and “{wild}” the most energetic.")
    return sentences


def _clear_tempos(catalog: Catalog, rows: Rows) -> np.ndarray:
    return catalog.sounds.measure("bpm")[rows[is_sure(catalog.sounds, "bpm", rows)]]


def _clear_keys(catalog: Catalog, rows: Rows) -> list[str]:
    keys = map(catalog.key, rows[is_sure(catalog.sounds, "key", rows)])
    return [key for key in keys if key]


def _listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def sentences_of(library: Library, catalog: Catalog, text: str) -> list[Sentence]:
    if len(text) > MOST_TEXT:
        raise QbdError(f"A text to trim can have at most {MOST_TEXT:,} characters.")
    return score_sentences(text, vocabulary(library, catalog).measured_grounding)
