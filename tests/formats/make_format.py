"""Makes format-N.zip: synthesised music, with a library and a backup as an old release wrote them.

usage: PYTHONPATH=A_CHECKOUT python -P tests/formats/make_format.py N

Format 5 is commit 82ec654, and format 16 is c7367a0. Modules are named as they were there.
"""

import json
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import Image

FORMAT = int(sys.argv[1])
ROOT = Path(f"/format-{FORMAT}")  # the library remembers this, so it names nobody's home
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


def old(module):
    return import_module(f"qbd_desktop.{module}")


def edit_sections(path):
    forms = old("library.structure.kept" if FORMAT == 5 else "features.structure.forms")
    form, name = old("structure.form"), old("audio.identity").fingerprint(path)
    store = old("library.store").Store(ROOT / "library")
    sections = form.Section(0, 5, "Opening", 0), form.Section(5, 12, "Close", 1)
    detail = 3 if FORMAT == 5 else 4
    forms.keep_edits(store, name, form.Form(sections, sections[0], "", detail, True))
    if FORMAT > 5:
        forms.choose_detail(store, name, detail)
    store.close()


def add_transcript(title, text):
    """Whisper would hear no words in tones."""
    store = old("library.store").Store(ROOT / "library")
    result = old("hearing.analysers").Result(data={"lines": [[text, 1.0]], "language": "english"})
    with store.writing() as db:
        query = "SELECT recording_id FROM tracks WHERE title = ?"
        old("library.lyrics").save_transcript(db, *db.execute(query, [title]).fetchone(), result)
    store.close()


def fill_format_16(slow, low, fast, faster):
    (MUSIC / "slow.lrc").write_text("[00:01.00]The ferry leaves at dawn\n")
    (MUSIC / "low.txt").write_text("A patient and glowing piece, played on an old harmonium.\n")
    (MUSIC / "drafts").mkdir()
    Image.new("RGB", (64, 64), "teal").save(MUSIC / "cover.png")
    (ROOT / "Captions.csv").write_text(f"path,caption\n{fast},a stampede of elk\n")
    qbd("folders", "--exclude", MUSIC / "drafts")
    qbd("scan")
    qbd("import", ROOT / "Captions.csv")
    qbd("playlist", "Set", "--add", fast, slow)
    qbd("playlist", "Set", "--add", low)
    qbd("covers", "lagoon", "--yes", slow)
    qbd("check")
    qbd("duplicates", "--not-same", fast, faster)
    qbd("edit", low, "--set", "composer=Ode Two", "--apply")
    add_transcript("Faster", "Run along the quay")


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
    if FORMAT >= 16:
        fill_format_16(slow, low, fast, faster)
    # Since format 5 a rejected word has become a thumb, and only measures are kept as rejections.
    proposing = ["--confidence", "1"] if FORMAT == 5 else ["--bpm", "replace"]
    (preview,) = qbd("tag", faster, *proposing)
    word = preview["changes"][0 if FORMAT == 5 else -1]["new"][0]
    qbd("tag", faster, *proposing, "--reject", word)
    qbd("tag", slow, fast, "--confidence", "1", "--bpm", "replace", "--apply")
    qbd("scan")
    qbd("backup", ROOT / "old.qbdbackup")
    (ROOT / "rejected.txt").write_text(word)
    for file in (ROOT / "library").iterdir():
        if not file.name.startswith("library.sqlite3"):
            file.unlink()
    shutil.make_archive(str(Path(__file__).with_name(ROOT.name)), "zip", ROOT)
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
