"""Finding songs by their words: lines, subjects and languages, and transcribing them."""
