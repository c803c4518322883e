"""Covers: their grid, their placeholder, and the header of an album or an artist."""
