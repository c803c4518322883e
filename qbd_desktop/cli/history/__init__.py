"""Stars, the listening log, and what mixes leave out."""
