import re
import subprocess

import pytest

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.library.catalog.loudness import TARGET, level_of
from tests.music import ffmpeg

TREATMENTS = {
    "mono": "pan=mono|c0=c0",
    "wide": "adelay=0|30",
    "inverse sides": "pan=stereo|c0=c0|c1=-1*c0",
    "left only": "pan=stereo|c0=c0",
    "bass": "lowpass=120",
    "treble": "highpass=2000",
    "half quiet": "volume=-30dB:enable='lt(t,6)'",
}


def lufs_on_two_speakers(path):
    meter = "ebur128=dualmono=true:framelog=verbose"
    command = ["ffmpeg", "-nostdin", "-i", path, "-af", meter, "-f", "null", "-"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return float(re.findall(r"I: +(\S+) LUFS", said)[-1])


def test_a_scan_alone_evens_out_loudness_and_a_check_agrees(qbd, library, collection, tmp_path):
    (folder := tmp_path / "treated").mkdir()
    for name, treatment in TREATMENTS.items():
        source = collection / "music" / "muldjord" / "chaos_god.flac"
        ffmpeg("-i", source, "-af", treatment, "-sample_fmt", "s16", folder / f"{name}.flac")
    scan(library, [folder])
    wanted = [TARGET - lufs_on_two_speakers(track.path) for track in library.catalog().tracks]

    def gains():
        return [level_of(library.store, library.catalog(), row).gain for row in range(len(wanted))]

    assert gains() == pytest.approx(wanted, abs=0.7)
    assert qbd("check").status == 0
    assert gains() == pytest.approx(wanted, abs=0.15)
