"""The small words of a query, which negate, grade, join, count or say nothing."""

from qbd_desktop.meaning.query.objects import Degree, Role

_ONES = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_NUMBERS = {"a": 1, "an": 1} | {word: number for number, word in enumerate(_ONES, 1)}
_NUMBERS |= {word: 10 * number for number, word in enumerate(_TENS, 2)}
# It never gives back the "five" of "twenty-five", which would then be a range.
SPELT_NUMBER = (
    rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_ONES[:9])})\b)?+|{'|'.join(_ONES)}|an?)\b"
)
_PHRASES: dict[Role | Degree, str] = {
    Role.FILLER: """
        a, an, the, this, that, these, those, it, its, itself, is, are, was, were, be, been, being,
        am, has, have, had, having, do, does, did, can, could, may, might, will, would, should,
        must, i, im, id, me, my, we, us, our, you, youd, youre, your, he, his, him, she, her,
        they, their, them, there, theres, thats, here, of, in, on, at, to, from, as, into,
        onto, over, under, out,
        up, off, through, throughout, where, which, who, what, how, then, than,
        if, also, just, only, all, any, some, each, both, other, another, such, same, one, ones,
        two, few, lot, lots, many, much, most, mostly, mainly, well, similar, along, around,
        after, before, between, behind, together, please, get,
        looking, something, anything, stuff, thing, things, song, songs, track, tracks, tune, tunes,
        piece, pieces, music, musical, clip, audio, recording, recordings, excerpt, playlist, sound,
        sounds, sounding, feel, feels, feeling, vibe, vibes, mood, moods, style, styled, genre,
        type, kind, sort, atmosphere, tone, tempo, pace, paced, play, plays, played, playing,
        feature, features, featured, featuring, contain, contains, containing, consists, include,
        includes, including, hear, heard, listen, listening, make, makes, made, use, uses,
        using, accompanied, accompaniment, accompanying, followed, performed, instrument,
        instruments, instrumentation,
        someone, somebody, good, great, nice, best, perfect, suitable, overall,
        probably, possibly, perhaps, based, ish, esque, seems, gives, creates, goes, comes,
        quite, rather, pretty much, fairly, either, in the background, on top, full of, as well,
        i like, id like, we like, would like, starts, starting, begins, beginning, ends, later,
        initially, finally, in between, becomes, enters, again,
        evokes, evoke, evoking, conveys, typical, lead, main, prominent, various, notes, note, mix,
        structure, section, part, parts, verse, theme, motif, pattern, arrangement, influences,
        influence, sense, setting, scene, video, cue, moment, way, driven, tones, effect, hits,
        line, lines, elements, element, moves, sequence, entrance, supporting, supported, provides,
        consisting, characterized, characterised, composition, lyric, maybe, help me,
        preferably, ideally, hopefully, definitely, absolutely, strictly, basically, actually,
        generally, especially, if possible, prefer, preferred, thanks, thank you,
        almost, virtually, exactly, whatsoever, genres,
        whats, needs, works, twice, cutdown, sit, sits""",
    Role.FOR: """
        for, used, while, when, during, to go with, to accompany, to play at, to play in,
        to play under, to get, to make, to help, to keep, suits, to suit""",
    Role.LIKE: """
        like, more like, similar to, in the style of, in the vein of, reminiscent of,
        reminds me of""",
    Role.NOT: """
        no, not, non, without, w o, w out, never, nor, neither, nothing, none, except,
        excluding, exclude, minus, sans, avoid, lacking, lacks, free of, instead of,
        rather than, other than, anything but, everything but, hardly any, barely any,
        not too keen on, little or no, little to no, few or no""",
    Role.DOES_NOT: """
        isnt, arent, dont, doesnt, cant, wont, shouldnt, mustnt, wouldnt, do not, does not,
        will not, should not, must not, didnt, hasnt, havent, wasnt, dont like, hate,
        i cant stand, i cant have, i cant use""",
    Role.EITHER_WAY: "with or without, with and without",
    Role.OR: "or",
    Role.AND: "and, plus",
    Role.BUT: """
        but, yet, though, although, however, with, w, want, wanna, need, find, give, show,
        looking for, look for, searching for, search for, asking for, in the mood for,
        i cant, cant stop, i cant stop, cant help,
        nothing but, nothing except, nothing other than""",
    Role.ABOUT: "about, lyrics about, singing about, sings about, that mention, mentioning",
    Role.BY: """
        by, called, named, titled, composed by, written by, conducted by, performed by, played by,
        composer, conductor, performer, artist, album, title, label""",
    Degree.VERY: """
        very, really, extremely, super, so, ultra, incredibly, highly, totally, utterly, deeply,
        heavily, insanely, lots of, a lot of, plenty of""",
    Degree.SLIGHT: """
        a bit, a bit of, bit, a little, a little bit, slightly, somewhat, kind of, kinda, sort of,
        mildly, a touch, a touch of, a hint of, a tad, vaguely, moderately, semi""",
    Degree.MORE: "more",
    Degree.LESS: "less, fewer",
    Degree.TOO: "too, too much, too many, overly",
}


def by_phrase(lists: dict[Role | Degree, str]) -> dict[str, Role | Degree]:
    return {each.strip(): role for role, phrases in lists.items() for each in phrases.split(",")}


GRAMMAR = by_phrase(_PHRASES)
GRAMMAR |= {phrase.replace("cant", "cannot"): role for phrase, role in GRAMMAR.items()}


def in_digits(said: str) -> str:
    """Of a SPELT_NUMBER. Any other text stays as it is."""
    words = said.lower().replace("-", " ").split()
    return str(sum(map(_NUMBERS.__getitem__, words))) if words and words[0] in _NUMBERS else said
