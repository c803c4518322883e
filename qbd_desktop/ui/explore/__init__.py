"""The map, the axes, reviews and odd ones out."""
