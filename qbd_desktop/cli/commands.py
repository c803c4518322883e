"""Every command, so that help loads none of their modules and a command loads only its own."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple


class Command(NamedTuple):
    module: str | None  # in `cli`; its `register(commands)` adds the options
    summary: str


COMMANDS = {
    "window": Command(None, "open the window, adding any folders (the default)"),
    "scan": Command("scan", "add folders, refresh the library and listen to what is new"),
    "tracks": Command("tracks", "list the library"),
    "folders": Command("tracks", "list or change the library's folders"),
    "problems": Command("tracks", "list failed and offline files, with reasons"),
    "search": Command("search", "rank tracks by a description, or by example"),
    "saved": Command("saved", "list the saved searches"),
    "describe": Command("search", "list a track's words, best first"),
    "albums": Command("browse", "list the albums"),
    "covers": Command("browse", "list the words for covers, find albums by one, or teach one"),
    "playlist": Command("playlists", "list, edit or export playlists"),
    "mirror": Command("export", "keep every playlist and saved search in a folder, as M3U8"),
    "journey": Command("journey", "plan a playlist that travels from stop to stop"),
    "rate": Command("history.stars", "give tracks stars in the library; no file changes"),
    "history": Command("history.log", "list, export or clear the log of plays and skips"),
    "never-in-mixes": Command("history.mixes", "set what journeys and similar music leave out"),
    "lyrics": Command("lyrics", "show lyrics, or transcribe those that are missing"),
    "lookup": Command("teach.lookup", "fetch what the public says of artists and albums"),
    "teach": Command("teach.words", "give examples of a word, or list those that it has"),
    "words": Command("teach.words", "list the library's own words, and how audible each is"),
    "import": Command("teach.texts", "bring another program's library, playlists or captions"),
    "note": Command("teach.texts", "show what is written about tracks, or write a note"),
    "evaluate": Command("teach.evaluate", "test each model on the library's own words"),
    "tag": Command("tag", "preview tags, or write them with --apply"),
    "undo": Command("tag", "take back the last batch of tags"),
    "edit": Command("edit", "preview your own tag values, or write them with --apply"),
    "garbled": Command("edit", "list names in a wrong encoding, or repair them"),
    "export": Command("export", "save tracks, words and scores, or a playlist"),
    "backup": Command("backup", "copy the library (not the music) to one file"),
    "restore": Command("backup", "replace the library with a backup"),
    "structure": Command(
        "structure", "list the sections of a file, scanned or not, or cut a clip from it"
    ),
    "axes": Command("explore.axes", "list pairs of opposite words, or place tracks on them"),
    "map": Command("explore.map", "list the regions of the library's map, or its places"),
    "basis": Command("explore.basis", "list the few words that describe the library best"),
    "similar": Command("explore.similar", "list what is like a track, an album or an artist"),
    "review": Command("explore.reviews", "describe a track, an album or an artist"),
    "trim": Command("explore.reviews", "cut a review to its sentences about the sound"),
    "ratings": Command("explore.ratings", "predict star ratings for unrated tracks"),
    "odd": Command("explore.odd", "list tracks whose tags disagree with their sound"),
    "duplicates": Command("upkeep", "find music that is held twice or more"),
    "check": Command("upkeep", "decode whole files, and report their faults"),
    "self-test": Command("self_test", "check that every part of this installation works"),
}


class Commands:
    def __init__(self, subparsers: Any, everywhere: argparse.ArgumentParser) -> None:
        self._subparsers, self._everywhere = subparsers, everywhere
        self.parsers: dict[str, argparse.ArgumentParser] = {}

    def add(
        self, name: str, run: Callable[[argparse.Namespace], int | None] | None
    ) -> argparse.ArgumentParser:
        summary = COMMANDS[name].summary
        self.parsers[name] = self._subparsers.add_parser(
            name, help=summary, description=summary, parents=[self._everywhere]
        )
        self.parsers[name].set_defaults(run=run)
        return self.parsers[name]
