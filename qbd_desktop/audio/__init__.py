"""Decoding and playback."""
