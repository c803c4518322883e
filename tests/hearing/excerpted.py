import numpy as np

from qbd_desktop.hearing.excerpts import Clip, Excerpts, plan_passages
from qbd_desktop.hearing.spectra import RATE


def excerpts_of(samples):
    """The passages that a scan would decode."""
    samples, duration = samples.astype(np.float32), len(samples) / RATE

    def decode(passage):
        part = samples[round(passage.start * RATE) : round(passage.end * RATE)]
        return Clip(passage.start, part, passage.excerpts)

    return Excerpts(list(map(decode, plan_passages(duration))), duration, decode)
