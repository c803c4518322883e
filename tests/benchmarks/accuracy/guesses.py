"""How often the guess at a word outside the lexicon points the wrong way.

    python -m tests.benchmarks.accuracy.guesses

Each single word of the lexicon is guessed with its entry, and so all its synonyms, left out. A
guess is wrong if its scores would correlate negatively with the entry's in ordinary music.
"""

from unittest.mock import patch

import numpy as np

from qbd_desktop.meaning import sentence_bridge
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.traits import reference
from qbd_desktop.models.registry import Models

if __name__ == "__main__":
    guesser, (entries, vectors) = (
        sentence_bridge.Guesser(Models()),
        sentence_bridge.embedded_words(),
    )
    numbers = np.array([entry.number for entry in entries])
    words = {word: entry for word, entry in lexicon().by_word.items() if word.isalpha()}
    fits = []
    for word, entry in words.items():
        others = entries, vectors * (numbers != entry.number)[:, None]
        with patch.object(sentence_bridge, "embedded_words", return_value=others):
            if guess := guesser.guess(word):
                fits.append(guess.profile @ reference().correlation @ lexicon().profile(entry))
    print(f"{len(fits)} of {len(words)} are guessed, {np.less(fits, 0).mean():.1%} the wrong way")
