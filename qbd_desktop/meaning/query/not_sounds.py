"""Words about files, records and their use. However near they are to a word for a sound, as
"clipping" is to "clipped", they are never read as one."""

from qbd_desktop.meaning.spelling import singulars

_WORDS = {
    "`qbd check` finds damaged and clipped files.": """
        clipping, damaged, corrupt, corrupted, truncated, unplayable, unreadable, error,
        failed, skipping, dropout, transcode, transcoded, upsampled""",
    "`qbd duplicates` lists them.": "duplicate, duplicated, dupe, dup, copy",
    "Try “no genre”, or another field.": """
        untagged, tagged, tag, missing, blank, unknown, metadata, unsorted, unlabelled""",
    "Try “recently added”.": "added, recent, recently, newest, latest, imported",
    "Try “4 stars or more”.": "rated, rating, favourite, favorite, starred, liked, top rated",
    "Try “unplayed”, “most played” or “never skipped”.": "unheard, unplayed, skipped",
    "Try bitrate:, format: or samplerate:.": "bitrate, kbps, format, codec, filetype, hires, size",
    "Try bpm:, key:, year: or length:.": "bpm, year, date, length, duration, minute, long",
    "": """
        file, folder, offline, online, deleted, renamed, moved, downloaded, ripped, scanned,
        unscanned, streamed, purchased, borrowed, archived, backup,
        artwork, cover, isrc, catalog, catalogue, copyright, copyrighted, licence, license,
        licensed, licensing, royalty, cleared, clearance, published, publisher, unreleased,
        released, reissue, remaster, remastered, bonus, deluxe, edition, edit, version, stem,
        cutdown, stereo, mono, normalised, normalized, replaygain, bestseller, charted, censored,
        uncensored, profanity, swearing, royalty free, public domain,
        b side, album art, cover art, albums, artists, titles, labels, composers,
        conductors, performers, producer, arranger, writer, single, recorded, mastered, ordered,
        selected, loading, broken, 4 4, 6 8, 5 4, 7 8, 12 8, time signature""",
}
# Each word, and what to do instead.
NOT_SOUNDS = {word.strip(): advice for advice, words in _WORDS.items() for word in words.split(",")}


def advice_for(key: str) -> str | None:
    """None unless the word is known to be no sound."""
    return next((NOT_SOUNDS[form] for form in (key, *singulars(key)) if form in NOT_SOUNDS), None)
