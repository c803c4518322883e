"""How closely the position follows what is heard, and whether a scan causes dropouts.

Plays through a private PulseAudio server with a null sink, and records its monitor. Needs the
pulseaudio, pulseaudio-utils and libasound2-plugins packages.
Run: python -m tests.benchmarks.playback
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

from qbd_desktop.audio.playback.player import Player
from tests.music import WESNOTH
from tests.speaker import RATE, frame_numbers, wait_for, write_counter


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def private_server(folder):
    socket = folder / "socket"
    (folder / "asound.conf").write_text("pcm.!default { type pulse }")
    variables = {
        "ALSA_CONFIG_PATH": str(folder / "asound.conf"),
        "PULSE_SERVER": f"unix:{socket}",
        "PULSE_RUNTIME_PATH": str(folder),
        "PULSE_STATE_PATH": str(folder),
    }
    sink = f"module-null-sink sink_name=out format=float32le rate={RATE} norewinds=1"
    protocol = f"module-native-protocol-unix socket={socket} auth-anonymous=1 auth-cookie-enabled=0"
    server = "pulseaudio", "-n", "--exit-idle-time=-1", "-L", sink, "-L", protocol
    with patch.dict(os.environ, variables), running(*server, stderr=subprocess.DEVNULL):
        wait_for(socket.exists)
        yield


def record(path):
    """In a process of its own: saves the monitor, and when each piece of it arrived."""
    command = "parec", "-d", "out.monitor", "--format=float32le", "--latency-msec=5"
    pieces, arrivals, stop = [], [], threading.Event()
    threading.Thread(target=lambda: (sys.stdin.read(), stop.set()), daemon=True).start()
    with running(*command, f"--rate={RATE}", stdout=subprocess.PIPE) as recorder:
        while not stop.is_set():
            pieces.append(np.frombuffer(recorder.stdout.read(256 * 8), np.float32).reshape(-1, 2))
            arrivals.append(time.perf_counter())
            if len(pieces) == 1:
                print(flush=True)
    np.savez(path, pieces=pieces, arrivals=arrivals)


def listen_to(folder, counter, seconds):
    command = sys.executable, "-m", "tests.benchmarks.playback", folder / "heard.npz"
    player, readings = Player(), []
    with running(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        player.load(counter)
        wait_for(lambda: player.length)
        player.play()
        wait_for(lambda: player.position > 0)
        while (position := player.position) < seconds:
            assert player.playing
            readings.append((time.perf_counter(), position))
            time.sleep(0.016)
        recorder.stdin.close()
        recorder.wait()
    player.close()
    with np.load(folder / "heard.npz") as heard:
        pieces, arrivals = heard["pieces"], heard["arrivals"]
    # The recorder can only be late, so its earliest arrivals give the sink's own clock.
    ends = np.arange(1, len(pieces) + 1) * 256 / RATE
    times = np.percentile(arrivals - ends, 5) + np.arange(len(pieces) * 256) / RATE
    samples = pieces.reshape(-1, 2)
    sounding, numbers = np.flatnonzero(samples[:, 0]), frame_numbers(samples)
    when, shown = np.array(readings).T
    errors = np.abs(shown - np.interp(when, times[sounding], numbers / RATE)) * 1000
    breaks = (np.diff(numbers) != 1) | (np.diff(sounding) != 1)
    return {
        "error_median_ms": float(np.median(errors)),
        "error_worst_ms": float(errors.max()),
        "dropouts": float(breaks.sum()),
    }


@contextmanager
def busy(folder):
    """A scan, and two threads of pure Python beside the player."""
    stop = threading.Event()

    def spin():
        while not stop.is_set():
            sum(range(1000))

    for _ in range(2):
        threading.Thread(target=spin, daemon=True).start()
    scan = sys.executable, "-m", "qbd_desktop", "--library", folder / "library", "scan", WESNOTH
    with running(*scan, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        yield
    stop.set()


def run(seconds=15):
    with tempfile.TemporaryDirectory() as name, private_server(folder := Path(name)):
        counter = write_counter(folder / "counter.wav", seconds + 5)
        found = {"idle": listen_to(folder, counter, seconds)}
        with busy(folder):
            found["scanning"] = listen_to(folder, counter, seconds)
    return {f"{state}_{key}": value for state in found for key, value in found[state].items()}


if __name__ == "__main__":
    if sys.argv[1:]:
        record(sys.argv[1])
    else:
        print(json.dumps({key: round(value, 1) for key, value in run().items()}))
