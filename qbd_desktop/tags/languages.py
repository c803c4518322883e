"""The languages that QBD can name, and telling which one a text is in."""

import re
from functools import cache
from typing import Any

# A name, its codes of two and three letters, and other ways in which tags and people spell it.
_TABLE = """
    afrikaans af afr, albanian sq sqi alb, amharic am amh, arabic ar ara, armenian hy hye arm,
    azerbaijani az aze, basque eu eus baq, belarusian be bel, bengali bn ben, bosnian bs bos,
    breton br bre, bulgarian bg bul, catalan ca cat, chinese zh zho chi cmn yue mandarin cantonese,
    croatian hr hrv, czech cs ces cze, danish da dan, dutch nl nld dut nederlands, english en eng,
    estonian et est, finnish fi fin suomi, french fr fra fre français francais, galician gl glg,
    georgian ka kat geo, german de deu ger deutsch, greek el ell gre, gujarati gu guj,
    haitian ht hat, hebrew he heb, hindi hi hin, hungarian hu hun, icelandic is isl ice,
    indonesian id ind, irish ga gle, italian it ita italiano, japanese ja jpn, kannada kn kan,
    kazakh kk kaz, khmer km khm, korean ko kor, latin la lat, latvian lv lav, lingala ln lin,
    lithuanian lt lit, macedonian mk mkd mac, malay ms msa may, malayalam ml mal, maori mi mri mao,
    marathi mr mar, mongolian mn mon, nepali ne nep, norwegian no nor nb nob nn nno,
    persian fa fas per farsi, polish pl pol polski, portuguese pt por português portugues,
    punjabi pa pan, romanian ro ron rum, russian ru rus, serbian sr srp, slovak sk slk slo,
    slovenian sl slv, somali so som, spanish es spa español espanol castellano, swahili sw swa,
    swedish sv swe svenska, tagalog tl tgl fil filipino, tamil ta tam, telugu te tel, thai th tha,
    turkish tr tur, ukrainian uk ukr, urdu ur urd, vietnamese vi vie, welsh cy cym wel,
    yiddish yi yid, yoruba yo yor, zulu zu zul"""
_ROWS = [row.split() for row in _TABLE.split(",")]
LANGUAGES = tuple(row[0] for row in _ROWS)
_NAMES = {spelling: row[0] for row in _ROWS for spelling in row}
_CODES = {row[0]: row[2] for row in _ROWS}
_FEWEST_LETTERS, _MOST_LETTERS = 20, 1200
_SURE = 0.5


def language_named(text: str) -> str:
    """Gives "french" for "French", "fr", "fra" and "fr-CA", and "" for what it does not know."""
    return _NAMES.get(re.split("[-_ (]", text.strip().lower())[0], "")


def language_code(text: str) -> str:
    """The three letters that ID3 demands and Picard writes: "fra" for "French", or else ""."""
    if re.fullmatch("[A-Za-z]{3}", text):
        return text.lower()
    return _CODES.get(language_named(text), "")


def languages_in_tag(text: str) -> set[str]:
    return set(map(language_named, re.split("[;,/]", text))) - {""}


def language_of(text: str) -> str:
    """The language that a text is written in, or "" where that is in doubt."""
    lines = "\n".join(dict.fromkeys(text.lower().splitlines()))[:_MOST_LETTERS]
    if sum(map(str.isalpha, lines)) < _FEWEST_LETTERS:
        return ""
    code, chance = _identifier().classify(lines)
    return language_named(code) if chance >= _SURE else ""


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if code in _NAMES])
    return identifier
