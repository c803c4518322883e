import numpy as np
import pytest
from mutagen.flac import FLAC

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.listing import relist
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.tag.edits import typed_values
from qbd_desktop.features.tag.heard_values import CAMELOT, NONE, Picks
from qbd_desktop.features.tag.preview import Arrangement, album_lines, arranged
from qbd_desktop.features.tag.proposals import agree_by_album, propose
from qbd_desktop.features.tag.rejections import remember
from qbd_desktop.features.tag.tag_settings import (
    FIELDS,
    TagSettings,
    default_policies,
    own_words_in,
)
from qbd_desktop.features.teach.examples import examples_of, put_answers
from qbd_desktop.hearing.analysers import ANALYSERS, Result
from qbd_desktop.hearing.figures import KEYS
from qbd_desktop.library.store.figures import save_outcomes
from qbd_desktop.meaning.lexicon import lexicon, root_of
from tests.features.tag.test_writer import undo, writer_for
from tests.hearing.signals import coloured_noise, save
from tests.music import ffmpeg
from tests.tags.samples import write

METAL = "chaos_god"


def make_tempo_sure(library):
    """The metal clip's own is doubtful."""
    (track,) = (each for each in library.catalog().tracks if each.title == METAL)
    measures = {"bpm": 170, "bpm_chance": 0.9, "other_bpm": 85, "other_bpm_chance": 0.1}
    with library.store.writing() as db:
        save_outcomes(db, track.recording_id, None, {ANALYSERS["tempo"]: Result(measures)})


def preview_of(library, policies=None, **choices):
    chosen = TagSettings(default_policies() | (policies or {}), **choices)
    return propose(library, library.catalog(), choices=chosen)


def proposals(preview, field):
    return {
        preview.track(line).title: preview.new_values(line)
        for line in preview.wanted()
        if preview.field_of(line) == field
    }


def line_of(preview, title, field):
    lines = range(len(preview))
    return next(n for n in lines if (preview.track(n).title, preview.field_of(n)) == (title, field))


def retag(library, music, **fields):
    path = music / "muldjord" / f"{METAL}.flac"
    write(path, fields, typed=[value for values in fields.values() for value in values])
    relist(library.store, [path])


def test_rock_is_called_rock_and_a_higher_confidence_abstains(scanned):
    genres = proposals(preview := preview_of(scanned), "genre")
    assert root_of(lexicon().find(genres[METAL][0])).word == "rock"
    assert not any(
        root_of(lexicon().find(genres[t][0])).word == "rock"
        for t in genres.keys() & {"sad", "love_theme"}
    )
    assert {preview.field_of(line) for line in preview.wanted()} == set(FIELDS) - {"grouping"}
    assert not any(set(text) & set(";/,") for text in preview.texts)
    assert len(preview_of(scanned, confidence=90)) < len(preview)


def test_policies(scanned, music):
    make_tempo_sure(scanned)
    (heard,) = proposals(preview_of(scanned), "genre")[METAL]
    (bpm,) = proposals(preview_of(scanned), "bpm")[METAL]

    def under(policy, field="genre"):
        return proposals(preview_of(scanned, {field: policy}), field).get(METAL)

    assert under("skip") is None
    assert under("fill", "grouping")
    retag(scanned, music, genre=["Pop/Rock"], bpm=[f"{bpm}.00"])
    assert (under("fill"), under("append"), under("replace")) == (
        None,
        ["Pop/Rock", heard],
        [heard],
    )
    assert under("replace", "bpm") is None
    retag(scanned, music, genre=[heard.upper()])
    assert (under("append"), under("replace")) == (None, None)


def test_only_own_words_are_written_as_they_are_spelt(scanned):
    preview = preview_of(scanned, own_words=("POP/ROCK", "jazz", "Aggressive", "Zxqv"))
    assert proposals(preview, "genre")[METAL] == ["POP/ROCK"]
    assert proposals(preview, "mood")[METAL] == ["Aggressive"]
    assert not proposals(preview, "qbd_instruments")
    assert "Zxqv" in preview.notices[0]
    assert METAL not in proposals(preview_of(scanned, own_words=("Jazz",)), "genre")


def test_the_librarys_own_spelling_is_used(scanned, music):
    (heard,) = proposals(preview_of(scanned), "genre")[METAL]
    others = [path for artist in ("muldjord", "sectoid") for path in (music / artist).iterdir()]
    for path in others:
        if path.stem != METAL:
            write(path, {"genre": [heard.swapcase()]}, typed=[heard.swapcase()])
    scan(scanned, [])
    assert proposals(preview_of(scanned), "genre")[METAL] == [heard.swapcase()]


def test_camelot(scanned):
    wheel = dict(zip(KEYS, CAMELOT, strict=True))
    assert [wheel[key] for key in ("Am", "C", "B", "Abm", "F#m")] == ["8A", "8B", "1B", "1A", "11A"]
    plain, camelot = (proposals(preview_of(scanned, camelot=c), "key") for c in (False, True))
    assert camelot == {title: [wheel[key]] for title, (key,) in plain.items()}


def test_an_album_follows_the_genre_that_it_has(scanned, music):
    retag(scanned, music, genre=["Thrash"])
    genres = proposals(preview_of(scanned, same_album_genre=True), "genre")
    mates = ("armygeddon", "internal_degeneration", "mutilated_mime")
    assert [genres[title] for title in mates] == [["Thrash"]] * 3


def test_an_album_votes_or_abstains():
    words = np.array([[5], [5], [7], [NONE], [7], [NONE], [NONE], [NONE]], np.int32)
    albums, untagged = np.repeat([3, 1], 4), np.full(8, NONE)
    agreed = agree_by_album(albums, Picks(words, np.float32(words != NONE)), untagged)
    assert agreed.words[:, 0].tolist() == [5] * 4 + [NONE] * 4


def test_noise_silence_and_album_images_get_nothing(library, music, tmp_path):
    (folder := tmp_path / "odd").mkdir()
    # The brown noise of these seeds fits a key by chance.
    noises = ("white:seed=1", "brown:seed=6", "brown:seed=18")
    for number, name in enumerate([*(f"anoisesrc=c={c}" for c in noises), "anullsrc", "sine"]):
        ffmpeg("-f", "lavfi", "-i", name, "-t", 6, folder / f"{number}.flac")
    (music / "muldjord" / f"{METAL}.flac").rename(folder / "image.flac")
    (folder / "image.cue").write_text(
        "FILE image.flac WAVE\nTRACK 1 AUDIO\nINDEX 1 0:0:0\nTRACK 2 AUDIO\nINDEX 1 0:6:0"
    )
    scan(library, [folder])
    preview = preview_of(library, confidence=1)
    assert len(preview) == 0
    assert "2 tracks left out: part of an album image." in preview.notices


def test_engines_and_a_few_seconds_of_anything_get_no_genre_or_mood(library, music, tmp_path):
    (folder := tmp_path / "effects").mkdir()
    times, rumble = np.arange(10 * 16_000) / 16_000, coloured_noise(10, 0.5)
    for hertz, wobble, noise in ((45, 0.03, 0.5), (80, 0.15, 0.5), (130, 0.15, 2)):
        speed = 1 + wobble * (np.sin(times * 1.3) + np.sin(times * 3.1) / 2)
        firing = np.cumsum(hertz * speed / 16_000) % 1 - 0.5
        save(folder / f"{hertz}.wav", 0.28 * firing + 0.08 * noise * rumble / rumble.std())
    ffmpeg("-i", music / "muldjord" / f"{METAL}.flac", "-t", 5, folder / "sting.flac")
    scan(library, [folder])
    preview = preview_of(library)
    assert not proposals(preview, "genre") and not proposals(preview, "mood")
    assert {preview.track(line).title for line in preview.wanted()} == {METAL}


def test_chapters_get_one_write_for_their_file(library, music, tmp_path):
    (folder := tmp_path / "set").mkdir()
    marks = {"CHAPTER001": "00:00:00.000", "CHAPTER002": "00:00:06.000"}
    file = FLAC(path := (music / "muldjord" / f"{METAL}.flac").rename(folder / "set.flac"))
    file.update(marks)
    file.save()
    before = path.read_bytes()
    scan(library, [folder])
    preview = propose(library, library.catalog(), np.array([1]))
    (proposed,) = preview.file_writes(preview.wanted())
    assert proposed.new["genre"] and not proposed.new.keys() & {"bpm", "key"}
    (outcome,) = writer_for(library.store).write([proposed])
    assert not outcome.skipped
    assert [track.genre for track in library.catalog().tracks] == proposed.new["genre"] * 2
    undo(library)
    assert path.read_bytes() == before


@pytest.mark.parametrize("field", ["genre", "mood", "bpm"])
def test_a_rejection_is_remembered_teaches_and_can_be_taken_back(scanned, field):
    make_tempo_sure(scanned)
    preview = preview_of(scanned)
    line = line_of(preview, METAL, field)
    word, recording = preview.proposed(line)[0], preview.track(line).recording_id
    put_answers(scanned, liked := {} if field == "bpm" else {(word, recording): True})
    slots = preview.judge(preview.slots_of([line], word), False)
    assert remember(scanned, preview, slots, rejected=True) == liked  # for Undo
    assert examples_of(scanned, word) == ({} if field == "bpm" else {recording: False})
    again = preview_of(scanned)
    assert word not in proposals(again, field).get(METAL, [])
    (line,) = arranged(scanned, again, Arrangement(rejected=True))
    remember(scanned, again, again.judge(again.slots_of([line], word), True), rejected=False)
    assert word in proposals(preview_of(scanned), field)[METAL]


def test_a_rejection_lowers_the_word_for_tracks_that_sound_alike(scanned):
    preview = preview_of(scanned, confidence=10)
    line = line_of(preview, METAL, "genre")
    (word,) = preview.proposed(line)
    mate = next(t for t, new in proposals(preview, "genre").items() if new == [word] and t != METAL)
    before = preview.confidence(line_of(preview, mate, "genre"))
    remember(scanned, preview, preview.judge(preview.slots_of([line]), False), rejected=True)
    again = preview_of(scanned, confidence=10)
    assert again.confidence(line_of(again, mate, "genre")) < before


def test_typed_values_are_not_marked_as_ours(scanned):
    preview = preview_of(scanned)
    line = line_of(preview, METAL, "genre")
    (word,) = preview.proposed(line)
    preview.edit(line, f"{word};  My\nOwn ")
    (order,) = preview.file_writes([line])
    assert (order.new, order.chosen) == ({"genre": [word, "My Own"]}, [f"genre={word}"])
    preview.edit(line, "")
    assert line not in preview.wanted()


def test_sorting_filtering_and_albums(scanned):
    preview = preview_of(scanned)
    lines = arranged(scanned, preview, Arrangement(field="bpm", sort_by="new", descending=True))
    tempos = [int(preview.new_values(line)[0]) for line in lines]
    assert len(tempos) > 5
    assert tempos == sorted(tempos, reverse=True)
    lines = arranged(scanned, preview, Arrangement("bjor"))
    assert {preview.track(line).artist for line in lines} == {"Björk Önn"}
    assert album_lines(preview, lines[:1]).tolist() == lines.tolist()


@pytest.mark.parametrize("text", ["Jazz\r\n\r\nPop/Rock", "Jazz, Pop/Rock", '"Jazz";\n"Pop/Rock",'])
def test_lists_of_words(text):
    assert own_words_in(text) == ("Jazz", "Pop/Rock")


@pytest.mark.parametrize("text", ["fast", "nan", "inf", "0", "1000"])
def test_a_typed_bpm_must_be_one(text):
    assert typed_values("bpm", "127,6") == ["128"]
    with pytest.raises(QbdError, match="1 to 999"):
        typed_values("bpm", text)
