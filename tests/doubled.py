"""One piece of Debian's music in several encodings and edits, among tracks that are not it."""

import shutil

from qbd_desktop.features.scan.scan import scan
from tests.faulty import cut_short
from tests.music import FRETS, ffmpeg, require_music


def add_copies(library, folder):
    require_music()
    (folder / "spare").mkdir(parents=True)
    song, small = FRETS / "sectoid/Feelings/song.ogg", ("-b:a", "32k")

    def make(name, *options, source=("-i", folder / "true.flac")):
        ffmpeg(*source, *options, "-map_metadata", -1, folder / name)

    def part(path, start=60):
        return "-ss", start, "-t", 24, "-i", path

    # The hiss fills the treble that Vorbis dropped.
    hiss = ("-filter_complex", "anoisesrc=a=0.02:r=44100:d=24:s=1[n];[0][n]amix")
    make("true.flac", *hiss, "-sample_fmt", "s16", source=part(song))
    make("small.mp3", "-af", "adelay=4500:all=1,volume=-6dB", *small)
    make("fake.flac", "-sample_fmt", "s16", source=("-i", folder / "small.mp3"))
    shutil.copy(folder / "true.flac", folder / "spare/true.flac")
    make("cut.mp3", "-b:a", "256k")
    cut_short(folder / "cut.mp3", 0.7)
    make("clean.mp3", "-af", "volume=0:enable='between(t,10,10.5)'")
    make("radio.mp3", "-af", "aselect='not(between(t,9,15))',asetpts=N/SR/TB")
    make("faster.mp3", "-af", "atempo=1.03")
    make("later.mp3", source=part(song, 130))
    make("remix.mp3", *part(song.with_name("guitar.ogg")), "-filter_complex", "amix")
    scan(library, [folder])
    return folder
