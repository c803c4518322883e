import numpy as np

from qbd_desktop.hearing.excerpts import Clip, Excerpts, plan_passages
from qbd_desktop.hearing.spectra import RATE


def excerpts_of(samples):
    """The passages that a scan would decode."""
    samples, duration = samples.astype(np.float32), len(samples) / RATE
    clips = [
        Clip(each.start, samples[round(each.start * RATE) : round(each.end * RATE)], each.excerpts)
        for each in plan_passages(duration)
    ]
    return Excerpts(clips, duration)
