"""The work behind `evaluating`: picks tracks and words, and tests every model on the same ones."""

from collections.abc import Generator, Iterator

import numpy as np

from qbd_desktop.audio.decoding import Decoder
from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.findings import ModelFinding, Plan
from qbd_desktop.features.teach.mining import Mined, MinedWord, gather_texts, mine
from qbd_desktop.features.teach.relearning import TrackPools, learn_words
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.hearing.excerpts import gain_for
from qbd_desktop.hearing.modulation import FEATURE_SETS, mfcc_frames
from qbd_desktop.hearing.spectra import RATE
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.folds import learning_albums, learning_artists
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.learning import evaluation
from qbd_desktop.meaning.learning.evaluation import Model, Truth, standardised
from qbd_desktop.meaning.learning.features import FeatureMap
from qbd_desktop.meaning.learning.from_labels import Tracks
from qbd_desktop.meaning.lexicon import profile_of_phrase
from qbd_desktop.meaning.traits import TRAITS, Floats, traits_of
from qbd_desktop.runtime.progress import Progress

FEWEST_EXAMPLES = 5
_PASSAGES, _PASSAGE_SECONDS = 3, 10.0
_MOST_VECTORS = 160
Bags = dict[str, Floats]


def compare(library: Library, plan: Plan) -> Iterator[Progress | ModelFinding]:
    yield Progress("Reading the library's words")
    catalog = library.catalog()
    mined = _labels(library, catalog, plan.source)
    rows = _sample(catalog, mined, plan)
    _truth(catalog, mined, rows, plan.words)  # so that a refusal comes before the long wait
    bags: dict[int, Bags] = {}
    if plan.decode:
        bags = yield from _decoded(catalog, rows)
        rows = np.array(list(bags), np.intp)
    chosen, truth = _truth(catalog, mined, rows, plan.words)
    sounds = catalog.full_sounds(library.store, rows)
    albums = np.unique(learning_albums(catalog)[rows], return_inverse=True)[1]
    tracks = Tracks(FeatureMap.fit(sounds)(sounds), traits_of(sounds), truth.artists, albums)
    priors = [profile_of_phrase(word.word) for word in chosen.words.values()]
    profiles = np.array([np.zeros(len(TRAITS), "f4") if p is None else p for p in priors])
    written = tracks.traits @ profiles.T

    models: dict[tuple[str, str], Model] = {
        ("lexicon", "detectors and measures"): lambda _, unseen: standardised(written[unseen]),
        ("QBD's search", "all stored figures"): _as_searched(chosen, tracks, written),
        ("RLSC", "embedding"): evaluation.plain_rlsc(sounds.embedding.astype("f4"), truth),
        ("RLSC", "MFCC statistics"): evaluation.plain_rlsc(sounds.timbre.astype("f4"), truth),
    }
    sets = {name: [each[name] for each in bags.values()] for name in FEATURE_SETS if bags}
    for name, each in sets.items():
        models["RLSC", name] = evaluation.plain_rlsc(evaluation.summaries(each), truth)
    for name, each in sets.items():
        models["mixtures", name] = evaluation.word_mixtures(each, truth)

    sizes = len(rows), len(chosen.words), truth.words_a_track
    yield ModelFinding("chance", "", *evaluation.chance(truth), *sizes)
    for number, ((name, features), model) in enumerate(models.items()):
        yield Progress(f"Testing {name} on {features}", number, len(models))
        yield ModelFinding(name, features, *evaluation.cross_validate(model, truth), *sizes)


def _labels(library: Library, catalog: Catalog, source: str | None) -> Mined:
    with library.store.reading() as db:
        texts = gather_texts(db, catalog)
    own = vocabulary(library, catalog)
    for key, given in own.taught.items():
        if len(rows := own.confirmed(key)):
            texts["taught", given.word] = rows.tolist()
    return mine({k: rows for k, rows in texts.items() if source in (None, k[0])}, len(catalog))


def _sample(catalog: Catalog, mined: Mined, plan: Plan) -> Rows:
    usable = catalog.heard & ~(catalog.offline & plan.decode)
    rows = np.flatnonzero(usable & np.any([np.zeros_like(usable), *mined.described.values()], 0))
    rows = rows[np.unique(catalog.recording_ids[rows], return_index=True)[1]]
    return np.sort(np.random.default_rng(0).permutation(rows)[: plan.tracks])


def _truth(catalog: Catalog, mined: Mined, rows: Rows, most: int) -> tuple[Mined, Truth]:
    """The words that can be tested, with their rows counted within the sample."""
    place = np.full(len(catalog), -1, np.intp)
    place[rows] = np.arange(len(rows))
    artists = np.unique(learning_artists(catalog)[rows], return_inverse=True)[1]
    chosen = Mined({}, {source: marked[rows] for source, marked in mined.described.items()})
    groups = TrackPools(chosen, np.ones(len(rows), bool))
    columns: list[tuple[np.ndarray, np.ndarray]] = []
    for key, whole in mined.words.items():
        if whole.size < FEWEST_EXAMPLES or len(columns) == most:
            continue
        uses = [
            (source, place[at][place[at] >= 0], strength) for source, at, strength in whole.uses
        ]
        word = MinedWord(whole.word, whole.is_label, uses)
        carriers = word.label().rows
        known = groups.members[groups.name_for(word.source, carriers)]
        carried = np.isin(np.arange(len(rows)), carriers) & known
        enough = min(carried.sum(), (known & ~carried).sum()) >= FEWEST_EXAMPLES
        if enough and len(np.unique(artists[carried])) > 1:
            chosen.words[key] = word
            columns.append((carried, known))
    if not columns:
        raise QbdError(
            f"There is nothing to evaluate yet. A word needs at least {FEWEST_EXAMPLES} tracks, by "
            f"two or more artists, and {FEWEST_EXAMPLES} tagged tracks without it."
        )
    carried, known = np.transpose(columns, (1, 2, 0))
    return chosen, Truth(carried, known, artists)


def _as_searched(chosen: Mined, tracks: Tracks, written: Floats) -> Model:
    def model(seen: Rows, unseen: Rows) -> tuple[Floats, Floats]:
        scores = written.copy()
        outcomes = learn_words(chosen, tracks, np.isin(np.arange(len(written)), seen))
        for column, outcome in enumerate(outcomes):
            if outcome.model:
                learnt = tracks.features @ outcome.model.weights
                scores[:, column] = outcome.model.scores(learnt, written[:, column], tracks.albums)
        return standardised(scores[unseen])

    return model


def _decoded(catalog: Catalog, rows: Rows) -> Generator[Progress, None, dict[int, Bags]]:
    bags, reason = {}, ""
    for number, row in enumerate(rows.tolist()):
        yield Progress("Decoding", number, len(rows))
        try:
            bags[row] = bags_of(catalog, row)
        except QbdError as error:
            reason = str(error)
    if len(bags) < len(rows) / 2:
        raise QbdError(f"Most of the tracks could not be decoded. {reason}")
    return bags


def bags_of(catalog: Catalog, row: int) -> Bags:
    """Every feature set, from up to half a minute of a track at the level of its other figures."""
    track, seconds = catalog.tracks[row], float(catalog.durations[row])
    count = _PASSAGES if seconds > _PASSAGES * _PASSAGE_SECONDS else 1
    length = min(seconds, _PASSAGES * _PASSAGE_SECONDS) / count
    starts = track.start + (np.arange(count) + 0.5) * seconds / count - length / 2
    gain = gain_for(float(catalog.sounds.measure("loudness")[row]))
    with Decoder(track.path) as decoder:
        passages = [decoder.mono(RATE, start, start + length) for start in starts.clip(0).tolist()]
    frames = [mfcc_frames(samples * gain) for samples in passages if len(samples)]
    if not frames:
        raise QbdError(f"{track.path} has changed since it was scanned.")
    bags = {}
    for name, vectors_of in FEATURE_SETS.items():
        bag = np.concatenate(list(map(vectors_of, frames)))
        bags[name] = bag[:: -(-len(bag) // _MOST_VECTORS)].copy()
    return bags
