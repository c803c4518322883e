"""`qbd lookup`."""

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library, progress_bar, rows_found, tell
from qbd_desktop.errors import QbdError
from qbd_desktop.features.community.artists import (
    TAGS_SOURCE,
    TEXT_SOURCE,
    Profile,
    best_tags,
    musicbrainz_page,
    profiles,
    profiles_named,
    summary,
    wikipedia_page,
)
from qbd_desktop.features.community.lookup import forget, look_up, pick_artist
from qbd_desktop.features.community.settings import change_settings, mirror_address, settings_of
from qbd_desktop.features.teach.updating import update_learnt_words
from qbd_desktop.library.library import Library

_TERMS = (
    "Sending artists' names, album titles and their IDs to MusicBrainz, and IDs and articles' "
    f"titles to ListenBrainz, Wikidata and Wikipedia. Tags: {TAGS_SOURCE}. Text: {TEXT_SOURCE}."
)


def register(commands: Commands) -> None:
    command = commands.add("lookup", _lookup)
    add, one_of = command.add_argument, command.add_mutually_exclusive_group().add_argument
    add("--query", metavar="WORDS", help="only the artists and albums that this search finds")
    add("--mirror", metavar="URL", help="use this MusicBrainz from now on; '' for the usual one")
    one_of("--forget", action="store_true", help="forget all that was fetched")
    one_of("--list", action="store_true", help="list what was fetched, and send nothing")
    one_of("--unsure", action="store_true", help="list the artists to pick for, and send nothing")
    one_of("--artist", metavar="NAME", help="show one artist and its namesakes, and send nothing")
    add("--pick", metavar="WHICH", help="with --artist: a number in its list, an ID, or none")


def _lookup(options: Options) -> None:
    if options.pick is not None and options.artist is None:
        raise QbdError("Say whom to pick for: qbd lookup --artist NAME --pick WHICH")
    if options.forget and options.query is not None:
        raise QbdError("--forget forgets everything, so it takes no --query.")
    library = open_library(options)
    store, catalog = library.store, library.catalog()
    if options.mirror is not None:
        change_settings(store, mirror=mirror_address(options.mirror))
    if options.forget:
        forget(library)
        tell("Forgot all that was fetched.")
        return
    track_ids = catalog.ids[rows_found(library, catalog, options.query)]
    if options.artist is not None:
        named = profiles_named(profiles(store, catalog, track_ids), options.artist)
        if options.pick is not None:
            _pick(library, named, options.pick)
            named = profiles_named(profiles(store, catalog, track_ids), options.artist)
        for profile in named:
            emit(options, _record(profile), *_page(profile))
        return
    if not (options.list or options.unsure):
        tell(_TERMS if not (mirror := settings_of(store).mirror) else f"{_TERMS} Mirror: {mirror}")
        with progress_bar() as show:
            look_up(library, track_ids, show)
    found = profiles(store, catalog, track_ids)
    for profile in found:
        if not options.unsure:
            words = best_tags(profile.artist) if profile.artist else f"({profile.verdict})"
            emit(options, _record(profile), f"{profile.credit.name}: {words}")
        elif profile.is_unsure:
            emit(options, _record(profile), *_page(profile))
    advice = "`qbd lookup --artist NAME --pick N` says" if options.unsure else "--unsure lists"
    is_unsure = any(profile.is_unsure for profile in found)
    tell(f"{summary(found)} {advice} which." if is_unsure else summary(found))


def _pick(library: Library, named: list[Profile], which: str) -> None:
    if len(named) > 1:
        named = [profile for profile in named if not profile.credit.id]
    if len(named) != 1:
        raise QbdError("The library has several artists of that name. Choose one with --query.")
    (profile,) = named
    numbered = {str(number): artist.id for number, artist in enumerate(profile.candidates, 1)}
    if which.isdecimal() and profile.identity and which not in numbered:
        raise QbdError(f"There is no number {which} in the list for “{profile.credit.name}”.")
    pick_artist(library, profile, None if which.lower() == "none" else numbered.get(which, which))
    update_learnt_words(library)


def _record(profile: Profile) -> dict[str, object]:
    artist = profile.artist
    return {
        "artist": profile.credit.name,
        "id": artist and artist.id,
        "words": list(artist.tags) if artist else [],
        "votes": artist.tags if artist else {},
        "introduction": artist.introduction if artist else "",
        "article": artist and wikipedia_page(artist),
        "settled_by": profile.identity and profile.identity.settled_by,
        "candidates": [
            {"id": each.id, "name": each.name, "about": each.about, "words": list(each.tags)}
            for each in profile.candidates
        ],
    }


def _page(profile: Profile) -> list[str]:
    lines = [f"{profile.credit.name}: {profile.verdict}"]
    if (artist := profile.artist) and artist.tags:
        lines.append(", ".join(f"{tag} ({votes})" for tag, votes in artist.tags.items()))
        lines.append(f"  From {TAGS_SOURCE}: {musicbrainz_page(artist)}")
    if artist and artist.introduction:
        lines += artist.introduction.splitlines()
        lines.append(f"  From {TEXT_SOURCE}: {wikipedia_page(artist)}")
    if profile.candidates != [artist]:
        for number, each in enumerate(profile.candidates, 1):
            name = f"{each.name} ({each.about})" if each.about else each.name
            lines.append(f"{'*' if each is artist else ' '}{number:3}. {name}: {best_tags(each)}")
    return lines
