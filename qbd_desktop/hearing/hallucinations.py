"""Telling what Whisper invents from what is sung."""

import re
import zlib

# It learnt from subtitles, and offers their captions and credits where it hears no words.
_STOCK = re.compile(
    r"\W*(?:(?:the |outro |intro )?(?:mus[iì]\w+|música|музыка|音楽|音乐|음악|applause|end|you|bye)"
    r"(?: playing)?\W*|thank you(?: very much| so much)?\W*|merci\W*|gracias\W*)*"
    r"|.*(?:for watching|subscribe|see you (?:in the )?next (?:time|video)|amara\.org|www\."
    r"|subtitle|sous-titr|subtítulo|untertitel|sottotitol|legendas p|субтитр|suscr[ií]b"
    r"|abonnez|d'avoir regardé|gracias por ver|ご視聴|字幕|시청해|продолжение следует"
    r"|i'm (?:going to|gonna) be a little bit|i'm a little bit more).*",
    re.IGNORECASE,
)
_REPEATS = re.compile(r"(.{1,60}?)\1{3,}")
_LOOP_RATIO = 2.6


def is_stock(text: str) -> bool:
    return bool(_STOCK.fullmatch(text))


def is_loop(text: str) -> bool:
    encoded = text.encode()
    return len(encoded) > _LOOP_RATIO * len(zlib.compress(encoded))


def without_loops(text: str) -> str:
    """What is said more than three times in a row is kept twice."""
    return _REPEATS.sub(lambda found: found[0] if found[0].isdigit() else found[1] * 2, text)


def variety(text: str) -> int:
    """How many different words it has. Two letters of an unspaced script count as one."""
    unspaced = set(re.findall("[\u0e00-\u0eff\u3040-\u9fff]", text))
    return len(set(re.findall(r"[^\s.,!?¡¿…-]+", text.lower()))) + len(unspaced) // 2
