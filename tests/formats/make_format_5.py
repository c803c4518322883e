"""Makes format-5.zip: synthesised music, with a library and a backup as commit 82ec654 wrote them.

usage: PYTHONPATH=A_CHECKOUT_OF_82ec654 python -P tests/formats/make_format_5.py
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path("/format-5")  # the library remembers this, so it names nobody's home
MUSIC, RATE = ROOT / "music", 16000
TIME = np.arange(12 * RATE) / RATE


def chords(root):
    notes = root * 2 ** (np.array([0, 3, 7, 12]) / 12)
    return sum(np.sin(2 * np.pi * note * TIME) for note in notes) * np.exp(-(TIME % 2)) / 5


def drums(bpm):
    since = TIME % (60 / bpm)
    noise = np.random.default_rng(bpm).uniform(-1, 1, len(TIME))
    return (np.sin(2 * np.pi * 60 * since) + noise) * np.exp(-25 * since) / 2


def song(name, samples, **tags):
    options = [part for key, value in tags.items() for part in ("-metadata", f"{key}={value}")]
    source = ["-f", "f32le", "-ar", str(RATE), "-i", "-"]
    command = ["ffmpeg", "-v", "error", *source, "-b:a", "16k", *options, MUSIC / name]
    subprocess.run(command, input=samples.astype("<f4").tobytes(), check=True)
    return MUSIC / name


def qbd(*arguments):
    command = [sys.executable, "-P", "-m", "qbd_desktop", "--library", ROOT / "library", "--json"]
    done = subprocess.run([*command, *arguments], check=True, stdout=subprocess.PIPE)
    return [json.loads(line) for line in done.stdout.splitlines()]


def edit_sections(path):
    from qbd_desktop.library.structure.kept import keep_edits

    from qbd_desktop.audio.identity import fingerprint
    from qbd_desktop.library.store.database import Store
    from qbd_desktop.structure.form import Form, Section

    store = Store(ROOT / "library")
    sections = Section(0, 5, "Opening", 0), Section(5, 12, "Close", 1)
    keep_edits(store, fingerprint(path), Form(sections, sections[0], "", 3, True))
    store.close()


def main():
    MUSIC.mkdir(parents=True)
    slow = song("slow.mp3", chords(220), title="Löv", artist="Anna", album="Air", TBPM=77)
    low = song("low.ogg", chords(147), title="Low", artist="Anna", album="Air", composer="Ode")
    fast = song("fast.m4a", drums(128), title="Fast", artist="Bo", genre="Polka", tmpo=77)
    faster = song("faster.opus", drums(140), title="Faster", artist="Bo")
    song("disc.mp3", np.concatenate([chords(262), drums(100)]))
    (MUSIC / "disc.cue").write_text(
        'FILE "disc.mp3" MP3\nTRACK 01 AUDIO\nTITLE "One"\nINDEX 01 00:00:00\n'
        'TRACK 02 AUDIO\nTITLE "Two"\nINDEX 01 00:12:00\n'
    )
    (ROOT / "Harbour.m3u").write_text(f"{faster}\n{low}\n")
    qbd("scan", MUSIC)
    qbd("teach", "sunday", "--yes", slow, low, "--no", fast)
    qbd("note", low, "--set", "for the closing credits")
    qbd("import", ROOT / "Harbour.m3u")
    qbd("search", "calm", "--like", slow, "--save", "Evenings")
    qbd("axes", "--add", "icy", "fiery")
    edit_sections(slow)
    (preview,) = qbd("tag", faster, "--confidence", "1")
    word = preview["changes"][0]["new"][0]
    qbd("tag", faster, "--confidence", "1", "--reject", word)
    qbd("tag", slow, fast, "--confidence", "1", "--bpm", "replace", "--apply")
    qbd("scan")
    qbd("backup", ROOT / "old.qbdbackup")
    (ROOT / "rejected.txt").write_text(word)
    for file in (ROOT / "library").iterdir():
        if not file.name.startswith("library.sqlite3"):
            file.unlink()
    shutil.make_archive(str(Path(__file__).with_name("format-5")), "zip", ROOT)
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
