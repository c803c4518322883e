"""Finding tracks by words, names and examples."""
