"""The Structure view: a track's timeline and its similarity matrices."""
