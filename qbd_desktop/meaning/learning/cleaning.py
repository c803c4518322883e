"""Takes out of tags and notes what no person wrote about the music."""

import html
import re

_DOMAINS = "com|net|org|info|biz|ru|su|de|uk|fr|it|nl|pl|br|es|se|ua|cc|to|tv|fm|io|me|ws|eu|co|ly"
_ADDRESS = re.compile(
    rf"://|^www\.|^mailto:|@\w|\w\.(?:{_DOMAINS})(?![\w-])|^[a-z]:[\\/]|^[\\/~]\S*[\\/]"
    r"|\w\.(?:mp3|flac|wav|ogg|m4a|ape|cue|log|jpe?g|png|txt|nfo|m3u8?|sfv|zip|rar)\b",
    re.IGNORECASE,
)
_LOG = re.compile(
    r"extraction logfile|x lossless decoder version|cuetools log|dr value|aucdtect"
    r"|gnu (?:lesser )?general public license|creative commons legal code",
    re.IGNORECASE,
)
_BOILERPLATE = re.compile(
    r"\b(?:(?:rip(?:ped)?|encoded|tagged|uploaded|posted|shared|converted|supplied|scanned"
    r"|downloaded|purchased|transcoded|generated|provided|distributed|brought to you|powered)"
    r" (?:by|with|from|using|at|on|via|to|for|and)"
    r"|created (?:with|by|using)|(?:made|recorded) (?:with|using) \S+ v?\d|lib(?:flac|vorbis)"
    r"|exact ?audio ?copy|eac|xld|lame ?v?\d\S*|lame (?:mp3|encoder)|lav[fc]\d\S*"
    r"|dbpoweramp|foobar\d*|cdex|audiograbber|easy cd|itunes|itun(?:norm|smpb|pgap)|mp3tag|winamp"
    r"|mediamonkey|musicbrainz|freedb|cddb|discid|accuraterip|replay ?gain|audacity|ffmpeg|sox"
    r"|(?:song|track|album) id|\d* ?kbps|\d* ?khz|[vc]br|crc\d*|md5|mp3|flac|id3\S*|joint stereo"
    r"|\w*torrents?|please seed|free downloads?|download|greetz|greets|support the artists?"
    r"|if you like (?:it|this)\W+(?:\w+ ){0,3}buy|copyright|all rights reserved|licen[cs]ed?"
    r"|feel free to|redistribut\w+|give credit|thank you|thanks (?:to|for)|composed by"
    r"|cc(?:0|[ _-]\w+)|[al]?gpl\w*|gfdl|public domain|royalty[ -]free|attribution|copyleft"
    r"|share[ -]?alike|non[ -]?commercial|no[ -]?deriv\w*|some rights reserved|licen[cs]ing"
    r"|creative ?commons|(?:cd|web|vinyl)[ -]?rip)\b|©|℗|\([cp]\) ?\d",
    re.IGNORECASE,
)
# What is left of a sentence that only pointed to an address.
_POINTER = re.compile(
    r"\b(?:visit|contact|e?-?mail|follow|join|see|more|from|info|site|website|at|buy|check)\b",
    re.IGNORECASE,
)
_FORM_LINE = re.compile(r"^\W*(?P<name>\w[\w /#]{0,24}?)[ ._\t]*:\s*(?P<value>.*)")
_WORDY_NAMES = re.compile(
    r"genres?|styles?|moods?|themes?|tags?|(?:release )?notes?|reviews?|comments?|description",
    re.IGNORECASE,
)
_FORM_NAMES = re.compile(
    r"\b(?:artists?|album|title|label|year|date|source|encoder|codec|quality|bit ?rate|size|length"
    r"|(?:play)?time|duration|tracks?|rip\w*|url|format|cat\w*|country|language|channels?|mode"
    r"|rate|released?|type|upc|isrc|barcode|supplier|grabber|composer|performer|producer|disc)\b",
    re.IGNORECASE,
)
_TRACK_LINE = re.compile(r"^\W*[a-d]?\d{1,3}\s*[.)\-–:]\s|^\W*0\d\s|\d:\d\d\W*$", re.IGNORECASE)
_WORDY_ELEMENTS = re.compile(r"<(review|biography|mood|style|genre|theme)>([^<]*)<")
_MARKUP = re.compile(r"<[^<>\n]{1,200}>|\]\([^()\s]{1,500}\)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s[|/]{1,2}\s|;")
_PLACEHOLDERS = {
    *("unknown", "unknown genre", "other", "none", "null", "n a", "misc", "genre", "default"),
    *("undefined", "no comment", "comment", "untitled"),
}
_NUMBERED = re.compile(r"(?:track|cd|disc)?\d*|[\da-f]{8,}")
_LONGEST_LINE = 5000
_LONGEST_TOKEN = 300


def is_word(value: str) -> bool:
    """Whether a whole tag, such as a genre, may be taken as a word."""
    if len(value) > 100 or _is_placeholder(value):
        return False
    return not (_BOILERPLATE.search(value) or any(map(_is_address, value.split())))


def sentences_about_music(text: str) -> list[str]:
    """Without logs, forms, track lists, credits to software, addresses and markup."""
    if _LOG.search(text[:2000]):
        return []
    if elements := _WORDY_ELEMENTS.findall(text):  # as media centres write their .nfo files
        text = "\n\n".join(content for _, content in elements)
    paragraphs = [""]
    for line in html.unescape(_MARKUP.sub(" ", text)).splitlines():
        wanted = _wanted_part(line.strip())
        # Prose that was wrapped at a margin goes on in the next line; a short line stands alone.
        paragraphs[-1] += " " + wanted
        if len(wanted) < 50 or len(paragraphs[-1]) > _LONGEST_LINE:
            paragraphs.append("")
    sentences = (part for paragraph in paragraphs for part in _SENTENCE_END.split(paragraph))
    return [kept for sentence in sentences if (kept := _cleaned(sentence))]


def _wanted_part(line: str) -> str:
    if len(line) < 200 and (form := _FORM_LINE.match(line)):
        if _WORDY_NAMES.fullmatch(form["name"]):
            return form["value"]
        if _FORM_NAMES.search(form["name"]) and len(form["value"].split()) < 8:
            return ""
    return "" if len(line) < 90 and _TRACK_LINE.search(line) else line


def _cleaned(sentence: str) -> str:
    tokens = sentence.split()
    kept = ["," if _is_address(token) else token for token in tokens]
    text = " ".join(kept)
    if kept != tokens and len(tokens) < 8 and _POINTER.search(text):
        return ""
    if _BOILERPLATE.search(text):  # but "Lovely strings, ripped by X" keeps its first half
        clauses = re.split(r",| - |[()\[\]]", text)
        first = next((n for n, clause in enumerate(clauses) if _BOILERPLATE.search(clause)), 0)
        text = ",".join(clauses[:first])
    return "" if _is_placeholder(text) else text.strip(" ,")


def _is_address(token: str) -> bool:
    if token.isalpha():
        return False
    return len(token) > _LONGEST_TOKEN or _ADDRESS.search(token.lstrip("(<[\"'")) is not None


def _is_placeholder(text: str) -> bool:
    words = re.findall(r"[^\W_]+", text.lower())
    if " ".join(words) in _PLACEHOLDERS:
        return True
    return all(_NUMBERED.fullmatch(word) for word in words)
