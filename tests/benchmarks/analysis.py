"""A scan and its first listen beside the peer's recipe, and what hearing only excerpts costs.

    python -m tests.benchmarks.analysis [--timed N] [--compared N] [FILE...]

The recipe is AudioMuse-AI's tagging step, rebuilt: librosa.load, beat_track, rms, chroma_cqt, and
the unpruned MSD network on every patch. Both sides run on one thread, warmed up, in CPU time.
"""

import argparse
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import av
import librosa
import numpy as np
import onnxruntime
from threadpoolctl import threadpool_limits

from qbd_desktop.audio.decoding import blocks, probe
from qbd_desktop.disk import AUDIO_SUFFIXES
from qbd_desktop.features.scan import listing, workers
from qbd_desktop.features.scan.listening import analyse, listen
from qbd_desktop.hearing.analysers import FIRST_LISTEN
from qbd_desktop.hearing.excerpts import LEVEL
from qbd_desktop.hearing.networks import hear_patches
from qbd_desktop.hearing.spectra import PATCH_FRAMES, RATE, mel_frames
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.models.fetching import download_to
from qbd_desktop.models.graph import Graph
from qbd_desktop.models.musicnn_weights import read_networks
from qbd_desktop.models.registry import MODELS, Models
from qbd_desktop.runtime.children import Child
from tests.music import FRETS, WESNOTH, ffmpeg

ENCODINGS = {
    "mp3": ("mp3", "-b:a", "256k"),
    "flac": ("flac", "-sample_fmt", "s16"),
    "aac": ("m4a", "-b:a", "256k"),
    "vorbis": ("ogg", "-q:a", "6"),
}


def full_length_tracks(folders=(WESNOTH, FRETS)):
    found = (file for folder in folders for file in folder.rglob("*"))
    files = [file for file in found if file.suffix[1:].lower() in AUDIO_SUFFIXES]
    return [file for file in sorted(files) if probe(file).duration >= 120]


def unpruned_session(folder):
    """The MSD network, layer for layer as its authors wrote it."""
    wheel = folder / MODELS["ear"].download.file
    download_to(MODELS["ear"].download, wheel, lambda received: None)
    network, graph = read_networks(wheel)[0], Graph()

    def convolve(image, layer, kernel, **padding):
        rectified = graph("Relu", graph("Conv", image, kernel, layer.bias, **padding))
        scaled = graph("Mul", rectified, layer.scale[:, None, None])
        return graph("Add", scaled, layer.shift[:, None, None])

    image = graph("Add", graph("Mul", "patch", network.input_scale), network.input_shift)
    image, front = graph("Unsqueeze", image, [0, 1]), []
    for layer in network.timbral + network.temporal:
        taps, width, _ = layer.kernel.shape
        kernel = layer.kernel.transpose(2, 0, 1)[:, None]
        responses = convolve(image, layer, kernel, pads=[(taps - 1) // 2, 0, taps // 2, 0])
        front.append(graph("MaxPool", responses, kernel_shape=[1, 97 - width]))
    features = [graph("Concat", *front, axis=1)]
    for number, layer in enumerate(network.middle):
        kernel = layer.kernel.transpose(2, 1, 0)[..., None]
        change = convolve(features[-1], layer, kernel, pads=[3, 0, 3, 0])
        features.append(graph("Add", change, features[-1]) if number else change)
    joined = graph("Concat", *features, axis=1)
    pools = (graph(pool, joined, axes=[2]) for pool in ("ReduceMax", "ReduceMean"))
    pooled = graph("Reshape", graph("Concat", *pools, axis=3), [-1, 2])
    pooled = graph("Add", graph("Mul", pooled, network.pooled_scale), network.pooled_shift)
    dense = network.dense
    hidden = graph("MatMul", graph("Reshape", pooled, [-1]), dense.kernel.reshape(-1, 200))
    hidden = graph("Relu", graph("Add", hidden, dense.bias))
    hidden = graph("Add", graph("Mul", hidden, dense.scale), dense.shift)
    logits = graph("Add", graph("MatMul", hidden, network.output_kernel), network.output_bias)
    graph("Sigmoid", logits, name="tags")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = graph.serialised("", {"patch": [PATCH_FRAMES, 96]}, {"tags": [50]})
    return onnxruntime.InferenceSession(model, options)


def peer_load(path):
    if path.suffix != ".m4a":
        return librosa.load(path, sr=RATE)[0]
    with av.open(str(path)) as container:  # librosa cannot open AAC
        resampler = av.AudioResampler("flt", "mono", RATE)
        frames = (out for frame in container.decode(audio=0) for out in resampler.resample(frame))
        return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def peer_analysis(samples, session):
    librosa.beat.beat_track(y=samples, sr=RATE)
    librosa.feature.rms(y=samples)
    librosa.feature.chroma_cqt(y=samples, sr=RATE)
    mel = librosa.feature.melspectrogram(y=samples, sr=RATE, n_fft=512, hop_length=256, n_mels=96)
    patches = all_patches(np.log10(1 + 10_000 * mel.T))
    return np.mean([session.run(None, {"patch": patch})[0] for patch in patches], axis=0)


def all_patches(frames):
    count = len(frames) // PATCH_FRAMES
    return np.ascontiguousarray(frames[: count * PATCH_FRAMES]).reshape(count, PATCH_FRAMES, -1)


def scan_seconds(library, folder, child, first_listen=False):
    """What one pass of a scan does for each file: tags, hashes, the analysers, and the store.

    The scan is lent a child that is already running, since it starts its own once for all files.
    """

    def clock():
        return time.process_time() + child.call(time.process_time)

    add_folders(library.store, [folder])
    lent = {"attribute": "Child", "new": lambda: nullcontext(child)}
    with mock.patch.object(listing, **lent), mock.patch.object(workers, **lent):
        began = clock()
        listing.list_files(library.store)
        heard = workers.listen_to_waiting(library, workers.Pace(1), first_listen=first_listen)
        seconds = clock() - began
    assert heard == len(list(folder.iterdir())) and library.catalog().heard.all()
    assert library.catalog().provisional.any() == first_listen
    return seconds


def encode(tracks, folder, suffix, *options):
    folder.mkdir()
    paths = [folder / f"{number}.{suffix}" for number in range(len(tracks))]
    for track, path in zip(tracks, paths, strict=True):
        ffmpeg("-i", track, "-vn", "-ac", 2, "-ar", 44100, *options, path)
    return paths


def speed(tracks, models):
    figures = {}
    with tempfile.TemporaryDirectory() as name, Child(background=False) as child:
        scratch = Path(name)
        session = unpruned_session(scratch)
        libraries = at_once, in_two = [Library(scratch / name, models) for name in ("one", "two")]
        (warm_up,) = encode(tracks[:1], scratch / "warm-up", "flac", "-t", 30)
        peer_analysis(peer_load(warm_up), session)
        for library in libraries:
            scan_seconds(library, warm_up.parent, child)
        for codec, encoding in ENCODINGS.items():
            paths = encode(tracks, scratch / codec, *encoding)
            ours, loading, rest = scan_seconds(at_once, scratch / codec, child), 0, 0
            first = scan_seconds(in_two, scratch / codec, child, first_listen=True)
            second = scan_seconds(in_two, scratch / codec, child)
            for path in paths:
                began = time.process_time()
                samples = peer_load(path)
                loaded = time.process_time()
                peer_analysis(samples, session)
                loading, rest = loading + loaded - began, rest + time.process_time() - loaded
            figures[f"{codec}.seconds"] = ours / len(tracks)
            figures[f"{codec}.peer_seconds"] = (loading + rest) / len(tracks)
            figures[f"{codec}.peer_loading_seconds"] = loading / len(tracks)
            figures[f"{codec}.times_as_fast"] = (loading + rest) / ours
            figures[f"{codec}.first_listen_seconds"] = first / len(tracks)
            figures[f"{codec}.first_listen_times_as_fast"] = (loading + rest) / first
            figures[f"{codec}.both_passes_over_one"] = (first + second) / ours
        for library in libraries:
            library.store.close()
    figures["timed.mean_track_seconds"] = np.mean([probe(track).duration for track in tracks])
    return figures


def detectors_of_all_patches(path, model):
    samples = np.concatenate(list(blocks(path, RATE, 1)))[:, 0]
    samples *= 10 ** (LEVEL / 20) / samples.std()
    return hear_patches(model, all_patches(mel_frames(samples)))[0].mean(axis=0)


def agreement(ours, full):
    def top_ten(scores):
        return set(np.argsort(scores)[-10:])

    overlaps = [len(top_ten(a) & top_ten(b)) / 10 for a, b in zip(ours, full, strict=True)]
    correlations = [np.corrcoef(a, b)[0, 1] for a, b in zip(ours.T, full.T, strict=True)]
    return {"top_ten_overlap": np.mean(overlaps), "median_correlation": np.median(correlations)}


def cost(tracks, models):
    model = models.path("ear")
    ours = np.array([listen(track, models).detectors for track in tracks])
    full = np.array([detectors_of_all_patches(track, model) for track in tracks])
    ours = ours[:, : full.shape[1]]
    first = [next(analyse(track, 0, None, FIRST_LISTEN, models))[1].detectors for track in tracks]
    kept = {f"first_listen.{name}": at for name, at in agreement(np.array(first), ours).items()}
    return agreement(ours, full) | kept | {"compared.tracks": len(tracks)}


def run(tracks=None, timed=4, compared=100, models=None) -> dict[str, float]:
    """Times `timed` of the tracks in each format, and compares `compared` with all patches."""
    models = models or Models()
    models.fetch()
    tracks = tracks or full_length_tracks()

    def spread(count):
        count = min(count, len(tracks))
        return [tracks[(2 * number + 1) * len(tracks) // (2 * count)] for number in range(count)]

    with threadpool_limits(1):
        figures = speed(spread(timed), models) if timed else {}
        figures |= cost(spread(compared), models) if compared else {}
    return {name: float(value) for name, value in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tracks", nargs="*", type=Path)
    parser.add_argument("--timed", type=int, default=4)
    parser.add_argument("--compared", type=int, default=100)
    for figure, value in run(**vars(parser.parse_args())).items():
        print(f"{figure:36}{value:9.3f}")
