"""The instruments that are rendered, and how each is played."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Instrument:
    sounds: str  # the detectors that should answer
    programs: tuple[int, ...]  # General MIDI, from 0
    low: int
    high: int
    styles: str  # functions of `composing`; one that is named twice is twice as likely
    takes: int = 3  # stems in each song
    unknown: str = ""
    bank: int = 0


_WIND = "melody melody melody melody harmony"
_KEYS = "comp comp held arpeggio both_hands both_hands"
_GUITAR = "strum strum arpeggio arpeggio plucked comp"
_MALLETS = "plucked plucked arpeggio both_hands"

INSTRUMENTS = (
    Instrument("saxophone", (65, 66), 48, 80, _WIND, 8),
    Instrument("saxophone", (64,), 58, 86, "melody", 1),
    Instrument("saxophone", (67,), 38, 64, "melody", 1),
    Instrument("trumpet brass", (56, 56, 56, 59), 55, 84, _WIND, 8),
    Instrument("trombone brass", (57,), 41, 72, _WIND, 4),
    Instrument("french_horn brass", (60,), 46, 75, "melody harmony held", 3),
    Instrument("tuba brass", (58,), 30, 56, "bass melody", 2),
    Instrument("brass", (61,), 50, 80, "harmony comp melody", 4, "trumpet trombone saxophone"),
    Instrument("clarinet", (71,), 51, 87, _WIND, 5),
    Instrument("oboe", (68, 68, 69), 57, 86, "melody", 4),
    Instrument("bassoon", (70,), 36, 67, "melody", 2),
    Instrument("flute", (72, 73, 73, 73, 74, 75, 77), 62, 94, "melody", 5),
    Instrument("whistling", (78,), 76, 98, "melody", 1),
    Instrument("bagpipes", (109,), 65, 81, "piping", 4),
    Instrument("", (111,), 58, 82, "melody", 1, "oboe bagpipes"),
    Instrument("harmonica", (22,), 58, 88, "melody melody harmony", 5),
    Instrument("accordion", (21, 23), 53, 88, "both_hands both_hands harmony melody comp", 8),
    Instrument("pipe_organ organ", (19,), 45, 86, "held both_hands chorale chorale", 4),
    Instrument("hammond organ", (16, 17, 18), 50, 88, "held comp both_hands harmony", 4),
    Instrument("", (20,), 50, 80, "held both_hands", 1, "organ pipe_organ accordion harmonica"),
    Instrument("piano", (0, 0, 1, 3), 43, 90, _KEYS, 8),
    Instrument("electric_piano", (4, 4, 5), 48, 84, _KEYS, 4),
    Instrument("harpsichord", (6,), 45, 84, "arpeggio both_hands", 2),
    Instrument("", (7, 15, 106, 107), 48, 80, "plucked arpeggio comp", 3),
    Instrument("banjo", (105,), 50, 79, "roll roll roll strum plucked", 5),
    Instrument("ukulele", (24,), 60, 79, "strum strum strum arpeggio", 3, "nylon_guitar", 8),
    Instrument(
        "mandolin", (25,), 57, 86, "tremolo tremolo plucked strum", 3, "steel_string_guitar", 16
    ),
    Instrument("nylon_guitar acoustic_guitar", (24,), 40, 76, f"{_GUITAR} both_hands", 4),
    Instrument("steel_string_guitar acoustic_guitar", (25,), 40, 76, _GUITAR, 6),
    Instrument("clean_guitar electric_guitar", (26, 27, 27, 28), 43, 81, f"{_GUITAR} melody", 6),
    Instrument("distorted_guitar electric_guitar", (29, 30), 38, 60, "riff", 4),
    Instrument("distorted_guitar electric_guitar", (29, 30), 55, 86, "melody", 3),
    Instrument("sitar", (104,), 50, 76, "melody plucked", 2),
    Instrument("harp", (46,), 43, 90, "arpeggio both_hands", 2),
    Instrument("double_bass", (32,), 28, 52, "bass", 4),
    Instrument("bass_guitar", (33, 33, 34, 35, 36, 37), 28, 52, "bass", 6),
    Instrument("synth_bass", (38, 39), 26, 50, "bass", 3),
    Instrument("violin", (40, 40, 41, 110), 55, 91, _WIND, 6, "strings"),
    Instrument("cello", (42, 42, 43), 36, 67, "melody", 3, "strings double_bass"),
    Instrument("strings", (44, 48, 48, 49), 45, 88, "held chorale harmony", 6, "violin cello"),
    Instrument("pizzicato", (45,), 40, 81, "plucked comp arpeggio", 3, "strings double_bass"),
    Instrument("marimba", (12, 12, 13), 50, 91, f"{_MALLETS} tremolo", 4),
    Instrument("vibraphone", (11,), 53, 89, _MALLETS, 3, "bells"),
    Instrument("glockenspiel bells", (8, 9, 9, 10), 72, 103, "plucked arpeggio", 4),
    Instrument("church_bells bells", (14,), 55, 79, "peal", 2),
    Instrument("bells", (98, 112), 65, 96, "peal plucked", 1, "glockenspiel synth_pad"),
    Instrument("kalimba", (108,), 55, 86, "plucked arpeggio", 2, "marimba"),
    Instrument("steel_drum", (114,), 55, 86, f"{_MALLETS} tremolo", 4),
    Instrument("timpani", (47,), 38, 55, "kettles", 3),
    Instrument("choir", (52, 52, 53), 48, 79, "held chorale", 4, "singing"),
    Instrument("", (54, 85), 50, 79, "melody", 1, "singing choir synth_lead synth_pad"),
    Instrument("synth_lead", (80, 81, 81, 82, 84, 87, 62), 48, 90, "melody arpeggio comp", 6),
    Instrument("synth_pad", (50, 51, 88, 89, 90, 92, 94, 95, 99), 45, 84, "held", 5, "strings"),
    # For these the program is a drum kit.
    Instrument("acoustic_drums", (0, 0, 8, 16, 32, 40), 0, 0, "kit", 9),
    Instrument("drum_machine", (24, 25), 0, 0, "kit", 4),
    Instrument("hand_drums", (0,), 0, 0, "hands", 4),
    Instrument("shaker", (0,), 0, 0, "shaking", 2),
    Instrument("handclaps", (0,), 0, 0, "clapping", 1, "applause"),
)
