from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.features.scan.listening import listen
from qbd_desktop.library.figures import sounds_from, summary_of
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.cloud import cloud
from tests.music import ffmpeg


def words_of(path, models):
    return [entry.word for entry, _ in cloud(sounds_from([summary_of(listen(path, models))]))]


@pytest.fixture(scope="module")
def sounds(collection, models):
    library = Library(collection / "library", models)
    yield library.catalog().sounds
    library.store.close()


@given(rows=st.lists(st.integers(0, 15), min_size=1, max_size=4))
def test_no_cloud_holds_two_opposites(sounds, rows):
    entries = [entry for entry, _ in cloud(sounds.take(np.array(rows)))]
    assert entries or len(rows) > 1
    assert not any(one.opposes(other) for one, other in combinations(entries, 2))


@pytest.mark.parametrize("clip", ["Aleksi/love_theme.flac", "muldjord/chaos_god.flac"])
def test_the_volume_changes_no_word(collection, models, tmp_path, clip):
    loud, quiet = collection / "music" / clip, tmp_path / "quiet.flac"
    ffmpeg("-i", loud, "-af", "volume=-12dB", quiet)
    assert set(words_of(quiet, models)[:10]) == set(words_of(loud, models)[:10])


@pytest.mark.parametrize("source", ["anoisesrc=c=white", "anoisesrc=c=brown", "sine=440"])
def test_noise_gets_no_musical_words(models, tmp_path, source):
    ffmpeg("-f", "lavfi", "-i", source, "-t", 8, tmp_path / "noise.wav")
    assert words_of(tmp_path / "noise.wav", models) == []
