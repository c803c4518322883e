"""ID3v1 and the text chunks of WAV and AIFF, which do not say how their text is encoded."""

# What INFO may hold outside the table of fields: a name for people, and the ID3 frame.
INFO_EXTRAS = {
    "ISFT": ("encoder", "TSSE"),
    "ITCH": ("encoded by", "TENC"),
    "ICOP": ("copyright", "TCOP"),
}
_WESTERN = "cp1252"  # what these tags are meant to hold, as Windows extends Latin-1
_SURE = 0.1  # of a few words, the wrong guesses that were seen scored 0.03 or less


def guess_encodings(content: bytes) -> list[tuple[str, float]]:
    """Likeliest first, each with a confidence, which the detector for whole files does not give."""
    import chardet

    guesses = chardet.detect_all(
        content,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        exclude_encodings=["shift_jis_2004"],  # it reads "\" as "¥"; cp932 stands for it
    )
    return [(guess["encoding"] or _WESTERN, guess["confidence"]) for guess in guesses]


def decoded(texts: list[tuple[str, bytes]]) -> tuple[list[tuple[str, str]], bool]:
    """The values of one tag as text, and whether that reading can be trusted."""
    if not texts:
        return [], True
    whole = b"\n".join(raw for _, raw in texts)
    encoding, sure = "ascii", True
    if not whole.isascii():
        encoding, confidence = guess_encodings(whole)[0]
        if confidence < _SURE:
            text = whole.decode(_WESTERN, "replace")
            sure = text == whole.decode(encoding, "replace") and "\ufffd" not in text
            encoding = _WESTERN
    # A field of fixed width may end in the middle of a character.
    pairs = [(name, raw.decode(encoding, "replace").removesuffix("\ufffd")) for name, raw in texts]
    return pairs, sure and not any("\ufffd" in text for _, text in pairs)
