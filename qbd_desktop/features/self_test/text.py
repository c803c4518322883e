"""Checks of code pages, languages and the text encoder."""

from qbd_desktop.features.self_test.checks import expect
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.sentence_bridge import Encoder
from qbd_desktop.tags.languages import language_of
from qbd_desktop.tags.mojibake import repairs
from qbd_desktop.textfiles import decode_text


def check_text(library: Library) -> str:
    """Each of these libraries reads data files, which a bundle may leave out."""
    line = "Мы долго шли по берегу реки и пели старые песни о далёком доме"
    expect(decode_text(line.encode("cp1251")) == line, "Cyrillic text is misread.")
    garbled = line.encode("cp1251").decode("latin-1")
    expect(repairs([garbled]) == {garbled: line}, "A garbled name is not repaired.")
    expect(language_of(line) == "russian", "The language of a Russian line is not told.")
    return "code pages, garbled names and languages"


def check_text_encoder(library: Library) -> str:
    texts = "a gentle lullaby", "a soft song for bedtime", "quarterly tax return"
    asked, near, far = map(Encoder(library.models).embed, texts)
    expect(asked @ near > asked @ far + 0.2, "It does not tell related phrases from unrelated.")
    return "places related phrases together"
