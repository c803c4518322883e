"""Thumbs, notes, imports and the Words page."""
