"""From features to lettered sections and the one that stands for the track."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from qbd_desktop.dsp import unit
from qbd_desktop.structure.boundaries import Grid, TimeSeries, find_boundaries, novelty_curve
from qbd_desktop.structure.features import Features, pooled
from qbd_desktop.structure.form import USUAL_DETAIL, Form, Section, Sections, letter, sections_named
from qbd_desktop.structure.spectrogram import Floats

_WEAKEST_FACTOR = 0.2
_SAME_MUSIC = 0.45
_SAME_SOUND = 0.2  # a squared distance between two sections' mean timbres
VERSION = 1  # raise it when the same audio would get other sections
SHORTEST_TRACK = 8.0
_NO_CURVE = TimeSeries(0.0, 1.0, np.zeros(0, np.float32))
_WORTH_HEARING = 10.0  # seconds
_CHORUS_BONUS, _SUMMARY_BONUS = 0.5, 0.15


def section_similarity(grid: Grid, spans: list[slice]) -> Floats:
    """Partly whether two sections sound alike on average, partly whether one retraces the other."""
    # A repeat at a slightly different tempo wanders off its diagonal.
    passages = np.maximum.reduce([np.roll(grid.passages, shift, axis=1) for shift in (-1, 0, 1)])
    retraced = np.eye(len(spans), dtype=np.float32)
    for (row, first), (column, second) in combinations(enumerate(spans), 2):
        retraced[row, column] = retraced[column, row] = best_diagonal(passages[first, second])
    means = np.array([grid.timbres[span].mean(axis=0) for span in spans])
    # A distance, not an angle: the mean of the music that fills most of a track is near zero.
    alike = np.exp(-((means[:, None] - means) ** 2).sum(axis=2) / _SAME_SOUND)
    return ((retraced + alike) / 2).clip(0, 1)


def best_diagonal(block: Floats) -> float:
    rows, columns = block.shape
    diagonal = np.arange(columns) - np.arange(rows)[:, None] + rows - 1
    sums = np.bincount(diagonal.ravel(), block.ravel())
    # Half a repeat still counts for something, but a scrap of one does not.
    return float(sums.max() / (min(rows, columns) ** 0.75 * max(rows, columns) ** 0.25))


def clusters(similarity: Floats) -> list[int]:
    """A number for each section, counting up in order of first appearance.

    The matrix is factorised as Cooper and Foote do. Their next step, one factor to a cluster,
    mixes up clusters of equal size, so sections are instead joined by their loadings.
    """
    strengths, factors = np.linalg.eigh(similarity)
    kept = strengths > _WEAKEST_FACTOR
    loadings = unit(factors[:, kept] * np.sqrt(strengths[kept]))
    links = loadings @ loadings.T
    np.fill_diagonal(links, -np.inf)
    owners = np.arange(len(links))
    while links.max() > _SAME_MUSIC:
        keeper, joiner = sorted(np.unravel_index(links.argmax(), links.shape))
        sizes = [(owners == keeper).sum(), (owners == joiner).sum()]
        links[keeper] = links[:, keeper] = np.average(links[[keeper, joiner]], 0, sizes)
        links[joiner] = links[:, joiner] = -np.inf
        owners[owners == joiner] = keeper
    return np.unique(owners, return_inverse=True)[1].tolist()


@dataclass(frozen=True)
class Analysis:
    form: Form
    novelty: TimeSeries = _NO_CURVE
    typicality: TimeSeries = _NO_CURVE  # how well each moment stands for the whole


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


def summary(sections: Sections, typicality: TimeSeries) -> Section:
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


def best_passage(
    form: Form, typicality: TimeSeries, duration: float, seconds: float
) -> tuple[float, float]:
    """The most typical stretch of this length that begins with a section, and better a chorus."""
    latest = max(0.0, duration - seconds)
    times, worth = typicality.times, typicality.values / typicality.values.max(initial=1e-9)
    favoured = [(section, _CHORUS_BONUS) for section in sections_named(form.sections, "chorus")]
    for section, bonus in [*favoured, *([(form.summary, _SUMMARY_BONUS)] if form.summary else [])]:
        worth = worth + bonus * ((times >= section.start) & (times < section.end))

    def merit(start: float) -> float:
        # People judge a clip by how it begins.
        inside = (times >= start) & (times < start + seconds)
        return float(worth[inside] @ (2 - (times[inside] - start) / seconds))

    starts = [section.start for section in form.sections if section.start <= latest]
    start = max(starts, key=merit, default=latest / 2)
    return start, min(start + seconds, duration)


def _typicality(features: Features, grid: Grid) -> TimeSeries:
    alike = grid.passages.clip(0).mean(axis=1)
    power = pooled(features.power[features.sounding(), None], round(grid.step / features.step))
    # Quiet passages resemble each other very well, but nobody knows a song by them.
    loudness = (power[:, 0] / power.max()) ** 0.25
    return TimeSeries(grid.start, grid.step, (1 + alike / max(alike.max(), 1e-6)) * loudness)


def _why_no_sections(features: Features) -> str:
    rows = features.sounding()
    seconds = (rows.stop - rows.start) * features.step
    if not seconds and features.duration >= SHORTEST_TRACK:
        return "This track is silent, so it has no sections."
    if seconds < SHORTEST_TRACK:
        return f"This track is too short for sections, which need {SHORTEST_TRACK:g} s of sound."
    return ""
