"""Names as the services are asked for them, and as their answers are compared."""

import re

from qbd_desktop.library.names import artist_name_key, displayable, index_words

LONGEST_NAME = 200
_MOST_BYTES = 300  # so that a query for one name is never too long to be accepted
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_ARTICLE = re.compile(r"^the (?=\S)|, the$", re.IGNORECASE)
_EDITION = re.compile(r"(?<=\S)(?:\s*(?:\([^()]*\)|\[[^\[\]]*\]))+$| - (?:EP|Single)$")
_AND_OR_SIGNS = re.compile(r"\band\b|[\W_]+")


def plain_text(text: str, longest: int = LONGEST_NAME) -> str:
    """Safe to store and to show. TypeError if it is no text."""
    return displayable(_CONTROLS.sub(" ", text))[:longest].strip()


def phrase(text: str) -> str:
    """In Lucene's syntax, where only these two signs mean anything between quotes."""
    words = " ".join(plain_text(text).split()).encode()[:_MOST_BYTES].decode(errors="ignore")
    return '"' + re.sub(r'(["\\])', r"\\\1", words) + '"'


def without_article(name: str) -> str:
    """As a phrase, it finds the name with "The" and without."""
    return _ARTICLE.sub("", name, count=1)


def without_edition(title: str) -> str:
    """Without an ending such as "(Remastered)"."""
    return _EDITION.sub("", title[:LONGEST_NAME])


def match_key(name: str) -> str:
    """Equal whatever the case, accents, punctuation, "The", and "and" or "&"."""
    words = index_words(artist_name_key(name))
    return _AND_OR_SIGNS.sub("", words) or words
