"""From features to lettered sections and the one that stands for the track."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from qbd_desktop.structure.boundaries import Curve, Grid, find_boundaries, novelty_curve
from qbd_desktop.structure.clustering import clusters, section_similarity
from qbd_desktop.structure.features import Features, pooled
from qbd_desktop.structure.form import USUAL_DETAIL, Form, Section, Sections, letter

VERSION = 1  # raise it when the same audio would get other sections
SHORTEST_TRACK = 8.0
_NO_CURVE = Curve(0.0, 1.0, np.zeros(0, np.float32))
_WORTH_HEARING = 10.0  # seconds


@dataclass(frozen=True)
class Analysis:
    form: Form
    novelty: Curve = _NO_CURVE
    typicality: Curve = _NO_CURVE  # how well each moment stands for the whole


def analyse(features: Features, detail: int = USUAL_DETAIL) -> Analysis:
    if reason := _why_no_sections(features):
        return Analysis(Form(note=reason, detail=detail))
    grid = Grid.of(features, detail)
    novelty = novelty_curve(grid)
    times = [0.0, *find_boundaries(features, grid, novelty), round(features.duration, 3)]
    spans = list(pairwise(times))
    groups = clusters(section_similarity(grid, [grid.frames(*span) for span in spans]))
    sections = tuple(
        Section(start, end, letter(group), group)
        for (start, end), group in zip(spans, groups, strict=True)
    )
    typicality = _typicality(features, grid)
    return Analysis(Form(sections, summary(sections, typicality), "", detail), novelty, typicality)


def summary(sections: Sections, typicality: Curve) -> Section:
    """The most typical section of the music that takes up most of the track."""
    seconds: dict[str, float] = defaultdict(float)
    for section in sections:
        seconds[section.label] += section.duration
    times = typicality.times

    def merit(section: Section) -> float:
        inside = typicality.values[(times >= section.start) & (times < section.end)]
        typical = float(inside.sum()) * typicality.step / section.duration
        return seconds[section.label] * typical * min(1.0, section.duration / _WORTH_HEARING)

    return max(sections, key=merit)


def _typicality(features: Features, grid: Grid) -> Curve:
    alike = grid.passages.clip(0).mean(axis=1)
    power = pooled(features.power[features.sounding(), None], round(grid.step / features.step))
    # Quiet passages resemble each other very well, but nobody knows a song by them.
    loudness = (power[:, 0] / power.max()) ** 0.25
    return Curve(grid.start, grid.step, (1 + alike / max(alike.max(), 1e-6)) * loudness)


def _why_no_sections(features: Features) -> str:
    rows = features.sounding()
    seconds = (rows.stop - rows.start) * features.step
    if not seconds and features.duration >= SHORTEST_TRACK:
        return "This track is silent, so it has no sections."
    if seconds < SHORTEST_TRACK:
        return f"This track is too short for sections, which need {SHORTEST_TRACK:g} s of sound."
    return ""
