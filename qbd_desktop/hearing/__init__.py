"""Samples to figures, as functions over arrays."""
