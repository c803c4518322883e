"""Browsing by meaning: axes, the map, similar albums and artists, reviews and ratings."""
