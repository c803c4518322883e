"""What is reported of a word that the library has learnt."""

from typing import NamedTuple

from qbd_desktop.library.wording import count

_MEANINGS = {
    "audible": "It can be heard, so it is guessed for other tracks.",
    "unproven": "It is guessed for other tracks, though the examples do not yet prove it audible.",
    "untested": "It needs examples by more artists before it can be guessed for other tracks.",
    "inaudible": "They do no better than shuffled labels can, so nothing is guessed from them.",
}


class LearntWord(NamedTuple):
    word: str
    source: str  # the tag or kind of text that most of its examples come from, or "taught"
    examples: int  # tracks that carry it or have a thumb up
    against: int  # thumbs down
    area: float | None  # under the ROC curve, on unseen artists
    accuracy: float  # P(a)
    bits: float
    audible: bool
    guessed: bool  # whether what was learnt is applied to other tracks
    is_label: bool  # a whole tag, a playlist's name or a taught word, not a phrase out of prose

    @property
    def grounding(self) -> float:
        """P(a), for use: a coin flip scores a quarter, so a word that is not audible counts 0."""
        return self.accuracy if self.audible else 0.0

    @property
    def verdict(self) -> str:
        if self.guessed:
            return "audible" if self.audible else "unproven"
        return "untested" if self.area is None else "inaudible"

    def figures(self) -> tuple[str, str, str]:
        """The ROC area, P(a) and bits."""
        if self.area is None:
            return "", "", ""
        return f"{self.area:.2f}", f"{self.accuracy:.0%}", f"{self.bits:.3f}"

    def summary(self) -> str:
        against = f" and {self.against:,} against" if self.against else ""
        return f"{count(self.examples, 'example')}{against}. {_MEANINGS[self.verdict]}"
