"""The small words of a query: those that negate, grade or join, and those that say nothing."""

from enum import Enum, auto

from qbd_desktop.meaning.query.objects import Degree


class Role(Enum):
    NOT = auto()
    OR = auto()
    AND = auto()
    BUT = auto()  # ends a negation
    ABOUT = auto()  # what follows is a subject, which cannot be heard
    BY = auto()
    FILLER = auto()


_PHRASES: dict[Role | Degree, str] = {
    Role.FILLER: """
        a, an, the, this, that, these, those, it, its, itself, is, are, was, were, be, been, being,
        am, has, have, had, having, do, does, did, can, could, may, might, will, would, should,
        must, i, im, id, me, my, we, us, our, you, youd, youre, your, he, his, him, she, her,
        they, their, them, there, theres, thats, here, of, in, on, at, to, for, from, as, into,
        onto, over, under, out,
        up, off, through, throughout, during, while, when, where, which, who, what, how, then, than,
        if, also, just, only, all, any, some, each, both, other, another, such, same, one, ones,
        two, few, lot, lots, many, much, most, mostly, mainly, well, like, similar, along, around,
        after, before, between, behind, together, please, want, wanna, need, find, give, show, get,
        looking, something, anything, stuff, thing, things, song, songs, track, tracks, tune, tunes,
        piece, pieces, music, musical, clip, audio, recording, recordings, excerpt, playlist, sound,
        sounds, sounding, feel, feels, feeling, vibe, vibes, mood, moods, style, styled, genre,
        type, kind, sort, atmosphere, tone, tempo, pace, paced, play, plays, played, playing,
        feature, features, featured, featuring, contain, contains, containing, consists, include,
        includes, including, hear, heard, listen, listening, make, makes, made, use, uses, used,
        using, accompanied, accompaniment, accompanying, followed, performed, instrument,
        instruments, instrumentation,
        someone, somebody, good, great, nice, best, perfect, suitable, overall,
        probably, possibly, maybe, perhaps, based, ish, esque, seems, gives, creates, goes, comes,
        quite, rather, pretty much, fairly, either, in the background, on top, full of, more like,
        in the mood for, as well""",
    Role.NOT: """
        no, not, non, without, never, nor, neither, nothing, none, except, excluding, exclude,
        minus, sans, avoid, lacking, lacks, isnt, arent, dont, doesnt, cant, free of, instead of,
        rather than, other than, anything but, everything but, hardly any, barely any""",
    Role.OR: "or",
    Role.AND: "and, plus",
    Role.BUT: "but, yet, though, although, however, with",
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
GRAMMAR = {
    phrase.strip(): role for role, phrases in _PHRASES.items() for phrase in phrases.split(",")
}
