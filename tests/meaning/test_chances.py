from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.features.scan.listening import listen
from qbd_desktop.library.store.figures import sounds_from, summary_of
from qbd_desktop.meaning.chances import SHOWN, Chances, Evidence, plain_words
from tests.music import ffmpeg


def words_of(path, models):
    words, sounds = plain_words(), sounds_from([summary_of(listen(path, models))])
    return [word.text for word in words.named(words.shown(words.by_ear(sounds)))]


@given(seed=st.integers(0, 1000), least=st.floats(SHOWN, 1))
def test_any_chances_show_no_opposites_and_claim_only_what_is_shown(seed, least):
    words, random = plain_words(), np.random.default_rng(seed)
    shape = 3, len(words.words)
    chances = Chances(random.random(shape, "f4") ** 4, random.choice(list(Evidence), shape))
    shown, sure = words.shown(chances), words.shown(chances, least)
    for row in range(shape[0]):
        entries = [word.entry for word in words.named(shown, row)]
        assert not any(one.opposite == other.word for one, other in permutations(entries, 2))
        assert sure.of(row) == shown.of(row)[: len(sure.of(row))]
        backed = {each for each in sure.of(row) if each[2] != Evidence.INFERRED}
        assert set(words.claimed(sure).of(row)) <= backed


@pytest.mark.parametrize("clip", ["Aleksi/love_theme.flac", "muldjord/chaos_god.flac"])
def test_the_volume_changes_no_word(collection, models, tmp_path, clip):
    loud, quiet = collection / "music" / clip, tmp_path / "quiet.flac"
    ffmpeg("-i", loud, "-af", "volume=-12dB", quiet)
    assert set(words_of(quiet, models)[:10]) == set(words_of(loud, models)[:10])


@pytest.mark.parametrize("source", ["anoisesrc=c=white", "anoisesrc=c=brown", "sine=440"])
def test_noise_gets_no_musical_words(models, tmp_path, source):
    ffmpeg("-f", "lavfi", "-i", source, "-t", 8, tmp_path / "noise.wav")
    assert set(words_of(tmp_path / "noise.wav", models)) <= {"noisy", "drone"}
