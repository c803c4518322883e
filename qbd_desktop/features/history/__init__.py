"""Plays, stars, and other programs' libraries."""
