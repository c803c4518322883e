import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.structure import form as editing
from qbd_desktop.structure.boundaries import checkerboard
from qbd_desktop.structure.form import DETAILS, Section
from qbd_desktop.structure.sections import analyse, clusters
from qbd_desktop.structure.similarity import compare
from tests.pieces import RATE, build_piece, features_of, has_right_letters


@pytest.fixture(scope="module")
def rondo():
    samples, boundaries = build_piece("ABACABA")
    return features_of(samples), boundaries


def tones(*parts):
    times = [(hz, np.arange(int(seconds * RATE)) / RATE) for hz, seconds in parts]
    return np.concatenate([0.3 * np.sin(2 * np.pi * hz * each) for hz, each in times])


def test_the_checkerboard_peaks_where_two_blocks_meet():
    side = np.repeat([0, 1], [30, 50])
    novelty = checkerboard(np.equal.outer(side, side).astype(np.float32), 10)
    assert novelty.argmax() == 30
    assert novelty[50] == pytest.approx(0, abs=1e-5)


def test_clusters_of_equal_size_are_told_apart():
    truth = [0, 1, 2, 0, 2, 1]
    assert clusters(0.2 + 0.8 * np.equal.outer(truth, truth)) == truth


def test_a_rondo_of_real_music(rondo):
    features, boundaries = rondo
    form = analyse(features).form
    assert "".join(section.label for section in form.sections) == "ABACABA"
    assert [section.end for section in form.sections] == pytest.approx(boundaries[1:], abs=1)
    assert form.summary.label == "A"


@pytest.mark.parametrize("shape", ["ABACABA", "AABA", "ABABCB"])
def test_repeats_that_are_not_exact_get_the_same_letter(shape):
    samples, boundaries = build_piece(shape, vary=np.random.default_rng(1))
    sections = analyse(features_of(samples)).form.sections
    assert has_right_letters(sections, shape, boundaries)
    assert all(min(abs(each.end - time) for each in sections) < 3 for time in boundaries[1:])


def test_more_detail_gives_more_sections(rondo):
    counts = [len(analyse(rondo[0], detail).form.sections) for detail in DETAILS]
    assert counts == sorted(counts)
    assert counts[0] < counts[-1]


def test_long_steady_parts_are_not_cut_up():
    sections = analyse(features_of(tones((220, 60), (1500, 10), (220, 70)))).form.sections
    assert [(round(each.end), each.label) for each in sections] == [
        (60, "A"),
        (70, "B"),
        (140, "A"),
    ]


def test_noise_and_a_drone_are_one_section():
    for samples in (np.random.default_rng(0).normal(0, 0.1, 90 * RATE), tones((440, 90))):
        assert len(analyse(features_of(samples)).form.sections) == 1


def test_short_and_silent_tracks_say_why_they_have_none():
    assert "too short" in analyse(features_of(tones((440, 1)))).form.note
    assert "silent" in analyse(features_of(np.zeros(20 * RATE))).form.note
    for detail in DETAILS:
        assert analyse(features_of(tones((440, 4), (900, 4.2))), detail).form.sections


@pytest.mark.parametrize("aspect", ["timbre", "harmony"])
def test_matrices_find_a_repeat_within_a_track_and_across_two(rondo, aspect):
    features, _ = rondo
    matrix = compare(features, features, aspect)
    assert matrix.at(5, 45) > 0.85 > 0.5 > matrix.at(5, 28)
    assert matrix.at(5, 500) is None
    other = features_of(build_piece("CBA")[0] / 4)
    across = compare(features, other, aspect, across=(0, 18))
    best = across.values[:, across.values.shape[1] // 2].argmax() / len(across.values) * 60
    assert best == pytest.approx(42 + 9, abs=0.5)


FORM = (Section(0, 10, "A", 0), Section(10, 20, "B", 1), Section(20, 30, "A", 0))
TIMES, PLACES = st.floats(-5, 35), st.integers(0, 2)
EDITS = st.one_of(
    st.tuples(st.just(editing.moved), PLACES, TIMES),
    st.tuples(st.just(editing.split), TIMES),
    st.tuples(st.just(editing.joined), PLACES),
    st.tuples(st.just(editing.renamed), st.just(0), st.text("AB\n x"), st.booleans()),
)


@given(st.lists(EDITS, max_size=12))
def test_edits_keep_the_track_covered_and_one_colour_to_a_name(edits):
    sections = FORM
    for edit, *arguments in edits:
        sections = edit(sections, *arguments)
    assert [0] + [each.end for each in sections] == [each.start for each in sections] + [30]
    assert all(each.duration > 0.2 and each.label.strip() for each in sections)
    names, groups = {each.label for each in sections}, {each.group for each in sections}
    assert len(names) == len(groups) == len({(each.label, each.group) for each in sections})
