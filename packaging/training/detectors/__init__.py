"""Synthesising labelled music, and training the instrument detectors on it."""
