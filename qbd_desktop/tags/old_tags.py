"""ID3v1 and the text chunks of WAV and AIFF, which do not say how their text is encoded."""

from typing import BinaryIO

from mutagen.id3 import ParseID3v1

# What INFO may hold outside the table of fields: a name for people, and the ID3 frame.
INFO_EXTRAS = {
    "ISFT": ("encoder", "TSSE"),
    "ITCH": ("encoded by", "TENC"),
    "ICOP": ("copyright", "TCOP"),
    "ILNG": ("language", "TLAN"),
    "IPUB": ("publisher", "TPUB"),
}
_WESTERN = "cp1252"  # what these tags are meant to hold, as Windows extends Latin-1
_SURE = 0.1  # of a few words, the wrong guesses that were seen scored 0.03 or less


def id3v1_texts(file: BinaryIO) -> list[tuple[str, bytes]]:
    """Each value, under the name of its ID3v2.3 frame."""
    file.seek(max(0, file.seek(0, 2) - 131))
    tail = file.read()
    frames = None if tail.startswith(b"APETAGEX") else ParseID3v1(tail[3:], v2_version=3)
    return [
        (frame.FrameID, "\0".join(getattr(frame, "genres", frame.text)).encode("latin-1"))
        for frame in (frames or {}).values()
    ]


def decoded(texts: list[tuple[str, bytes]]) -> tuple[list[tuple[str, str]], bool]:
    """The values of one tag as text, and whether that reading can be trusted."""
    whole = b"\n".join(raw for _, raw in texts)
    encoding, sure = "ascii", True
    if not whole.isascii():
        import chardet

        guess = chardet.detect(whole, encoding_era=chardet.EncodingEra.MODERN_WEB)
        encoding = guess["encoding"] or _WESTERN
        if guess["confidence"] < _SURE:
            text = whole.decode(_WESTERN, "replace")
            sure = text == whole.decode(encoding, "replace") and "\ufffd" not in text
            encoding = _WESTERN
    # A field of fixed width may end in the middle of a character.
    pairs = [(name, raw.decode(encoding, "replace").removesuffix("\ufffd")) for name, raw in texts]
    return pairs, sure and not any("\ufffd" in text for _, text in pairs)
