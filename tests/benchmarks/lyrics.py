"""Searching a library in which every track has lyrics, and transcribing against faster-whisper.

usage: python -m tests.benchmarks.lyrics LIBRARY
       python -m tests.benchmarks.lyrics --against PYTHON MODEL SONG...

PYTHON is that of an environment with faster-whisper, and MODEL is `base` or a folder that holds it
in that program's format. A song's true lines may lie beside it, in a .txt file of the same name.
"""

import gc
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from qbd_desktop.features.lyrics.lines import likeness_to
from qbd_desktop.features.search.context import guesser_for
from qbd_desktop.features.search.ranking import search, warm_up
from qbd_desktop.hearing.analysers import TRANSCRIPT, TrackToRead
from qbd_desktop.hearing.whisper import whisper_in
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.lyrics import save_meaning, save_own, words_of
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.models.registry import Models
from qbd_desktop.tags.lyrics import Line, Lyrics

BASELINE = """
import json, sys, time
from faster_whisper import WhisperModel
model = WhisperModel(sys.argv[1], cpu_threads=1, compute_type="int8")
started = time.process_time()
texts = [" ".join(part.text for part in model.transcribe(song)[0]) for song in sys.argv[2:]]
print(json.dumps([time.process_time() - started, texts]))
"""


def fill(library):
    """20 lines of 7 words each, half of them sung twice, by Zipf's law over 20,000 words."""
    random, vocabulary = (
        np.random.default_rng(0),
        library.models.path("tokenizer").read_text("utf-8"),
    )
    known = [word for word in json.loads(vocabulary)["model"]["vocab"] if word.isalpha()]
    words = np.array([word for word in known if word.isascii() and len(word) > 1][:20_000], object)
    shares = np.cumsum(1 / np.arange(2, len(words) + 2))
    with library.store.writing() as db:
        db.execute("DELETE FROM lyrics")
        for track_id in library.catalog().ids.tolist():
            chosen = words[np.searchsorted(shares, random.random((20, 7)) * shares[-1])]
            texts = [*map(" ".join, chosen)]
            lines = [Line(text, 6.0 * at) for at, text in enumerate(texts + texts[10:])]
            save_own(db, track_id, Lyrics(lines, "lrc", "english"))
        for (lyrics_id,) in db.execute("SELECT id FROM lyrics").fetchall():
            save_meaning(db, lyrics_id, random.normal(size=384) / 384**0.5)
    return texts


def searching(folder):
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "library"))
        plain = in_new_process("--time", copy)
        library = Library(copy, Models())
        lines = fill(library)
        library.store.close()
        figures = in_new_process("--time", copy, *lines[:10])
    figures["more memory than without lyrics (MB)"] = figures.pop("memory") - plain["memory"]
    return figures


def in_new_process(*arguments):
    command = [sys.executable, "-m", "tests.benchmarks.lyrics", *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def timed(folder, lines):
    gc.disable()  # as in the window
    library, figures = Library(folder, Models()), {}
    warm_up(library, catalog := library.catalog())
    guesser_for(library).warm_up()
    asked = {
        "a line": [f'lyrics:"{line}"' for line in lines],
        "a misheard line": [f'lyrics:"{line.replace(" ", "y ", 2)}"' for line in lines],
        "a line of the commonest words": ['lyrics:"the of and in to was he"', "lyrics:the"],
        "a subject": ["songs about leaving home", "slow songs about the sea, before 1990"],
        "a language": ["in english"],
    }
    for name, texts in asked.items() if lines else ():
        times, found = [], []
        for text in texts:
            started = time.process_time()
            found.append(search(library, catalog, text).rows[:1].tolist() == [len(catalog) - 1])
            times.append(1000 * (time.process_time() - started))
        figures[f"{name}, slowest (CPU ms)"] = max(times)
        if name.endswith("line"):
            figures[f"{name}, share found first"] = float(np.mean(found))
    return figures | {"memory": psutil.Process().memory_info().rss / 1e6}


def against(python, model, songs):
    (models := Models()).fetch(names=TRANSCRIPT.models)
    printed = subprocess.check_output([python, "-c", BASELINE, model, *songs])
    their_seconds, theirs = json.loads(printed)
    transcribe, ours = TRANSCRIPT.load(), []
    whisper_in(models.folder)
    started = time.process_time()
    for song in songs:
        *_, result = transcribe(TrackToRead(song, 0.0, None, None), models)
        ours.append(" ".join(text for text, _ in result.data["lines"]))
    seconds = time.process_time() - started
    figures = {"QBD (CPU s)": seconds, "faster-whisper (CPU s)": their_seconds}
    figures["times as fast"] = their_seconds / seconds
    for name, texts in (("QBD", ours), ("faster-whisper", theirs)):
        found = [
            likeness_to(words_of(line), [" ".join(words_of(text))])[0] >= GOOD
            for song, text in zip(songs, texts, strict=True)
            if song.with_suffix(".txt").exists()
            for line in set(song.with_suffix(".txt").read_text("utf-8").splitlines())
            if len(line.split()) >= 5
        ]
        figures |= {f"{name}, share of lines found": float(np.mean(found))} if found else {}
    return figures


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--against", python, model, *songs]:
            print(json.dumps(against(python, model, [*map(Path, songs)])))
        case ["--time", folder, *lines]:
            print(json.dumps(timed(Path(folder), lines)))
        case [folder]:
            print(json.dumps(searching(Path(folder))))
        case _:
            sys.exit(__doc__)
