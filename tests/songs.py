"""Lyrics for some of the collection's clips."""

from pathlib import Path

import mutagen

TRAIN = [
    "The engine waits beside the station wall",
    "The whistle blows across the frozen plain",
    "The iron wheels go rolling down the track",
    "I ride the midnight train and don't look back",
]
SEA = [
    "The waves are breaking on the harbour stones",
    "We raise the sail and follow with the tide",
    "Salt on the wind and water deep and wide",
]
HOME = [
    "I packed my bags and kissed my mother goodbye",
    "I shut the door of the house where I was born",
    "And I will never see my old town again",
]
FRENCH = ["Je marche seul dans la nuit", "Et je pense encore à toi", "Mon cœur est lourd ce soir"]


def add_lyrics(library):
    """Puts .lrc files beside four clips and a language tag in a fifth. Names the four."""
    paths = sorted((track.path for track in library.catalog().tracks), key=lambda p: ".flac" in p)
    songs = {"train": TRAIN, "sea": SEA, "home": HOME, "french": FRENCH}
    for path, lines in zip(paths, songs.values(), strict=False):
        text = "\n".join(f"[00:{3 * number:02}.00]{line}" for number, line in enumerate(lines))
        Path(path).with_suffix(".lrc").write_text(text, "utf-8")
    tagged = mutagen.File(paths[-1])
    tagged["LANGUAGE"] = "deu"
    tagged.save()
    return dict(zip(paths, songs, strict=False))
